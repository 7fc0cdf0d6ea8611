"""A network's published weights: finding, fetching and checking them.

Nothing here starts a download by itself. What needs absent weights raises `MissingWeightsError`,
and the window or the command line then fetches them and tries again.
"""

import hashlib
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import SLICE_SECONDS, Progress, Task

T = TypeVar("T")

VARIABLE = "LCGUI_WEIGHTS"
"""The environment variable that names a folder of weights. With it, nothing is downloaded."""
FILE = "model.safetensors"


def check_libraries(title: str, libraries: tuple[str, ...]) -> None:
    if missing := [name for name in libraries if find_spec(name) is None]:
        if "onnxruntime" in missing and sys.version_info >= (3, 15):
            raise LcguiError(
                f"{title} needs onnxruntime, which has no build for this version of Python. "
                "Install lcgui[all] under Python 3.11 to 3.14 to use it."
            )
        raise LcguiError(
            f"{title} needs libraries that are not installed. Install them with: pip install "
            + " ".join(missing)
        )


@dataclass(frozen=True)
class PretrainedWeights:
    """A file of published weights, and where to get it."""

    title: str
    repository: str
    """The name of its repository on the Hugging Face hub."""
    revision: str
    licence: str
    size: int
    sha256: str

    @property
    def megabytes(self) -> str:
        return f"{self.size / 1e6:.0f} MB"

    @property
    def kept(self) -> Path:
        """The path of lcgui's own copy."""
        return files.cache_folder() / "weights" / f"{self.sha256[:16]}.safetensors"

    def locate(self) -> Path:
        """Return the weights' path. It is quick, since only `read` checks the hash."""
        if folder := os.environ.get(VARIABLE):
            return self._within(Path(folder).expanduser(), f"{folder}, which {VARIABLE} names,")
        if not self._fits(self.kept):
            raise MissingWeightsError(self)
        return self.kept

    def read(self) -> bytes:
        path = self.locate()
        try:
            return self._checked(path, str(path))
        except LcguiError:
            if path == self.kept:  # damaged, and a new copy will replace it
                raise MissingWeightsError(self) from None
            raise

    def copy_from(self, folder: Path) -> Task[None]:
        yield Progress(0, 0, f"Checking the weights of {self.title}")
        path = self._within(folder, str(folder))
        self._keep(self._checked(path, str(path)))

    def download(self) -> Task[None]:
        """Download the weights, or copy them from the hub's own cache if it has them.

        The hub's client cannot yield, so it runs on a thread. Cancelling stops it at its next
        piece.
        """
        check_libraries(f"Downloading {self.title}", ("huggingface_hub",))
        outcome: Future[bytes] = Future()
        cancelled, received = threading.Event(), [0.0]

        def on_received(count: float) -> None:
            if cancelled.is_set():
                raise LcguiError("The download was cancelled.")
            received[0] = min(max(received[0], count), self.size)

        def work() -> None:
            try:
                outcome.set_result(self._fetch(on_received))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=work, name="lcgui-download", daemon=True).start()
        try:
            while not wait([outcome], SLICE_SECONDS).done:
                so_far = f"{received[0] / 1e6:.0f} of {self.megabytes}"
                yield Progress(received[0], self.size, f"Downloading {self.title}: {so_far}")
        finally:
            cancelled.set()
        self._keep(outcome.result())

    def _fetch(self, on_received: Callable[[float], None]) -> bytes:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # it logs each retry
        import huggingface_hub
        from huggingface_hub.utils import tqdm

        for revision in (self.revision, "main"):
            cached = huggingface_hub.try_to_load_from_cache(self.repository, FILE, None, revision)
            if isinstance(cached, str):
                with suppress(LcguiError):
                    return self._checked(Path(cached), cached)

        class ProgressBar(tqdm):
            """Reports its own total, since the Xet transport counts each byte on two bars."""

            received = 0.0
            monitor_interval = 0  # or tqdm leaves a thread behind

            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(*args, **options | {"disable": True})

            def update(self, n: float | None = 1) -> None:
                self.received += n or 0
                on_received(self.received)

        with TemporaryDirectory(prefix="lcgui-", ignore_cleanup_errors=True) as scratch:
            try:
                # Offline this fails at once, where the download would try again for half a minute.
                address = huggingface_hub.hf_hub_url(self.repository, FILE, revision=self.revision)
                huggingface_hub.get_hf_file_metadata(address, token=False)
                path = huggingface_hub.hf_hub_download(
                    self.repository,
                    FILE,
                    revision=self.revision,
                    local_dir=scratch,
                    token=False,
                    tqdm_class=ProgressBar,
                )
            except Exception as error:  # the client and its transports have dozens of kinds
                raise LcguiError(
                    f"Cannot download {self.title}: {_cause(error)}. Without a connection, fetch "
                    f"{FILE} from huggingface.co/{self.repository} elsewhere, and choose its "
                    f"folder in the window or name it in {VARIABLE}."
                ) from error
            return self._checked(Path(path), "The downloaded file")

    def _fits(self, path: Path) -> bool:
        stamp = files.file_stamp(path)
        return stamp is not None and stamp.size == self.size

    def _within(self, folder: Path, name: str) -> Path:
        """Find the weights in a folder under any name, since browsers rename what they save."""
        for path in (folder / FILE, *sorted(folder.glob("*.safetensors"))):
            if self._fits(path):
                return path
        raise LcguiError(
            f"{name} does not hold the weights of {self.title}: that is {FILE} "
            f"({self.megabytes}) from huggingface.co/{self.repository}."
        )

    def _checked(self, path: Path, name: str) -> bytes:
        try:
            content = path.read_bytes()
        except OSError as error:
            raise LcguiError(f"Cannot read {path}: {error.strerror or error}.") from error
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise LcguiError(
                f"{name} is damaged, or is not the weights of {self.repository}: its SHA-256 "
                "differs. It was not used."
            )
        return content

    def _keep(self, content: bytes) -> None:
        try:
            self.kept.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise LcguiError(f"Cannot write {self.kept}: {error.strerror or error}.") from error
        with files.replacing(self.kept) as file:
            file.write(content)


def _cause(error: BaseException) -> str:
    causes = [each for each in (error, error.__cause__) if each]
    for each in causes:
        if status := getattr(getattr(each, "response", None), "status_code", None):
            server = "the proxy" if status == 407 else "the model hub"
            return f"{server} answered with error {status}"
        if type(each).__name__ == "ProxyError":  # the client's versions use different libraries
            return f"the proxy refused the connection ({each})"
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return error.strerror
    detail = str(causes[-1]).partition("\n")[0] or type(causes[-1]).__name__
    return f"the model hub cannot be reached ({detail}). Check the connection, and any proxy"


class MissingWeightsError(LcguiError):
    """Some weights must be downloaded first."""

    def __init__(self, weights: PretrainedWeights) -> None:
        super().__init__(weights)
        self.weights = weights

    def __str__(self) -> str:
        return (
            f"The weights of {self.weights.title} are not on this computer yet: they are a "
            f"download of {self.weights.megabytes}."
        )


def fetching(
    work: Callable[[], T], say: Callable[[str], object], finish: Callable[[Task[None]], object]
) -> T:
    """Do `work` without asking the user.

    If weights are missing, say so, fetch them and try again.
    """
    try:
        return work()
    except MissingWeightsError as error:
        weights = error.weights
    say(
        f"Downloading the weights of {weights.title} ({weights.megabytes}, {weights.licence}) from "
        f"huggingface.co/{weights.repository} to {weights.kept.parent}."
    )
    finish(weights.download())
    return work()
