"""Each rule against idiomatic NumPy and a plain Numba loop, on one core.

python -m benchmarks.race [RULE]... [--trials N] [--turns N]
"""

import argparse
import importlib
import math
import pkgutil
import shlex
from functools import partial

import oddsmith
from benchmarks import baselines
from benchmarks.baselines.common import Case
from benchmarks.baselines.inlined import INLINED
from benchmarks.timing import best_times

# The least speed-up over the faster baseline: trial by trial, and by default.
MARKS = {
    "attack": (2, 10),
    "footing": (2, 50),
    "fire": (5, 200),
    "poison": (3, 3),
    "duel": (2, 20),
    "skirmish": (3, 3),
}
USUAL_MARK = (2, 2)


def cases() -> dict[str, list[Case]]:
    names = (module.name for module in pkgutil.iter_modules(baselines.__path__))
    modules = {name: importlib.import_module(f"{baselines.__name__}.{name}") for name in names}
    return {name: module.CASES for name, module in modules.items() if hasattr(module, "CASES")}


def race(rule: str, case: Case, trials: int, turns: int) -> str:
    situation = dict(pair.split("=", 1) for pair in shlex.split(case.situation))

    def ours(trials: int, seed: int, grouped: bool):
        options = {"trials": trials, "seed": seed, "grouped": grouped, "workers": 1}
        return oddsmith.simulate(rule, situation, **options).summary()

    contenders = {
        "numpy": case.numpy,
        "numba": case.numba,
        "one by one": partial(ours, grouped=False),
        "default": partial(ours, grouped=True),
    }
    if inlined := INLINED.get((rule, case.situation)):
        contenders["inlined"] = inlined
    warm_up = {name: run(50_000, 0) for name, run in contenders.items()}
    for outcome, (mean, sd) in warm_up["numba"].items():
        found = warm_up["one by one"].loc[outcome]
        if abs(found["mean"] - mean) > 7 * max(sd, found["sd"]) / math.sqrt(50_000) + 1e-9:
            raise SystemExit(f"{rule} {case.situation}: the baseline disagrees on {outcome}")
    times = best_times({name: partial(run, trials) for name, run in contenders.items()}, turns)
    baseline = min(times["numpy"], times["numba"])
    ratios = [baseline / times[path] for path in ("one by one", "default")]
    cells = [
        f"{times[name] * 1e3:,.{1 if times[name] < 0.01 else 0}f}" if name in times else ""
        for name in ("numpy", "numba", "inlined", "one by one", "default")
    ]
    for ratio, mark in zip(ratios, MARKS.get(rule, USUAL_MARK), strict=True):
        cells.append(
            f"{ratio:,.{1 if ratio < 100 else 0}f}x" + f" (under {mark}x)" * (ratio < mark)
        )
    shown = f"`{case.situation}`" if case.situation else "defaults"
    return f"| {rule} | {shown} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", nargs="*")
    parser.add_argument("--trials", type=float, default=1e7)
    parser.add_argument("--turns", type=int, default=3)
    asked = parser.parse_args()
    print(
        "| rule | situation | NumPy, ms | Numba, ms | inlined Numba, ms | trial by trial, ms "
        "| default, ms | trial by trial | default |\n| --- | --- |" + " --: |" * 7
    )
    every = cases()
    for rule in asked.rules or every:
        for case in every[rule]:
            print(race(rule, case, int(asked.trials), asked.turns), flush=True)


if __name__ == "__main__":
    main()
