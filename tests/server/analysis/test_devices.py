import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ml.features.chart import reference_colors
from ml.imaging.encode import encode_png
from server.photos.models import Photo
from tests.staging import Light, with_chart

WARM = Light(gains=(0.9, 0.7, 0.45))
TABLE = np.full((300, 400, 3), 150, np.uint8)
CHART = encode_png(WARM.on(with_chart(TABLE, reference_colors(), 0.7)))


def calibrate(person, content, status=None, **fields):
    form = {"photo": SimpleUploadedFile("chart.png", content), **fields}
    return person.call("post", "devices/calibration", form, status, format="multipart")


def test_a_calibration_corrects_the_photos_of_its_device_until_it_is_removed(shop, tongue):
    def yellowness(photo):
        return shop.lead.get(f"photos/{photo.pk}/sheet")["sheet"]["features"]["tongue_lab_b_mean"]

    plain, cast = tongue(seed=2), tongue(seed=2, light=WARM)
    Photo.objects.filter(pk=cast.pk).update(device="Room 2")
    true, tinted = yellowness(plain), yellowness(cast)
    assert tinted > true + 10
    device = calibrate(shop.lead, CHART, device="Room 2")
    assert device["calibration"]["error_before"] > 8 > 3 > device["calibration"]["error_after"]
    assert (yellowness(plain), yellowness(cast)) == (true, pytest.approx(true, abs=1))
    shop.lead.call("delete", "devices/calibration?device=Room 2")
    assert yellowness(cast) == tinted


def test_a_photo_without_a_chart_leaves_the_calibration_as_it_was(shop):
    device = calibrate(shop.lead, CHART)
    assert "No 24-patch" in calibrate(shop.lead, encode_png(TABLE), 400)["detail"]
    calibrate(shop.lead, b"not a photo", 400)
    assert shop.lead.get("devices") == [device]


def test_the_command_calibrates_lists_and_forgets(tongue, command, tmp_path):
    tongue()
    (path := tmp_path / "chart.png").write_bytes(CHART)
    done = command("calibrate", "pilot", path)
    assert (done["device"], done["photos"], done["error_after"] < 3) == ("", 1, True)
    assert command("calibrate", "pilot")["devices"] == [done]
    (left,) = command("calibrate", "pilot", "--forget", "--device", "")["devices"]
    assert left["error_after"] is None
    command("calibrate", "pilot", "--forget", "--device", "", status=1)
