import re

from ml.recipes.training import train


def test_the_recipe_in_the_docs_trains_once_installed(drawn, tmp_path, monkeypatch, pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "models.md").read_text("utf-8")
    entry_point, code = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[-2:]
    (tmp_path / "my_lab").mkdir()
    (tmp_path / "my_lab" / "resnet.py").write_text(code)
    (tmp_path / "my_lab-1.dist-info").mkdir()
    (tmp_path / "my_lab-1.dist-info" / "METADATA").write_text("Name: my-lab\nVersion: 1\n")
    listing = entry_point.replace("project.entry-points.", "").replace('"', "")
    (tmp_path / "my_lab-1.dist-info" / "entry_points.txt").write_text(listing)
    monkeypatch.syspath_prepend(tmp_path)

    dataset = drawn(train=2, validation=5)
    card = train(dataset, "choice", tmp_path / "model", recipe="resnet", device="cpu")
    assert (card.trace.weights, card.validation.headline.n) == ("random", 5)
    assert (tmp_path / "model" / "resnet.safetensors").is_file()
