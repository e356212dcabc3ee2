"""What a study holds after an import."""

from server.labeling.models import Reading


def labels(clinic, question):
    final = clinic.study.cases.filter(question__key=question, status="final")
    return dict(final.values_list("photo__name", "label__answer"))


def readings(clinic):
    """By photo, reader and question."""
    rows = Reading.objects.current().filter(seat__case__study=clinic.study)
    place = ("seat__case__photo__name", "seat__reader__username", "seat__case__question__key")
    return {tuple(key): answer for *key, answer in rows.values_list(*place, "answer")}
