"""Which way of fusing masks comes closest to the truth? With simulated readers on real outlines.

    python -m benchmarks.agreement.fusion FOLDER_OF_PNG_MASKS

A simulated reader moves the outline in and out along a smooth random field. Readers differ in
steadiness, and in how generously they draw.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import distance_transform_edt

from ml.agreement.fusion import fuse_masks, patches
from ml.agreement.overlap import dice
from ml.agreement.staple import staple
from ml.answers import Mask


def simulated_reader(depth: NDArray[np.float64], random: np.random.Generator) -> Mask:
    field = Image.fromarray(random.normal(size=(12, 16)).astype(np.float32))
    wobble = np.asarray(field.resize(depth.shape[::-1], Image.Resampling.BICUBIC))
    return Mask.from_array(depth + random.uniform(1, 8) * wobble + random.normal(0, 2) > 0)


def fusions(masks: list[Mask]) -> dict[str, Mask]:
    votes, areas = patches(masks)

    def painted(inside: NDArray[np.bool_]) -> Mask:
        return Mask.from_array(inside.repeat(areas).reshape(masks[0].height, masks[0].width))

    return {
        "one reader": masks[0],
        "majority": painted(votes.mean(axis=0) > 0.5),
        "STAPLE": painted(staple(votes, areas).inside > 0.5),
        "Glossa": fuse_masks(masks),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    random = np.random.default_rng(0)
    scores: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for path in sorted(parser.parse_args().folder.glob("*.png")):
        inside = np.asarray(Image.open(path).convert("L")) > 127
        true = Mask.from_array(inside)
        depth = distance_transform_edt(inside) - distance_transform_edt(~inside)
        readers = [simulated_reader(depth, random) for _ in range(6)]
        for count in range(2, 7):
            for name, mask in fusions(readers[:count]).items():
                scores[count][name].append(dice(mask, true))
    for count, methods in scores.items():
        means = (f"{name} {np.mean(values):.4f}" for name, values in methods.items())
        print(f"{count} readers, mean Dice:", *means, sep="  ")


if __name__ == "__main__":
    main()
