"""The patient table that comes with each batch of an upload, read once for all of them."""

import hashlib
from threading import Timer

from server.exchange.mapping import Choices
from server.exchange.patient_table import PatientTable
from server.exchange.sources import Source, read_named
from server.studies.models import Study

# It may name people, so it stays in memory no longer than an upload needs it.
SECONDS_KEPT = 60

_kept: dict[str, PatientTable] = {}


def batch_table(study: Study, source: Source, choices: Choices) -> PatientTable:
    """It is read again when anything that it is read by differs."""
    words = [list(things.values()) for things in (study.attributes, study.questions)]
    read_by = repr((study.pk, source.name, choices, words)).encode()
    key = hashlib.sha256(read_by + read_named(source)).hexdigest()
    if (table := _kept.get(key)) is None:
        table = _kept[key] = PatientTable(study, source, choices)
        forgetting = Timer(SECONDS_KEPT, _kept.pop, [key, None])
        forgetting.daemon = True
        forgetting.start()
    return table
