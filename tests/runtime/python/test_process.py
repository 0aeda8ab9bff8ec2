"""Fusion, threads, signals, fork and exit. Nothing may end the interpreter."""

import os
import re
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import brook
from brook import Stream
from support import assert_same, finish_script, floats, run_script, start_script

on_cpu = pytest.mark.skipif(os.environ.get("BRT_RUNTIME") == "ocl", reason="needs the cpu runtime")
HUGE = (1 << 24, 1 << 24)  # beyond any address space


def test_calls_fuse(k):
    script = """
        a, b = brook.Stream.from_numpy(np.ones(1 << 16, np.float32)), brook.Stream(1 << 16)
        k.scale(2, a, b)
        print(k.sum(b))
    """
    out, profile = run_script(script, env={**os.environ, "BRT_PROFILE": "1"})
    assert out == "131072.0\n"
    assert re.search(r"scale ?\+ ?sum", profile), profile


def test_a_deferred_call_has_read_its_arrays(k):
    a, b = floats(1 << 16), Stream(1 << 16)
    k.scale(2, a, b)
    a[:] = 0
    assert_same(b, 2 * floats(1 << 16))


@on_cpu
def test_a_deferred_failure_comes_later(k):
    huge = Stream(HUGE)
    k.scale(1, Stream(1), huge)
    with pytest.raises(brook.RunError, match=r"test_process.py:\d+: error: kernel 'scale'"):
        brook.finish()
    with pytest.raises(brook.RunError, match="scale"):
        huge[0, 0]
    assert k.sum([1, 2]) == 3


@on_cpu
def test_a_deferred_failure_on_another_thread(k):
    huge = Stream(HUGE)
    k.scale(1, Stream(1), huge)
    with ThreadPoolExecutor() as pool, pytest.raises(brook.RunError, match="kernel 'scale'"):
        pool.submit(brook.finish).result()
    brook.finish()


@on_cpu
def test_a_deferred_failure_in_a_destructor(k, monkeypatch):
    heard = []
    monkeypatch.setattr(sys, "unraisablehook", lambda event: heard.append(str(event.exc_value)))
    k.scale(1, Stream(1), Stream(HUGE))
    assert len(heard) == 1
    assert "kernel 'scale'" in heard[0]
    brook.finish()


@pytest.mark.once
def test_a_bad_environment(k):
    script = """
        for attempt in lambda: brook.Stream(1), lambda: k.sum([1]), lambda: brook.Stream(1):
            try:
                attempt()
            except brook.RunError as error:
                print(error)
    """
    out, _ = run_script(script, env={**os.environ, "BRT_RUNTIME": "abacus"})
    assert out.count("unknown BRT_RUNTIME 'abacus'") == 3


@pytest.mark.once
def test_printf_keeps_its_place(k):
    out, _ = run_script("print('before'); k.shout([1, 2]); print('after')")
    assert out == "before\ngot 1\ngot 2\nafter\n"


@on_cpu
def test_a_call_releases_the_gil(k):
    """With the interpreter's own switching off, the other thread can run only during a call."""
    seeds, go, ran = Stream(1, "uint"), threading.Event(), []
    thread = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        go.set()
        for _ in range(1000):
            if not ran:
                k.spin(1 << 20, seeds, seeds)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_threads_that_race_for_a_stream_take_turns(k):
    n = 1 << 15
    shared = Stream.from_numpy(np.ones(n, np.float32))

    def work(index):
        for _ in range(20):
            k.scale(-1, shared, shared)
            assert abs(k.sum(shared)) == n
            with pytest.raises(brook.RunError, match=f"<{index + 5}>"):
                k.sum(floats(4), floats(index + 5))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert k.sum(shared) == n


@on_cpu
def test_ctrl_c_arrives_after_the_call(k):
    script = """
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        seeds = brook.Stream(1, "uint")
        try:
            print("spinning", flush=True)
            while True:
                k.spin(1 << 22, seeds, seeds)
        except KeyboardInterrupt:
            print(k.sum([1, 2]), seeds.shape)
    """
    process = start_script(script)
    assert process.stdout.readline() == "spinning\n"
    process.send_signal(signal.SIGINT)
    assert finish_script(process)[0] == "3.0 (1,)\n"


def test_fork(k):
    script = """
        import warnings
        warnings.simplefilter("ignore")
        a = brook.Stream.from_numpy(np.ones(1 << 18, np.float32))
        k.scale(2, a, a)
        if os.fork() == 0:
            try:
                print(k.sum(a))
            except brook.RunError as error:
                print("refused", "fork" in str(error))
            del a
            sys.exit()
        print(os.wait()[1], k.sum(a))
    """
    child = "refused True" if os.environ.get("BRT_RUNTIME") == "ocl" else "524288.0"
    assert run_script(script)[0] == f"{child}\n0 524288.0\n"


def test_exit_with_work_outstanding(k):
    script = """
        import atexit
        a, b, busy = brook.Stream(1 << 16), brook.Stream(1 << 16), threading.Event()
        def churn():
            while True:
                k.scale(2, np.ones(1 << 16, np.float32), b)
                k.sum(b)
                busy.set()
        threading.Thread(target=churn, daemon=True).start()
        busy.wait()
        k.scale(2, a, a)
        atexit.register(k.scale, 2, a, a)
    """
    assert run_script(script) == ("", "")
