"""Builds programs and their reference, and runs them on the targets."""

import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import brook
import reference
import tree as t

HERE = Path(__file__).resolve().parent
PATIENCE = 600  # seconds for one command


def words(variable: str) -> list[str]:
    return shlex.split(os.environ[variable])


@dataclass(frozen=True)
class Target:
    name: str  # `ocl`, or a value of BRT_ISA
    fuses: bool

    def __str__(self) -> str:
        return self.name + ("" if self.fuses else "/unfused")

    def environment(self) -> dict[str, str]:
        runtime, isa = ("ocl", "") if self.name == "ocl" else ("cpu", self.name)
        return {"BRT_RUNTIME": runtime, "BRT_ISA": isa, "BRT_FUSION": str(int(self.fuses))}


@dataclass(frozen=True)
class Find:
    seed: int
    stage: str  # reference, brcc, cc, crash or wrong
    message: str
    target: Target | None = None

    def __str__(self) -> str:
        return f"seed {self.seed}: {self.target or 'build'}: {self.stage}: {self.message}"


@dataclass
class Outcome:
    finds: list[Find] = field(default_factory=list)
    runs: Counter[Target] = field(default_factory=Counter)
    elements: int = 0
    open_elements: int = 0

    def add(self, other: "Outcome") -> None:
        self.finds += other.finds
        self.runs += other.runs
        self.elements += other.elements
        self.open_elements += other.open_elements


class CommandError(Exception):
    def __init__(self, stage: str, message: str, output: str = "") -> None:
        super().__init__(f"{stage}: {message}")
        self.stage, self.message, self.output = stage, message, output


def execute(stage: str, command: Sequence[str | Path], folder: Path, **environment: str) -> str:
    try:
        result = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | environment,
            capture_output=True,
            timeout=PATIENCE,
            check=False,
        )
    except subprocess.TimeoutExpired as expired:
        raise CommandError(stage, "it hangs", (expired.stdout or b"").decode()) from None
    if result.returncode != 0:
        lines = result.stderr.decode(errors="replace").splitlines()
        lines = [line for line in lines if "error" in line] or lines or [""]
        raise CommandError(stage, f"status {result.returncode}: {lines[0]}", result.stdout.decode())
    return result.stdout.decode()


@dataclass(frozen=True)
class Toolchain:
    support: Path  # holds the objects that all programs share
    cflags: Sequence[str]

    def prepare(self) -> None:
        sources = [HERE / f"{name}.c" for name in ("meaning", "streams", "record", "replay")]
        flags = ["-O2", "-ffp-contract=off", *words("BROOK_CFLAGS")]
        execute("cc", [*words("CC"), *flags, "-c", *sources], self.support)

    def record(self, programs: list[t.Program], folder: Path) -> Outcome:
        (folder / "reference.c").write_text(reference.source(programs))
        objects = [self.support / f"{name}.o" for name in ("meaning", "streams", "record")]
        command = [*words("CC"), f"-I{HERE}", "-o", "reference", "reference.c"]
        execute("reference", [*command, *objects, "-lm"], folder)
        elements, open_elements = execute("reference", ["./reference"], folder).split()
        return Outcome(elements=int(elements), open_elements=int(open_elements))

    def build(self, programs: list[t.Program], folder: Path) -> None:
        (folder / "programs.br").write_text(brook.source(programs))
        flags = [f"-I{HERE}", *words("BROOK_CFLAGS")]
        execute("brcc", [os.environ["BRCC"], *flags, "programs.br"], folder)
        command = [*words("CC"), *self.cflags, *flags, "-o", "programs", "programs.c"]
        execute("cc", [*command, self.support / "replay.o", *words("BROOK_LIBS")], folder)

    def replay(self, seeds: list[int], target: Target, folder: Path) -> list[Find]:
        """After a crash, goes on with the next program."""
        if not seeds:
            return []
        command = ["./programs", *map(str, seeds)]
        crash = None
        try:
            output = execute("crash", command, folder, **target.environment())
        except CommandError as error:
            output, crash = error.output, error.message
        verdicts = [line.partition(" ")[2] for line in output.splitlines()]
        finds = [
            Find(seed, "wrong", verdict, target)
            for seed, verdict in zip(seeds, verdicts, strict=False)
            if verdict != "ok"
        ]
        if crash:
            finds.append(Find(seeds[min(len(verdicts), len(seeds) - 1)], "crash", crash, target))
            finds += self.replay(seeds[len(verdicts) + 1 :], target, folder)
        return finds

    def test(self, programs: list[t.Program], targets: Sequence[Target], folder: Path) -> Outcome:
        """Builds the programs as one file, or in halves if that fails."""
        try:
            outcome = self.record(programs, folder)
            self.build(programs, folder)
        except CommandError as error:
            if len(programs) == 1:
                return Outcome([Find(programs[0].seed, error.stage, error.message)])
            outcome = self.test(programs[: len(programs) // 2], targets, folder)
            outcome.add(self.test(programs[len(programs) // 2 :], targets, folder))
            return outcome
        for target in targets:
            outcome.finds += self.replay([program.seed for program in programs], target, folder)
            outcome.runs[target] += len(programs)
        return outcome
