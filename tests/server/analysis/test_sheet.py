import numpy as np
import pytest
from django.core.files.storage import default_storage

from ml.answers import Choice, Mask
from server.audit.models import Event


def sheet(person, photo, status=None, **query):
    return person.get(f"photos/{photo.pk}/sheet", status, **query).get("sheet")


def block(found, key):
    return next((each for each in found["blocks"] if each["key"] == key), None)


def texts(found, key):
    return [[cell["text"] for cell in row] for row in block(found, key)["rows"]]


def test_the_sheet_gives_color_and_cover_for_each_part(shop, tongue):
    photo = tongue(seed=2)
    found = sheet(shop.lead, photo)
    drawn = photo.drawn
    cover = drawn.coating.sum() / drawn.mask.sum()
    assert found["features"]["coating_cover"] == pytest.approx(cover, abs=0.06)
    red = drawn.pixels[drawn.mask & ~drawn.coating][:, 0].mean()
    assert int(block(found, "body")["rows"][0][1]["swatch"][1:3], 16) == pytest.approx(red, abs=5)
    assert texts(found, "coating")[1][:2] == ["Tongue tip", "0%"]
    assert len(block(found, "pictures")["pictures"]) == 3


def test_labels_stand_beside_the_live_models_answers(shop):
    shop.stock("tongue", "color")
    shop.train("tongue")
    shop.train("color")
    photo = shop.unlabeled("red")
    shop.label(photo, "color", Choice("pale"))
    found = sheet(shop.lead, photo)
    assert texts(found, "findings")[2][:3] == ["Color", "Pale", "Red"]
    assert "from the live model" in block(found, "pictures")["pictures"][1]["caption"]

    for kept_back in (shop.unlabeled(split="test"), shop.unlabeled(consent=["label"])):
        assert [each["prediction"] for each in sheet(shop.lead, kept_back)["findings"]] == [
            None
        ] * 3

    disputed = shop.unlabeled(split="test")
    assert sheet(shop.lead, disputed)["features"]
    disputed.cases.update(status="disputed")
    assert "no live model may give one" in sheet(shop.lead, disputed)["notes"][0]


def test_a_reader_gets_nothing_of_a_photo_until_they_give_it_up(shop, tongue):
    earlier = tongue()
    photo = tongue(patient=earlier.patient)
    shop.label(earlier, "color", Choice("purple"))
    reader = shop.person("doc", "physician", "lead")
    assert sheet(reader, photo) is None
    for route in ("picks", "printout", "picture"):
        reader.get(f"photos/{photo.pk}/sheet/{route}", 400, pick="5,5")

    reader.post(f"photos/{photo.pk}/sheet/reveal")
    assert block(sheet(reader, photo), "earlier") is None
    assert texts(sheet(shop.lead, photo), "earlier")[1][-1] == "Color: Purple"
    assert block(sheet(shop.lead, earlier), "earlier") is None
    assert reader.next() is None


def test_a_physician_with_no_other_role_learns_neither_code_nor_name(shop, tongue):
    photo = tongue(name="zhang-wei.png")
    reader = shop.person("doc", "physician")
    reader.post(f"photos/{photo.pk}/sheet/reveal")
    assert dict(sheet(shop.lead, photo)["facts"])["Patient"] == photo.patient.code
    assert "Patient" not in dict(sheet(reader, photo)["facts"])
    assert b"zhang" not in reader.get(f"photos/{photo.pk}/sheet/printout")


def test_it_takes_consent_to_label_and_for_printed_pictures_consent_to_share(shop, tongue):
    sheet(shop.lead, tongue(masked=False, consent=["train", "share"]), 400)
    for consent, pictures in ((["label"], 0), (["label", "share"], 3)):
        page = shop.lead.get(f"photos/{tongue(consent=consent).pk}/sheet/printout")
        assert page.count(b"data:image/jpeg") == pictures
        assert b"not a medical device" in page


def test_viewing_and_printing_go_on_record(shop, tongue):
    photo = tongue()
    sheet(shop.lead, photo)
    shop.lead.get(f"photos/{photo.pk}/sheet/printout")
    events = Event.objects.filter(action__startswith="sheet.").order_by("pk")
    viewed, printed = events.values_list("subject", flat=True)
    assert (viewed["photo"], printed["patients"]) == (photo.pk, [photo.patient_id])


def test_a_picked_point_has_the_color_of_its_pixels(shop, tongue):
    photo = tongue()
    found = shop.lead.get(f"photos/{photo.pk}/sheet/picks", pick=["235,5", "100,60,140,110"])
    point, region = found["picks"]
    assert point["color"]["rgb_g"] == pytest.approx(photo.drawn.pixels[5, 235, 1], abs=1)
    assert (point["texture"], region["texture"]["entropy"] > 0) == (None, True)


@pytest.mark.parametrize("pick", ["5", "5,x", "-1,4", "240,10", "1.5,2", "1,1," * 25 + "1,1"])
def test_a_pick_that_is_no_place_on_the_photo_is_refused(shop, tongue, pick):
    assert "Pick 1" in shop.lead.get(f"photos/{tongue().pk}/sheet", 400, pick=pick)["detail"]


def test_what_cannot_be_measured_is_said(shop, tongue):
    unmasked, empty, lost = tongue(masked=False), tongue(masked=False), tongue()
    shop.label(empty, "tongue", Mask.from_array(np.zeros_like(empty.drawn.mask)))
    assert "no final mask" in sheet(shop.lead, unmasked)["notes"][0]
    assert "mask is empty" in sheet(shop.lead, empty)["notes"][0]
    bare = sheet(shop.lead, tongue(bare=True, seed=3))
    assert block(bare, "coating")["notes"][0] == "No coating was found."
    default_storage.delete(lost.file("original"))
    assert "missing" in shop.lead.get(f"photos/{lost.pk}/sheet", 400)["detail"]


def test_the_command_writes_a_chinese_sheet_in_which_names_stay_text(tongue, command, tmp_path):
    tongue(name="<b>舌.png")
    out = tmp_path / "sheet.html"
    arguments = ("sheet", "pilot", "<b>舌", "--out", out, "--language", "zh", "--pick", "9,9")
    assert len(command(*arguments)["picks"]) == 1
    page = out.read_text("utf-8")
    assert "分析单" in page
    assert "&lt;b&gt;舌.png" in page
    assert "exists already" in command(*arguments, status=1)["error"]
