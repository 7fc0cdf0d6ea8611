import os
import subprocess
import sys
import uuid
from pathlib import Path

import platformdirs
import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":  # there the offscreen platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
# Tests that move the user's folders still share the compiled kernels.
os.environ.setdefault("NUMBA_CACHE_DIR", platformdirs.user_cache_dir("lcgui", appauthor=False))
pytest_plugins = ["tests.networks", "tests.gui_support"]

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_counts(tmp_path_factory):
    """Keep the counts of final tests out of the user's own folder, in child processes too."""
    os.environ["LCGUI_COUNTS"] = str(tmp_path_factory.mktemp("counts"))
    return Path(os.environ["LCGUI_COUNTS"])


@pytest.fixture(autouse=True)
def counts_folder(shared_counts, monkeypatch):
    """Start each test with no counts."""
    folder = shared_counts / uuid.uuid4().hex
    monkeypatch.setenv("LCGUI_COUNTS", str(folder))
    return folder


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which the project does not ship."""
    folder = os.environ.get("LCGUI_TEST_DATA")
    if not folder:
        pytest.skip("LCGUI_TEST_DATA does not name the folder of public data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def pedestrian_files(public_data, request):
    """A folder with `all_train_data` and `test_data`, made once from the public crops."""
    cache = request.config.cache.mkdir("pedestrians")
    folder = cache / "ready"
    if not folder.exists():
        scratch = cache / str(os.getpid())
        script = public_data.parent / "make_pedestrian_set.py"
        subprocess.run([sys.executable, script, scratch], check=True)
        if not folder.exists():
            scratch.rename(folder)
    return folder
