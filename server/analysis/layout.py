"""A sheet as headed blocks of pictures and tables, which the screen and the printout both show."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from django.utils import timezone, translation

from ml.answers import Answer, Box, Boxes, Choice, Mask
from ml.features.correction import color_difference
from ml.features.illustrations import annotated, cutout
from ml.features.shape import Inside
from ml.features.spaces import Space
from ml.features.specimen import Scene, Source, Specimen
from ml.features.survey import Patch, Tongue, glare_share
from ml.imaging.encode import encode_jpeg
from ml.messages import Message
from ml.reports.document import Text
from server.analysis.measuring import Origin
from server.analysis.picks import Pick
from server.analysis.sheets import Finding, Sheet, Visit
from server.config.language import say
from server.datasets.targets import Subject
from server.labeling.models import Status
from server.photos.models import Photo
from server.registry.printing import said
from server.studies.models import Option

NOTHING = "–"
ZONE_NAMES = {
    "whole": Message("Whole tongue"),
    "tip": Message("Tongue tip"),
    "center": Message("Tongue center"),
    "root": Message("Tongue root"),
    "sides": Message("Tongue sides"),
}
ORIGINS = {
    Origin.LABEL: Message("from the final mask"),
    Origin.MODEL: Message("from the live model, unchecked"),
    Origin.SEGMENTER: Message("found by color, unchecked"),
}
UNSETTLED = {
    Status.PENDING: Message("Not yet final"),
    Status.DISPUTED: Message("Not yet final"),
    Status.IN_REVIEW: Message("Not yet final"),
    Status.NOT_ASSESSABLE: Message("Cannot be assessed"),
    Status.EXCLUDED: Message("Excluded from the study"),
}
PATCH_HEADINGS = (
    "sRGB",
    "L*, a*, b*",
    "H, S, I",
    Message("Contrast"),
    Message("ASM"),
    Message("Entropy"),
    Message("Mean difference"),
)


@dataclass(frozen=True, slots=True)
class Cell:
    """`swatch` is a color as #rrggbb."""

    text: str
    swatch: str | None = None


@dataclass(frozen=True, slots=True)
class Picture:
    """`address` holds the JPEG itself."""

    address: str
    caption: str


@dataclass(frozen=True, slots=True)
class Block:
    """In the viewer's language. The first cell of each row names it."""

    key: str
    heading: str
    pictures: Sequence[Picture] = ()
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    notes: Sequence[str] = ()


def blocks_of(sheet: Sheet) -> list[Block]:
    tongue, lips = sheet.measured.tongue, sheet.measured.lips
    blocks = [_pictures(sheet)]
    if tongue:
        blocks += _layers(tongue.organ)
    if lips:
        row = [_cell(Message("Both lips")), *_patch_cells(lips.organ.whole)]
        blocks.append(_table("lips", Message("Lips"), [Message("Part"), *PATCH_HEADINGS], [row]))
    if sheet.picks:
        blocks.append(picks_block(sheet.picks))
    if sheet.findings:
        blocks.append(_findings(sheet.findings))
    if len(sheet.visits) > 1:
        blocks.append(_visits(sheet.visits))
    return blocks


def facts_of(sheet: Sheet) -> list[tuple[str, str]]:
    photo = sheet.photo
    whose = [(Message("Patient"), photo.patient.code), (Message("Photo"), photo.name)]
    facts: list[tuple[Message, Text]] = [
        *(whose if sheet.identified else [(Message("Photo"), str(photo.pk))]),
        (Message("Date added"), timezone.localdate(photo.created_at).isoformat()),
        (Message("Color correction"), _correction(photo, sheet.measured.scene)),
    ]
    return [(say(name), said(value)) for name, value in facts]


def picks_block(picks: Sequence[tuple[Pick, Patch]]) -> Block:
    rows = []
    for number, (pick, patch) in enumerate(picks, start=1):
        x, y = np.mean(pick, axis=0).round().astype(int).tolist()
        if len(pick) == 1:
            name = Message("{number}. Point at {x}, {y}", number=number, x=x, y=y)
        else:
            name = Message("{number}. Region around {x}, {y}", number=number, x=x, y=y)
        rows.append([_cell(name), *_patch_cells(patch)])
    return _table("picks", Message("Picked by hand"), [Message("Part"), *PATCH_HEADINGS], rows)


