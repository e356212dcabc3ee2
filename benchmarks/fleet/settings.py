"""Settings under which lip-color repeats its ten folds as often as BENCHMARK_REPEATS says."""

import os
from dataclasses import replace

from ml.evaluation.folds import Folding
from ml.protocols import lip_color
from ml.protocols.table import PROTOCOLS
from ml.recipes.contract import Budget
from server.config.settings import *  # noqa: F403

_plans = lip_color.PROTOCOL.plans
_full = replace(_plans[Budget.FULL], folding=Folding(10, int(os.environ["BENCHMARK_REPEATS"])))
PROTOCOL = replace(lip_color.PROTOCOL, plans={**_plans, Budget.FULL: _full})
PROTOCOLS[PROTOCOL.name] = f"{__name__}:PROTOCOL"
