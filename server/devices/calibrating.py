"""A study's devices, and calibrating one from its photo of a color chart."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count

from ml.imaging.decode import decode_shot
from ml.messages import Refusal
from server.accounts.models import User
from server.audit.models import audit
from server.devices.models import Calibration
from server.photos.models import LONGEST_DEVICE
from server.studies.models import Study


@dataclass(frozen=True, slots=True)
class Device:
    """The empty name stands for the photos that name no device."""

    name: str
    photos: int
    calibration: Calibration | None


def devices_of(study: Study) -> list[Device]:
    """Those that have taken a photo or been calibrated."""
    counts = dict(study.photos.values_list("device").annotate(Count("pk")))
    calibrations = {each.device: each for each in study.calibrations.all()}
    return [
        Device(name, counts.get(name, 0), calibrations.get(name))
        for name in sorted({*counts, *calibrations})
    ]


def calibrate(study: Study, content: bytes, name: str | None, by: User | None) -> Device:
    """Replace a device's correction. Without a `name`, it is the camera that the file names."""
    from ml.features import chart, correction  # Slow to import, and rarely needed.

    shot = decode_shot(content)
    name = shot.camera[:LONGEST_DEVICE] if name is None else name.strip()
    if len(name) > LONGEST_DEVICE:
        raise Refusal("A device's name has at most {most} characters.", most=LONGEST_DEVICE)
    found = correction.Calibration.of(shot.pixels)
    colors = (found.patches.tolist(), found.corrected.tolist(), chart.reference_colors().tolist())
    values = {
        "correction": found.correction.values,
        "patches": [
            {"shown": shown, "corrected": corrected, "reference": reference}
            for shown, corrected, reference in zip(*colors, strict=True)
        ],
        "error_before": found.error_before,
        "error_after": found.error_after,
        "created_by": by,
    }
    with transaction.atomic():
        calibration, _ = study.calibrations.update_or_create(device=name, defaults=values)
        audit(study.pk, by, "device.calibrate", calibration=calibration.pk)
    return Device(name, study.photos.filter(device=name).count(), calibration)


@transaction.atomic
def forget_calibration(study: Study, name: str, by: User | None) -> None:
    """The device's photos are measured as they were taken again."""
    calibration = study.calibrations.filter(device=name).first()
    if calibration is None:
        raise Refusal('The device "{name}" has no calibration.', name=name)
    audit(study.pk, by, "device.forget", calibration=calibration.pk)
    calibration.delete()