def _correction(photo: Photo, scene: Scene) -> Message:
    if scene.chart:
        return Message(
            "By the chart in the photo: ΔE {before:.1f} before, {after:.1f} after",
            before=scene.chart.error_before,
            after=scene.chart.error_after,
        )
    calibration = photo.study.calibrations.filter(device=photo.device).first()
    if calibration and scene.corrected_by is Source.DEVICE:
        return Message(
            "By the device's calibration: ΔE {before:.1f} before, {after:.1f} after",
            before=calibration.error_before,
            after=calibration.error_after,
        )
    return Message("None: no usable chart in the photo, and no calibration of its device")


def _pictures(sheet: Sheet) -> Block:
    measured, origins = sheet.measured, sheet.measured.origins
    boxes = [box for finding in sheet.findings for box in _boxes(finding)]
    picks = [pick for pick, _ in sheet.picks]
    overview = encode_jpeg(annotated(measured.scene.pixels, measured.specimens, boxes, picks))
    caption = Message("The photo as it was taken")
    if boxes:
        caption = Message("The photo as it was taken. Final boxes are bold, a model's are thin.")
    pictures = [_picture(overview, caption)]

    def show(specimen: Specimen, part: Inside, words: Message) -> None:
        jpeg = encode_jpeg(cutout(measured.scene, specimen, part))
        pictures.append(_picture(jpeg, words))

    if measured.tongue:
        specimen, layers = measured.tongue.organ.specimen, measured.tongue.organ.layers
        outline, coating = ORIGINS[origins["tongue"]], ORIGINS[origins["coating"]]
        show(specimen, layers.body, Message("Body. Outline {origin}.", origin=outline))
        show(specimen, layers.coating, Message("Coating, {origin}.", origin=coating))
    if measured.lips:
        specimen, outline = measured.lips.organ.specimen, ORIGINS[origins["lips"]]
        show(specimen, specimen.matte, Message("Lips, {origin}.", origin=outline))
    notes = [
        say(Message("Glare, {share:.0%} of the area, is left out.", share=glare_share(specimen)))
        for specimen in measured.specimens
    ]
    return Block("pictures", say(Message("Pictures")), pictures, notes=notes)


def _boxes(finding: Finding) -> list[tuple[Box, bool]]:
    given = [(finding.label, True), (finding.prediction and finding.prediction.answer, False)]
    return [(box, final) for each, final in given if isinstance(each, Boxes) for box in each.boxes]


def _layers(tongue: Tongue) -> list[Block]:
    zones = [(_cell(ZONE_NAMES[name]), zone) for name, zone in tongue.zones.items()]
    body = [[name, *_patch_cells(zone.body)] for name, zone in zones]
    coating = [[name, _share(zone.cover), *_patch_cells(zone.coating)] for name, zone in zones]
    part, cover = Message("Part"), Message("Cover")
    notes = [
        Message(
            "Hue (H) is in degrees from red. Contrast, angular second moment (ASM), entropy and "
            "mean difference describe the gray levels of neighboring pixels. A dash stands where "
            "there is too little to measure."
        )
    ]
    if not tongue.layers.coated:
        notes.insert(0, Message("No coating was found."))
    return [
        _table("body", Message("Tongue body"), [part, *PATCH_HEADINGS], body),
        _table(
            "coating", Message("Tongue coating"), [part, cover, *PATCH_HEADINGS], coating, notes
        ),
    ]


def _patch_cells(patch: Patch | None) -> list[Cell]:
    if patch is None:
        return [Cell(NOTHING)] * len(PATCH_HEADINGS)
    hue, saturation, intensity = patch.within(Space.HSI)
    texture = [Cell(NOTHING)] * 4
    if patch.texture:
        figures = zip(patch.texture.values(), (1, 3, 2, 2), strict=True)
        texture = [Cell(f"{value:.{digits}f}") for value, digits in figures]
    return [*_color_cells(patch), Cell(f"{hue:z.0f}°, {saturation:.2f}, {intensity:.2f}"), *texture]


