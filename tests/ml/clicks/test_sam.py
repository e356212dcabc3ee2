"""The real network, on one drawn photo."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import Sam2Config, Sam2Model

from ml.agreement.overlap import dice
from ml.answers import Box, Mask
from ml.clicks.decoder import Decoder, Mark, Meaning
from ml.clicks.embedding import unpack
from ml.clicks.masking import mask_for
from ml.clicks.prompt import Prompt
from ml.clicks.sam import Sam, export_decoder
from ml.imaging.synthetic import draw_tongue
from ml.messages import Refusal
from ml.nn.weights import FILE, SAM, weights_file

TONGUE = draw_tongue(3)


@pytest.fixture(scope="module")
def embedding():
    return Sam().embed(TONGUE.pixels)


@pytest.fixture(scope="module")
def decoder():
    return Decoder(export_decoder())


def test_a_box_gives_the_tongue(embedding, decoder):
    rows, columns = np.nonzero(TONGUE.mask)
    box = Box(columns.min(), rows.min(), np.ptp(columns), np.ptp(rows))
    blank = Mask.from_array(np.zeros_like(TONGUE.mask))
    mask = mask_for(decoder, embedding, Prompt(blank, box))
    assert dice(mask, Mask.from_array(TONGUE.mask)) > 0.95
    assert len(embedding) < 4.3e6


@pytest.mark.parametrize("hinted", [False, True])
def test_the_exported_decoder_answers_as_the_library_does(embedding, decoder, hinted):
    hint = np.random.default_rng(0).normal(size=(256, 256)).astype(np.float32) * hinted
    marks = [Mark(128, 150, Meaning.INSIDE), Mark(20, 30, Meaning.OUTSIDE)]
    logits, scores = decoder.candidates(embedding, marks, hint)

    library = Sam2Model(Sam2Config()).eval()
    library.load_state_dict(load_file(weights_file(SAM)), strict=False)
    with torch.inference_mode():
        theirs = library(
            image_embeddings=[torch.tensor(level)[None] for level in unpack(embedding).values()],
            input_points=torch.tensor([[[[511.5, 599.5], [79.5, 119.5]]]]),
            input_labels=torch.tensor([[[1, 0]]]),
            input_masks=torch.tensor(hint)[None, None] if hinted else None,
        )
    assert np.allclose(logits[1:], theirs.pred_masks[0, 0], atol=0.01)
    assert np.allclose(scores[1:], theirs.iou_scores[0, 0], atol=0.001)


def test_a_file_of_other_weights_is_refused_by_name(tmp_path, monkeypatch):
    (tmp_path / SAM).mkdir(parents=True)
    save_file({"other": torch.zeros(1)}, tmp_path / SAM / FILE)
    monkeypatch.setenv("GLOSSA_WEIGHTS", str(tmp_path))
    with pytest.raises(Refusal, match=f"holds no weights for {SAM}"):
        Sam()
