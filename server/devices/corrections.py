"""Each device's color correction, as `ml` takes it."""

from server.studies.models import Study


def corrections_of(study: Study) -> dict[str, tuple[float, ...]]:
    """By `Photo.device`."""
    rows = study.calibrations.values_list("device", "correction")
    return {device: tuple(values) for device, values in rows}
