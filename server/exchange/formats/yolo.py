"""YOLO's text, a file for each photo and a line for each box or polygon, in shares of the photo.

A line is a class number, then a box's center, width and height or a polygon's points, and perhaps
a confidence. The classes are named in a file beside the labels.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from posixpath import commonpath

import yaml

from ml.answers import Answer, Box, Boxes, Kind, Mask
from ml.dataset.manifest import Split
from ml.imaging.polygons import as_points, trace
from ml.messages import Refusal
from server.exchange.claims import Claims, Wanted
from server.exchange.documents import Signature, damaged, numbers, read_lines, read_text
from server.exchange.formats.package import Files, description_files, reader_folder
from server.exchange.formats.pages import Found, Offered, read_pages
from server.exchange.marks import Mark, Page
from server.exchange.selection import Selection, Shared
from server.exchange.sources import Source
from server.exchange.tables import located

_SIGNATURE = Signature(".txt", rb"\A(\s*#.*\n)*\s*\d[\d.]*([ \t]+-?[\d.][\d.,e-]*){4}")
_CLASS_FILES = (".yaml", ".yml", ".names", "/classes.txt")
_OTHER_FILES = (
    *("/train.txt", "/val.txt", "/valid.txt", "/test.txt", "/obj.data", "/notes.json"),
    *("/readme.txt", "/readme.dataset.txt", "/readme.roboflow.txt"),
)
_FOLDERS = {Split.TRAIN: "train", Split.VALIDATION: "val", Split.TEST: "test"}
# Rounding puts a share a little outside of 0 to 1. Pixels lie far outside.
_LARGEST_SHARE = 1.5


def recognizes(files: list[Source]) -> bool:
    only_empty = not any(f.size for f in files if f.suffix == ".txt" and not _is(f, _CLASS_FILES))
    named = any(_is(file, _CLASS_FILES) for file in files)
    has_text = any(file.suffix == ".txt" for file in files)
    return _SIGNATURE.found_in(files) or (named and has_text and only_empty)


def read(files: list[Source], wanted: Wanted) -> Claims:
    classes = {}
    for file in (file for file in files if _is(file, _CLASS_FILES)):
        try:
            if names := _class_names(file):
                classes[file.name] = names
        except Refusal as refusal:
            raise located(file.name, refusal.message) from refusal
    labels = [file for file in files if not _is(file, _CLASS_FILES + _OTHER_FILES)]
    return read_pages(labels, wanted, _SIGNATURE.suffix, partial(_pages, classes))


def _is(file: Source, endings: tuple[str, ...]) -> bool:
    return f"/{file.name}".lower().endswith(endings)


def _class_names(file: Source) -> dict[str, str]:
    text = read_text(file)
    if file.suffix not in (".yaml", ".yml"):
        return {str(number): name.strip() for number, name in enumerate(text.strip().splitlines())}
    try:
        # Every value stays text, so a class named "no" is not False.
        settings = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise damaged(error) from error
    match settings:
        case {"kpt_shape": _}:
            raise Refusal("The labels are of poses, and no question takes those. Export boxes.")
        case {"names": list(names)}:
            return {str(n): name for n, name in enumerate(names) if isinstance(name, str)}
        case {"names": dict(names)}:
            return {number: name for number, name in names.items() if isinstance(name, str)}
    return {}


def _pages(classes: Mapping[str, Mapping[str, str]], file: Source) -> Found:
    def nearness(path: str) -> tuple[int, int]:
        return len(commonpath([path, file.name])), -path.count("/")

    names = classes[max(classes, key=nearness)] if classes else {}
    marks = list(read_lines(file, partial(_mark, names)))
    yield Offered(list(names.values()))
    yield Page(file.name, file.name[: -len(file.suffix)], marks, relative=True)


def _mark(names: Mapping[str, str], words: list[str]) -> Mark:
    number, *shares = numbers(words)
    confidence = shares.pop() if len(shares) % 2 else None
    if len(shares) < 4 or number % 1:
        raise Refusal("A line needs a class number, and then a box of four numbers or a polygon.")
    if max(map(abs, shares)) > _LARGEST_SHARE:
        raise Refusal("YOLO counts in shares of the photo, from 0 to 1, and these are not.")
    key = str(int(number))
    if names and key not in names:
        raise Refusal("The class {number} is not in the list of classes. Add it there.", number=key)
    label = names.get(key, key)
    if len(shares) > 4:
        return Mark(label, region=[as_points(shares)], confidence=confidence)
    x, y, width, height = shares
    return Mark(label, box=Box(x - width / 2, y - height / 2, width, height), confidence=confidence)


def write(selection: Selection) -> Files:
    """As Ultralytics lays it out, split by Glossa's own splits."""
    keys = [question.key for question in selection.questions]
    for photo, content in selection.pictures():
        yield f"images/{_FOLDERS[photo.split]}/{photo.id}{selection.picture_suffix}", content
    for reader in selection.readers:
        for photo in selection.answered(reader, Kind.BOXES, Kind.MASK):
            lines = [
                f"{keys.index(key)} {shares}\n"
                for key, answer in photo.answers.items()
                for shares in _shares(photo, answer)
            ]
            name = f"{reader_folder(reader)}labels/{_FOLDERS[photo.split]}/{photo.id}.txt"
            yield name, "".join(lines).encode()
    settings = {folder: f"images/{folder}" for folder in _FOLDERS.values()}
    yield "data.yaml", yaml.safe_dump({**settings, "names": dict(enumerate(keys))}).encode()
    yield from description_files(selection)


def _shares(photo: Shared, answer: Answer) -> Iterator[str]:
    """With enough digits to give the same box and the same pixels back."""
    size = photo.width, photo.height
    if isinstance(answer, Boxes):
        for box in answer.boxes:
            center = box.x + box.width / 2, box.y + box.height / 2
            shares = as_points([center, (box.width, box.height)]) / size
            yield " ".join(f"{share:.12f}" for share in shares.flat)
    elif isinstance(answer, Mask):
        for polygon in trace(answer.to_array()):
            yield " ".join(["%.6f"] * polygon.size) % tuple((polygon / size).ravel().tolist())
