"""What was measured, against the targets."""

from collections import defaultdict
from dataclasses import dataclass

LINEAR, FLAT, NEAR_BARE = 10, 1.25, 1.5


@dataclass(frozen=True, slots=True)
class Cost:
    """Time leaves out the start of the process, and memory is its peak. `cpu` is its own."""

    seconds: float
    cpu: float
    mib: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu:.2f} CPU s), {self.mib:.0f} MiB"


class Table:
    def __init__(self) -> None:
        self._growth: dict[str, dict[int, Cost]] = defaultdict(dict)
        self._intake: list[str] = []

    def growth(self, name: str, count: int, cost: Cost) -> None:
        print(f"{name}, {count:,}: {cost}", flush=True)
        self._growth[name][count] = cost

    def intake(self, name: str, count: int, ours: Cost, bare: Cost) -> None:
        print(f"{name}, {count:,}: {ours}; bare: {bare}", flush=True)
        times = (f"{1000 * cost.seconds / count:.1f} ms" for cost in (ours, bare))
        verdict = _against(ours.seconds / bare.seconds, NEAR_BARE)
        self._intake.append(_line(name, f"{count:,}", *times, verdict))

    def markdown(self) -> str:
        lines = _head("Work", "Photos", "Seconds", f"Ratio (at most {LINEAR})", *_MEMORY)
        for name, costs in self._growth.items():
            if len(costs) == 2:
                (few, small), (many, large) = costs.items()
                time = f"{small.seconds:.2f} → {large.seconds:.2f}"
                memory = f"{small.mib:.0f} → {large.mib:.0f}"
                slower = _against(large.seconds / small.seconds, LINEAR)
                larger = _against(large.mib / small.mib, FLAT)
                lines.append(_line(name, f"{few:,} → {many:,}", time, slower, memory, larger))
        intake = _head("Intake", "Photos", "A photo", "Bare", f"Ratio (at most {NEAR_BARE})")
        return "\n".join([*lines, "", *intake, *self._intake] if self._intake else lines)


_MEMORY = ("Peak MiB", f"Ratio (at most {FLAT})")


def _against(ratio: float, most: float) -> str:
    return f"{ratio:.2f}, {'met' if ratio <= most else 'missed'}"


def _head(*titles: str) -> list[str]:
    return [_line(*titles), _line(*["---"] * len(titles))]


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
