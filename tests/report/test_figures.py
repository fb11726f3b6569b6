import pandas as pd

from doubleread.cohort import CohortInfo
from doubleread.present.figures.gallery import DRAWINGS
from doubleread.results.loaded import CohortResults


def test_subgroups_are_drawn_and_stamped_where_only_specificity_is_left(tmp_path):
    columns = ["name", "group", "level", "metric", "difference", "difference_low", "difference_high"]
    table = pd.DataFrame([("p", "site", "$x^$", "specificity", 0.01, -0.01, 0.03)], columns=columns)
    info = CohortInfo("north", synthetic=True, illustrative=("site",))
    figure = DRAWINGS["subgroups"].make(CohortResults(info, {"subgroups": table}))
    figure.savefig(tmp_path / "figure.png")
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["site: $x^$"]
    assert (
        figure.texts[-1].get_text() == "Synthetic data, not a real programme's. Made up, and illustrative only: site."
    )
