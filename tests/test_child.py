"""Child processes."""

import os
import subprocess
import sys
import time
from contextlib import closing

import pytest

from compopt_gui.contract.errors import Cancelled, never
from compopt_gui.engines import child


def test_a_child_process_returns_raises_and_ends_on_stop():
    assert child.call(divmod, 7, 2, interrupted=never, background=True) == (3, 1)
    with pytest.raises(ZeroDivisionError):
        child.call(divmod, 7, 0, interrupted=never)
    with pytest.raises(Cancelled):
        child.call(time.sleep, 600, interrupted=lambda: True)
    with pytest.raises(RuntimeError, match="ended early"):
        child.call(os._exit, 1, interrupted=never)


@pytest.mark.timeout(60)
def test_stop_does_not_wait_for_another_process_that_holds_the_pipe(tmp_path):
    started, done = tmp_path / "started", tmp_path / "done"
    holder = f"import os, time\nwhile not os.path.exists({str(done)!r}): time.sleep(0.05)"
    code = (
        "import gc, io, subprocess, sys, time\n"
        "pipes = [one for one in gc.get_objects() if isinstance(one, io.BufferedWriter)]\n"
        "pipe = max(pipes, key=io.BufferedWriter.fileno)\n"
        f"subprocess.Popen([sys.executable, '-c', {holder!r}], stdout=pipe)\n"
        f"open({str(started)!r}, 'w').close(); time.sleep(600)"
    )
    try:
        with pytest.raises(Cancelled):
            child.call(exec, code, {}, interrupted=started.exists)
    finally:
        done.touch()


def test_one_process_answers_many_calls_whatever_they_print_or_read():
    with closing(child.Child()) as one:
        first = one.call(os.getpid, interrupted=never)
        one.send(os.write, 1, b"noise")
        assert one.call(os.read, 0, 1, interrupted=never) == b""
        assert one.call(os.getpid, interrupted=never) == first != os.getpid()


@pytest.mark.timeout(120)
def test_a_child_can_load_openblas_while_it_listens_to_its_parent():
    """On Windows, loading it waits for any read of standard input."""
    assert child.call(exec, "import scipy.linalg", interrupted=never) is None


@pytest.mark.timeout(120)
def test_a_busy_child_ends_with_its_parent():
    code = (
        "import os, time; from compopt_gui.engines.child import Child\n"
        "one = Child(); one.call(os.getpid, interrupted=bool)\n"
        "one.send(time.sleep, 600); os._exit(7)"
    )
    # The child shares this pipe for errors, so it stays open for as long as the child lives.
    assert subprocess.run([sys.executable, "-c", code], stderr=subprocess.PIPE).returncode == 7