def _color_cells(patch: Patch) -> list[Cell]:
    levels = _levels(patch)
    return [
        Cell(", ".join(map(str, levels)), f"#{bytes(levels).hex()}"),
        Cell(", ".join(f"{value:z.1f}" for value in patch.within(Space.LAB))),
    ]


def _levels(patch: Patch) -> list[int]:
    return [round(level) for level in patch.within(Space.RGB)]


def _findings(findings: Sequence[Finding]) -> Block:
    rows = []
    for each in findings:
        label = UNSETTLED.get(each.status, NOTHING) if each.status else NOTHING
        row = [_name(each.subject), _answer(each.subject, each.label) if each.label else label]
        if each.model and each.prediction:
            row += [_answer(each.subject, each.prediction.answer)]
            row += [f"{each.prediction.confidence:.0%}", str(each.model.version)]
        else:
            row += [each.fault or NOTHING, NOTHING, NOTHING]
        rows.append([_cell(text) for text in row])
    headings = [
        Message("Question"),
        Message("Final label"),
        Message("Live model"),
        Message("Confidence"),
        Message("Model version"),
    ]
    return _table("findings", Message("Labels and models"), headings, rows)


def _answer(subject: Subject, answer: Answer) -> Text:
    match answer:
        case Choice(key):
            return _option(subject, key)
        case Mask(width, height):
            return Message("{share:.1%} of the photo", share=answer.area / (width * height))
        case Boxes(boxes) if boxes:
            size = "{0.width:.0f}×{0.height:.0f} ({0.x:.0f}, {0.y:.0f})"
            return "; ".join(map(size.format, boxes))
    return Message("None seen")


def _visits(visits: Sequence[Visit]) -> Block:
    this, *earlier = visits
    names: list[Text] = [Message("This photo")]
    for number, visit in enumerate(earlier, start=1):
        names.append(f"{number}. {timezone.localdate(visit.added).isoformat()}")
    rows = []
    for name, visit in zip(names, visits, strict=True):
        color = _color_cells(visit.color) if visit.color else [Cell(NOTHING)] * 2
        change = NOTHING
        if visit is not this and visit.color and this.color:
            then, now = (np.array([_levels(c)], np.uint8) for c in (visit.color, this.color))
            change = f"{color_difference(then, now)[0]:.1f}"
        labels = "; ".join(f"{_name(q)}: {_option(q, key)}" for q, key in visit.choices)
        rows.append(
            [_cell(name), *color, Cell(change), _share(visit.cover), Cell(labels or NOTHING)]
        )
    headings: list[Text] = [
        Message("Date added"),
        *PATCH_HEADINGS[:2],
        "ΔE",
        Message("Cover"),
        Message("Final label"),
    ]
    note = Message(
        "The color is that of the tongue's body, or of the lips. ΔE is its distance from this "
        "photo's, which means little unless both were corrected or taken in the same light."
    )
    pictures = [
        _picture(visit.thumbnail, name) for name, visit in zip(names[1:], earlier, strict=True)
    ]
    table = _table("earlier", Message("Earlier photos"), headings, rows, [note])
    return replace(table, pictures=pictures)


def _table(
    key: str,
    heading: Message,
    headings: Sequence[Text],
    rows: Sequence[Sequence[Cell]],
    notes: Sequence[Message] = (),
) -> Block:
    return Block(key, say(heading), (), list(map(said, headings)), rows, list(map(say, notes)))


def _picture(jpeg: bytes, caption: Text) -> Picture:
    return Picture(f"data:image/jpeg;base64,{b64encode(jpeg).decode()}", said(caption))


def _share(share: float | None) -> Cell:
    return Cell(NOTHING if share is None else f"{share:.0%}")


def _option(subject: Subject, key: str) -> str:
    return next((_name(option) for option in subject.options if option.key == key), key)


def _name(thing: Subject | Option) -> str:
    return thing.zh if translation.get_language().startswith("zh") else thing.en


def _cell(text: Text) -> Cell:
    return Cell(said(text))
