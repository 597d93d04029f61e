import threading

import pytest

from compopt_gui.contract import courtesy


@pytest.fixture
def naps(monkeypatch):
    """A clock that moves only by sleeping, on which the window was free at 100 s."""
    taken = []
    monkeypatch.setattr(courtesy, "_window_was_free", [100.0])
    monkeypatch.setattr(courtesy, "sleep", taken.append)
    return taken


@pytest.mark.parametrize(("late", "waits"), [(0.005, 0), (0.05, 0.15), (5, 0)])
def test_a_worker_waits_for_a_late_window_but_not_for_ever(naps, monkeypatch, late, waits):
    monkeypatch.setattr(courtesy, "perf_counter", lambda: 100 + late + sum(naps))
    courtesy.give_way()
    assert not naps, "the window's own thread never waits"
    worker = threading.Thread(target=courtesy.while_loading, args=("import", ()))
    worker.start()
    worker.join()
    assert sum(naps) == pytest.approx(waits, abs=0.002)
