"""Sources, the cache and the toolchain."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import brook
from brook import _cache
from support import finish_script, run_script, start_script

pytestmark = pytest.mark.once
PACKAGE = Path(brook.__file__).parent.parent
CONSTANT = "kernel void get(out double b<>) { b = VALUE; }"


def write_program(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """Counts the kernel libraries that get built, in a cache of the test's own."""
    brook.Stream(1)  # The runtime must not start on that cache.
    log = tmp_path / "builds"
    log.touch()
    script = f'case "$*" in *-lm) echo >>{shlex.quote(str(log))} ;; esac\n'
    script += f'exec {os.environ.get("CC", "cc")} "$@" -O0'
    monkeypatch.setenv("CC", str(write_program(tmp_path / "cc", script)))
    monkeypatch.setenv("BRT_CACHE_DIR", str(tmp_path / "cache"))
    return lambda: len(log.read_text())


def value_of(module):
    result = np.zeros(1)
    module.get(result)
    return result[0]


def test_errors_carry_the_text_of_brcc(tmp_path):
    with pytest.raises(brook.CompileError) as caught:
        brook.compile("\nkernel void f(out float b<>) { b = c; }")
    assert str(caught.value).splitlines() == [
        "<string>.br:2:36: error: 'c' is not declared",
        "kernel void f(out float b<>) { b = c; }",
        "                                   ^",
    ]
    with pytest.raises(brook.CompileError, match="no kernel"):
        brook.compile("kernels.br")
    with pytest.raises(FileNotFoundError):
        brook.load(tmp_path / "absent.br")


def test_a_missing_kernel_is_explained():
    misspelt = "kernal void f(float a<>, out float b<>) { b = a; }\n"
    why = "host code.*unless it begins with 'kernel' or 'reduce'.*returns a value"
    with pytest.raises(brook.CompileError, match=f"(?s)no kernel to call.*{why}.*mean 'kernel'"):
        brook.compile(misspelt)
    with pytest.warns(brook.CompileWarning, match="did you mean 'kernel'"):
        module = brook.compile(misspelt + CONSTANT, defines={"VALUE": 1})
    with pytest.raises(AttributeError, match=f"no kernel 'f' to call, only 'get'.*{why}"):
        module.f()


def test_defines_specialise_and_each_text_is_built_once(builds):
    third = brook.compile(CONSTANT, defines={"VALUE": -1 / 3})
    assert value_of(third) == -1 / 3
    assert brook.compile(CONSTANT, defines={"VALUE": -1 / 3}) is third
    renamed = brook.compile(CONSTANT, defines={"VALUE": "F(3)", "F(x)": "x * x", "b": "größe"})
    assert value_of(renamed) == 9
    assert "(out double größe<>)" in repr(renamed.get)
    assert builds() == 2


@pytest.mark.parametrize("defines", [{"A=B": 1}, {"": 1}, {"A": "1\n2"}, {"A": None}])
def test_faulty_defines(defines):
    with pytest.raises((TypeError, ValueError), match="macro"):
        brook.compile(CONSTANT, defines=defines)


def test_included_files_count_and_names_stay_text(builds, tmp_path, monkeypatch):
    folder = tmp_path / 'a "$(b)" \\ é'
    folder.mkdir()
    monkeypatch.chdir(folder)
    Path("get.brh").write_text('#include "value.h"\n' + CONSTANT)
    Path("-main.br").write_text('#include "get.brh"\n#include "absent.h"\n')
    (tmp_path / "value.h").write_text("#define VALUE 1")
    with pytest.warns(brook.CompileWarning, match="-main.br:2:10: warning: this header was not"):
        assert value_of(brook.load("-main.br", include_dirs=[tmp_path])) == 1
    for value in 2, 3:
        Path("value.h").write_text(f"#define VALUE {value}")
        assert value_of(brook.compile('#include "get.brh"', include_dirs=[tmp_path])) == value


