import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

import ogive
from ogive.experiment.wells import Wells
from ogive.reports import TooLargeError, plots, series_plot
from ogive.reports.canvas import DOTS_PER_INCH, LOOKS, describe, render, thinned, write
from ogive.reports.lettering import write_names
from ogive.schemas import limits
from tests.ogive.documents import HOURS, READINGS, WELLS, analysed, failed, forecast, job

AWKWARD_TEXT = r'$\frac{$ --> <script>"&\x00' + "\x00\n"


def wells(ids, y=None):
    y = np.tile(READINGS[0], (len(ids), 1)) if y is None else y
    offsets = np.arange(len(ids) + 1) * HOURS.size
    return Wells(
        ids, [{}] * len(ids), offsets, np.tile(HOURS, len(ids)), y.ravel(), np.ones(y.size)
    )


def one(x, y):
    return Wells.from_rows(np.array([[x], [y], [np.ones(len(y))]]))


def fitted(operation, x, y, **options):
    """A job, one result and its fitted curve."""
    analysis = getattr(ogive, operation)(ogive.Experiment(one(x, y)), **options)
    return analysis.job, analysis.documents[0], analysis.curve("0")


def targets(svg):
    """The clickable rectangles, by id."""
    layer = ElementTree.fromstring(svg).find("*[@id='wells']")
    return {unquote(rectangle.get("data-series")): rectangle for rectangle in layer}


def box(rectangle):
    return np.array([float(rectangle.get(name)) for name in ("x", "y", "width", "height")])


@pytest.fixture
def panels(monkeypatch):
    """Draws a series, and gives its axes in place of the picture."""
    monkeypatch.setattr(series_plot, "render", lambda figure, _: figure.axes)
    return lambda job, result, x, y, fit=None: plots.series(job, result, one(x, y), fit, "png")


def line(axes, label):
    return next(each for each in axes.lines if each.get_label().startswith(label)).get_xydata()


def test_wells_stand_in_their_places_and_results_are_matched_by_id():
    document, results = analysed("categorize")
    found = targets(plots.plate(document, results[:0:-1], wells(WELLS, READINGS), "svg"))
    assert [each[0].text for each in found.values()] == [
        "A1: not analysed",
        "A2: double_sigmoidal",
        "B1: no_signal",
        "C3: error",
    ]
    boxes = np.array([box(each) for each in found.values()])
    places = (boxes[:, :2] - boxes[0, :2]) / boxes[:, 2:]
    assert places == pytest.approx(np.array([[0, 0], [1, 0], [0, 1], [2, 2]]), abs=0.01)


def test_each_curve_is_drawn_upright_under_its_target_in_its_colour():
    report = (*analysed("categorize"), wells(WELLS, READINGS))
    found = targets(plots.plate(*report, "svg"))
    pixels = np.array(Image.open(io.BytesIO(plots.plate(*report, "png"))))[..., :3] / 255
    final_levels = {"A1": ("sigmoidal", 1), "A2": ("double_sigmoidal", 0.3), "B1": ("no_signal", 0)}
    for well, (category, level) in final_levels.items():
        x, y, width, height = (box(found[well]) * DOTS_PER_INCH).astype(int)
        column = pixels[y : y + height, x + int(0.88 * width)]
        inked = np.abs(column - to_rgb(LOOKS[category].colour)).max(axis=1) < 0.1
        assert np.flatnonzero(inked).mean() / height == pytest.approx(0.9 - 0.8 * level, abs=0.06)


@pytest.mark.parametrize("ids", [["A1", "a01"], ["A1", "control", AWKWARD_TEXT]])
def test_other_ids_get_a_grid_in_which_none_hides_another(ids):
    found = targets(plots.plate(job("fit"), [], wells(ids), "svg"))
    assert list(found) == ids
    assert len({tuple(box(each)) for each in found.values()}) == len(ids)


def test_a_name_is_lettered_as_matplotlib_would_set_it():
    name, size, inks = "Müller 5 µM", 0.4, []
    for stamped in (True, False):
        figure = Figure((4, 1))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 4), ylim=(1, 0))
        axes.set_axis_off()
        if stamped:
            write_names(axes, np.array([[2, 0.7]]), [name], size)
        else:
            write(figure, 2, 0.7, name, size=72 * size, ha="center")
        inks.append(np.array(Image.open(io.BytesIO(render(figure, "png"))).convert("L")) < 128)
    assert (inks[0] & inks[1]).sum() > 0.7 * (inks[0] | inks[1]).sum()


@pytest.mark.parametrize("operation", ["categorize", "fit", "distribution", "forecast"])
def test_text_stays_text_and_a_series_without_readings_is_drawn(operation):
    document = job(operation)
    document["provenance"]["source"] = dict.fromkeys(
        ("filename", "channel", "x_unit"), AWKWARD_TEXT
    )
    result = failed(AWKWARD_TEXT, well={"sample": AWKWARD_TEXT})
    for svg in (
        plots.plate(document, [result], wells([AWKWARD_TEXT], READINGS[3:]), "svg"),
        plots.series(document, result, one(HOURS, READINGS[3]), None, "svg"),
    ):
        assert not [each for each in ElementTree.fromstring(svg).iter() if "script" in each.tag]


