"""What the web page shows of a job is what the server says of it."""

import io
import re
import runpy
from itertools import product
from statistics import median
from xml.etree import ElementTree

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browser import (
    CULTURES,
    EXAMPLES,
    analyse,
    as_file,
    cells,
    choose,
    downloaded,
    downloaded_rows,
    figure,
    number,
    open_view,
    press,
    select,
    spot,
)

PLATE = EXAMPLES / "plate.csv", EXAMPLES / "map.csv"
SCREEN = EXAMPLES.parent / "tests" / "ogive" / "defaults"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
SHOWN = 5e-3  # the error of three digits


def submit(client, data, layout=None, operation="fit", options="{}"):
    files = {"file": (data.name, data.read_bytes())}
    files |= {"layout": layout.read_bytes()} if layout else {}
    headers = {"Prefer": "wait=100"}
    reply = client.post(
        f"/v1/{operation}/file", files=files, data={"options": options}, headers=headers
    )
    job = reply.raise_for_status().json()
    return job | {"url": f"{client.base_url}#job={job['id']}"}


def values(job, metric):
    return {each["id"]: each["metrics"][metric]["value"] for each in job["results"]}


def selected_rows(page):
    return page.locator("tr[aria-selected=true] td:first-child")


def test_the_answer_comes_first(page, client):
    press(page, "Load the example")
    expect(page.locator("#found")).to_contain_text("96 series of 73 readings · x from 0 to 24 h")
    page.get_by_label("Response to the dose").select_option("observed_final")
    job = client.get(f"/v1/jobs/{analyse(page)}").json()
    expect(page.locator("#answer-title")).to_be_focused()
    expect(page.locator("#answer")).to_contain_text(f"Growth assay{job['assay']['reason']}")
    rate = page.locator(".tile").first
    expect(rate).to_contain_text(re.compile(r"Median growth rate[\d.]+ 1/h"))
    expect(rate).to_be_in_viewport()
    rates = filter(None, values(job, "growth_rate").values())
    assert number(rate.inner_text()) == pytest.approx(median(rates), rel=SHOWN)
    strains = runpy.run_path(EXAMPLES / "make_example_plate.py")["STRAINS"]
    for strain, (_, ec50, _) in strains.items():
        shown = cells(page, "Dose responses of last reading", strain)["EC50"]
        assert number(shown) == pytest.approx(ec50, rel=0.1)

    odd = [well for group in job["plate"]["groups"] for well in group["odd_wells"]]
    page.locator("#attention li", has_text="disagree").get_by_role("button").click()
    expect(page.locator("#well h3")).to_have_text(f"{len(odd)} wells")
    page.wait_for_url(re.compile("&".join(f"well={well}" for well in odd)))

    rows = {row["id"]: row for row in downloaded_rows(page, "Download CSV")}
    select(page, "G11")
    page.get_by_text("All estimates").click()
    shown = cells(page, "Estimate", "Decline midpoint (h)")["Value"]
    assert number(shown) == pytest.approx(float(rows["G11"]["decline_midpoint"]), rel=1e-3)
    book = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Download workbook")))
    assert [row[0] for row in book["Results"].values] == ["id", *rows]


def test_the_plate_the_chart_and_the_table_are_linked(visit, client):
    job = submit(client, *CULTURES)
    page, rates = visit(job["url"]), values(job, "growth_rate")
    chart = figure(page, "Selected wells")
    select(page, "B2")
    expect(chart).to_contain_text(re.compile("Mean of its group.*Readings.* fit.*Lag"))
    expect(selected_rows(page)).to_have_text(["B2"])
    press(page, "Log")
    expect(chart).to_contain_text(f"Tangent, {rates['B2']:.3g} 1/h")
    expect(figure(page, "Plate")).to_contain_text(", log")
    press(page, "Add its replicates")
    expect(chart).to_contain_text("B1B2B3Mean of slow (3)")
    select(page, "A2", "B3")
    expect(selected_rows(page)).to_have_text(["A2", "A3", "B2", "B3"])
    expect(chart).to_contain_text("Mean of wild type (3)Mean of slow (3)")
    page.locator("#plate .head", has_text="C").click(force=True)
    expect(selected_rows(page)).to_have_text(["C1", "C2", "C3"])

    # Wells without a value come last either way.
    ranked = sorted(filter(rates.get, rates), key=rates.get)
    names = page.get_by_role("table", name="Wells").locator("td:first-child")
    for order in (ranked, ranked[::-1]):
        page.locator("th", has_text="Growth rate").get_by_role("button").click()
        assert names.all_inner_texts()[: len(order)] == order
    names.first.click()
    expect(chart.locator("h3")).to_contain_text(ranked[-1])
    rows = downloaded_rows(page, "Download Wells as CSV")[: len(ranked)]
    assert [float(row["Growth rate (1/h)"]) for row in rows] == [rates[w] for w in ranked[::-1]]

    # A heat map has each value in its well, and so does not rest on colour.
    page.get_by_label("Metric", exact=True).select_option("auc")
    expect(page.get_by_role("button", name="Heat map")).to_have_attribute("aria-pressed", "true")
    nearest = """([x, y]) => [...document.querySelectorAll("#plate text")].find((text) => {
        const box = text.getBoundingClientRect();
        return Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y) < 9;
    }).textContent"""
    for well in ("A3", "C1"):
        shown = float(page.evaluate(nearest, spot(page, well)))
        assert shown == pytest.approx(values(job, "auc")[well], rel=SHOWN)
    assert downloaded(page, "Download Plate as PNG").startswith(b"\x89PNG")
    picture = ElementTree.fromstring(downloaded(page, "Download Plate as SVG"))
    assert "Area under the curve (OD·h)" in picture.itertext()


