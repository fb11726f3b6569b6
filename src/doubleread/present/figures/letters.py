"""Letters that DejaVu Sans lacks, such as Chinese, Japanese and Korean ones, come from the machine's own fonts."""

import re
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, findSystemFonts, fontManager, get_font
from matplotlib.text import Text

# A character's shape differs by language. For the letters that tell a language: its font on Linux, Windows and macOS.
_PREFERRED = {
    "[\u3040-\u30ff]": ("Noto Sans CJK JP", "Yu Gothic", "Hiragino Sans"),
    "[\uac00-\ud7af]": ("Noto Sans CJK KR", "Malgun Gothic", "Apple SD Gothic Neo"),
    "": ("Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC"),
}
_MOST_CODES = 3


@cache
def _characters(family: str) -> frozenset[str]:
    with suppress(OSError, RuntimeError, ValueError):  # a font that is gone, or broken
        font = get_font(findfont(FontProperties(family=[family]), fallback_to_default=False))
        return frozenset(map(chr, font.get_charmap()))
    return frozenset()


@cache
def installed_families() -> list[str]:
    """The machine's fonts, also those that came after matplotlib made its list. A last resort has only boxes."""
    for file in set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}:
        with suppress(OSError, RuntimeError, ValueError):
            fontManager.addfont(file)
    own = matplotlib.get_data_path()
    names = {font.name for font in fontManager.ttflist if not Path(font.fname).is_relative_to(own)}
    usable = (name for name in names if "lastresort" not in name.lower().replace(" ", ""))
    return sorted(usable, key=lambda name: ("Sans" not in name, "Mono" in name, name))


def _families_for(missing: set[str]) -> tuple[list[str], set[str]]:
    """The families that supply these characters, and the characters that none has."""
    installed, letters, chosen = installed_families(), "".join(missing), []
    preferred = [name for telltale, names in _PREFERRED.items() if re.search(telltale, letters) for name in names]
    for family in [*(name for name in preferred if name in installed), *installed]:
        if missing and (found := missing & _characters(family)):
            chosen.append(family)
            missing = missing - found
    return chosen, missing


def _as_codes(run: re.Match[str]) -> str:
    """Unlike boxes, these tell names apart. A long run ends in a checksum, since its codes would fill the figure."""
    codes = " ".join(f"{ord(letter):04X}" for letter in run[0][:_MOST_CODES])
    rest = f"…{zlib.crc32(run[0].encode()) % 2**16:04x}" if len(run[0]) > _MOST_CODES else ""
    return f"[U+{codes}{rest}]"


@cache
def _ask_for_a_font() -> None:
    advice = "Install one, such as Noto Sans CJK, and run again with --forceall."
    print(f"No font here can draw some of the names, so figures show their Unicode numbers. {advice}", file=sys.stderr)


def _spell_out(figure: Figure, texts: list[Text], undrawable: set[str]) -> None:
    _ask_for_a_font()
    runs = re.compile(f"[{re.escape(''.join(undrawable))}]+")
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        labels = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
        if any(map(runs.search, labels)):  # the axis would write them anew when it is drawn
            axis.set_ticks(axis.get_majorticklocs(), [runs.sub(_as_codes, label) for label in labels])
    for text in texts:
        text.set_text(runs.sub(_as_codes, text.get_text()))


def supply_letters(figure: Figure) -> bool:
    """Give each text a font that has its letters. Returns whether that took any font but our own."""
    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    letters = {letter for text in texts for letter in text.get_text() if not letter.isascii()}
    if not letters or not (missing := letters - _characters("DejaVu Sans")):
        return False
    families, undrawable = _families_for(missing)
    if undrawable:
        _spell_out(figure, texts, undrawable)
    for text in texts:
        text.set_fontfamily([*text.get_fontfamily(), *families])
    return bool(families)
