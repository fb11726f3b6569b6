"""Whether a header is that of a screening view, which alone a model may score.

A coded tag must hold a value that is known to belong to a screening view, so a kind of image that is not foreseen here
is left out. So must a series that is named after its view. Other free text can only count against an image.
"""

import re
import unicodedata

from pydicom import Dataset

from doubleread.imaging.headers import DESCRIPTIONS, is_film, text_of, values_of
from doubleread.imaging.records import NOT_DICOM, UNREADABLE, UnusableImage, failing_as

_STORAGE = "1.2.840.10008.5.1.4.1.1."
_TOMOSYNTHESIS = tuple(_STORAGE + kind for kind in ("13.1.3", "13.1.4", "13.1.5"))
_FOR_PROCESSING = tuple(_STORAGE + kind for kind in ("1.2.1", "1.1.1"))
_FROM_A_DETECTOR = tuple(_STORAGE + kind for kind in ("1.2", "1.1", "1"))  # digital mammography, digital X-ray, CR
_SECONDARY_CAPTURE = tuple(_STORAGE + kind for kind in ("7", "7.2", "7.3"))
_MODALITIES = ("", "MG", "CR", "DX", "OT", "SC", "RG")

# DICOM PS3.3, C.8.11.7.1.4 leaves Image Type blank from its third value on. Some makers put a side or a step there.
_PLAIN_TYPE = re.compile(r"|ORIGINAL|DERIVED|PRIMARY|SECONDARY|NONE|LEFT|RIGHT|POST_PROCESSED|RT|RENORMALIZED|\d+")
# Of the modifiers in DICOM CID 4015, these two show the whole breast. The codes are SNOMED RT's and CT's.
_IMPLANT_DISPLACED = {"R-102D5", "399209000"}
_NIPPLE_IN_PROFILE = {"R-40AB3", "442581004"}
_MOST_MAGNIFICATION = 1.3  # a breast on the detector's cover has about 1.1, and a stand gives 1.5 or more

_VIEW_WORD = r"[LR]?(CC|MLO)(ID|NP)?"
_PLAIN_WORD = re.compile(
    rf"{_VIEW_WORD}|[LRDG]|LT|RT|LI|RE|SX|DX|LEFT|RIGHT|BILAT\w*|BREAST|VIEWS?|PROJECTION|IMAGES?|MG|MAM\w*|SCREEN\w*"
    r"|ROUTINE|STANDARD|CONVENTIONAL|DIGITAL|FFDM|2D|COMBO(HD)?|FOR|PRESENTATION|PROC(ESSED)?|REPEAT|RETAKE"
    r"|IMPLANTS?|DISPLACED|EKLUND|ID|NP|\d+"
)
_DISPLACED_WORDS = re.compile(r"\b([LR]?(CC|MLO) ?ID|DISPLACED|EKLUND)\b")
_IMPLANT_WORDS = re.compile(r"\b[LR]?(CC|MLO) IMPLANTS?\b")
_SMALL_PADDLE = re.compile(r"(7 5|10|15) ?CM\b")

_QUALITY_CONTROL = "a quality-control image"
_CAPTURE = "a secondary capture or screen save, and not marked as scanned film"
_CONTRAST = "from an examination with contrast"
_SPOT = "a spot or magnified view"
_MODIFIED = "a rolled, tangential, cleavage or other special view"
_TELLING_WORDS = {
    "a synthetic view": r"[CSM] ?VIEW|V ?PREVIEW|(INTELLIGENT|INSIGHT|GENERATED) ?2D|SYNTH\w*|S2D",
    "from a biopsy or localisation": r"STEREO\w*|\w*BIOPS\w*|(PRE|POST) ?FIRE|SCOUT|SPECIMEN|NEEDLE|LOC|LOCALI[SZ]\w*",
    _CONTRAST: r"CE[SD]?M|TICEM|I ?VIEW|SUBTRACT\w*|RECOMBINED|(LOW|HIGH) ?ENERGY|(PRE|POST) ?CONTRAST",
    _SPOT: r"SPOT\w*|SPT|MAG|MAGNIF\w*|[LR]?[MS]{1,2}(CC|MLO)",
    _MODIFIED: r"ROLL(ED)?|[LR]?(CC|MLO)R[LMSI]|[LR]?TAN|TANGENT\w*|[LR]?CV|CLEAVAGE|AXILLARY",
    _QUALITY_CONTROL: r"QC|QUALITY CONTROL|PHANTOM|FLAT ?FIELD|CALIBRATION",
    _CAPTURE: r"SCREEN ?(SAVE|SHOT|CAPTURE)|SECONDARY CAPTURE",
}
_FREE_TEXT = (*DESCRIPTIONS, "DerivationDescription", "PaddleDescription", "ViewPosition", "BodyPartExamined")