def test_a_point_stands_where_the_axes_say(visit, client):
    job = submit(client, EXAMPLES / "doses.csv")
    chart = figure(visit(f"{job['url']}&well=potent"), "Selected wells")
    expect(chart).to_contain_text("4PL fit")
    x, y = {}, {}
    for tick in chart.locator("text[font-size='11']").all():
        axis, along = (y, "y") if tick.get_attribute("text-anchor") == "end" else (x, "x")
        axis[float(tick.text_content())] = float(tick.get_attribute(along))
    read = client.get(f"/v1/jobs/{job['id']}/input").json()["series"][0]
    dots = chart.locator("svg svg path[opacity='0.75']").get_attribute("d")
    places = re.findall(r"M(\S+) ([\d.]+)a(\S+)", dots)
    for dose, reading, place in zip(read["x"], read["y"], places, strict=True):
        left, down, radius = map(float, place)
        found = 10 ** (1 + (left + radius - x[10]) / (x[100] - x[10])) if dose else left + radius
        assert found == pytest.approx(dose or x[0], rel=0.02)
        # A tick's text stands 4 pixels below it.
        assert 100 - 20 * (down + 4 - y[100]) / (y[80] - y[100]) == pytest.approx(reading, abs=0.3)


def test_the_keyboard_alone_gets_from_the_example_to_a_well_its_row_and_its_map(page):
    def tab_to(selector, key="Tab"):
        for _ in range(60):
            page.keyboard.press(key)
            if page.evaluate("s => document.activeElement.matches(s)", selector):
                return
        raise AssertionError(f"Tab never reaches {selector}")

    def type_keys(*keys):
        for key in keys:
            page.keyboard.press(key)

    expect(page.locator("#run")).to_be_visible()
    tab_to("[data-part=file] button")
    type_keys("Enter")
    expect(page.locator("#found")).to_contain_text("96 series")
    tab_to("#run")
    type_keys("Enter")
    expect(page.locator("#answer-title")).to_be_focused()
    tab_to("#plate")
    type_keys(*["ArrowUp"] * 7, "Home", "ArrowDown", "ArrowRight")
    expect(page.locator("#well h3")).to_have_text("B2 · wild type · 32")
    expect(figure(page, "Plate").get_by_role("status")).to_contain_text("B2: wild type · 32")
    type_keys("Shift+ArrowRight", "Control+ArrowDown", "Control+ArrowDown", "Space")
    expect(selected_rows(page)).to_have_text(["B2", "B3", "D3"])
    type_keys("End")
    tab_to("tr[aria-selected=true]")
    type_keys("ArrowDown", "ArrowDown")
    expect(page.locator("#well h3")).to_contain_text("E2")
    expect(page.locator("tr:focus td").first).to_have_text("E2")

    tab_to("#tab-map", "Shift+Tab")
    type_keys("Enter")
    tab_to("#plate")
    type_keys("Shift+ArrowRight")
    tab_to("#paint-sample")
    type_keys("k", "o", "Enter")
    expect(figure(page, "Plate map").get_by_role("status")).to_contain_text("E3: ko")
    expect(page.locator("#paint-sample")).to_be_focused()


