"""Small pictures of photos for a report, with answers drawn on them."""

import cv2
import numpy as np

from ml.answers import Boxes, Mask
from ml.dataset.samples import Label, Pixels, Sample
from ml.imaging.encode import encode_jpeg
from ml.messages import Message
from ml.reports.document import Picture, Text

LONGEST = 360
KEY = Message("The final label is the thin white line, and the method's answer the thick cyan one.")
_TRUE = ((255, 255, 255), 1)
_FOUND = ((0, 230, 255), 2)


def picture_of(photo: str, pixels: Pixels, caption: Text = "") -> Picture:
    return Picture(photo, encode_jpeg(pixels, LONGEST, quality=85), caption)


def overlay(
    sample: Sample, true: Label | None = None, found: Label | None = None, caption: Text = ""
) -> Picture:
    """The photo with the outlines of masks or boxes, drawn as `KEY` explains."""
    pixels = sample.pixels()
    scale = LONGEST / max(pixels.shape)
    size = max(round(pixels.shape[1] * scale), 1), max(round(pixels.shape[0] * scale), 1)
    small = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
    for label, (color, thickness) in ((found, _FOUND), (true, _TRUE)):
        if isinstance(label, Mask):
            inside = label.to_array().view(np.uint8)
            shrunk = cv2.resize(inside, size, interpolation=cv2.INTER_NEAREST_EXACT)
            lines, _ = cv2.findContours(shrunk, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
            cv2.drawContours(small, lines, -1, color, thickness, cv2.LINE_AA)
        elif isinstance(label, Boxes):
            for box in label.boxes:
                corners = [round(scale * each) for each in (box.x, box.y, box.width, box.height)]
                cv2.rectangle(small, corners, color, thickness)
    return picture_of(sample.photo, small, caption)
