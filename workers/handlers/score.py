"""Score a model on today's test patients."""

from server.datasets.contents import check_consent
from server.datasets.freezing import freeze
from server.datasets.targets import find_subject
from server.registry.files import loaded
from server.registry.live import check_usable
from server.registry.scoring import check_scorable, held_for_test, record_scoring
from server.registry.trials import examine, record_trials
from server.selection.shelf import StoredShelf
from workers.consent import WhileConsented
from workers.context import JobContext


def run(job: JobContext) -> None:
    model, site = job.study.models.get(pk=job.params["model"]), job.params["site"]
    subject = find_subject(job.study, model.target)
    check_usable(model)
    check_scorable(subject, site)
    dataset = freeze(subject, job.started_by)
    examples = [labeled.example(model.card.target) for labeled in held_for_test(dataset, site)]
    shelf = StoredShelf(model.card.target.within)

    def check() -> None:
        check_consent(dataset)
        check_usable(model)

    progress = WhileConsented(job, check)
    with loaded(model, job.scratch) as predictor:
        sitting = examine(predictor, shelf.hold_all(examples), progress)
    with job.finishing() as result:
        check()
        record_trials(model, dataset, sitting)
        result["scoring"] = record_scoring(dataset, model, site, sitting.scores, job.started_by).pk
