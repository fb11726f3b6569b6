"""A DICOM file, and its pixels as a display would show them (DICOM PS3.3, C.11.1 and C.11.2)."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pydicom
from pydicom import Dataset
from pydicom.pixels import apply_modality_lut, apply_voi
from pydicom.uid import ImplicitVRLittleEndian
from scipy.special import expit

from doubleread.imaging.decoder import decode
from doubleread.imaging.headers import text_of
from doubleread.imaging.records import NOT_DICOM, UNDECODABLE, UNREADABLE, UnusableImage

WHITE = 2**16 - 1
_MOST_PIXELS = 100_000_000
_BARE_STARTS = (b"\x02\x00", b"\x08\x00")  # the first group of a file without a preamble

logging.getLogger("pydicom").propagate = False


@contextmanager
def failing_as(reason: str) -> Iterator[None]:
    """A damaged file can raise anything. The library's errors and warnings quote its tags, so they go no further."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (UnusableImage, MemoryError):
        raise
    except Exception:
        raise UnusableImage(reason) from None


def read_file(path: Path) -> Dataset:
    """Long values, such as the pixels, stay on disk until they are used."""
    with failing_as(UNREADABLE):
        with open(path, "rb") as file:
            start = file.read(132)
        if not (start.endswith(b"DICM") or start.startswith(_BARE_STARTS)):
            raise UnusableImage(UNREADABLE if path.suffix.lower() in (".dcm", ".dicom") else NOT_DICOM)
        data = pydicom.dcmread(path, defer_size="1 MB", force=True)
        if not data:  # as when compressed pixels are cut short
            data = pydicom.dcmread(path, stop_before_pixels=True, force=True)
        if "TransferSyntaxUID" not in data.file_meta:
            data.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian
        is_image = "Image Storage" in getattr(data.file_meta.get("MediaStorageSOPClassUID"), "name", "Image Storage")
        if is_image and "Rows" not in data:
            raise UnusableImage(UNREADABLE)
    return data


def _window(data: Dataset, values: np.ndarray) -> np.ndarray:
    """The first of the file's windows."""
    centre, width = (float(np.ravel(data[keyword].value)[0]) for keyword in ("WindowCenter", "WindowWidth"))
    match text_of(data, "VOILUTFunction").upper():
        case "SIGMOID":
            return expit(4 * (values - centre) / width)
        case "LINEAR_EXACT":
            return (values - centre) / width + 0.5
    return (values - (centre - 0.5)) / max(width - 1, 1) + 0.5


def _brightness(data: Dataset, stored: np.ndarray) -> np.ndarray:
    """From 0 to 1, for each value that can be `stored`. A file without a table or a window spans them all."""
    values = apply_modality_lut(stored, data).astype(float)
    if data.get("VOILUTSequence"):
        table = apply_voi(np.rint(values).astype(np.int64), data)
        shown = table / (2 ** data.VOILUTSequence[0].LUTDescriptor[2] - 1)
    elif data.get("WindowWidth") and data.get("WindowCenter") is not None:
        shown = _window(data, values)
    else:
        shown = (values - values.min()) / np.ptp(values)
    # The two tags state one inversion between them.
    inverse = data.PhotometricInterpretation == "MONOCHROME1" or text_of(data, "PresentationLUTShape") == "INVERSE"
    shown = np.clip(1 - shown if inverse else shown, 0, 1)
    if (padding := data.get("PixelPaddingValue")) is not None:
        low, high = sorted((padding, data.get("PixelPaddingRangeLimit", padding)))
        shown[(stored >= low) & (stored <= high)] = 0
    return shown


def displayed(data: Dataset) -> np.ndarray:
    """Rows by columns, from 0 for black to `WHITE`. Dense tissue is bright."""
    with failing_as(UNDECODABLE):
        if data.Rows * data.Columns > _MOST_PIXELS or data.BitsStored > 16:
            raise UnusableImage(f"over the limit of {_MOST_PIXELS:,} pixels of 16 bits")
        pixels = decode(data.filename) if data.file_meta.TransferSyntaxUID.is_compressed else data.pixel_array
        if pixels is None or pixels.ndim != 2:
            raise UnusableImage(UNDECODABLE)
    with failing_as("unreadable: its look-up table is damaged"):
        levels = 2**data.BitsStored
        lowest = -levels // 2 if data.PixelRepresentation else 0
        table = np.rint(WHITE * _brightness(data, np.arange(lowest, lowest + levels))).astype(np.uint16)
        return table.take(pixels.astype(np.int32) - lowest, mode="clip")
