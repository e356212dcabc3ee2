"""Asking for a simulation, and its report in the viewer's language."""

from dataclasses import asdict

from django.utils import translation

from ml.answers import Kind
from ml.messages import Message, titled
from ml.reports.document import NOT_A_DEVICE, speaking
from ml.reports.drawing import render
from ml.reports.edition import Edition
from ml.selection import report
from ml.selection.curves import Plan, check_enough
from server.accounts.models import User
from server.config.language import say
from server.jobs.models import Job, Queue
from server.jobs.queueing import enqueue
from server.registry.runs import make_way
from server.selection.doubts import checkable
from server.selection.models import Simulation
from server.studies.models import Question

SIMULATE = "simulate"


def request_simulation(question: Question, plan: Plan, by: User | None) -> Job:
    check_enough(checkable(question).values("photo__patient").distinct().count())
    title = Message("Simulate reading orders for {question}", question=titled(question.key))
    params = {"question": question.key, "plan": asdict(plan)}
    job = enqueue(question.study, SIMULATE, params, queue=Queue.TRAIN, title=title, by=by)
    make_way(question.study, by)
    return job


def method_of(simulation: Simulation) -> list[Message]:
    method = report.method(simulation.curves, Kind(simulation.question.kind))
    if simulation.question.study.synthetic:
        method.append(Message("This study's photos and labels are synthetic."))
    return method


def as_data(simulation: Simulation) -> dict[str, object]:
    """What report.json holds."""
    question, curves = simulation.question, simulation.curves
    return {
        "id": simulation.pk,
        "question": question.key,
        "metric": report.metric_of(Kind(question.kind)),
        "finding": say(report.finding(curves)),
        "method": [say(line) for line in method_of(simulation)],
        **curves.to_json(),
        "trace": _trace(simulation),
        "notice": say(NOT_A_DEVICE),
    }


def as_html(simulation: Simulation) -> str:
    """It holds no picture, and nothing about any one patient."""
    question = simulation.question
    page = report.report(
        simulation.curves,
        question.key,
        Kind(question.kind),
        method_of(simulation),
        _trace(simulation),
    )
    return Edition(page, translation.gettext, translation.get_language()).to_html()


def as_plot(simulation: Simulation) -> str:
    chart = report.plot(simulation.curves, Kind(simulation.question.kind))
    return render(chart, speaking(translation.gettext)).decode()


def _trace(simulation: Simulation) -> dict[str, str]:
    plan = simulation.curves.plan
    return {
        "study": simulation.question.study.key,
        "date": simulation.created_at.isoformat(timespec="seconds"),
        "fingerprint": simulation.dataset.fingerprint,
        "seeds": f"{plan.first_seed}..{plan.first_seed + plan.seeds - 1}",
        "weights": simulation.weights,
        "device": "cpu",
        **simulation.versions,
    }
