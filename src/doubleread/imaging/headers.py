"""What a DICOM header says: which image this is, and which way up it is stored."""

import re
from collections.abc import Iterator

from pydicom import Dataset

from doubleread.imaging.records import UNREADABLE, Identity, failing_as, side_of, view_of

DESCRIPTIONS = ("SeriesDescription", "AcquisitionDeviceProcessingDescription", "ProtocolName")
_DESCRIBED = re.compile(r"(?<![A-Z])(?:(L|R|LEFT|RIGHT)[\W_]*)?(CC|MLO)(?:ID)?(?![A-Z])")


def text_of(header: Dataset, keyword: str) -> str:
    return str(header.get(keyword) or "").strip()


def values_of(header: Dataset, keyword: str) -> list[str]:
    """The values of a tag that may have several, in capitals."""
    stated = header.get(keyword) or []
    return [str(value).strip().upper() for value in ([stated] if isinstance(stated, str) else stated)]


def _described(header: Dataset) -> tuple[str, str]:
    """The side and view in free text such as `R MLO`. Text that lists several says nothing."""
    for keyword in DESCRIPTIONS:
        if len(found := set(_DESCRIBED.findall(text_of(header, keyword).upper()))) == 1:
            return found.pop()
    return "", ""


def _sides(header: Dataset) -> Iterator[str]:
    yield text_of(header, "ImageLaterality")
    for group in header.get("SharedFunctionalGroupsSequence") or ():
        yield from (text_of(anatomy, "FrameLaterality") for anatomy in group.get("FrameAnatomySequence") or ())
    yield text_of(header, "Laterality")
    yield _described(header)[0]


def _view(header: Dataset) -> str:
    """The first tag that states a view decides, so a description cannot turn a lateral view into a screening one."""
    for code in header.get("ViewCodeSequence") or ():
        if text_of(code, "CodeValue"):
            return view_of(text_of(code, "CodeValue")) or view_of(text_of(code, "CodeMeaning"))
    if position := text_of(header, "ViewPosition").upper():
        return view_of(position) or view_of(re.sub(r"^[LR]|ID$", "", position))
    return view_of(text_of(header, "PatientOrientation")) or _described(header)[1]


@failing_as(UNREADABLE)
def identity_of(header: Dataset) -> Identity:
    return Identity(
        episode=text_of(header, "AccessionNumber") or text_of(header, "StudyInstanceUID"),
        side=side_of(next(filter(None, _sides(header)), "")),
        view=_view(header),
        woman=text_of(header, "PatientID"),
    )


@failing_as(UNREADABLE)
def patient_name(header: Dataset) -> str:
    return text_of(header, "PatientName")


def is_film(header: Dataset) -> bool:
    """Whether it is marked as scanned film. The films of DDSM are known by their view in place of an orientation."""
    marked = text_of(header, "ConversionType") == "DF" or text_of(header, "DetectorType") == "FILM"
    return marked or bool(view_of(text_of(header, "PatientOrientation")))


def turns_of(header: Dataset, side: str = "") -> tuple[bool, bool]:
    """Whether rows and columns must be swapped, and whether the image is then upside down.

    `PatientOrientation` has the directions to the right and downwards (DICOM PS3.3, C.7.6.1.1.1). A mammogram is
    upright with the nipple to one side and the armpit at the top: down is to the feet in an MLO, and to the other
    breast in a CC. `side` stands in if the header has none.
    """
    directions = values_of(header, "PatientOrientation")
    if len(directions) != 2 or not all(re.fullmatch("[APLRHF]{1,3}", direction) for direction in directions):
        return False, False
    to_nipple = [direction[0] in "AP" for direction in directions]
    if sum(to_nipple) != 1:  # some default, which says nothing of a breast
        return False, False
    swapped = to_nipple[1]
    down = directions[0 if swapped else 1]
    if "H" in down or "F" in down:
        return swapped, "H" in down
    return swapped, down[0] == (identity_of(header).side or side)
