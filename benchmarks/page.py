"""How soon the web page answers with a 1536-well plate. Run as `python -m benchmarks.page`.

Each time runs from a real click or key to the frame that shows its effect, as Chromium itself
reports it: in steps of 8 ms, and nothing under 16. Chromium draws without a graphics card. A
well's fit is fetched from the server, so it is timed apart, up to the frame that has its curve.
The pointer does not rest on a well before it clicks, which would have the fit fetched ahead.
"""

import argparse

import numpy as np
from playwright.sync_api import expect

from ogive.experiment.positions import MAX_COLUMNS, ROW_NAMES
from tests import browser, servers

WELLS = [f"{row}{column + 1}" for row in ROW_NAMES for column in range(MAX_COLUMNS)]
LEAST_REPORTED = 16  # milliseconds

WATCH = """least => {
    window.seen = {};
    for (const type of ["pointerdown", "keydown"]) {
        const begin = ({ timeStamp }) => (seen = { start: timeStamp, frame: least });
        addEventListener(type, begin, true);
    }
    new PerformanceObserver((list) => {
        for (const { startTime, duration, interactionId } of list.getEntries()) {
            if (!interactionId || startTime < seen.start - 1) continue;
            seen.frame = Math.max(seen.frame, duration);
        }
    }).observe({ type: "event", durationThreshold: least });
    const well = document.getElementById("well");
    new MutationObserver(() => {
        if (!/\\w fit/.test(well.querySelector("figure").textContent)) return;
        const own = seen;
        requestAnimationFrame(() => setTimeout(() => (own.fit ??= performance.now() - own.start)));
    }).observe(well, { childList: true, subtree: true });
}"""


def plate(readings):
    """Cultures in fours, and their map."""
    random = np.random.default_rng(0)
    hours = np.linspace(0, 24, readings)[:, None]
    rates, midpoints = random.uniform((0.4, 6), (1, 12), (len(WELLS) // 4, 2)).repeat(4, axis=0).T
    od = 0.09 + 1 / (1 + np.exp(rates * (midpoints - hours)))
    rows = np.c_[hours, od + random.normal(0, 0.004, od.shape)]
    data = [",".join(["Time (h)", *WELLS]), *(",".join(f"{y:.4f}" for y in row) for row in rows)]
    layout = ["well,sample", *(f"{well},strain {at // 4}" for at, well in enumerate(WELLS))]
    return browser.as_file("plate.csv", "\n".join(data)), browser.as_file(
        "map.csv", "\n".join(layout)
    )


def timed(page, name, actions, *, with_fit=False):
    seen = []
    for action in actions:
        action()
        if with_fit:
            expect(page.locator("#well figure")).to_contain_text(" fit")
        page.wait_for_timeout(400)  # for the browser's report
        seen.append(page.evaluate("seen"))
    for label, key in [(name, "frame"), *[("  with its fitted curve", "fit")] * with_fit]:
        times = [each[key] for each in seen]
        print(f"{label:34} median {np.median(times):4.0f} ms   longest {max(times):4.0f} ms")


def measure(page, turns):
    def key(name):
        return lambda: page.keyboard.press(name)

    def click(*place):
        return lambda: page.mouse.click(*place)

    page.evaluate(WATCH, LEAST_REPORTED)
    wells = np.random.default_rng(1).choice(WELLS, turns, replace=False)
    clicks = [click(*browser.spot(page, well)) for well in wells.tolist()]
    timed(page, "Click a well", clicks, with_fit=True)
    browser.select(page, "P1")
    timed(page, "Arrow key to the next well", [key("ArrowRight")] * turns, with_fit=True)
    browser.select(page, "A1", "AF1")
    timed(page, "Add a column of 32 wells", [key("Shift+ArrowRight")] * turns)
    browser.select(page, "A1")
    page.get_by_label("Metric", exact=True).focus()
    steps = [key("ArrowDown" if turn // 5 % 2 == 0 else "ArrowUp") for turn in range(turns)]
    timed(page, "Change the metric", steps)
    buttons = [page.locator(f"#mode-{mode}").click for mode in ("curves", "heat")]
    timed(page, "Switch curves and heat map", [buttons[turn % 2] for turn in range(turns)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=21)
    parser.add_argument("--readings", type=int, default=97)
    options = parser.parse_args()
    with servers.serve() as url, browser.chromium() as chromium:
        page = chromium.new_page(viewport=browser.DESKTOP)
        page.goto(url)
        browser.choose(page, *plate(options.readings))
        browser.analyse(page)
        expect(page.locator("#well figure")).to_contain_text(" fit")
        print(f"{len(WELLS)} wells of {options.readings} readings; Chromium {chromium.version}")
        measure(page, options.turns)


if __name__ == "__main__":
    main()
