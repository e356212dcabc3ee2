"""The JSON, XML and text files of other labeling tools, read within limits and checked."""

import io
import math
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

import msgspec
from defusedxml import DefusedXmlException, ElementTree

from ml.messages import Refusal
from server.config.text import decode_text
from server.exchange.sources import Source

MAX_DOCUMENT_BYTES = 500_000_000
_HEAD_BYTES = 2**20
_FILES_LOOKED_AT = 200

Shape = TypeVar("Shape")
Parsed = TypeVar("Parsed")


@dataclass(frozen=True, slots=True)
class Signature:
    """A format's suffix, and a pattern near the start of its files that no other format has."""

    suffix: str
    pattern: bytes

    def found_in(self, files: list[Source]) -> bool:
        candidates = (file for file in files if file.suffix == self.suffix and file.size)
        heads = map(_head, islice(candidates, _FILES_LOOKED_AT))
        return any(re.search(self.pattern, head) for head in heads)


def _head(file: Source) -> bytes:
    """Only the ASCII of it, which is then the same in every encoding."""
    try:
        with file.open() as opened:
            return opened.read(_HEAD_BYTES).translate(None, bytes([0, *range(128, 256)]))
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error):
        return b""


def read_text(file: Source) -> str:
    return decode_text(file.read(most_bytes=MAX_DOCUMENT_BYTES)) if file.size else ""


def read_json(file: Source, shape: type[Shape]) -> Shape:
    # What is parsed keeps its source, and one Chinese word would triple that as a `str`.
    return parse_json(read_text(file).encode(), shape)


def parse_json(text: bytes | msgspec.Raw, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(text, type=shape, strict=False)
    except msgspec.ValidationError as error:
        raise Refusal(
            "The file is not laid out as its format requires: {cause}. Export it again, or name "
            "another format.",
            cause=str(error),
        ) from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise damaged(error) from error


def read_xml(file: Source, root: str) -> Iterator[Element]:
    """The root's children, one at a time: a whole tree takes ten times the memory of its file."""
    text = io.BytesIO(read_text(file).strip().encode())
    parser = ElementTree.DefusedXMLParser(target=TreeBuilder(), encoding="utf-8")
    begun: list[Element] = []
    try:
        for event, element in ElementTree.iterparse(text, ("start", "end"), parser):
            if event == "start":
                element.tag = element.tag.rpartition("}")[2]
                begun.append(element)
                _check_root(begun[0].tag, root)
            else:
                begun.pop()
                if len(begun) == 1:
                    yield element
                    begun[0].remove(element)
    except DefusedXmlException as error:
        raise Refusal(
            "The XML file defines entities, which no labeling tool does. Export it again."
        ) from error
    except ParseError as error:
        raise damaged(error) from error


def _check_root(got: str, wanted: str) -> None:
    if got != wanted:
        raise Refusal(
            "The XML file starts with <{got}>, and this format with <{wanted}>. Name another "
            "format, or take the file out.",
            got=got,
            wanted=wanted,
        )


def read_lines(file: Source, parse: Callable[[list[str]], Parsed]) -> Iterator[Parsed]:
    """What `parse` makes of the words of each line that has any. A refusal gains its line."""
    for line, text in enumerate(read_text(file).splitlines(), start=1):
        if words := text.partition("#")[0].split():
            try:
                yield parse(words)
            except Refusal as refusal:
                raise Refusal("Line {line}: {cause}", line=line, cause=refusal.message) from refusal


def numbers(texts: Iterable[str | None]) -> list[float]:
    """Programs write these files, so a number has one spelling."""
    return [_number(text or "") for text in texts]


def _number(text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise Refusal('"{value}" is not a number. Write digits only, such as 23.5.', value=text[:50])


def damaged(cause: Exception) -> Refusal:
    return Refusal(
        "The file is damaged or cut short: {cause}. Export it again.", cause=str(cause)[:200]
    )
