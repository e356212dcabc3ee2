"""`glossa calibrate`: a device's color correction, from its photo of a chart."""

from pathlib import Path
from typing import Any

import click
from rich.table import Table

from ml.messages import Message
from server.cli.command import Command, Outcome
from server.devices.calibrating import Device, devices_of, forget_calibration
from server.devices.calibrating import calibrate as calibrate_device
from server.exchange.sources import read_named, source_of_path
from server.studies.studies import find_study


@click.command(cls=Command)
@click.argument("key", metavar="STUDY")
@click.argument(
    "photo", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "--device",
    metavar="NAME",
    help='By default the camera that PHOTO names. "" stands for the photos that name none.',
)
@click.option("--forget", is_flag=True, help="Remove the calibration of --device.")
def calibrate(key: str, photo: Path | None, device: str | None, forget: bool) -> Outcome:
    """Correct a device's colors from its PHOTO of a 24-patch chart. Without one, list devices."""
    if (forget and photo) or (not photo and forget != (device is not None)):
        raise click.UsageError("Give a PHOTO, or --forget with --device, or neither to list them.")
    study = find_study(key)
    if photo:
        return _calibrated(calibrate_device(study, read_named(source_of_path(photo)), device, None))
    if device is not None:
        forget_calibration(study, device, None)
    devices = devices_of(study)
    table = Table("Device", "Photos", "ΔE before", "ΔE after", box=None)
    for each in devices:
        done = each.calibration
        errors = (f"{done.error_before:.1f}", f"{done.error_after:.1f}") if done else ("-", "-")
        table.add_row(each.name or '""', str(each.photos), *errors)
    return Outcome({"devices": list(map(_as_data, devices))}, [table])


def _calibrated(device: Device) -> Outcome:
    data = _as_data(device)
    text = [
        Message(
            'Calibrated "{device}": ΔE {error_before:.1f} before, {error_after:.1f} after. '
            "Photos that it corrects: {photos}.",
            **data,
        )
    ]
    if not device.photos:
        text.append(Message("No photo names this device yet. To name another, use --device."))
    return Outcome(data, text)


def _as_data(device: Device) -> dict[str, Any]:
    done = device.calibration
    return {
        "device": device.name,
        "photos": device.photos,
        "error_before": done and done.error_before,
        "error_after": done and done.error_after,
    }
