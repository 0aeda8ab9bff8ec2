"""Holds random Brook programs against a reference. doc/testing.md tells how to run this."""

from __future__ import annotations

import argparse
import multiprocessing
import os
import shlex
import signal
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from multiprocessing.pool import IMapIterator, Pool
from pathlib import Path

import brook
import tree as t
from programs import KINDS, generate
from shrink import shrink
from toolchain import Outcome, Target, Toolchain

# With the support code not inlined, a file builds six times as fast as with -O2. The scalar forms
# stay those of an optimised build.
HASTY_CFLAGS = ("-O0", "-D__always_inline__=__unused__", "-DBRT_WATCHING=0")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    option = parser.add_argument
    option("--first", type=positive, default=1, help="the first seed")
    option("--count", type=positive, default=100, help="how many seeds")
    option("--kinds", nargs="+", choices=KINDS, default=[*KINDS], help="of program")
    option("--seconds", type=float, default="inf", help="start no file after this long")
    option("--jobs", type=positive, default=1, help="files at a time")
    option("--batch", type=positive, default=20, help="programs in a file")
    option("--cflags", type=shlex.split, default="-O2", help="for the generated C")
    option(
        "--cflags-every", type=positive, default=1, metavar="N", help="use them on one file in N"
    )
    option("--targets", type=str.split, required=True, help="ocl, and values of BRT_ISA")
    option("--ocl-every", type=positive, default=1, metavar="N", help="use ocl on one file in N")
    option("--print", action="store_true", help="only print the programs")
    option("--shrink", type=Path, metavar="FOLDER", help="shrink the first seed's find into FOLDER")
    return parser.parse_args()


@dataclass(frozen=True)
class Batch:
    toolchain: Toolchain
    seeds: range
    kinds: list[str]
    targets: list[Target]
    deadline: float

    def run(self) -> Outcome:
        if time.time() > self.deadline:
            return Outcome()
        with tempfile.TemporaryDirectory(dir=self.toolchain.support) as folder:
            programs = [generate(seed, self.kinds) for seed in self.seeds]
            return self.toolchain.test(programs, self.targets, Path(folder))


def survive_interrupts() -> None:
    """Unlike SIG_IGN, a handler does not pass on to the commands that a worker starts."""
    signal.signal(signal.SIGINT, lambda *_: None)


def collect(outcomes: IMapIterator[Outcome]) -> Outcome:
    """An interrupt ends the search, and the files that were finished still count."""
    interrupts: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    total = Outcome()
    while True:
        try:
            outcome = outcomes.next(timeout=0.2)
        except StopIteration:
            return total
        except multiprocessing.TimeoutError:
            outcome = Outcome()
        if interrupts:  # the commands that it killed are no finds
            return total
        for seed in sorted({find.seed for find in outcome.finds}):
            finds = [find for find in outcome.finds if find.seed == seed]
            print(finds[0], *(f"and {find.target}" for find in finds[1:]), flush=True)
        total.add(outcome)


def search(options: argparse.Namespace, toolchain: Toolchain, targets: list[Target]) -> bool:
    seeds = range(options.first, options.first + options.count)
    on_cpu = [target for target in targets if target.name != "ocl"]
    hasty = replace(toolchain, cflags=HASTY_CFLAGS)
    deadline = time.time() + options.seconds
    batches = []
    for index, start in enumerate(range(0, len(seeds), options.batch)):
        chosen = on_cpu if index % options.ocl_every else targets
        tools = toolchain if (index + 1) % options.cflags_every == 0 else hasty
        own = seeds[start : start + options.batch]
        batches.append(Batch(tools, own, options.kinds, chosen, deadline))

    with Pool(options.jobs, survive_interrupts) as pool:
        total = collect(pool.imap_unordered(Batch.run, batches))
        print(f"{total.elements} elements, of which the language leaves {total.open_elements} open")
        runs = ", ".join(f"{target} {total.runs[target]}" for target in targets)
        failures = len({find.seed for find in total.finds})
        print(f"{failures} programs failed; run on {runs}", flush=True)
    return bool(total.runs) and not total.finds


def reduce_find(program: t.Program, toolchain: Toolchain, targets: list[Target], to: Path) -> bool:
    to.mkdir(parents=True, exist_ok=True)
    tools = replace(toolchain, cflags=HASTY_CFLAGS)
    finds = tools.test([program], targets, to).finds
    if not finds:
        tools = toolchain
        finds = tools.test([program], targets, to).finds
    if not finds:
        print(f"seed {program.seed} does not fail")
        return False
    first = finds[0]
    targets = [first.target] if first.target else []

    def still_fails(candidate: t.Program) -> bool:
        return any(f.stage == first.stage for f in tools.test([candidate], targets, to).finds)

    program = shrink(program, still_fails)
    print(brook.source([program]), *tools.test([program], targets, to).finds, sep="\n")
    return True


def main() -> bool:
    options = parse_options()
    if options.print:
        print(
            brook.source([generate(options.first + i, options.kinds) for i in range(options.count)])
        )
        return True
    for variable in ("BRCC", "CC", "BROOK_CFLAGS", "BROOK_LIBS"):
        if variable not in os.environ:
            sys.exit(f"{variable} is not set; use `make random RANDOM_FLAGS=...`")
    targets = [Target(name, fuses) for name in options.targets for fuses in (True, False)]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as support:
        toolchain = Toolchain(Path(support), options.cflags)
        toolchain.prepare()
        if options.shrink:
            program = generate(options.first, options.kinds)
            return reduce_find(program, toolchain, targets, options.shrink)
        return search(options, toolchain, targets)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
