"""The part of a report that tells how measuring went."""

from collections.abc import Mapping
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ml.dataset.samples import Sample
from ml.features.specimen import Source
from ml.imaging.encode import encode_jpeg
from ml.messages import Message, Refusal
from ml.protocols.measured import Measured
from ml.reports.document import Cell, Gallery, Part, Picture, Table

THUMBNAIL = 128


def on_measuring(measured: Measured, remarks: Mapping[Message, NDArray[np.bool_]]) -> list[Part]:
    """How measuring went, photo by photo. Each remark marks the rows that it concerns."""
    sources = measured.corrected_by
    parts: list[Part] = [
        Message(
            "Colors were corrected by a chart in {chart} photos, and by the device's calibration "
            "in {device}. Photos with neither, measured as they are: {none}. Measuring took "
            "{seconds} CPU seconds a photo.",
            chart=sources[Source.CHART],
            device=sources[Source.DEVICE],
            none=sources[Source.NONE],
            seconds=f"{measured.seconds_per_photo:.3f}",
        )
    ]
    noted = [
        (Message("Left out. {reason}", reason=reason), example.sample)
        for example in measured.cohort.everyone
        if (reason := measured.left_out.get(example.sample.photo))
    ]
    counts: list[list[Cell]] = [[Message("Left out"), len(noted)]] * bool(noted)
    for remark, marked in remarks.items():
        noted += [(remark, example.sample) for example in compress(measured.examples, marked)]
        counts += [[remark, int(marked.sum())]] * bool(marked.any())
    if not noted:
        return parts
    # Only a gallery may name photos: its entries go when their patient is erased.
    pictures = [_thumbnail(sample, remark) for remark, sample in noted]
    return [
        *parts,
        Table([Message("Remark"), Message("Photos")], counts, key="remarks"),
        Gallery(pictures, Message("Each photo with a remark."), columns=6),
    ]


def _thumbnail(sample: Sample, remark: Message) -> Picture:
    try:
        pixels = sample.pixels()
    except Refusal:
        pixels = np.zeros((THUMBNAIL, THUMBNAIL, 3), np.uint8)
    caption = Message("Photo {photo}: {remark}", photo=sample.photo, remark=remark)
    return Picture(sample.photo, encode_jpeg(pixels, THUMBNAIL, quality=80), caption)
