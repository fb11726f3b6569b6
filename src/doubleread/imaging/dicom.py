"""A DICOM file, and its pixels as a display would show them (DICOM PS3.3, C.11.1 and C.11.2)."""

import logging
import math
from pathlib import Path

import numpy as np
import pydicom
from pydicom import Dataset
from pydicom.uid import ImplicitVRLittleEndian
from scipy.special import expit

from doubleread.imaging.decoder import decode
from doubleread.imaging.headers import is_film, text_of, turns_of
from doubleread.imaging.prepare import breast_in
from doubleread.imaging.records import NOT_DICOM, UNDECODABLE, UNREADABLE, UnusableImage, failing_as

WHITE = 2**16 - 1
_MOST_PIXELS = 100_000_000
_BARE_STARTS = (b"\x02\x00", b"\x08\x00")  # the first group of a file without a preamble

logging.getLogger("pydicom").propagate = False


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


def _entries(table: Dataset, little_endian: bool) -> np.ndarray:
    """Those of a look-up table. Entries of 8 bits have a word each, or share one in pairs."""
    count, words = table.LUTDescriptor[0] % 2**16 or 2**16, table.LUTData
    if isinstance(words, bytes):
        words = np.frombuffer(words, "<u2" if little_endian else ">u2")
    entries = (np.atleast_1d(words).astype(np.int64) % 2**16).astype("<u2")
    if table.LUTDescriptor[2] <= 8 and len(entries) < count:
        entries = entries.view(np.uint8)
    if len(entries) < count:
        raise ValueError("The table is cut short.")
    return entries[:count].astype(float)


def _looked_up(values: np.ndarray, table: Dataset, entries: np.ndarray) -> np.ndarray:
    """Values beyond the table take the entry at its nearer end."""
    return entries.take(np.rint(values).astype(np.int64) - table.LUTDescriptor[1], mode="clip")


def _white_of(entries: np.ndarray, claimed: int) -> int:
    """A table that outgrows the bits it claims, or stays in their darkest quarter, goes by its largest entry."""
    held = int(entries.max()).bit_length()
    return 2 ** (claimed if held in (claimed - 1, claimed) else max(held, 1)) - 1


def _brightness(data: Dataset, stored: np.ndarray) -> np.ndarray:
    """From 0 to 1, for each value that can be `stored`. A file without a table or a window spans them all."""
    little_endian, values = data.file_meta.TransferSyntaxUID.is_little_endian, stored.astype(float)
    if tables := data.get("ModalityLUTSequence"):
        values = _looked_up(values, tables[0], _entries(tables[0], little_endian))
    elif data.get("RescaleSlope"):
        values = values * float(data.RescaleSlope) + float(data.get("RescaleIntercept") or 0)
    if tables := data.get("VOILUTSequence"):
        entries = _entries(tables[0], little_endian)
        shown = _looked_up(values, tables[0], entries) / _white_of(entries, tables[0].LUTDescriptor[2])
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


def _bits_used(data: Dataset, pixels: np.ndarray) -> int:
    """Converters claim 16 bits for whatever they hold. Pixels that all fit in 8, 10, 12 or 14 have so many."""
    if data.BitsStored < 16 or data.PixelRepresentation:
        return data.BitsStored
    return max(8, 2 * math.ceil(int(pixels.max()).bit_length() / 2))


def displayed(data: Dataset) -> np.ndarray:
    """Rows by columns, from 0 for black to `WHITE`. Dense tissue is bright."""
    with failing_as(UNDECODABLE):
        if data.Rows * data.Columns > _MOST_PIXELS or data.BitsStored > 16:
            raise UnusableImage(f"over the limit of {_MOST_PIXELS:,} pixels of 16 bits")
        pixels = decode(data.filename) if data.file_meta.TransferSyntaxUID.is_compressed else data.pixel_array
        if pixels is None or pixels.ndim != 2:
            raise UnusableImage(UNDECODABLE)
    with failing_as("unreadable: its look-up table is damaged"):
        levels = 2 ** _bits_used(data, pixels)
        lowest = -levels // 2 if data.PixelRepresentation else 0
        table = np.rint(WHITE * _brightness(data, np.arange(lowest, lowest + levels))).astype(np.uint16)
        return table.take(pixels.astype(np.int32) - lowest, mode="clip")


def breast_of(data: Dataset, side: str = "") -> np.ndarray:
    """The breast alone, upright and pointing to the right. `side` is needed only if the header has none."""
    with failing_as(UNREADABLE):
        (swapped, upside_down), film = turns_of(data, side), is_film(data)
    image = displayed(data).T if swapped else displayed(data)
    return breast_in(np.ascontiguousarray(image[::-1] if upside_down else image), film)