def _words(header: Dataset, keyword: str) -> str:
    """In capitals without accents, with one space between them."""
    letters = unicodedata.normalize("NFKD", text_of(header, keyword).upper())
    return " ".join(re.findall(r"[^\W_]+", "".join(mark for mark in letters if not unicodedata.combining(mark))))


def _storage_class(header: Dataset) -> str:
    return text_of(header, "SOPClassUID") or text_of(getattr(header, "file_meta", Dataset()), "MediaStorageSOPClassUID")


def _modifiers(header: Dataset) -> set[str]:
    """They belong within the view's code, but some files have them at the top. One without a code is a blank."""
    holders = (header, *(header.get("ViewCodeSequence") or ()))
    modifiers = [modifier for holder in holders for modifier in holder.get("ViewModifierCodeSequence") or ()]
    stated = [modifier for modifier in modifiers if text_of(modifier, "CodeValue") or text_of(modifier, "CodeMeaning")]
    return {text_of(modifier, "CodeValue") for modifier in stated}


def _magnification(header: Dataset) -> float:
    if factor := header.get("EstimatedRadiographicMagnificationFactor"):
        return float(factor)
    to_detector, to_breast = header.get("DistanceSourceToDetector"), header.get("DistanceSourceToPatient")
    return float(to_detector) / float(to_breast) if to_detector and to_breast else 1


def _has_implant_in_place(header: Dataset) -> bool:
    labels = [_words(header, keyword) for keyword in (*DESCRIPTIONS, "ViewPosition")]
    if _modifiers(header) & _IMPLANT_DISPLACED or any(map(_DISPLACED_WORDS.search, labels)):
        return False
    return _words(header, "BreastImplantPresent") == "YES" or any(map(_IMPLANT_WORDS.search, labels))


def _check_scorable(header: Dataset) -> None:
    """Refuse all but one flat, processed, grey X-ray image."""
    kind = _storage_class(header)
    if "Rows" not in header:
        raise UnusableImage(NOT_DICOM)
    if text_of(header, "Modality").upper() not in _MODALITIES:
        raise UnusableImage("not a mammogram")
    if kind in _TOMOSYNTHESIS or int(header.get("NumberOfFrames") or 1) > 1:
        raise UnusableImage("a tomosynthesis stack")
    if kind in _FOR_PROCESSING or _words(header, "PresentationIntentType") == "FOR PROCESSING":
        raise UnusableImage("unprocessed (FOR PROCESSING)")
    if re.search("TOMO|GENERATED 2D", _words(header, "ImageType")):
        raise UnusableImage("a slice, projection or synthetic view from tomosynthesis")
    if not text_of(header, "PhotometricInterpretation").startswith("MONOCHROME"):
        raise UnusableImage("a colour image")


def _check_codes(header: Dataset) -> None:
    kind = _storage_class(header)
    if kind in _SECONDARY_CAPTURE and not is_film(header):
        raise UnusableImage(_CAPTURE)
    if kind not in ("", *_FROM_A_DETECTOR, *_SECONDARY_CAPTURE):
        raise UnusableImage("not stored as a mammogram or other plain X-ray")
    if {_words(header, "QualityControlImage"), _words(header, "QualityControlSubject")} - {"", "NO"}:
        raise UnusableImage(_QUALITY_CONTROL)
    if _words(header, "ContrastBolusAgent") not in ("", "NO", "NONE"):
        raise UnusableImage(_CONTRAST)
    if not all(map(_PLAIN_TYPE.fullmatch, values_of(header, "ImageType"))):
        raise UnusableImage("its Image Type is not a screening view's: it may be a biopsy, contrast or screen image")
    if _modifiers(header) - _IMPLANT_DISPLACED - _NIPPLE_IN_PROFILE:
        raise UnusableImage("its view has a modifier: spot, magnified, rolled, tangential, cleavage or another")
    if _magnification(header) > _MOST_MAGNIFICATION:
        raise UnusableImage(_SPOT)


def _check_texts(header: Dataset) -> None:
    texts = [_words(header, keyword) for keyword in _FREE_TEXT]
    for reason, pattern in _TELLING_WORDS.items():
        if any(re.search(rf"\b({pattern})\b", text) for text in texts):
            raise UnusableImage(reason)
    if _SMALL_PADDLE.match(_words(header, "PaddleDescription")):
        raise UnusableImage(_SPOT)
    series = _words(header, "SeriesDescription")
    if re.search(rf"\b{_VIEW_WORD}\b", series) and not all(map(_PLAIN_WORD.fullmatch, series.split())):
        raise UnusableImage("its series is named after its view, with a word that is not known of screening views")


@failing_as(UNREADABLE)
def check_kind(header: Dataset, screening: str = "") -> None:
    """Refuse all but a screening view. The user may say whether it is one, with a `screening` of yes or no."""
    _check_scorable(header)
    if screening == "no":
        raise UnusableImage("listed as no screening view")
    if not screening:
        _check_codes(header)
        _check_texts(header)
        if _has_implant_in_place(header):
            raise UnusableImage("an implant is in the view, and not displaced")
