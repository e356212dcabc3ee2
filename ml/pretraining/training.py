"""From photos to a backbone file that the default recipes can start from."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file

from ml.dataset.samples import Sample
from ml.nn.device import choose_device, describe_device
from ml.nn.loop import optimize
from ml.nn.schedule import Schedule
from ml.pretraining.matching import Matcher, MatchingLessons
from ml.pretraining.plan import Plan
from ml.progress import Progress, Silent, Stage, reading
from ml.recipes.card import Trace
from ml.recipes.training import versions

METHOD = "spot-matching"
HEAD_RATE = 2e-3
READING_SHARE = 0.1


def pretrain(
    samples: Sequence[Sample],
    plan: Plan,
    out: Path,
    *,
    fingerprint: str = "",
    seed: int = 0,
    device: str = "auto",
    start: Path | None = None,
    progress: Progress | None = None,
) -> tuple[Trace, list[float]]:
    """Write the backbone to `out`, with its trace inside. Gives the trace and the loss curve.

    The caller vouches that no sample is of a test patient. `start` is a backbone file to start
    from in place of the public weights.
    """
    progress = progress or Silent()
    device = choose_device(device, progress)
    torch.manual_seed(seed)
    network = Matcher(start).to(device)
    lessons = MatchingLessons(len(samples), plan.side, seed, device)
    for index, sample in reading(samples, Stage(progress, 0, READING_SHARE)):
        lessons.add(index, sample)

    schedule = Schedule(plan.steps, plan.batch, HEAD_RATE, plan.backbone_rate)
    settings = {"photos": len(samples), "side": plan.side, **asdict(schedule)}
    weights = network.backbone.weights
    loss = partial(lessons.loss, network)
    curve = optimize(network, loss, schedule, Stage(progress, READING_SHARE, 1))

    machine = describe_device(device)
    trace = Trace(fingerprint, METHOD, plan.budget, seed, weights, settings, versions(), machine)
    save_file(network.backbone.body.state_dict(), out, {"trace": json.dumps(trace.to_json())})
    return trace, curve
