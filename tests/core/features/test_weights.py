"""Fetching and checking weights, against a mock of the hub's client."""

import errno
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.features.image import feature
from lcgui.core.features.weights import VARIABLE, MissingWeightsError


def test_only_a_download_that_was_asked_for_makes_the_feature_ready(hub):
    assert feature("hog").ready and not feature("resnet").ready
    with pytest.raises(MissingWeightsError):
        hub.weights.read()
    assert hub.requests == 0
    finish(hub.weights.download())
    assert feature("resnet").ready and hub.weights.read() == hub.content
    assert not [thread for thread in threading.enumerate() if "tqdm" in type(thread).__module__]


def test_a_download_reports_progress_and_a_cancel_stops_the_client(hub):
    go_on, stopped = threading.Event(), threading.Event()

    def slowly(bar):
        bar.update(100)
        go_on.wait(30)
        try:
            bar.update(100)
        except LcguiError:
            stopped.set()
            raise

    hub.before = slowly
    task = hub.weights.download()
    assert next(now for now in task if now.done).fraction == 100 / len(hub.content)
    task.close()
    go_on.set()
    assert stopped.wait(30) and not hub.weights.kept.exists()


class Refusal(OSError):
    response = SimpleNamespace(status_code=503)


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (ConnectionError("no route"), "cannot be reached .no route"),
        (Refusal(), "answered with error 503"),
        (OSError(errno.ENOSPC, "No space left on device"), "No space left"),
    ],
)
def test_a_failed_download_names_the_cause_and_another_way(hub, error, cause):
    def fail(bar):
        raise error

    hub.before = fail
    with pytest.raises(LcguiError, match=f"{cause}.*{VARIABLE}"):
        finish(hub.weights.download())


def test_bytes_that_two_bars_count_are_shown_once(hub):
    """The Xet transport has a bar for the bytes received, and one for the bytes written."""
    counted, go_on = threading.Event(), threading.Event()

    def on_two_bars(bar):
        for each in (bar, type(bar)(total=len(hub.content))):
            each.update(100)
            each.update(200)
        counted.set()
        go_on.wait(30)

    hub.before = on_two_bars
    task = hub.weights.download()
    next(task)
    assert counted.wait(30) and next(task).done == 300
    go_on.set()
    finish(task)


@pytest.mark.parametrize("damaged", [False, True])
def test_the_hubs_own_cache_is_used_without_a_request(hub, tmp_path, monkeypatch, damaged):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    folder = tmp_path / "models--timm--resnet18.a1_in1k/snapshots" / hub.weights.revision
    folder.mkdir(parents=True)
    (folder / "model.safetensors").write_bytes(hub.content + b"?" * damaged)
    finish(hub.weights.download())
    assert hub.weights.read() == hub.content and hub.requests == damaged


def test_a_proxys_refusal_is_named(tmp_path):
    """The real client runs in a new process, since it reads the environment only once."""

    class Proxy(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            self.send_error(407)

    with HTTPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever).start()
        address = f"127.0.0.1:{server.server_port}"
        env = {x: y for x, y in os.environ.items() if not x.upper().endswith(("PROXY", "OFFLINE"))}
        env |= {"HTTPS_PROXY": f"http://{address}", "HF_ENDPOINT": f"https://{address}"}
        env |= {"HF_HUB_CACHE": str(tmp_path)}
        code = "from lcgui.core.features.image.resnet import WEIGHTS; list(WEIGHTS.download())"
        ended = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True)
        server.shutdown()
    assert b"the proxy refused the connection (407" in ended.stderr.splitlines()[-1]


def test_other_bytes_are_never_used(hub, tmp_path):
    good, hub.content = hub.content, hub.content[:-1] + b"?"
    (tmp_path / "model.safetensors").write_bytes(hub.content)
    for task in (hub.weights.download(), hub.weights.copy_from(tmp_path)):
        with pytest.raises(LcguiError, match="SHA-256"):
            finish(task)
    assert not hub.weights.kept.exists()
    bad, hub.content = hub.content, good
    finish(hub.weights.download())
    hub.weights.kept.write_bytes(bad)
    with pytest.raises(MissingWeightsError):
        hub.weights.read()


def test_a_named_folder_is_read_in_place_and_nothing_is_fetched(hub, tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, str(tmp_path))
    with pytest.raises(LcguiError, match=f"{VARIABLE} names, does not hold") as caught:
        hub.weights.read()
    assert not isinstance(caught.value, MissingWeightsError)
    (tmp_path / "model (1).safetensors").write_bytes(hub.content)
    assert hub.weights.read() == hub.content and not hub.weights.kept.exists()


def test_missing_libraries_are_named_before_any_download(hub, monkeypatch):
    for name in ("onnx", "onnxruntime"):
        monkeypatch.setitem(sys.modules, name, None)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 14))
        assert feature("resnet").obstacle.endswith("pip install onnx onnxruntime")
        patch.setattr(sys, "version_info", (3, 15))
        assert "under Python 3.11 to 3.14" in feature("resnet").obstacle
