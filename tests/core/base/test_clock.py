import pytest

from lcgui.core.base import clock


def test_the_clock_loses_just_the_time_for_which_anyone_has_stopped_it(monkeypatch):
    time = [100.0]
    monkeypatch.setattr(clock, "perf_counter", lambda: time[0])
    watch = clock._Clock()
    first, second, readings = watch.stopped(), watch.stopped(), []
    for event in (
        first.__enter__,
        second.__enter__,
        lambda: first.__exit__(None, None, None),
        lambda: second.__exit__(None, None, None),
        lambda: None,
    ):
        time[0] += 1
        event()
        readings.append(watch.now())
    assert readings == [101, 101, 101, 101, 102]
    with pytest.raises(KeyboardInterrupt), watch.stopped():
        raise KeyboardInterrupt
    time[0] += 1
    assert watch.now() == 103