def test_residuals_and_landmarks_are_those_of_the_fit(panels):
    document, results = analysed("categorize")
    *_, fit = fitted("categorize", HOURS, READINGS[0])
    main, below = panels(document, results[0], HOURS[::-1], READINGS[0, ::-1], fit)
    p = {name: each["value"] for name, each in results[0]["fit"]["parameters"].items()}
    expected = p["baseline"] + p["amplitude"] / (1 + np.exp(-p["rate"] * (HOURS - p["center"])))
    assert below.lines[-1].get_ydata() == pytest.approx(READINGS[0] - expected, abs=1e-8)
    middle = [p["center"], p["baseline"] + p["amplitude"] / 2]
    assert line(main, "midpoint")[0] == pytest.approx(middle, abs=1e-4)
    (alone,) = panels(document, results[2], HOURS, READINGS[2])
    assert results[2]["reason"][:50] in alone.figure.texts[1].get_text()


def test_doses_are_logarithmic_with_a_place_for_zero(panels):
    doses = np.array([0, 0.01, 0.1, 0.3, 1, 3, 10, 100])
    y = 100 / (1 + doses / 2) + np.resize([0.5, -0.5], doses.size)
    document, result, fit = fitted("fit", doses, y, model="4pl")
    main, below = panels(document, result, doses, y, fit)
    ticks = {label.get_text(): label.get_position()[0] for label in below.get_xticklabels()}
    places = line(main, "readings")[:, 0]
    assert places[[0, 1, 4, 7]] == pytest.approx(
        [ticks[each] for each in ("0", "0.01", "1", "100")]
    )
    assert places[0] < places[1]
    assert 10 ** line(main, "ec50")[0, 0] == pytest.approx(2, rel=0.05)


def test_a_forecast_follows_its_readings_inside_its_band(panels):
    document, (result,) = forecast()
    (axes,) = panels(document, result, HOURS, READINGS[0])
    assert line(axes, "forecast").tolist() == [[24.5, 1.1], [25, 1.2]]
    assert set(axes.collections[0].get_paths()[0].vertices[:, 1]) == {0.9, 1, 1.3, 1.5}
    assert line(axes, "x_at_threshold").tolist() == [[24.75, 1.15]]


@pytest.mark.parametrize("decimals", [0, 1, 12])
def test_a_histogram_holds_the_whole_sample_on_the_scale_of_the_density(panels, decimals):
    sample = np.random.default_rng(1).normal(5, 2, 500).round(decimals)
    document, (result,) = analysed("distribution", y=[sample], ids=["sizes"])
    (axes,) = panels(document, result, sample * np.nan, sample)
    heights, edges, _ = axes.patches[0].get_data()
    assert heights @ np.diff(edges) == pytest.approx(1)
    assert heights.max() == pytest.approx(line(axes, "fitted density")[:, 1].max(), rel=0.25)


def test_the_places_of_a_long_series_are_few_and_span_it():
    x = np.append(np.random.default_rng(0).random(limits.MAX_POINTS), np.nan)
    document, result, fit = fitted("fit", x, np.tanh(9 * x - 4), model="logistic")
    places = plots.curve_of(document, result, one(x, x), fit).x
    assert len(places) < 2_000
    assert (places[0], places[-1]) == (np.nanmin(x), np.nanmax(x))


@pytest.mark.parametrize(
    ("value", "low", "high", "text"),
    [
        (5.21849, None, None, "lag 5.218"),
        (5.21849, 4.8, None, "lag 5.218\n(4.8 to unknown)"),
        (1000.12, 1000.11, 1000.13, "lag 1000.12\n(1000.11 to 1000.13)"),
        (86412.3, 86001.0, 86800.0, "lag 86412\n(86001 to 86800)"),
    ],
)
def test_a_landmark_has_digits_enough(value, low, high, text):
    assert describe("lag", {"value": value, "low": low, "high": high}) == text


def test_thinning_keeps_spikes_and_ends():
    x, y = np.arange(10_007.0), np.zeros(10_007)
    y[[1234, 9999]] = 5, -5
    kept = thinned(x, y, 100)[0]
    assert kept.size <= 202
    assert {0, 1234, 9999, 10_006} <= set(kept)


def test_too_many_series_are_refused():
    ids = [str(n) for n in range(plots.MAX_SERIES + 1)]
    with pytest.raises(TooLargeError, match="Draw one series"):
        plots.plate(job("fit"), [], wells(ids), "png")


def test_threads_draw_the_same_pictures():
    def draw(well):
        return plots.series(
            job("fit"), failed(WELLS[well]), one(HOURS, READINGS[well]), None, "png"
        )

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(draw, range(4))) == [draw(well) for well in range(4)]


def test_nothing_heavy_is_loaded():
    program = """
import sys
from ogive.reports import plots, tables
assert "matplotlib" not in sys.modules
from ogive.reports import plate_plot, series_plot
assert not {"numba", "scipy", "pandas", "matplotlib.pyplot"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
