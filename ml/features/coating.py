"""A tongue's body and coating, told apart by color alone."""

from dataclasses import dataclass

import cv2
import numpy as np

from ml.answers import Mask
from ml.features.color import Plane, redness
from ml.features.shape import Inside, depth_in, is_measurable, regions
from ml.features.specimen import GLARE_REACH, Specimen
from ml.messages import Refusal

YELLOW_WEIGHT = 0.35
# In units of `redness`.
LEAST_CONTRAST = 0.045
REDDEST_COATING = 0.3
# As shares of the body's redness.
LEAST_SHARE_OF_REDNESS = 0.17
SHARE_THROUGH_COATING = 0.72
# In pixels of a specimen.
LARGEST_BLOCK = 32
LARGEST_SPECK = 40
# As shares of the tongue's area, and of its depth.
SMALLEST_PATCH = 0.004
RIM = 0.2
# The share of glare above which a spot counts as wet.
WET_SHARE = 0.15


@dataclass(frozen=True, slots=True)
class Layers:
    """In the specimen's frame. Glare belongs to neither."""

    body: Inside
    coating: Inside

    @property
    def cover(self) -> float:
        return np.count_nonzero(self.coating) / np.count_nonzero(self.body | self.coating)

    @property
    def coated(self) -> bool:
        return is_measurable(self.coating)


def separate(specimen: Specimen, coating: Mask | None = None) -> Layers:
    """`coating` is one that people drew, at the photo's size. It takes the place of the search."""
    if coating is None:
        coated = _find_coating(specimen)
    elif (coating.height, coating.width) == specimen.photo_shape:
        coated = specimen.from_photo(coating.to_array())
    else:
        raise Refusal("The coating's mask has another size than the photo. Draw it again.")
    body = specimen.matte & ~coated
    if not is_measurable(body):
        raise Refusal("The coating covers the whole tongue, so its body cannot be measured.")
    return Layers(body, specimen.matte & coated)


def coating_mask(specimen: Specimen) -> Inside:
    """The coating at the photo's size, for a person to correct.

    Specks of glare stay in: nobody would draw around them, and `separate` takes them out.
    """
    glare = _patches_with(specimen.glare, specimen.glare, LARGEST_SPECK)
    return specimen.to_photo(_find_coating(specimen) & ~glare)


def _find_coating(specimen: Specimen) -> Inside:
    """Split-and-merge finds what is plainly body or coating, and a threshold settles the rest."""
    matte, depth = specimen.matte, depth_in(specimen.inside)
    # The outermost pixels curve into shadow, and mix with lips, teeth and skin.
    sure = matte & (depth > 0.1)
    smooth = _smoothed(redness(specimen.lab, YELLOW_WEIGHT), matte, 2.0)
    if not is_measurable(sure) or not (levels := _two_levels(smooth[sure])):
        return np.zeros_like(matte)
    pale, red = levels
    # The body shows at the tip and the sides. Red anywhere else alone is a fissure or a shadow.
    parts = regions(specimen.inside)
    if np.percentile(smooth[parts["tip"] | parts["sides"]], 75) - pale < LEAST_CONTRAST:
        return np.zeros_like(matte)
    middle, doubt = (pale + red) / 2, (red - pale) / 4
    # A bare tongue is paler in its middle than at its edge, and still too red to be coated.
    threshold = min(middle, max(REDDEST_COATING, SHARE_THROUGH_COATING * red))

    blocks = _split(smooth, doubt / 2)
    plain = np.abs(blocks - threshold) > doubt
    coated = specimen.inside & (np.where(plain, blocks, smooth) < threshold)
    # A wet sheen is pale too. It lies on the edge, or among specks of glare.
    wet = cv2.blur(specimen.glare.astype(np.float32), (GLARE_REACH, GLARE_REACH)) > WET_SHARE
    cores = coated & (blocks < middle - doubt) & (depth > RIM) & ~wet
    return _merge(coated, cores, specimen.inside)


def _smoothed(plane: Plane, known: Inside, sigma: float) -> Plane:
    """Averaged over `known` pixels alone. Gaps take the value of their surroundings."""
    weights = known.astype(np.float32)
    both = np.dstack([plane * weights, weights])
    blurred = cv2.GaussianBlur(both, (0, 0), sigma) + 0.01 * cv2.blur(both, (41, 41))
    return np.asarray(blurred[..., 0] / np.maximum(blurred[..., 1], 1e-9), np.float32)


def _two_levels(values: Plane) -> tuple[float, float] | None:
    """The redness of coating and of body, by Otsu's method. None where they hardly differ."""
    from skimage.filters import threshold_otsu

    is_red = values > threshold_otsu(values)
    if is_red.all() or not is_red.any():
        return None
    pale, red = float(values[~is_red].mean()), float(values[is_red].mean())
    return (pale, red) if red - pale > max(LEAST_CONTRAST, LEAST_SHARE_OF_REDNESS * red) else None


def _split(plane: Plane, tolerance: float) -> Plane:
    """Quarter blocks until each is even, and give every pixel the mean of its block."""
    height, width = plane.shape
    padding = ((0, -height % LARGEST_BLOCK), (0, -width % LARGEST_BLOCK))
    padded = np.pad(plane, padding, mode="edge")
    means = padded
    # From small to large, so that the largest even block has the last word.
    for side in (4, 8, 16, LARGEST_BLOCK):
        grid = (padded.shape[1] // side, padded.shape[0] // side)
        moments = cv2.resize(np.dstack([padded, padded**2]), grid, interpolation=cv2.INTER_AREA)
        mean, square = np.moveaxis(moments.repeat(side, 0).repeat(side, 1), 2, 0)
        means = np.where(square - mean**2 < tolerance**2, mean, means)
    return np.asarray(means[:height, :width], np.float32)


def _merge(coated: Inside, cores: Inside, tongue: Inside) -> Inside:
    """Join touching blocks. Coating without a core, and specks of body, go to what is around."""
    smallest = SMALLEST_PATCH * np.count_nonzero(tongue)
    patches = _patches_with(coated, cores, smallest)
    bare = tongue & ~patches
    return tongue & ~_patches_with(bare, bare, smallest)


def _patches_with(region: Inside, marks: Inside, fewest: float) -> Inside:
    count, numbers = cv2.connectedComponents(region.view(np.uint8), connectivity=4)
    enough = np.bincount(numbers[marks], minlength=count) >= fewest
    return region & enough[numbers.astype(np.intp)]
