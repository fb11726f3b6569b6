"""The alarms' targets, as docs/going-live.md quotes them. Run with `-s` to see the figures."""

import numpy as np
import pytest
from alarm_trials import Programme

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("devices", [1, 2, 4])
def test_the_targets_are_met(devices):
    false, band, recalls = Programme(devices).rates(locks=250, each=2, seed=devices)
    print(f"{devices} devices: {false:.1%} {band:.1%} {recalls:.1%}")
    assert false <= 0.05
    assert band >= 0.95
    assert recalls >= 0.8


@pytest.mark.parametrize("harder", [{"recall_rate": 0.03}, {"past": 6}, {"mix": 0.06, "wobble": 0.045}], ids=str)
def test_harder_programmes_lose_power_and_keep_false_alarms_rare(harder):
    """Past months that vary more widen the limits. The bound on false alarms allows for the simulation's own error."""
    false, band, recalls = Programme(devices=1, **harder).rates(locks=250, each=2, seed=0)
    print(f"{harder}: {false:.1%} {band:.1%} {recalls:.1%}")
    assert false <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / 500)
    assert min(band, recalls) > 0.5
