"""Every sentence that Python shows to a person exists in Chinese."""

import ast
import string
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

from tests.server.clinic import choice

ROOT = Path(__file__).parents[2]
CATALOG = ROOT / "server/config/locale/zh_Hans/LC_MESSAGES/django.po"


def source_nodes():
    for package in ("ml", "server", "workers"):
        for path in sorted((ROOT / package).rglob("*.py")):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                yield path.relative_to(ROOT).as_posix(), node


def message_calls():
    """Each call of Message, Refusal or a subclass, as (file, its first argument)."""
    nodes = list(source_nodes())
    makers = {"Message", "Refusal"}
    makers |= {
        node.name
        for _, node in nodes
        if isinstance(node, ast.ClassDef) and makers & set(map(ast.unparse, node.bases))
    }
    return [
        (file, node.args[0])
        for file, node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func) in makers
        if file != "ml/messages.py"
    ]


def placeholders(template):
    return {(name, form) for _, name, form, _ in string.Formatter().parse(template) if name}


@pytest.fixture(scope="module")
def calls():
    return message_calls()


@pytest.fixture(scope="module")
def chinese():
    with CATALOG.open("rb") as file:
        return {entry.id: entry.string for entry in read_po(file) if entry.id and not entry.fuzzy}


def test_every_template_is_a_literal_that_can_be_looked_up(calls):
    computed = [(file, arg.lineno) for file, arg in calls if not isinstance(arg, ast.Constant)]
    assert computed == []


def test_the_catalog_translates_every_template_and_no_other(calls, chinese):
    templates = {arg.value for _, arg in calls if isinstance(arg, ast.Constant)}
    assert templates - {english for english in chinese if chinese[english]} == set()
    assert chinese.keys() - templates == set()


def test_a_translation_has_the_values_of_its_template(chinese):
    assert [en for en, zh in chinese.items() if placeholders(en) != placeholders(zh)] == []


@pytest.mark.parametrize("language", ["zh-CN,zh;q=0.9,en;q=0.8", "zh-Hans", "zh"])
def test_the_server_answers_in_the_browsers_language(clinic, language):
    clinic.photo()
    reader = clinic.person("reader", "physician")
    reader.client.credentials(HTTP_ACCEPT_LANGUAGE=language)
    refusal = reader.answer(reader.next(), status=400, color=choice("green"))
    assert refusal["detail"] == "color：“green”不是它的选项。可选：pale, red, purple。"
    assert reader.post("queue", {"count": "x"}, status=400)["detail"].endswith("整数值。")


def test_roles_are_named_in_the_browsers_language(clinic):
    lead = clinic.person("ann", "lead")
    assert lead.post("queue", status=403)["detail"].endswith("physician, annotator.")
    lead.client.credentials(HTTP_ACCEPT_LANGUAGE="zh")
    assert "医师、标注员" in lead.post("queue", status=403)["detail"]
