from dataclasses import dataclass, field

import pytest


@dataclass
class Watcher:
    shares: list = field(default_factory=list)
    lines: list = field(default_factory=list)

    def advance(self, done, step):
        self.shares.append(done)

    def log(self, line):
        self.lines.append(str(line))


@pytest.fixture
def progress():
    return Watcher()
