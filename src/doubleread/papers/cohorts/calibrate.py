"""`make calibrate`: refit the parameters of the bundled cohorts and write them to config/calibration/."""

import sys
from dataclasses import asdict
from typing import Any

import yaml

from doubleread.config.locations import CONFIG
from doubleread.config.vocabulary import COUNTRIES
from doubleread.papers.cohorts.calibrate_country import calibrate_country
from doubleread.papers.cohorts.calibrate_victoria import calibrate_victoria
from doubleread.results.files import write_text


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    return [_rounded(each) for each in value] if isinstance(value, list) else round(float(value), 5)


def main(cohorts: list[str]) -> None:
    for cohort in cohorts or [*COUNTRIES, "victoria"]:
        parameters = calibrate_victoria() if cohort == "victoria" else asdict(calibrate_country(cohort))
        lists_inline = None if cohort == "victoria" else False
        text = yaml.safe_dump(_rounded(parameters), sort_keys=False, default_flow_style=lists_inline)
        path = CONFIG / "calibration" / f"{cohort}.yaml"
        write_text(path, "# Written by `make calibrate`; docs/reproduction.md has the method.\n" + text)
        print(f"wrote {path.relative_to(CONFIG.parent)}")


if __name__ == "__main__":
    main(sys.argv[1:])
