"""A sentence names a question as its reader knows it: by title on a screen, by key elsewhere."""

import json

import pytest
from rest_framework.test import APIClient

from ml.messages import Message, Refusal, on_screen, titled

TITLES = {"color": "舌色", "color.pale": "淡白", "lips.red": "唇红"}


def refusal():
    return Refusal(
        "{key} lacks {options}.",
        key=titled("color"),
        options=titled("color", "pale", "red"),
        cli="--use options=purple",
    )


def test_the_command_line_gets_keys_and_the_option_to_type():
    assert str(refusal()) == "color lacks pale, red. On the command line: --use options=purple"


def test_a_screen_gets_titles_and_no_option_also_from_a_stored_message():
    stored = json.dumps(Message("Failed: {why}", why=refusal().message).to_json())
    shown = on_screen(Message.from_json(json.loads(stored)), TITLES.get)
    assert str(shown) == "Failed: 舌色 lacks 淡白, red."


@pytest.mark.parametrize(("language", "title"), [("zh-CN", "“舌色”"), ("en", '"Body {color}"')])
def test_a_browser_gets_the_title_and_a_script_the_key(clinic, language, title):
    clinic.photo()
    lead = clinic.person("lead", "lead", "researcher")
    lead.set("color", en="Body {color}", zh="舌色")
    script, lead.client = lead.client, APIClient(HTTP_ACCEPT_LANGUAGE=language)
    lead.client.force_login(lead.user)
    assert title in lead.post("models", {"target": "color"}, status=400)["detail"]
    lead.client = script
    assert '"color"' in lead.post("models", {"target": "color"}, status=400)["detail"]
