"""The one way from a file to pixels, so that readers and models all see the same colors."""

import io
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms

from ml.imaging.pictures import open_upright
from ml.imaging.primaries import ADOBE_RGB, DISPLAY_P3, ColorSpace
from ml.messages import Refusal

_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
_MODE_OF_PROFILE = {"RGB": "RGB", "CMYK": "CMYK", "GRAY": "L"}
_HEIF_DISPLAY_P3 = 12
_EXIF_UNCALIBRATED = 0xFFFF


@dataclass(frozen=True, slots=True)
class Shot:
    """`picture` is upright sRGB. `camera` is the make and model that the file names, or empty."""

    picture: Image.Image
    camera: str

    @property
    def pixels(self) -> NDArray[np.uint8]:
        return np.array(self.picture)


def decode_photo(data: bytes) -> NDArray[np.uint8]:
    """Upright sRGB pixels, (height, width, 3), from JPEG, PNG, BMP, TIFF, WebP, HEIC or DICOM.

    A file that says nothing of its colors is taken as sRGB. Transparent parts become black.
    A refusal names the cause; the caller knows the file's name.
    """
    return np.array(_in_srgb(_open(data)))


def decode_shot(data: bytes) -> Shot:
    """The pixels of `decode_photo`, with the camera that took them."""
    picture = _open(data)
    exif = picture.getexif()
    make, model = (_words(exif.get(tag)) for tag in (ExifTags.Base.Make, ExifTags.Base.Model))
    # Many models repeat their maker, as "NIKON D750" does "NIKON CORPORATION".
    repeats = [word.casefold() for word in make[:1]] == [word.casefold() for word in model[:1]]
    bare = _in_srgb(picture)
    # Pillow would write a comment or a profile from there into each file that it saves.
    bare.info = {}
    return Shot(bare, " ".join(model if repeats else make + model))


def _words(tag: object) -> list[str]:
    text = tag if isinstance(tag, str) else ""
    return "".join(letter if letter.isprintable() else " " for letter in text).split()


def _open(data: bytes) -> Image.Image:
    if data[128:132] == b"DICM":
        from ml.imaging.dicom import open_dicom  # Slow to import, and rarely needed.

        return open_dicom(data)
    return open_upright(data)


def _in_srgb(picture: Image.Image) -> Image.Image:
    if profile := picture.info.get("icc_profile"):
        return _convert_by_profile(_opaque_8_bit(picture), profile)
    rgb, space = _in_mode(_opaque_8_bit(picture), "RGB"), _named_space(picture)
    return Image.fromarray(space.to_srgb(np.array(rgb))) if space else rgb


def _in_mode(picture: Image.Image, mode: str) -> Image.Image:
    # `convert` copies the whole picture even when there is nothing to do.
    return picture if picture.mode == mode else picture.convert(mode)


def _opaque_8_bit(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I;16"):
        return Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    if picture.mode in ("I", "F", "LAB"):
        raise Refusal("The picture holds 32-bit or Lab values. Save it as an RGB photo.")
    if picture.has_transparency_data:
        # What someone erased, such as a face, must not come back from under the transparency.
        rgba = _in_mode(picture, "RGBA")
        opaque = Image.new("RGB", picture.size)
        opaque.paste(rgba, mask=rgba)
        return opaque
    return picture


def _convert_by_profile(picture: Image.Image, embedded: bytes) -> Image.Image:
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(embedded))
        mode = _MODE_OF_PROFILE[profile.profile.xcolor_space.strip()]
        if mode != "RGB" and Image.getmodebands(mode) != len(picture.getbands()):
            # Editors leave a print or gray profile behind in a picture that they made RGB.
            return _in_mode(picture, "RGB")
        transform = ImageCms.buildTransform(
            profile, _SRGB, mode, "RGB", ImageCms.Intent.RELATIVE_COLORIMETRIC
        )
        source = _in_mode(picture, mode)
        # In place where the modes allow it: a large photo is half a gigabyte.
        return transform.apply(source, source if mode == "RGB" else None)
    except (OSError, KeyError, ValueError, ImageCms.PyCMSError) as error:
        raise Refusal(
            "The photo's color profile is damaged, so its colors are unknown. Save it as sRGB."
        ) from error


def _named_space(picture: Image.Image) -> ColorSpace | None:
    """The wide color space that a phone or camera names in place of embedding its profile."""
    if picture.info.get("nclx_profile", {}).get("color_primaries") == _HEIF_DISPLAY_P3:
        return DISPLAY_P3
    exif = picture.getexif()
    camera = exif.get_ifd(ExifTags.IFD.Exif)
    if (
        camera.get(ExifTags.Base.ColorSpace) == _EXIF_UNCALIBRATED
        and ExifTags.IFD.Interop in camera
    ):
        index = exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex)
        return ADOBE_RGB if index == "R03" else None
    return None
