"""A page to print or to file: one HTML document of remarks and two-column tables."""

from collections.abc import Sequence

from django.template.loader import render_to_string
from django.utils import translation

from ml.messages import Message
from ml.reports.document import NOT_A_DEVICE, Text
from server.config.language import say

Rows = list[tuple[Text, Text]]


def printable(
    title: Message, remarks: Sequence[Message], sections: Sequence[tuple[Message, Rows]]
) -> str:
    context = {
        "language": translation.get_language(),
        "title": say(title),
        "notice": say(NOT_A_DEVICE),
        "remarks": [say(remark) for remark in remarks],
        "sections": [
            (say(heading), [[said(cell) for cell in row] for row in rows])
            for heading, rows in sections
        ],
    }
    return render_to_string("registry/page.html", context)


def said(text: Text) -> str:
    return say(text) if isinstance(text, Message) else text
