import re

import pytest

from ml.protocols.report import compose
from ml.protocols.table import PROTOCOLS, find_protocol
from tests.ml.protocols.studies import write_squares
from tests.ml.protocols.tiny_networks import finish, start


@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_protocol_is_listed_under_its_own_name(name):
    assert find_protocol(name).name == name


def test_the_protocol_in_the_docs_runs_once_listed(tmp_path, monkeypatch, pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "protocols.md").read_text("utf-8")
    code = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[-1]
    (tmp_path / "nearest_color.py").write_text(code, "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(PROTOCOLS, "nearest-color", "nearest_color:PROTOCOL")

    outcome, _ = finish(start(find_protocol("nearest-color"), write_squares(tmp_path / "data")))
    assert outcome.winner.metrics["accuracy"].low > 0.5
    assert outcome.final.metrics["accuracy"].n == 12
    assert "The paper's own figures" not in [str(s.heading) for s in compose(outcome).sections]
