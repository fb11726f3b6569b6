"""Chinese, Japanese and Korean names in figures. Matplotlib warns of each letter that it draws as a box."""

import pytest
from matplotlib.text import Text

from doubleread.present.figures import letters, style

NAMES = ["北京协和医院", "北京协和分院", "さいたま市", "서울대학교병원", "Malmö"]
pytestmark = pytest.mark.filterwarnings("error:Glyph")


def saved_figure(stem):
    figure, ((axes,),) = style.panels(1, 1, 2.5)
    axes.plot(range(len(NAMES)), range(len(NAMES)), label=NAMES[3])
    axes.set_yticks(range(len(NAMES)), NAMES)
    axes.set_title(NAMES[2])
    figure.legend(loc="outside lower center")
    style.save(figure, stem)
    return figure, [label.get_text() for label in axes.get_yticklabels()]


def test_names_are_drawn_in_a_font_of_the_machine(tmp_path):
    if "Noto Sans CJK JP" not in letters.installed_families():
        pytest.skip("Noto Sans CJK is not installed")
    assert saved_figure(tmp_path / "figure")[1] == NAMES


def test_without_such_a_font_names_stay_distinct_and_none_is_a_row_of_boxes(tmp_path, monkeypatch):
    monkeypatch.setattr(letters, "installed_families", list)
    figure, labels = saved_figure(tmp_path / "figure")
    assert len(set(labels)) == len(NAMES)
    assert labels[0].startswith("[U+5317 4EAC 534F")
    assert labels[-1] == "Malmö"
    assert not any("서" in text.get_text() for text in figure.findobj(Text))
