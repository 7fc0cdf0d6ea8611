import threading

from PySide6.QtCore import QObject

from lcgui.gui.controllers import jobs


def test_stop_all_waits_for_a_thread_that_has_delivered_its_result(qtbot, monkeypatch):
    may_end, results, run_job = threading.Event(), [], jobs._run_job
    monkeypatch.setattr(jobs, "_run_job", lambda *args: (run_job(*args), may_end.wait(60)))
    owner = QObject()
    jobs.JobRunner(owner).submit(lambda: 7, results.append)
    qtbot.waitUntil(lambda: results == [7])
    assert not jobs.stop_all(patience=0)
    may_end.set()
    assert jobs.stop_all(patience=60)
