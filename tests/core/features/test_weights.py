"""Fetching and checking weights, against a mock of the hub's client."""

import errno
import sys
import threading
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
        (ConnectionError("no route"), "may be offline"),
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