def test_processes_share_the_cache(builds, tmp_path):
    script = f"""
        b = np.zeros(1)
        brook.compile({CONSTANT!r}, defines={{"VALUE": 5}}).get(b)
        print(b[0])
    """

    def run(count=1):
        processes = [start_script(script, loads=False) for _ in range(count)]
        assert [finish_script(process)[0] for process in processes] == ["5.0\n"] * count

    run(3)
    built = builds()
    run()
    assert builds() == built
    for entry in (tmp_path / "cache/python").iterdir():
        entry.write_bytes(entry.read_bytes()[:5000])
    run()
    assert builds() == built + 1
    compiler = Path(os.environ["CC"])
    compiler.write_text(
        compiler.read_text().replace("case", '[ "$1" = --version ] && echo 2\ncase')
    )
    run()
    assert builds() == built + 2


def test_the_cache_is_bounded_and_optional(tmp_path, monkeypatch):
    monkeypatch.setenv("BRT_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(_cache, "MOST_BYTES", 2500)
    for age, key in enumerate("ab"):
        _cache.store(key, bytes(1000))
        os.utime(tmp_path / f"python/{key}.brookpy", (age, age))
    assert _cache.fetch("a") == bytes(1000)
    _cache.store("c", bytes(1000))
    assert [bool(_cache.fetch(key)) for key in "abc"] == [True, False, True]

    monkeypatch.setenv("BRT_CACHE_DIR", os.devnull)
    _cache.store("d", bytes(1000))
    assert _cache.fetch("d") is None


def toolchain_error(**environment):
    script = """
        try:
            brook.Stream(1)
        except brook.ToolchainError as error:
            print(error)
    """
    return run_script(script, loads=False, env={**os.environ, **environment})[0]


def test_missing_tools(tmp_path):
    assert "toolchain is missing" in toolchain_error(BRCC="", PATH=str(tmp_path))
    assert "BRCC is 'absent'" in toolchain_error(BRCC="absent")
    assert "needs a C compiler" in toolchain_error(CC="absent")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("d", "too old for Python"),
        ('s/"protocol": [0-9]*/&00/', "is newer than this package"),
        ('s/"libraries": "/&absent/', "--disable-shared"),
        ('s|"headers": "[^"]*|"headers": ".|', "does not build with Brook"),
    ],
)
def test_a_toolchain_that_does_not_fit(tmp_path, monkeypatch, change, message):
    (tmp_path / "brook/private").mkdir(parents=True)
    (tmp_path / "brook/private/cxx.h").touch()
    real = shlex.quote(brook._toolchain.find().brcc)
    brcc = write_program(tmp_path / "brcc", f'{real} "$@" | sed {shlex.quote(change)}')
    monkeypatch.chdir(tmp_path)
    assert message in toolchain_error(BRCC=str(brcc))


def test_the_public_names():
    def public(thing):
        return " ".join(sorted(name for name in dir(thing) if not name.startswith("_")))

    assert public(brook) == (
        "CompileError CompileWarning Error Kernel Module RunError Stream ToolchainError "
        "compile finish load scan sort"
    )
    assert public(brook.Stream) == "copy dtype fill from_numpy iterator numpy pushed shape size"
    assert public(brook.Module) == "dtype"
    assert public(brook.Kernel) == ""


@pytest.mark.skipif(not os.environ.get("CI"), reason="pip needs a registry; set CI=true to run it")
def test_pip_installs_it(tmp_path):
    """The source is copied, since a build leaves files in it."""
    source = shutil.copytree(PACKAGE, tmp_path / "source", copy_function=shutil.copyfile)
    for folder in source, source / "brook":
        folder.chmod(0o755)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    python = tmp_path / "venv/bin/python"
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    install = [python, "-m", "pip", "install", "--quiet", "--no-compile", source]
    subprocess.run(install, env=environment, check=True)
    shutil.rmtree(source)

    script = f"""
import brook, importlib.metadata, importlib.resources
assert importlib.resources.files("brook").joinpath("py.typed").is_file()
print("brcc", importlib.metadata.version("brook"))
print(brook.load({str(Path(__file__).with_name("kernels.br"))!r}).sum([1, 2]))
"""
    version = subprocess.check_output([brook._toolchain.find().brcc, "--version"], text=True)
    printed = subprocess.check_output([python, "-c", script], env=environment, text=True)
    assert printed == version + "3.0\n"
