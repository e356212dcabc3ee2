from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from ml import answers
from ml.agreement.overlap import dice
from ml.answers import Mask
from ml.imaging.decode import decode_photo
from ml.imaging.masks import decode_mask
from server.analysis.segmenting import tend_segmenters
from server.labeling import proposals
from server.registry.live import demote
from server.studies.files import read_template
from server.studies.studies import create_study


@pytest.fixture
def coating(shop):
    shop.lead.set("fissures", retired=True)
    question = {"key": "coating", "kind": "mask", "within": "tongue", "segmenter": "coating"}
    shop.lead.post("questions", question)


def tend(shop):
    tend_segmenters()
    return shop.work("segment")


def test_an_annotator_draws_the_tongue_and_then_gets_its_coating_proposed(shop, coating, tongue):
    drawn = tongue(masked=False, seed=2).drawn
    assert tend(shop) == []
    annotator = shop.person("ann", "annotator")
    first = annotator.read(tongue=answers.to_json(Mask.from_array(drawn.mask)))
    assert [ask["question"] for ask in first["asks"]] == ["tongue"]
    assert annotator.next() is None
    tend(shop)
    (ask,) = annotator.next()["asks"]
    proposed = answers.from_json(ask["proposal"]["answer"])
    assert dice(proposed, Mask.from_array(drawn.coating)) > 0.85
    assert tend(shop) == []


def test_a_coating_is_asked_without_a_proposal_when_none_comes(shop, coating, tongue, monkeypatch):
    tongue()
    later = timezone.now() + timedelta(minutes=1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    (ask,) = shop.person("ann", "annotator").next()["asks"]
    assert (ask["question"], ask["proposal"]) == ("coating", None)


def test_test_patients_and_those_without_consent_to_train_get_none(shop, coating, tongue):
    photos = [tongue(), tongue(split="test"), tongue(consent=["label"])]
    tend(shop)
    assert [shop.proposal(photo, "coating") is not None for photo in photos] == [True, False, False]


def test_a_miss_is_logged_once_and_a_new_tongue_mask_gets_a_new_try(shop, coating, tongue):
    photo = tongue(masked=False)
    empty = Mask.from_array(np.zeros_like(photo.drawn.mask))
    for mask, proposed in [
        (empty, False),
        (Mask.from_array(photo.drawn.mask), True),
        (empty, False),
    ]:
        shop.lead.rule(shop.case(photo, "tongue"), "edit", answer=answers.to_json(mask))
        (job,) = tend(shop)
        assert (shop.proposal(photo, "coating") is not None) == proposed
        assert any("The mask is empty" in str(line.message) for line in job.log.all()) != proposed
        assert tend(shop) == []


def test_an_imported_proposal_stays_and_turning_it_off_takes_back_the_rest(shop, coating, tongue):
    imported, found = tongue(), tongue()
    theirs = Mask.from_array(imported.drawn.mask)
    proposals.propose(shop.case(imported, "coating").pk, theirs, None, None)
    tend(shop)
    assert shop.proposal(found, "coating").segmenter == "coating"
    shop.lead.set("coating", segmenter="")
    tend(shop)
    assert shop.proposal(found, "coating") is None
    assert shop.proposal(imported, "coating").answer == answers.to_json(theirs)


def test_a_live_model_takes_over_and_hands_back(shop, coating, tongue):
    for photo in shop.labeled(4):
        shop.label(photo, "coating", answers.from_json(shop.case(photo, "tongue").label.answer))
    photo = tongue()
    tend(shop)
    model = shop.train("coating")
    shop.work()
    tongue()
    assert tend(shop) == []
    assert shop.proposal(photo, "coating").model_id == model.pk
    demote(model, None)
    tend(shop)
    assert shop.proposal(photo, "coating").segmenter == "coating"


def test_the_lips_template_proposes_from_the_first_photo(shop, shared):
    shop.study = create_study("lips", read_template("lips"), None)
    path = sorted((shared / "faces" / "photos").iterdir())[1]
    truth = decode_mask((shared / "faces" / "masks" / f"{path.stem}.png").read_bytes())
    face, faceless = shop.photo(pixels=decode_photo(path.read_bytes())[::2, ::2]), shop.unlabeled()
    (job,) = tend(shop)
    proposed = answers.from_json(shop.proposal(face, "lip_mask").answer)
    assert dice(proposed, Mask.from_array(truth[::2, ::2])) > 0.8
    assert (job.result, shop.proposal(faceless, "lip_mask")) == ({"proposals": 1}, None)
