"""What the optional stage `images` means for an installation without its extra."""

import subprocess
import sys
import tomllib

import pytest
import yaml

from doubleread.config.load import load_study
from doubleread.config.locations import STUDY
from doubleread.errors import InputError


@pytest.mark.parametrize(
    ("arguments", "extra"), [(["score", ".", "--model", __file__], "images"), (["train", __file__], "train")]
)
def test_a_command_says_in_one_line_what_to_install(arguments, extra):
    code = "import sys; sys.modules['pydicom'] = None; from doubleread.cli import main; main()"
    command = [sys.executable, "-c", code, "images", *arguments, "--output", "new"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1 and f'pip install ".[{extra}]"' in done.stderr


def test_the_extra_is_not_in_the_default_installation_but_is_in_its_own_environment():
    extra = tomllib.loads((STUDY / "pyproject.toml").read_text())["project"]["optional-dependencies"]["images"]
    usual, own = (yaml.safe_load((STUDY / "envs" / name).read_text()) for name in ("environment.yaml", "images.yaml"))
    usual["dependencies"][-1]["pip"] += extra
    assert own["dependencies"] == usual["dependencies"]
    pins = (STUDY / "envs" / "requirements.txt").read_text()
    assert [name for name in ("dicom", "onnx", "torch") if name in pins] == []


@pytest.mark.parametrize(
    ("images", "message"),
    [
        ({"folder": "."}, "Give either"),
        ({"file": __file__, "folder": ".", "models": [__file__]}, "Give either"),
        ({"folder": ".", "models": [__file__], "columns": {"side": "S"}}, "Give either"),
        ({"folder": "absent", "models": ["absent.onnx"]}, r"(?s)no file .*absent.onnx.*no folder .*absent"),
    ],
)
def test_a_slip_in_the_config_is_named(images, message):
    with pytest.raises(InputError, match=message):
        load_study([], {"cohorts": {"a": {"file": __file__, "images": images}}})
