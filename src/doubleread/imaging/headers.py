"""What a DICOM header says: which image this is, and whether it is one that a model may score."""

import re
from collections.abc import Iterator

from pydicom import Dataset

from doubleread.imaging.records import NOT_DICOM, Identity, UnusableImage, side_of, view_of

_STORAGE = "1.2.840.10008.5.1.4.1.1."
_TOMOSYNTHESIS = tuple(_STORAGE + kind for kind in ("13.1.3", "13.1.4", "13.1.5"))
_FOR_PROCESSING = tuple(_STORAGE + kind for kind in ("1.2.1", "1.1.1"))
_MODALITIES = ("", "MG", "CR", "DX", "OT", "SC", "RG")
_DESCRIPTIONS = ("SeriesDescription", "AcquisitionDeviceProcessingDescription", "ProtocolName")
_DESCRIBED = re.compile(r"(?<![A-Z])(?:(L|R|LEFT|RIGHT)[\W_]*)?(CC|MLO)(?![A-Z])")
_SPOT_OR_MAGNIFIED = {"R-102D6", "399163009", "R-102D7", "399055006"}  # DICOM CID 4015


def text_of(header: Dataset, keyword: str) -> str:
    return str(header.get(keyword) or "").strip()


def _described(header: Dataset) -> tuple[str, str]:
    """The side and view in free text such as `R MLO`. Text that lists several says nothing."""
    for keyword in _DESCRIPTIONS:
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
        return view_of(position) or view_of(re.sub(r"^[LR]", "", position))
    return view_of(text_of(header, "PatientOrientation")) or _described(header)[1]


def identity_of(header: Dataset) -> Identity:
    return Identity(
        episode=text_of(header, "AccessionNumber") or text_of(header, "StudyInstanceUID"),
        side=side_of(next(filter(None, _sides(header)), "")),
        view=_view(header),
        woman=text_of(header, "PatientID"),
    )


def _modifiers(header: Dataset) -> set[str]:
    codes = header.get("ViewCodeSequence") or ()
    return {text_of(each, "CodeValue") for code in codes for each in code.get("ViewModifierCodeSequence") or ()}


def check_kind(header: Dataset) -> None:
    """Refuse all but a flat, processed, grey image of the whole breast."""
    kind = text_of(header, "SOPClassUID")
    if "Rows" not in header:
        raise UnusableImage(NOT_DICOM)
    if text_of(header, "Modality").upper() not in _MODALITIES:
        raise UnusableImage("not a mammogram")
    if kind in _TOMOSYNTHESIS or int(header.get("NumberOfFrames") or 1) > 1:
        raise UnusableImage("a tomosynthesis stack")
    if kind in _FOR_PROCESSING or text_of(header, "PresentationIntentType").upper() == "FOR PROCESSING":
        raise UnusableImage("unprocessed (FOR PROCESSING)")
    if re.search("TOMO|GENERATED_2D", text_of(header, "ImageType").upper()):
        raise UnusableImage("a slice, projection or synthetic view from tomosynthesis")
    if not text_of(header, "PhotometricInterpretation").startswith("MONOCHROME"):
        raise UnusableImage("a colour image")
    if _modifiers(header) & _SPOT_OR_MAGNIFIED:
        raise UnusableImage("a spot or magnified view")
