"""A recipe that trains a real network of a few weights, steered through the folder SIGNALS.

Where there is a file `pause`, step 12 waits for `go`.
"""

import os
import time
from pathlib import Path

from tests.server.registry.toys import Threshold


class Learner(Threshold):
    @classmethod
    def learn(cls, task):
        import torch

        from ml.nn.canvases import Deck
        from ml.nn.loop import Schedule, optimize

        signals, steps = Path(os.environ["SIGNALS"]), []
        torch.manual_seed(task.seed)
        colors = torch.tensor([each.sample.pixels().mean() / 255 for each in task.train]).float()
        network, deck = torch.nn.Linear(1, 1), Deck(len(colors), "cpu")

        def loss(step, count):
            steps.append(step)
            if step == 12 and (signals / "pause").exists():
                (signals / "pause").rename(signals / f"{os.getpid()}.paused")
                while not (signals / "go").exists():
                    time.sleep(0.02)
            chosen = colors[deck.deal(count), None]
            return (network(chosen) - chosen - torch.rand_like(chosen)).square().mean()

        optimize(network, loss, Schedule(25, 3, 0.1, 0.1), task.progress)
        return {"weight": network.weight.item(), "batches": len(steps)}
