import time

from lcgui.core.base.pacing import run_workers, scale_progress, slices
from lcgui.core.base.tasks import Progress, finish


def recorder(seen, seconds=0):
    def worker(jobs):
        for job in jobs:
            time.sleep(seconds)
            seen.append(job)
            yield 1

    return worker


def test_each_job_is_done_once():
    seen = []
    finish(run_workers(recorder(seen, 0.001), range(200)))
    assert sorted(seen) == list(range(200))


def test_quick_work_does_not_yield(monkeypatch):
    monkeypatch.setattr("lcgui.core.base.pacing.SLICE_SECONDS", 60)
    assert list(run_workers(recorder([]), range(50))) == []
    assert list(run_workers(recorder([]), [])) == []


def test_slow_work_reports_and_stops_when_closed():
    seen = []
    task = run_workers(recorder(seen, 0.01), range(10_000), "Counting")
    assert next(task) == Progress(len(seen), 10_000, "Counting")
    task.close()
    count = len(seen)
    time.sleep(0.03)
    assert len(seen) == count < 10_000


def test_slices():
    assert slices(7, 3, 2) == [slice(2, 5), slice(5, 7)]
    assert slices(2, 0) == [slice(0, 1), slice(1, 2)]


def test_stretch():
    task = (Progress(done, 4) for done in (1, 4))
    assert [now.done for now in scale_progress(task, 10, 30, 100, "")] == [15, 30]
