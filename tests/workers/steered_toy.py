"""The toy protocol, steered through files in the data folder.

Each fold notes its process in `folds`. Where there is a file `pause-N`, fold N waits for `go`.
"""

import os
import time
from dataclasses import replace

from django.conf import settings

from ml.messages import Message
from tests.ml.protocols.toys import TOY, NearestColor

PROTOCOL = replace(TOY, procedure=f"{__name__}:Steered")


class Steered(NearestColor):
    def fold(self, fold, bench):
        signals = settings.DATA_DIR
        with (signals / "folds").open("a") as log:
            print(fold.number, os.getpid(), file=log)
        values = super().fold(fold, bench)
        if (pause := signals / f"pause-{fold.number}").exists():
            pause.rename(signals / f"{os.getpid()}.paused")
            while not (signals / "go").exists():
                bench.progress.advance(0.5, Message("Halfway"))
                time.sleep(0.05)
        return values

    def findings(self, results):
        """Without the figures, whose drawing would be most of the cost."""
        return replace(super().findings(results), sections=[])
