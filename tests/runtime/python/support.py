import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

KERNELS = Path(__file__).with_name("kernels.br")


def floats(*shape):
    """Distinct whole numbers, so that results are exact."""
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def assert_same(got, wanted):
    got, wanted = np.asarray(got), np.asarray(wanted)
    assert got.shape == wanted.shape
    assert got.tolist() == wanted.tolist()


def start_script(text, *, loads=True, **options):
    """In an interpreter of its own, by default with the shared kernels as `k`."""
    head = "import os, sys, threading, time, numpy as np, brook\n"
    if loads:
        head += f"k = brook.load({str(KERNELS)!r})\n"
    command = [sys.executable, "-c", head + textwrap.dedent(text)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, **options)


def finish_script(process):
    """Its stdout and stderr. It must end well."""
    try:
        out, err = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == 0, err
    return out, err


def run_script(text, **options):
    return finish_script(start_script(text, **options))
