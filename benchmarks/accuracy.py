"""How often categorization is right. Run as `python -m benchmarks.accuracy`.

The reference sets go through a running `ogive serve`. Without them, only the synthetic shapes of
`benchmarks.shapes` are scored.
"""

import argparse
from collections import defaultdict
from functools import partial

import numpy as np

import ogive
from benchmarks import reference, shapes
from tests import servers

SIGNAL_SHAPES = ("sigmoidal", "double_sigmoidal")


def against_sicegar(categorize):
    """The curves decided otherwise than by sicegar, and the worst ratio of chosen RSS."""
    curves = reference.records(reference.SICEGAR_RUNS)
    results = categorize(reference.series_of(curves), **reference.AS_SICEGAR_RUNS, detail=True)
    differing, ratios = [], []
    for curve, result in zip(curves, results, strict=True):
        theirs = curve["sicegar"]
        if result["category"] != theirs["decision"]:
            differing.append(curve["id"])
        for model in {result["category"], theirs["decision"]} & set(SIGNAL_SHAPES):
            rss = result["candidates"][model]["rss"] / np.ptp(curve["intensity"]) ** 2
            ratios.append(rss / theirs[model]["rss"])
    return differing, max(ratios)


def _right(categorize, curves):
    results = categorize(reference.series_of(curves))
    return [r["category"] == c["true_class"] for r, c in zip(results, curves, strict=True)]


def labelled_curves(categorize):
    curves = reference.records(reference.SICEGAR_RUNS)
    return sum(_right(categorize, [curve for curve in curves if curve["true_class"]]))


def simulation(categorize):
    """The percentage right at each noise level."""
    curves = reference.records(reference.SIMULATION)
    by_level = defaultdict(list)
    for curve, right in zip(curves, _right(categorize, curves), strict=True):
        by_level[curve["true_params"]["noise_level"]].append(right)
    return {level: 100 * sum(right) / len(right) for level, right in sorted(by_level.items())}


def poliovirus(categorize, calls, **options):
    """How many cells were published with one of these `calls`, and those now called otherwise."""
    series, published = reference.poliovirus()
    pairs = zip(categorize(series, **options), published, strict=True)
    cells = [(result, row["DEC_decision"]) for result, row in pairs if row["DEC_decision"] in calls]
    return len(cells), [(result, call) for result, call in cells if result["category"] != call]


def poliovirus_as_published(categorize):
    options = {"rules": "sicegar", "thresholds": reference.POLIOVIRUS_THRESHOLDS, "detail": True}
    return poliovirus(categorize, (*SIGNAL_SHAPES, "ambiguous"), **options)


def lightcycler(categorize):
    """The wells in which signal is seen just where the instrument gave a Cp."""
    series, has_cp = reference.lightcycler()
    results = categorize(series)
    return sum((r["category"] != "no_signal") == cp for r, cp in zip(results, has_cp, strict=True))


def shape_scores(repeats, seed):
    """The share right, by shape and condition."""
    rng = np.random.default_rng(seed)
    return {
        (shape.__name__, condition): np.mean(
            [
                ogive.categorize(*shapes.sample(shape, condition, rng)).category == category
                for _ in range(repeats)
            ]
        )
        for category, members in shapes.SHAPES.items()
        for shape in members
        for condition in shapes.CONDITIONS
    }


def print_reference_scores(categorize):
    differing, ratio = against_sicegar(categorize)
    print(f"sicegar rules: {174 - len(differing)} of 174 decisions; not {', '.join(differing)}")
    print(f"  worst ratio of chosen RSS {ratio:.5f}")
    print(f"default rules: {labelled_curves(categorize)} of 154 labelled curves")
    print(f"  % right by noise level {simulation(categorize)}")
    total, changed = poliovirus_as_published(categorize)
    print(f"poliovirus, authors' thresholds: {total - len(changed)} of {total}")
    for result, call in changed:
        failed = [f"{t['name']} = {t['value']:.3g}" for t in result["tests"] if not t["passed"]]
        print(f"  {result['id']}: {call} is now {result['category']}; fails {', '.join(failed)}")
    total, changed = poliovirus(categorize, SIGNAL_SHAPES)
    print(f"poliovirus, default rules: {total - len(changed)} of {total}")
    print(f"LightCycler: {lightcycler(categorize)} of 96")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=40, help="of each shape and condition")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    if reference.SHARED.exists():
        with servers.serve() as url, servers.client(url) as client:
            print_reference_scores(partial(servers.results, client, "categorize"))
    scores = shape_scores(options.repeats, options.seed)
    print(f"synthetic shapes: {np.mean(list(scores.values())):.1%} right")
    for part in (0, 1):
        for name in dict.fromkeys(key[part] for key in scores):
            share = np.mean([score for key, score in scores.items() if key[part] == name])
            print(f"  {name:18}{share:.1%}")


if __name__ == "__main__":
    main()
