"""Accuracy and CPU time of the image measures.

python -m benchmarks.measures.targets coating|chart
python -m benchmarks.measures.targets lips DATA
python -m benchmarks.measures.targets speed DATA
python -m benchmarks.measures.targets overlays DATA OUT.png
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np
from PIL import Image

from ml.agreement.overlap import dice
from ml.answers import Mask
from ml.dataset.samples import Pixels, Sample
from ml.features.chart import reference_colors
from ml.features.clusters import cluster
from ml.features.coating import coating_mask, separate
from ml.features.correction import Calibration, color_difference
from ml.features.lips import find_lips
from ml.features.scaling import resized, resized_mask
from ml.features.shape import Inside, depth_in
from ml.features.specimen import Scene, Specimen
from ml.features.vectors import lip_vector, tongue_vector
from ml.imaging.decode import decode_photo
from ml.imaging.encode import encode_jpeg
from ml.imaging.masks import decode_mask
from ml.imaging.synthetic import BODY_COLORS, COATING_COLORS, draw_tongue
from ml.messages import Refusal
from tests.staging import Light, with_chart

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
# The settings were chosen on seeds below this one.
FIRST_SEED = 1000


@click.group()
def main() -> None:
    cv2.setNumThreads(1)


@main.command()
@click.option("--first-seed", default=FIRST_SEED)
@click.option("--count", default=100)
def coating(first_seed: int, count: int) -> None:
    """Dice on drawn coatings, each under another light and with glare."""
    scores: dict[str, list[float]] = {"one oval": [], "ragged and thin": []}
    invented = 0
    for seed in range(first_seed, first_seed + count):
        random = np.random.default_rng(seed)
        light = Light.at_random(random)
        coated, bare = draw_tongue(seed), draw_tongue(seed, bare=True)
        drawings = [(coated.pixels, coated.coating), _ragged(bare.pixels, bare.mask, random)]
        for kind, (pixels, truth) in zip(scores, drawings, strict=True):
            shiny, glare = _with_glare(light.on(pixels, seed), bare.mask, random)
            found = coating_mask(Specimen.cut(Scene(_as_jpeg(shiny)), bare.mask))
            scores[kind].append(_dice(found, truth & ~glare))
        lit = Scene(_as_jpeg(light.on(bare.pixels, seed)))
        invented += separate(Specimen.cut(lit, bare.mask)).cover > 0.05
    for kind, values in scores.items():
        _summarize(f"Dice, {kind}", values)
    click.echo(f"Bare tongues given more than 5% coating: {invented} of {count}")


@main.command()
@click.option("--count", default=40)
def chart(count: int) -> None:
    """ΔE under known casts: on the chart, and on tongue colors that the fit never sees."""
    unseen = np.array([*BODY_COLORS.values(), *COATING_COLORS.values()], np.uint8)
    errors = []
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        random = np.random.default_rng(seed)
        light = replace(Light.at_random(random), slope=(0, 0))
        angle = random.choice([0, 90, 180]) + random.uniform(-15, 15)
        face = draw_tongue(seed, 1024, 768).pixels
        photo = with_chart(face, reference_colors(), random.uniform(0.2, 0.4), angle)
        with suppress(Refusal):
            found = Calibration.of(_as_jpeg(light.on(photo, seed)))
            cast = replace(light, noise=0).on(unseen[None])[0]
            others = (
                color_difference(each, unseen).mean()
                for each in (cast, found.correction.apply(cast))
            )
            errors.append((found.error_before, found.error_after, *others))
    click.echo(f"Charts found and fitted: {len(errors)} of {count}")
    names = ("chart before", "chart after", "tongue colors before", "tongue colors after")
    for name, values in zip(names, np.transpose(errors), strict=True):
        _summarize(f"ΔE, {name}", values)


@main.command()
@click.argument("data", type=FOLDER)
def lips(data: Path) -> None:
    """Dice on the half of the faces that the settings were chosen on, and on the other."""
    scores = []
    for pixels, truth in _photos(data / "faces"):
        try:
            scores.append(_dice(find_lips(pixels), truth))
        except Refusal:
            scores.append(0.0)
    _summarize("Dice, development half", scores[::2])
    _summarize("Dice, held-out half", scores[1::2])
    _summarize("Dice, all", scores)
    mistaken = 0
    for pixels, _ in _photos(data / "tonguexpert", slice(7, 1500, 15)):
        with suppress(Refusal):
            mistaken += find_lips(pixels).any()
    click.echo(f"Close-ups of tongues taken for faces: {mistaken} of 100")


@main.command()
@click.argument("data", type=FOLDER)
def speed(data: Path) -> None:
    """CPU seconds on one thread, from a 1280×1024 JPEG's bytes to its features."""

    def tongue(sample: Sample) -> None:
        layers = separate(specimen := Specimen.of(sample))
        tongue_vector(specimen, layers)
        cluster(specimen, layers.body)

    def face(sample: Sample) -> None:
        lip_vector(Specimen.of_lips(replace(sample, within=None)))

    charted = partial(with_chart, colors=reference_colors(), share=0.25)
    trials: dict[str, tuple[str, Callable[[Pixels], Pixels], Callable[[Sample], None]]] = {
        "coating, 26 features and k-means": ("biohit", np.asarray, tongue),
        "the same with a chart in the photo": ("biohit", charted, tongue),
        "lips found, and 84 features": ("faces", np.asarray, face),
    }
    for name, (folder, stage, measure) in trials.items():
        seconds = []
        for pixels, inside in _photos(data / folder, slice(21)):
            file = encode_jpeg(stage(resized(pixels, 1280, 1024)))
            mask = Mask.from_array(resized_mask(inside, 1280, 1024))
            started = time.process_time()
            measure(Sample("", partial(bytes, file), within=mask))
            seconds.append(time.process_time() - started)
        # The first pays for the imports.
        _summarize(f"Seconds, {name}", seconds[1:])