def test_several_files_are_several_plates(page):
    data, days = PLATE[0].read_text(), ("monday", "friday", "sunday")
    choose(page, [as_file(f"{day}.csv", data) for day in days], PLATE[1])
    analyse(page)
    plate = figure(page, "Plate").get_by_role("img").first
    page.locator("#panel").select_option(label="All")
    expect(plate).to_contain_text(re.compile(".*".join(days)))
    page.locator("#panel").select_option(label="friday")
    expect(plate).not_to_contain_text("monday")
    select(page, "C5")
    expect(page.locator("#well h3")).to_contain_text("friday/C5")
    expect(page.locator("#well")).to_contain_text("Mean of its group (9)")
    press(page, "Add its replicates")
    expect(page.locator("#well")).to_contain_text("monday/A5")

    # The table turns to the selected well, and a row beyond its page turns the plate.
    select(page, "H12")
    expect(selected_rows(page)).to_have_text(["friday/H12"])
    page.locator("tr[aria-selected=true]").press("ArrowDown")
    expect(page.locator("tr:focus td").first).to_have_text("sunday/A1")
    expect(plate).to_contain_text("sunday")


def test_groups_and_comparisons(visit, client):
    job = submit(client, *CULTURES, options='{"control": "wild type"}')
    page, slow = visit(job["url"]), job["plate"]["comparisons"][0]
    shown = cells(page, "Growth rate against wild type", "slow")
    assert number(shown["Ratio"]) == pytest.approx(slow["ratio"]["value"], rel=SHOWN)
    open_view(page, "Groups")
    expect(figure(page, "Comparison")).to_contain_text(re.compile(r"slowp = \S+ \*"))
    page.locator("#contrast-ratio").click()
    expect(figure(page, "Comparison")).to_contain_text("Ratio of growth rate")
    row = downloaded_rows(page, "Download Comparisons as CSV")[0]
    assert float(row["Adjusted p"]) == slow["adjusted_p_value"]
    assert float(row["Difference, low"]) == slow["difference"]["low"]

    expect(figure(page, "Groups")).to_contain_text("auxotrophn = 3")
    assert cells(page, "Groups", "auxotroph")["Growth rate (1/h)"] == "0 ± 0"
    lag = job["plate"]["groups"][1]["metrics"]["lag"]
    mean, sd = map(float, cells(page, "Groups", "slow")["Lag (h)"].split("±"))
    assert (mean, sd) == (pytest.approx(lag["mean"], rel=SHOWN), pytest.approx(lag["sd"], rel=0.05))
    curves = figure(page, "Mean curves ± SD")
    expect(curves).to_contain_text("diauxic")
    page.get_by_role("table", name="Groups").get_by_text("slow").click()
    expect(curves).not_to_contain_text("diauxic")


def test_dose_responses_of_a_table_and_of_a_plate(visit, client):
    job = submit(client, EXAMPLES / "doses.csv")
    page = visit(f"{job['url']}&view=doses")
    chart = figure(page, "Dose responses")
    expect(chart).to_contain_text(f"potent: EC50 {values(job, 'ec50')['potent']:.4g} nM")
    expect(chart).to_contain_text("weak: EC50 > 10000 nMinert: inactive")
    page.get_by_role("table").get_by_text("weak").click()
    expect(chart).not_to_contain_text("weak")
    weak = downloaded_rows(page, "Download Dose responses as CSV")[1]
    assert (weak["EC50 (nM)"], weak["EC50 (nM), low"]) == ("", "10000")

    job = submit(client, *PLATE, "categorize")
    page.goto(f"{job['url']}&view=doses")
    expect(chart).to_contain_text("Area under the readings (OD·h)")
    assert cells(page, "Dose responses", "resistant")["MIC"] == "> 64"


def test_a_standard_curve_and_its_quantities(visit, client):
    job = submit(client, EXAMPLES / "elisa.csv", EXAMPLES / "elisa_map.csv")
    page = visit(f"{job['url']}&well=A9")
    expect(figure(page, "Plate").locator("h3")).to_have_text("Quantity")
    expect(figure(page, "Selected wells")).to_contain_text("All of serum 1")
    open_view(page, "Standard curves")
    expect(figure(page, "Standard curve")).to_contain_text("Outside that range: 2 wells")
    quantities = {each["well"]: each["quantity"] for each in job["plate"]["quantities"]}
    shown = cells(page, "Quantities", "A9")["Quantity"]
    assert number(shown) == pytest.approx(quantities["A9"]["value"], rel=SHOWN)
    assert cells(page, "Quantities", "A11")["Quantity"] == "< 2.74"
    assert len(downloaded_rows(page, "Download Standards as CSV")) == 14


