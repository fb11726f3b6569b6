"""A small copy of DejaVu Sans. Each PDF embeds part of its font, and cutting that from the whole font is slow."""

import os
from pathlib import Path

import matplotlib
from fontTools import subset  # type: ignore[import-untyped]
from matplotlib.font_manager import FontEntry, fontManager

FAMILY = "DejaVu Sans Basic"  # as in doubleread.mplstyle, where the whole font supplies every other character
_FILES = {"normal": "DejaVuSans.ttf", "bold": "DejaVuSans-Bold.ttf"}
_CHARACTERS = [*range(0x20, 0x7F), *map(ord, "×−–…")]


def _cut_down(whole: Path, small: Path) -> None:
    """Jobs that start together each write their own copy, and one of them stays."""
    options = subset.Options(legacy_kern=True, drop_tables=["FFTM", "GDEF", "GPOS", "GSUB", "MATH"], glyph_names=True)
    cutter, scratch = subset.Subsetter(options), small.with_suffix(f".{os.getpid()}")
    cutter.populate(unicodes=_CHARACTERS)
    with subset.load_font(whole, options) as font:
        cutter.subset(font)
        font.save(scratch)
    try:
        scratch.replace(small)
    except PermissionError:  # on Windows, when another job has its copy open already
        scratch.unlink()


def add_fonts() -> None:
    """Make `FAMILY` known to matplotlib. Its files are made on first use, and kept in matplotlib's own cache."""
    for weight, name in _FILES.items():
        small = Path(matplotlib.get_cachedir(), f"doubleread-{matplotlib.__version__}-{name}")
        if not small.exists():
            _cut_down(Path(matplotlib.get_data_path(), "fonts", "ttf", name), small)
        fontManager.ttflist.append(FontEntry(fname=str(small), name=FAMILY, weight=weight, size="scalable"))
