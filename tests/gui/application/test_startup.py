"""The program as a process: starting, failing to start, quitting and crashing."""

import os
import subprocess
import sys

import pytest

from lcgui import main, system

_SCRIPT = """
import os, pathlib, platformdirs, sys
for kind in ("config", "state"):  # only Linux reads these variables by itself
    folder = pathlib.Path(os.environ[f"XDG_{kind.upper()}_HOME"], "lcgui")
    setattr(platformdirs, f"user_{kind}_path", lambda *_, at=folder, **__: at)
from PySide6.QtCore import QTimer
from lcgui.gui.application import startup, precompiling
from lcgui.gui.controllers import recovery
from lcgui.core.document import Document
from lcgui.core.data.examples import Recipe
from tests.gui_support import *

recovery.RECOVERY_MS, precompiling.DELAY_MS = 10, 10**9
start = startup.start
def scripted():
    app, window = start()
    window.wait_until_idle = lambda: wait_until_idle(window)
    def play():
        try:
            wait_until_idle(window)
            exec(sys.argv[1], globals() | {"window": window, "canvas": window.explore.canvas})
        except BaseException:
            sys.__excepthook__(*sys.exc_info())
            os._exit(8)
    QTimer.singleShot(50, play)
    return app, window
startup.start = scripted
sys.exit(startup.run(None))
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it is about Linux's set-up")


def run(steps, **environment):
    command = [sys.executable, "-c", _SCRIPT, steps]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=300
    )


def test_quitting_in_mid_training_is_clean(home):
    result = run("""
settings = window.state.document.tuned(model="softmax", iterations=10**6, step_size=1e-4).settings
window.state.open(Document.example(Recipe("five", 20_000), settings))
while window.training.run is None:
    QTest.qWait(10)
assert window.training.busy
press(window, "Ctrl+Q")
""")
    assert (result.returncode, "Traceback" in result.stderr) == (0, False), result.stderr


def test_work_is_recovered_after_a_crash(home):
    crashed = run("""
click(canvas, (40, 40))
window.datasets.bundled("iris")
window.wait_until_idle()
os.kill(os.getpid(), 9)
""")
    assert crashed.returncode == (9 if sys.platform == "win32" else -9), crashed.stderr
    result = run("""
assert not window.recovery.abandoned()  # what a second window would find
assert "your drawing on Blobs (151 points)" in answer(window, "Recover")
print(window.state.document.data.samples)
press(window, "Ctrl+Q")
answer(window, "Discard")
""")
    assert (result.returncode, result.stdout.split()) == (0, ["151"]), result.stderr
    assert not list(home.rglob("*.lcgui"))


@pytest.mark.parametrize("factor", ["1.5", "2"])
def test_a_click_lands_under_the_pointer_and_regions_are_sharp_when_scaled(home, factor):
    result = run(
        f"""
press(window, "Ctrl+L"); press(window, "2"); click(canvas, (101, 77)); window.wait_until_idle()
size = (round(canvas.height() * {factor}), round(canvas.width() * {factor}))
assert shown_codes(window)[0].shape == size
picture = canvas.grab().toImage()
print(picture.pixelColor(round(101 * {factor}), round(77 * {factor})).name())
window.close_without_asking()
""",
        QT_SCALE_FACTOR=factor,
    )
    assert result.stdout.split() == ["#e69500"], result.stderr


def test_a_file_from_the_finder_opens_but_not_the_programs_own_script(home, tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("x,y,class\n0,0,a\n0,1,a\n5,5,b\n5,6,b\n")
    result = run(f"""
from PySide6.QtGui import QFileOpenEvent
for path in (sys.argv[0], {str(table)!r}):
    QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(path))
    window.wait_until_idle()
    print(window.state.document.data.samples, len(dialogs(window)))
window.close_without_asking()
""")
    assert result.stdout.split() == ["150", "0", "4", "0"], result.stderr


def test_with_no_console_the_window_gets_streams_and_even_a_missing_path(monkeypatch):
    def start(path):
        for stream in (sys.stdout, sys.stderr):
            with stream:
                stream.write("λ")
        return path.name

    monkeypatch.setattr("lcgui.gui.application.startup.run", start)
    for name, value in (("stdout", None), ("stderr", None), ("argv", ["lcgui", "absent.csv"])):
        monkeypatch.setattr(sys, name, value)
    assert main.window() == "absent.csv"


@linux_only
@pytest.mark.parametrize("display", [{}, {"DISPLAY": ":9871"}])
def test_without_a_display_there_is_a_message_and_no_abort(home, display):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    command = [sys.executable, "-m", "lcgui"]
    result = subprocess.run(command, env=environment | display, capture_output=True, text=True)
    assert (result.returncode, "no display" in result.stderr) == (2, True), result.stderr


@linux_only
def test_a_missing_library_is_named_with_its_package(monkeypatch):
    monkeypatch.setitem(system._ALWAYS, "libabsent.so.0", "libabsent0")
    assert system.library_problem().endswith("sudo apt-get install libabsent0")


def test_the_core_imports_no_qt_and_the_window_nothing_slow():
    program = """
import importlib, pkgutil, sys
import lcgui.core
if sys.argv[1] == "core":
    for module in pkgutil.walk_packages(lcgui.core.__path__, "lcgui.core."):
        importlib.import_module(module.name)
else:
    import lcgui.gui.application.startup
print(*{name.partition(".")[0] for name in sys.modules})
"""
    for part, unwanted in (
        ("core", {"PySide6", "pyqtgraph"}),
        ("window", {"numba", "pandas", "scipy", "sklearn"}),
    ):
        loaded = subprocess.check_output([sys.executable, "-c", program, part], text=True).split()
        assert "numpy" in loaded
        assert not unwanted & set(loaded)
