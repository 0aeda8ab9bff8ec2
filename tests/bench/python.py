"""python.py [small]: prints the lines of a `speed` table, for Brook, NumPy and Numba in Python.

All contestants read the same arrays of floats, and write into arrays that exist already.
"""

import math
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import brook

Array = NDArray[Any]
Work = Callable[[], object]
f32 = np.float32
RATE, VOLATILITY = f32(0.02), f32(0.3)
SERIES = tuple(map(f32, [0.31938153, -0.356563782, 1.781477937, -1.821255978, 1.330274429]))
ONE, HALF, FIFTH = f32(1), f32(0.5), f32(0.2)

try:
    import numba  # type: ignore[import-not-found, import-untyped, unused-ignore]
except ImportError:
    numba = None
    print("No Numba: skipped.", file=sys.stderr)


def tail(d: Any) -> Any:
    """The normal distribution beyond |d|, for arrays in NumPy and for numbers in Numba."""
    k = ONE / (ONE + f32(0.2316419) * np.abs(d))
    series = k * (SERIES[0] + k * (SERIES[1] + k * (SERIES[2] + k * (SERIES[3] + k * SERIES[4]))))
    return f32(0.39894228) * np.exp(-HALF * d * d) * series


def black_scholes_numpy(spot: Array, strike: Array, years: Array, call: Array, put: Array) -> None:
    spread = VOLATILITY * np.sqrt(years)
    d = (np.log(spot / strike) + (RATE + HALF * VOLATILITY * VOLATILITY) * years) / spread
    discounted = strike * np.exp(-RATE * years)
    n1, n2 = tail(d), tail(d - spread)
    n1, n2 = np.where(d > 0, ONE - n1, n1), np.where(d > spread, ONE - n2, n2)
    np.subtract(spot * n1, discounted * n2, out=call)
    np.subtract(discounted * (ONE - n2), spot * (ONE - n1), out=put)


def black_scholes_loop(spot: Array, strike: Array, years: Array, call: Array, put: Array) -> None:
    for i in range(len(spot)):
        spread = VOLATILITY * np.sqrt(years[i])
        growth = (RATE + HALF * VOLATILITY * VOLATILITY) * years[i]
        d = (np.log(spot[i] / strike[i]) + growth) / spread
        discounted = strike[i] * np.exp(-RATE * years[i])
        n1, n2 = tail(d), tail(d - spread)
        n1, n2 = ONE - n1 if d > 0 else n1, ONE - n2 if d > spread else n2
        call[i] = spot[i] * n1 - discounted * n2
        put[i] = discounted * (ONE - n2) - spot[i] * (ONE - n1)


def black_scholes_exact(spot: Array, strike: Array, years: Array) -> list[Array]:
    erfc = np.vectorize(math.erfc)
    spread, discounted = VOLATILITY * np.sqrt(years), strike * np.exp(-RATE * years)
    d = np.log(spot / discounted) / spread + spread / 2
    call = (spot * erfc(-d / math.sqrt(2)) - discounted * erfc((spread - d) / math.sqrt(2))) / 2
    return [call, call - spot + discounted]


def stencil_numpy(grid: Array, mean: Array) -> None:
    padded = np.pad(grid, 1, "edge")
    np.add(grid, padded[1:-1, :-2], out=mean)
    for neighbours in padded[1:-1, 2:], padded[:-2, 1:-1], padded[2:, 1:-1]:
        mean += neighbours
    mean *= FIFTH


def stencil_loop(grid: Array, mean: Array) -> None:
    """The ends of a row stand apart, so that its loop is vectorised."""
    height, width = grid.shape
    for y in range(height):
        row, up, down, out = grid[y], grid[max(y - 1, 0)], grid[min(y + 1, height - 1)], mean[y]
        for x in range(1, width - 1):
            out[x] = FIFTH * (row[x] + row[x - 1] + row[x + 1] + up[x] + down[x])
        out[0] = FIFTH * (row[0] + row[0] + row[1] + up[0] + down[0])
        out[-1] = FIFTH * (row[-1] + row[-2] + row[-1] + up[-1] + down[-1])


def stencil_exact(grid: Array) -> list[Array]:
    y, x = np.ogrid[: len(grid), : len(grid)]
    steps = (0, 0), (0, -1), (0, 1), (-1, 0), (1, 0)
    total = np.zeros(grid.shape)
    for dy, dx in steps:
        total += grid[np.clip(y + dy, 0, len(grid) - 1), np.clip(x + dx, 0, len(grid) - 1)]
    return [total / 5]


