"""Dice of click to mask against a public set's masks, and its CPU time on one thread.

The box is the true one, with each side moved by up to 5% of its size. Each click goes to the middle
of the largest mistake that is left.
"""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import click
import cv2
import numpy as np
import torch

from ml.agreement.overlap import dice
from ml.answers import Box, Mask
from ml.clicks.decoder import Decoder
from ml.clicks.masking import mask_for
from ml.clicks.prompt import Click, Prompt
from ml.clicks.sam import Sam, export_decoder
from ml.evaluation.resampling import ByPatient
from ml.imaging.decode import decode_photo
from ml.imaging.masks import decode_mask

JITTER = 0.05


@click.command(help=__doc__)
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--photos", default=40, help="How many, drawn at random.")
@click.option("--clicks", default=3)
@click.option("--seed", default=0)
@click.option("--cache", "kept", type=click.Path(path_type=Path), help="Keeps the embeddings.")
def main(source: Path, photos: int, clicks: int, seed: int, kept: Path | None) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    seconds: dict[str, list[float]] = defaultdict(list)
    scores: dict[str, list[float]] = defaultdict(list)

    def made(what: str, name: str, make: Callable[[], bytes]) -> bytes:
        if kept and (kept / name).exists():
            return (kept / name).read_bytes()
        start = time.process_time()
        content = make()
        seconds[what].append(time.process_time() - start)
        if kept:
            kept.mkdir(parents=True, exist_ok=True)
            (kept / name).write_bytes(content)
        return content

    sam = cache(Sam)
    decoder = Decoder(made("export of the decoder", "decoder.onnx", export_decoder))
    random = np.random.default_rng(seed)
    chosen = random.permutation(sorted((source / "photos").iterdir()))[:photos]
    for photo in chosen:
        embedding = made(
            "embedding",
            f"{source.name}-{photo.stem}.embedding",
            lambda photo=photo: sam().embed(decode_photo(photo.read_bytes())),
        )

        def answer(prompt: Prompt, embedding: bytes = embedding) -> Mask:
            start = time.process_time()
            mask = mask_for(decoder, embedding, prompt)
            seconds["click" if prompt.clicks else "box"].append(time.process_time() - start)
            return mask

        truth = Mask.from_array(decode_mask((source / "masks" / f"{photo.stem}.png").read_bytes()))
        for step, mask in steps(answer, truth, clicks, random):
            scores[step].append(dice(mask, truth))

    print(f"{source.name}, {len(chosen)} photos, seed {seed}: mean Dice (95% interval), worst")
    patients = ByPatient([photo.stem for photo in chosen])
    for step, each in scores.items():
        mean = patients.share(patients.means(np.array(each)))
        print(f"  {step}: {mean.value:.4f} ({mean.low:.4f} to {mean.high:.4f}), {min(each):.3f}")
    for what, each in seconds.items():
        print(f"  {what}: {np.median(each) * 1000:.0f} CPU ms, the median of {len(each)}")


def steps(
    answer: Callable[[Prompt], Mask], truth: Mask, clicks: int, random: np.random.Generator
) -> Iterator[tuple[str, Mask]]:
    blank = Mask(truth.width, truth.height, (truth.width * truth.height,))
    exact = Box(*cv2.boundingRect(truth.to_array().view(np.uint8)))
    yield "the exact box", answer(Prompt(blank, exact))
    for name, box in (("box", jittered(exact, truth, random)), ("no box", None)):
        mask, given = blank, ()
        if box:
            yield name, (mask := answer(Prompt(blank, box)))
        for count in range(1, clicks + 1):
            given = (*given, correction(mask, truth))
            yield f"{name}, {count} clicks", (mask := answer(Prompt(mask, box, given)))


def jittered(box: Box, photo: Mask, random: np.random.Generator) -> Box:
    corners = np.array([[box.x, box.y], [box.x + box.width, box.y + box.height]])
    moved = corners + random.uniform(-JITTER, JITTER, (2, 2)) * [box.width, box.height]
    first, last = moved.clip(0, [photo.width, photo.height])
    return Box(*first, *(last - first))


def correction(mask: Mask, truth: Mask) -> Click:
    got, wanted = mask.to_array(), truth.to_array()
    depths = np.array(
        [
            cv2.distanceTransform(np.pad(wrong, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
            for wrong in (got > wanted, got < wanted)
        ]
    )
    missing, y, x = np.unravel_index(depths.argmax(), depths.shape)
    return Click(x + 0.5, y + 0.5, inside=bool(missing))


if __name__ == "__main__":
    main()
