"""The named features of the diabetes and lip color protocols."""

import numpy as np
from numpy.typing import NDArray

from ml.features.coating import Layers
from ml.features.shape import Inside
from ml.features.spaces import Space, color_means, color_moments, moment_names
from ml.features.specimen import Specimen
from ml.features.texture import DIFFERENCE_FEATURES, HARALICK_FEATURES, gray_differences, haralick
from ml.features.zernike import ZERNIKE_FEATURES, zernike

TONGUE_SPACES = (Space.RGB, Space.LAB, Space.HSI)
LAYER_FEATURES = (*(name for each in TONGUE_SPACES for name in each.channels), *DIFFERENCE_FEATURES)
TONGUE_FEATURES = tuple(
    f"{layer}_{name}" for layer in ("body", "coating") for name in LAYER_FEATURES
)
PERSONAL_FEATURES = ("sex", "age", "bmi")

LIP_SPACES = (Space.RGB, Space.HSI, Space.YCBCR, Space.YIQ)
LIP_FAMILIES = {
    "color": moment_names(LIP_SPACES),
    "texture": tuple(f"haralick_{name}" for name in HARALICK_FEATURES),
    "moments": ZERNIKE_FEATURES,
}
LIP_FEATURES = tuple(name for family in LIP_FAMILIES.values() for name in family)


def tongue_vector(specimen: Specimen, layers: Layers) -> NDArray[np.float64]:
    """In the order of `TONGUE_FEATURES`. A bare tongue's body stands in for its coating."""
    body = _layer_features(specimen, layers.body)
    coating = _layer_features(specimen, layers.coating) if layers.coated else body
    return np.array([*body.values(), *coating.values()])


def _layer_features(specimen: Specimen, part: Inside) -> dict[str, float]:
    return color_means(specimen.pixels[part], TONGUE_SPACES) | gray_differences(specimen.gray, part)


def lip_vector(specimen: Specimen) -> NDArray[np.float64]:
    """In the order of `LIP_FEATURES`. Color leaves glare out; to texture it shows moisture."""
    families = (
        color_moments(specimen.pixels[specimen.matte], LIP_SPACES),
        haralick(specimen.gray, specimen.inside),
        zernike(specimen.gray, specimen.inside),
    )
    return np.array([value for family in families for value in family.values()])
