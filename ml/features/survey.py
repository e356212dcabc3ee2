"""All that is measured on one tongue or one pair of lips, for people to read and to tabulate."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from ml.features.clusters import IDENTIFIER_FEATURES, cluster
from ml.features.coating import Layers
from ml.features.shape import Inside, is_measurable, regions
from ml.features.spaces import Space, color_means, color_moments, moment_names
from ml.features.specimen import STANDARD_AREA, Scene, Specimen
from ml.features.texture import gray_differences
from ml.features.vectors import LIP_FEATURES, LIP_SPACES, TONGUE_FEATURES, lip_vector, tongue_vector
from ml.messages import Refusal

ZONES = ("tip", "center", "root", "sides")
POINT_RADIUS = 0.005
"""As a share of the photo's long side."""

_OTHER_LIP_SPACES = [space for space in Space if space not in LIP_SPACES]
TONGUE_COLUMNS = (
    "tongue_glare",
    "coating_cover",
    *TONGUE_FEATURES,
    *(f"{zone}_coating_cover" for zone in ZONES),
    *(
        f"{zone}_{layer}_{channel}"
        for zone in ZONES
        for layer in ("body", "coating")
        for channel in Space.LAB.channels
    ),
    *(f"cluster_{name}" for name in IDENTIFIER_FEATURES),
    *(f"tongue_{name}" for name in moment_names(Space)),
)
LIP_COLUMNS = tuple(
    f"lips_{name}" for name in ("glare", *LIP_FEATURES, *moment_names(_OTHER_LIP_SPACES))
)

Corners = Sequence[tuple[int, int]]
"""In pixels of the photo: one point, two opposite corners of a rectangle, or a polygon."""


@dataclass(frozen=True, slots=True)
class Patch:
    """Mean color in every space, and gray-level differences where there is room for them."""

    color: dict[str, float]
    texture: dict[str, float] | None = None

    @classmethod
    def of(cls, specimen: Specimen, part: Inside) -> Self:
        colors = color_means(specimen.pixels[part], Space)
        return cls(colors, gray_differences(specimen.gray, part))

    def within(self, space: Space) -> list[float]:
        return [self.color[channel] for channel in space.channels]


@dataclass(frozen=True, slots=True)
class Zone:
    """A part of a tongue. A layer is None where too little of it lies there."""

    body: Patch | None
    coating: Patch | None
    cover: float | None


@dataclass(frozen=True)
class Tongue:
    specimen: Specimen
    layers: Layers

    @cached_property
    def zones(self) -> dict[str, Zone]:
        """`whole`, then `ZONES`."""
        parts = regions(self.specimen.inside) | {"whole": self.specimen.inside}
        return {name: self._zone(parts[name]) for name in ("whole", *ZONES)}

    def _zone(self, part: Inside) -> Zone:
        layers = Layers(self.layers.body & part, self.layers.coating & part)
        body, coating = (
            Patch.of(self.specimen, layer) if is_measurable(layer) else None
            for layer in (layers.body, layers.coating)
        )
        return Zone(body, coating, layers.cover if body or coating else None)

    def columns(self) -> dict[str, float | None]:
        """`TONGUE_COLUMNS`. Those of a layer that is not there are None."""
        specimen, layers = self.specimen, self.layers
        vector = zip(TONGUE_FEATURES, tongue_vector(specimen, layers).tolist(), strict=True)
        found: dict[str, float | None] = {
            **{name: value for name, value in vector if layers.coated or name.startswith("body_")},
            "tongue_glare": glare_share(specimen),
            "coating_cover": layers.cover,
            **_prefixed("tongue", color_moments(specimen.pixels[specimen.matte], Space)),
        }
        identifiers = cluster(specimen, layers.body).vector().tolist()
        found |= _prefixed("cluster", dict(zip(IDENTIFIER_FEATURES, identifiers, strict=True)))
        for name, zone in self.zones.items():
            found[f"{name}_coating_cover"] = zone.cover
            for layer, patch in (("body", zone.body), ("coating", zone.coating)):
                found |= _prefixed(f"{name}_{layer}", patch.color if patch else {})
        return {name: found.get(name) for name in TONGUE_COLUMNS}


@dataclass(frozen=True)
class Lips:
    specimen: Specimen
    whole: Patch

    @classmethod
    def of(cls, specimen: Specimen) -> Self:
        return cls(specimen, Patch.of(specimen, specimen.matte))

    def columns(self) -> dict[str, float | None]:
        """`LIP_COLUMNS`."""
        specimen = self.specimen
        others = color_moments(specimen.pixels[specimen.matte], _OTHER_LIP_SPACES)
        values = [glare_share(specimen), *lip_vector(specimen).tolist(), *others.values()]
        return dict(zip(LIP_COLUMNS, values, strict=True))


def glare_share(specimen: Specimen) -> float:
    return float(specimen.glare[specimen.inside].mean())


def measure_pick(scene: Scene, corners: Corners, beside: Specimen | None) -> Patch:
    """What a person points at. A region is measured at the scale of `beside`, without its glare.

    A point, or a region that leaves no room for texture, gives its color as it is.
    """
    inside = picked(scene.pixels.shape[:2], corners)
    if len(corners) > 1:
        # With nothing to go by, the subject is taken to fill a quarter of the photo.
        scale = beside.scale if beside else 2 * (STANDARD_AREA / inside.size) ** 0.5
        with suppress(Refusal):
            specimen = Specimen.cut(scene, inside, scale)
            return Patch.of(specimen, specimen.matte)
    colors = scene.pixels[inside]
    return Patch(color_means(scene.corrected(colors[:: 1 + len(colors) // STANDARD_AREA]), Space))


def picked(shape: tuple[int, ...], corners: Corners) -> Inside:
    inside = np.zeros(shape, np.uint8)
    if len(corners) == 1:
        cv2.circle(inside, corners[0], max(1, round(POINT_RADIUS * max(shape))), 1, cv2.FILLED)
    elif len(corners) == 2:
        cv2.rectangle(inside, corners[0], corners[1], 1, cv2.FILLED)
    else:
        cv2.fillPoly(inside, [np.array(corners, np.int32)], 1)
    return inside.view(np.bool_)


def _prefixed(prefix: str, values: dict[str, float]) -> dict[str, float | None]:
    return {f"{prefix}_{name}": value for name, value in values.items()}