def saxpy_numpy(x: Array, y: Array, result: Array) -> None:
    np.add(HALF * x, y, out=result)


def saxpy_loop(x: Array, y: Array, result: Array) -> None:
    for i in range(len(x)):
        result[i] = HALF * x[i] + y[i]


def best_milliseconds(works: dict[str, Work], batch: int, rounds: int) -> dict[str, float]:
    """In CPU time, as all use one thread. They take turns, as the load on a CPU drifts."""
    best = dict.fromkeys(works, math.inf)
    for _ in range(rounds):
        for label, work in works.items():
            start = time.process_time()
            for _ in range(batch):
                work()
            best[label] = min(best[label], (time.process_time() - start) * 1e3 / batch)
    return best


def prepare(
    functions: tuple[Callable[..., object], ...],
    inputs: list[Array],
    is_right: Callable[..., bool],
    output_count: int,
) -> dict[str, Work]:
    """Each contestant's work, once it has been seen to give the right result."""
    kernel, with_numpy, loop = functions
    outputs = [np.empty_like(inputs[0]) for _ in range(output_count)]
    streams = [brook.Stream.from_numpy(array) for array in inputs + outputs]

    def on_streams() -> None:
        kernel(*streams)
        brook.finish()

    works: dict[str, Work] = {
        "Brook": partial(kernel, *inputs, *outputs),
        "streams": on_streams if inputs[0].size > 16 else partial(kernel, *streams),
        "NumPy": partial(with_numpy, *inputs, *outputs),
    }
    if numba:
        compiled = numba.njit(fastmath=True, error_model="numpy")(loop)
        works["Numba"] = partial(compiled, *inputs, *outputs)
    for label, work in works.items():
        for output in outputs:
            output.fill(np.nan)
        work()
        results = [s.numpy() for s in streams[len(inputs) :]] if label == "streams" else outputs
        if not all(np.isfinite(result).all() for result in results) or not is_right(results):
            sys.exit(f"{label} has a wrong result beside {with_numpy.__name__}")
    return works


def main() -> None:
    is_small = sys.argv[1:] == ["small"]
    options, side, rounds = (1 << 12, 128, 1) if is_small else (1 << 22, 4096, 30)
    k = brook.load(Path(__file__).with_name("kernels.br"))
    random = np.random.default_rng(1)
    if numba:
        numba.extending.register_jitable(fastmath=True, error_model="numpy", inline="always")(tail)

    def uniform(low: float, high: float, *shape: int) -> Array:
        return random.uniform(low, high, shape).astype(f32)

    def near(wanted: list[Array], tolerance: float, step: int = 1) -> Callable[..., bool]:
        return lambda results: np.allclose([r[::step] for r in results], wanted, 0, tolerance)

    def report(row: str, works: dict[str, Work], batch: int, amount: float, unit: str) -> None:
        for label, time_taken in best_milliseconds(
            works, batch, rounds * (10 if batch > 1 else 1)
        ).items():
            print(row, label, time_taken, amount / time_taken * 1e3, unit)

    inputs = [uniform(5, 30, options), uniform(1, 100, options), uniform(0.25, 10, options)]
    step = options // 2048
    check = near(black_scholes_exact(*(a[::step].astype(float) for a in inputs)), 1e-4, step)
    kernel = partial(k.black_scholes, RATE, VOLATILITY)
    works = prepare((kernel, black_scholes_numpy, black_scholes_loop), inputs, check, 2)
    report("blackscholes", works, 1, options / 1e9, "Goption/s")

    grid = uniform(0, 1, side, side)
    works = prepare(
        (k.stencil, stencil_numpy, stencil_loop), [grid], near(stencil_exact(grid), 1e-6), 1
    )
    report("stencil", works, 1, 2 * grid.nbytes / 1e9, "GB/s")

    x, y = uniform(0, 1, 16), uniform(0, 1, 16)
    check = near([x.astype(float) / 2 + y], 1e-6)
    works = prepare((partial(k.saxpy, 0.5), saxpy_numpy, saxpy_loop), [x, y], check, 1)
    report("tiny", works, 200, 1e-6, "Mcall/s")


if __name__ == "__main__":
    main()
