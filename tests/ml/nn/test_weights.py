import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from ml.messages import Refusal
from ml.nn import weights
from ml.nn.backbone import Backbone
from ml.nn.weights import ALEXNET, CONVNEXT, PUBLIC, VGG_16, fetch_weights, weights_file


class Mirror(BaseHTTPRequestHandler):
    """Answers like the hub, with each file's own path as its content."""

    def do_HEAD(self):
        self.server.asked.append(self.path)
        self.server.awake.wait()
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
        self.send_header("Content-Length", len(self.path))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.path.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mirror)
    server.asked, server.status, server.awake = [], 200, threading.Event()
    server.awake.set()
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.delenv("GLOSSA_WEIGHTS", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(weights, "ALEXNET_URL", f"http://127.0.0.1:{server.server_port}/a-bad.pth")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    yield server
    server.awake.set()
    server.shutdown()
    server.server_close()


def test_weights_come_from_the_mirror_once_and_never_through_xet(mirror):
    path = weights_file(CONVNEXT)
    assert path.read_text() == f"/{CONVNEXT}/resolve/main/model.safetensors"
    assert constants.HF_HUB_DISABLE_XET
    mirror.asked.clear()
    assert weights_file(CONVNEXT) == path
    assert not mirror.asked


def test_a_mirror_that_never_answers_is_asked_once_and_refused_with_the_fix(mirror, monkeypatch):
    monkeypatch.setattr(weights, "PATIENCE_SECONDS", 0.5)
    mirror.awake.clear()
    with pytest.raises(Refusal, match=r"convnext_atto.* from http://127.0.0.1.*glossa weights"):
        weights_file(CONVNEXT)
    assert len(mirror.asked) <= 1


def test_a_mirror_without_the_weights_is_refused_with_its_answer(mirror):
    mirror.status = 404
    with pytest.raises(Refusal, match="404"):
        weights_file(CONVNEXT)


def test_a_folder_fetched_ahead_serves_every_weight_with_no_network(mirror, tmp_path, monkeypatch):
    fetch_weights(tmp_path / "ahead")
    mirror.asked.clear()
    monkeypatch.setenv("GLOSSA_WEIGHTS", str(tmp_path / "ahead"))
    for name in PUBLIC:
        assert weights_file(name).is_relative_to(tmp_path / "ahead")
        assert name in weights_file(name).read_text()
    with pytest.raises(Refusal, match=r"not in GLOSSA_WEIGHTS.*--papers"):
        weights_file("timm/resnet18.a1_in1k")
    assert not mirror.asked


def test_alexnet_is_downloaded_once_and_kept_if_its_checksum_is_the_one_in_its_name(
    mirror, monkeypatch
):
    # The mirror's content is the path, whose SHA-256 starts with the digits in it.
    path = "/alexnet-a2.pth"
    monkeypatch.setattr(weights, "ALEXNET_URL", f"http://127.0.0.1:{mirror.server_port}{path}")
    assert [weights_file(ALEXNET).read_text() for _ in range(2)] == [path, path]
    assert mirror.asked == [path]


def test_the_papers_weights_are_fetched_on_request_and_an_optional_one_may_fail(
    mirror, tmp_path, progress
):
    paths = fetch_weights(tmp_path / "ahead", papers=True, progress=progress)
    assert tmp_path / "ahead" / VGG_16 / "model.safetensors" in paths
    (warning,) = progress.lines
    assert "alexnet" in warning
    assert "wrong checksum" in warning
    assert not list(tmp_path.rglob("*.pth"))


def test_a_damaged_file_is_refused_and_never_replaced_by_random_weights(mirror):
    with pytest.raises(Refusal, match="holds no weights for"):
        Backbone(CONVNEXT)
