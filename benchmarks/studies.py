"""The balance tools on one core: a large sweep, a tune, and what pairing saves.

python -m benchmarks.studies [--turns N] [--every N]
"""

import argparse
import itertools

import oddsmith
from benchmarks.baselines.fire import numba_fire
from benchmarks.timing import best_times

TRIALS = 1_000_000
GRID = {
    "fire.spreads_on": range(7, 17),
    "fire.ignites_on.green": range(2, 21, 2),
    "points": range(10, 30, 2),
}
SWEEP_MARK, TUNE_MARK, PAIRING_MARK = 20, 1, 3


def sweep(seed: int):
    return oddsmith.sweep("fire", GRID, protection="green", trials=TRIALS, seed=seed, workers=1)


def tune(seed: int, **effort):
    options = {"vary": GRID, "target": {"destroyed": 0.25}, "seed": seed, "workers": 1}
    return oddsmith.tune("fire", protection="green", **options, **effort)


def numba_sweep(seed: int, every: int) -> dict[tuple[int, ...], dict]:
    cells = list(itertools.product(*GRID.values()))[::every]
    return {
        cell: numba_fire(TRIALS, seed, spreads_on=cell[0], ignites_on=cell[1], points=cell[2])
        for cell in cells
    }


def check_agreement() -> None:
    """Both sides must answer the same question. This also compiles the loop."""
    ours = sweep(0).set_index([*GRID, "outcome"])
    for cell, figures in numba_sweep(0, every=97).items():
        for outcome, (mean, sd) in figures.items():
            if abs(ours.loc[(*cell, outcome), "mean"] - mean) > 7 * sd / TRIALS**0.5 + 1e-5:
                raise SystemExit(f"the baseline disagrees on {outcome} at {cell}")


def variance_cut(outcome: str) -> float:
    """The variance of a difference on separate dice, over its variance on the same dice."""
    options = {"outcome": outcome, "trials": TRIALS, "seed": 1, "workers": 1}
    apart = oddsmith.sweep("fire", {"fire.spreads_on": [10, 11]}, **options)
    paired = oddsmith.compare("fire", change={"fire.spreads_on": 11}, **options)
    return float(((apart.high - apart.low) ** 2).sum() / ((paired.high - paired.low) ** 2).sum())


def against(ratio: float, mark: float) -> str:
    return f"{ratio:,.1f}x" + f" (under {mark}x)" * (ratio < mark)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument(
        "--every", type=int, default=1, help="time Numba on every Nth cell only, and scale up"
    )
    asked = parser.parse_args()
    check_agreement()
    contenders = {"sweep": sweep, "tune": tune, "sampled": lambda seed: tune(seed, exact=False)}
    times = best_times(contenders, asked.turns)
    [numba] = best_times({"numba": lambda seed: numba_sweep(seed, asked.every)}, 1).values()
    numba *= 1_000 / len(range(0, 1_000, asked.every))
    scaled = f", scaled from 1 cell in {asked.every}" * (asked.every > 1)
    print("| job | seconds | against | seconds | speed-up |\n| --- | --: | --- | --: | --: |")
    print(
        f"| sweep of fire, 1,000 cells of {TRIALS:,} trials | {times['sweep']:.2f} "
        f"| Numba loop{scaled} | {numba:.1f} | {against(numba / times['sweep'], SWEEP_MARK)} |"
    )
    for name, job in (("tune", "tune of that grid"), ("sampled", "the same, by sampling")):
        ratio = against(times["sweep"] / times[name], TUNE_MARK)
        print(f"| {job} | {times[name]:.2f} | the sweep | {times['sweep']:.2f} | {ratio} |")
    print("\n| fire.spreads_on 10 against 11 | variance cut by pairing |\n| --- | --: |")
    print(f"| damage | {against(variance_cut('damage'), PAIRING_MARK)} |")
    for outcome in ("destroyed", "rounds"):
        print(f"| {outcome} | {variance_cut(outcome):.1f}x |")


if __name__ == "__main__":
    main()
