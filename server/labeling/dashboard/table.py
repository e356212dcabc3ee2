"""The figures as one table for a paper."""

from collections.abc import Callable, Iterator

from ml.dataset.tables import encode_table
from ml.messages import Message
from ml.reports.document import NOT_A_DEVICE
from server.labeling.dashboard.agreement import Agreement
from server.labeling.dashboard.statistics import TITLES, Figures

_COLUMNS = (
    Message("Option"),
    Message("Readers"),
    Message("Statistic"),
    Message("Value (95% CI)"),
    Message("Value"),
    Message("Low"),
    Message("High"),
    Message("Patients"),
    Message("Photos"),
    Message("Note"),
)


def paper_table(agreement: Agreement, notes: list[Message], say: Callable[[Message], str]) -> bytes:
    """A CSV file with a row per figure. The notes follow in the last column."""

    def rows(option: str, readers: str, items: int, figures: Figures) -> Iterator[list[object]]:
        for name, figure in figures.items():
            cells: list[object] = [""] * 5
            if found := figure.estimate:
                numbers = [round(number, 4) for number in (found.value, found.low, found.high)]
                # A true minus sign is what journals print, and no spreadsheet runs it as a formula.
                printed = f"{found.value:.2f} ({found.low:.2f}, {found.high:.2f})"
                cells = [printed.replace("-", "−"), *numbers, found.n]
            note = say(figure.reason) if figure.reason else ""
            yield [option, readers, say(TITLES[name]), *cells, items, note]

    overall = agreement.overall
    table = list(rows("", "", overall.items, overall.figures))
    for option, figures in agreement.options.items():
        table += rows(option, "", overall.items, figures)
    for readers, pair in agreement.pairs.items():
        table += rows("", " / ".join(readers), pair.items, pair.figures)
    table += [[*[""] * (len(_COLUMNS) - 1), say(note)] for note in [*notes, NOT_A_DEVICE]]
    return encode_table([say(column) for column in _COLUMNS], table)
