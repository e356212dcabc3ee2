"""BBox-Label-Tool's text, a file for each photo: the count, then a line for each box.

A line has left, top, right and bottom in pixels. Some versions put a label after them.
"""

from ml.answers import Box
from ml.messages import Refusal
from server.exchange.claims import Claims, Wanted
from server.exchange.documents import Signature, numbers, read_lines
from server.exchange.formats.pages import Found, read_pages
from server.exchange.marks import Mark, Page
from server.exchange.sources import Source

_SIGNATURE = Signature(".txt", rb"\A\s*(0\s*\Z|\d+[ \t]*[\r\n]\s*(-?[\d.]+[ \t]+){3}-?[\d.]+)")
recognizes = _SIGNATURE.found_in


def read(files: list[Source], wanted: Wanted) -> Claims:
    return read_pages(files, wanted, _SIGNATURE.suffix, _pages)


def _pages(file: Source) -> Found:
    lines = list(read_lines(file, _line))
    marks = [line for line in lines if isinstance(line, Mark)]
    if lines != [len(marks), *marks]:
        raise Refusal(
            "The first line must hold the number of boxes, which is {n}. Check that the file is "
            "whole.",
            n=len(marks),
        )
    yield Page(file.name, file.name[: -len(file.suffix)], marks)


def _line(words: list[str]) -> float | Mark:
    if len(words) == 1:
        return numbers(words)[0]
    if len(words) < 4:
        raise Refusal("A box needs four numbers: left, top, right and bottom.")
    left, top, right, bottom = numbers(words[:4])
    if right < left or bottom < top:
        raise Refusal("A box needs four numbers: left, top, right and bottom.")
    return Mark(" ".join(words[4:]), box=Box(left, top, right - left, bottom - top))