@main.command()
@click.argument("data", type=FOLDER)
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
def overlays(data: Path, out: Path) -> None:
    """30 real tongues, each beside its coating in teal and its glare in blue."""
    side, sheet = 196, Image.new("RGB", (1960, 1176))
    photos = [
        *_photos(data / "tonguexpert", slice(31, None, 63)),
        *_photos(data / "biohit", slice(17, None, 34)),
    ]
    for number, (pixels, inside) in enumerate(photos[:30]):
        specimen = Specimen.cut(Scene(pixels), inside)
        plain, coated = specimen.picture(specimen.inside), separate(specimen).coating
        marked = np.where(coated[..., None], plain * 0.6 + (0, 90, 100), plain).astype(np.uint8)
        marked[specimen.glare] = (0, 0, 255)
        pair = np.hstack([resized(each, side, side) for each in (plain, marked)])
        sheet.paste(Image.fromarray(pair), (number % 5 * 2 * side, number // 5 * side))
    sheet.save(out)


def _photos(folder: Path, chosen: slice = slice(None)) -> Iterator[tuple[Pixels, Inside]]:
    for path in sorted((folder / "photos").iterdir())[chosen]:
        mask = folder / "masks" / f"{path.stem}.png"
        yield decode_photo(path.read_bytes()), decode_mask(mask.read_bytes())


def _ragged(pixels: Pixels, tongue: Inside, random: np.random.Generator) -> tuple[Pixels, Inside]:
    """A coating of any size and outline, with peeled patches, through which the body shows."""
    noise = resized(random.integers(0, 256, (18, 24), np.uint8), *tongue.shape[::-1]) / 255
    thickness = depth_in(tongue) + 0.7 * noise
    inner = depth_in(tongue) > 0.08
    coated = inner & (thickness > np.quantile(thickness[inner], random.uniform(0.15, 0.75)))
    grain = random.uniform(0.8, 1.2, tongue.shape)
    opacity = (cv2.blur(coated * random.uniform(0.4, 0.8), (7, 7)) * grain)[..., None]
    color = random.choice(list(COATING_COLORS.values()))
    return (pixels * (1 - opacity) + color * opacity).astype(np.uint8), coated


def _with_glare(
    pixels: Pixels, tongue: Inside, random: np.random.Generator
) -> tuple[Pixels, Inside]:
    spots = np.zeros(tongue.shape, np.uint8)
    for y, x in random.choice(np.argwhere(depth_in(tongue) > 0.2), 8).tolist():
        cv2.circle(spots, (x, y), int(random.integers(2, 8)), 255, cv2.FILLED)
    return np.maximum(pixels, cv2.blur(spots, (3, 3))[..., None]), spots > 0


def _as_jpeg(pixels: Pixels) -> Pixels:
    return decode_photo(encode_jpeg(pixels, quality=85))


def _dice(found: Inside, truth: Inside) -> float:
    return dice(Mask.from_array(found), Mask.from_array(truth))


def _summarize(name: str, values: Sequence[float]) -> None:
    least, low, median, most = np.percentile(values, [0, 10, 50, 100])
    click.echo(
        f"{name}: mean {np.mean(values):.3f}, median {median:.3f}, 10th percentile {low:.3f}, "
        f"from {least:.3f} to {most:.3f} (n = {len(values)})"
    )


if __name__ == "__main__":
    main()
