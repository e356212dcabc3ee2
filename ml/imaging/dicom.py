"""Takes the picture out of a photographic DICOM file, and nothing about the patient."""

import io
import struct

import numpy as np
import pydicom
from PIL import ExifTags, Image
from pydicom.errors import BytesLengthException, InvalidDicomError
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import pixel_array
from pydicom.uid import DeflatedExplicitVRLittleEndian

from ml.imaging.pictures import check_bytes, check_pixels
from ml.messages import Refusal

_UNREADABLE = (
    InvalidDicomError,
    BytesLengthException,
    AttributeError,
    EOFError,
    OSError,
    RuntimeError,
    StopIteration,
    TypeError,
    ValueError,
    struct.error,
)


def open_dicom(data: bytes) -> Image.Image:
    """The first frame in 8 bits, with its color profile and camera where Pillow keeps them."""
    check_bytes(len(data))
    # pydicom inflates such a file whole, before its size can be checked.
    if DeflatedExplicitVRLittleEndian.encode() in data[:1024]:
        raise Refusal("The DICOM file is deflated. Export it uncompressed, or as JPEG or PNG.")
    try:
        dataset = pydicom.dcmread(io.BytesIO(data))
        check_pixels(dataset.Columns, dataset.Rows)
        pixels, bits = pixel_array(dataset, index=0), dataset.BitsStored
        if dataset.PhotometricInterpretation == "PALETTE COLOR":
            pixels = apply_color_lut(pixels, dataset)
            bits = 8 * pixels.itemsize
        if pixels.ndim != 3:
            raise Refusal("The DICOM file holds a gray scan, not a color photo. Leave it out.")
        picture = Image.fromarray((pixels >> max(bits - 8, 0)).astype(np.uint8))
    except _UNREADABLE as error:
        raise Refusal(
            "The DICOM file holds no photo that Glossa can read. Export it as JPEG or PNG."
        ) from error
    picture.info["icc_profile"] = dataset.get("ICCProfile")
    exif = picture.getexif()
    exif[ExifTags.Base.Make] = dataset.get("Manufacturer")
    exif[ExifTags.Base.Model] = dataset.get("ManufacturerModelName")
    return picture