def test_a_forecast_gives_each_crossing_with_its_chance_and_clock_time(page, client):
    choose(page, EXAMPLES / "running.csv", CULTURES[1])
    page.get_by_label("What to do").select_option("forecast")
    press(page, "Analyse")
    expect(page.get_by_role("alert")).to_contain_text("Readings to forecast: Is required, unless")
    page.get_by_label("Threshold").fill("0.6")
    alone = client.get(f"/v1/jobs/{analyse(page)}").json()
    open_view(page, "Forecasts")

    # Only the earliest time is known of this one.
    crossings = {each["id"]: each["metrics"]["x_at_threshold"] for each in alone["results"]}
    well = next(name for name, each in crossings.items() if each["low"] and not each["value"])
    shown = cells(page, "Forecasts", well)["Threshold crossing (h)"]
    assert (shown[0], number(shown)) == (">", pytest.approx(crossings[well]["low"], rel=SHOWN))
    page.get_by_role("table").get_by_text(well).click()
    expect(figure(page, "Forecast")).to_contain_text(f"Threshold crossing {shown} h")
    expect(figure(page, "Crossings")).to_contain_text(well)
    expect(page.locator("#view")).to_contain_text(f"It may cross 0.6, at {shown[2:]} h at the earl")
    page.get_by_role("table").get_by_text("A1").click()
    expect(page.locator("#view")).to_contain_text("If it crosses 0.6, that should be at")

    page.get_by_label("Reference run").set_input_files(CULTURES[0])
    job = client.get(f"/v1/jobs/{analyse(page, 'Analyse again')}").json()
    assert job["results"][0]["forecast"] != alone["results"][0]["forecast"]
    open_view(page, "Forecasts")
    crossing, row = job["results"][0]["crossing"], cells(page, "Forecasts", "A1")
    assert row["By the clock"] == crossing["time"][:16].replace("T", " ")
    assert number(row["Chance of crossing"]) == pytest.approx(100 * crossing["probability"], abs=1)
    page.get_by_role("table").get_by_text("A1").click()
    expect(page.locator("#view")).to_contain_text("It should cross 0.6 at")


def test_relative_expression_a_screens_quality_and_a_joint_fit(visit, client, tmp_path):
    rows = [
        f"{row}{column},{sample},{target}"
        for row in "AB"
        for column, (sample, target) in enumerate(product(("ctrl", "drug"), ("actb", "myc")), 1)
    ]
    (layout := tmp_path / "map.csv").write_text("\n".join(["well,sample,target", *rows]))
    options = '{"control": "ctrl", "reference_targets": ["actb"]}'
    job = submit(client, EXAMPLES / "qpcr.csv", layout, options=options)
    page = visit(f"{job['url']}&view=groups")
    expect(figure(page, "Relative expression")).to_contain_text("myc, drug")
    ratios = [float(row["Ratio"]) for row in downloaded_rows(page, "Download Expression as CSV")]
    assert ratios == [each["ratio"]["value"] for each in job["plate"]["expression"]]

    job = submit(client, SCREEN / "endpoint.csv", SCREEN / "endpoint_map.csv")
    page.goto(job["url"])
    shown = page.get_by_role("table", name="Quality").locator("td").first.inner_text()
    assert float(shown) == pytest.approx(job["plate"]["quality"][0]["z_prime"], rel=SHOWN)

    job = submit(client, EXAMPLES / "doses.csv", options='{"share": ["baseline"]}')
    page.goto(f"{job['url']}&view=groups")
    (row,) = downloaded_rows(page, "Download Joint fit as CSV")
    assert float(row["F"]) == job["joint_fit"]["f"]


def test_nothing_is_cut_off_on_a_phone_and_a_tap_selects(visit, client):
    job = submit(client, *PLATE, "categorize", '{"control": "wild type"}')
    page = visit(job["url"], **PHONE)
    expect(page.locator(".tile").first).to_be_in_viewport()
    page.touchscreen.tap(*spot(page, "G11"))
    expect(page.locator("#well h3")).to_contain_text("G11")
    page.get_by_label("Select several").tap()
    page.touchscreen.tap(*spot(page, "A1"))
    expect(page.locator("#well h3")).to_have_text("2 wells")
    page.get_by_text("Files and options").tap()
    overflowing = """() => [...document.querySelectorAll("button, select, input, .card, text")]
        .filter((each) => !each.closest(".scroll") && each.getBoundingClientRect().right > 360)
        .map((each) => each.textContent)"""
    for view in page.get_by_role("navigation").get_by_role("button").all():
        view.tap()
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        assert page.evaluate(overflowing) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 360
