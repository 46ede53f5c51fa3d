"""The web page in a real Chromium, against a real server."""

import csv
import io
import runpy
import shutil

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

from ogive.assays import ASSAYS
from ogive.models.catalogue import CATALOGUE
from ogive.operations import OPERATIONS
from tests import servers

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
WEB = servers.ROOT / "service" / "ogive_service" / "web"
EXAMPLE = runpy.run_path(servers.ROOT / "examples" / "make_example_plate.py")
KEY = "open-sesame"
AN_ESTIMATE = {
    "categorize": "rise time",
    "fit": "growth rate",
    "distribution": "quantile 0.5",
    "forecast": "at x = 35",
}

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def page(browser, server_url):
    """The open page. A script error, a breach of its policy or another host fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1500, "height": 950}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.on("request", lambda r: "//127.0.0.1:" in r.url or faults.append(r.url))
        page.goto(server_url)
        yield page
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path().read_bytes()


def drop(page, name, text):
    script = """([name, text]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], name));
        return transfer;
    }"""
    page.dispatch_event("h1", "drop", {"dataTransfer": page.evaluate_handle(script, [name, text])})


def growth_table(*names):
    rises = 1 / (1 + np.exp(8 - np.arange(24))) + np.resize([0.01, 0, -0.01], 24)
    rows = [",".join([str(x), *[f"{y:.3f}"] * len(names)]) for x, y in enumerate(rises)]
    return "\n".join([",".join(["time", *names]), *rows])


def test_from_upload_to_download(page):
    page.get_by_label("Drop your instrument's export").set_input_files(WEB / "example_plate.csv")
    page.get_by_label("Plate map").set_input_files(WEB / "example_map.csv")
    expect(page.locator("#readings")).to_contain_text("wild type")
    expect(page.locator("#found")).to_contain_text("96 series of 73 readings · x from 0 to 24 h")
    page.get_by_label("Find the EC50 from").select_option("observed_final")
    press(page, "Analyse")

    page.get_by_role("button", name="G11: double_sigmoidal").click()
    expect(page.locator("#verdict")).to_contain_text("G11: double sigmoidal")
    expect(page.get_by_alt_text("Plot of G11")).to_be_visible()
    shown = page.get_by_role("row", name="decline midpoint").first.locator("td").nth(1).inner_text()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#verdict")).to_contain_text("G12: no signal")
    for strain, (_, ec50, _) in EXAMPLE["STRAINS"].items():
        cell = page.locator("#doses tr", has_text=strain).locator("td").nth(1)
        assert float(cell.inner_text()) == pytest.approx(ec50, rel=0.1)
    expect(page.locator("#groups")).to_contain_text("A11, B11, C11")

    rows = {
        row["id"]: row
        for row in csv.DictReader(downloaded(page, "Download CSV").decode().splitlines())
    }
    assert float(shown) == pytest.approx(float(rows["G11"]["decline_midpoint"]), rel=1e-3)
    book = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Download workbook")))
    assert [row[0] for row in book["Results"].values] == ["id", *rows]
    assert {"Groups", "Dose responses", "Blanks", "Provenance"} <= set(book.sheetnames)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_each_operation_on_a_dropped_file_whose_names_look_like_markup(page, operation):
    name = "<b>wt</b> & 5% #1+2"
    drop(page, "<i>run</i>.csv", growth_table("control", name))
    page.get_by_label("What to do").select_option(operation)
    press(page, "Analyse")
    page.get_by_role("button", name=name).click()
    expect(page.locator("#verdict")).to_contain_text(name)
    expect(page.get_by_alt_text(f"Plot of {name}")).to_be_visible()
    expect(page.locator("#well")).to_contain_text(AN_ESTIMATE[operation])


def test_an_ambiguity_is_settled_from_its_choices(page):
    drop(page, "clock.csv", "\n".join(["time,A1", *(f"{n}:30,{n}" for n in range(8))]))
    page.locator("#question").get_by_role("button", name="h", exact=True).click()
    expect(page.locator("#found")).to_contain_text("x from 0.5 to 7.5 h")
    page.get_by_label("Unit of x").fill("min")
    press(page, "Read again")
    expect(page.locator("#found")).to_contain_text("to 0.125 h")


def test_an_operation_may_ask_for_more_than_the_preview_did(page):
    drop(page, "shuffled.csv", "\n".join(["a,b", *(f"{n * 5 % 8},{n}" for n in range(8))]))
    press(page, "Analyse")
    page.locator("#question").get_by_role("button", name="b", exact=True).click()
    expect(page.locator("#found")).to_contain_text("1 series")
    press(page, "Analyse")
    expect(page.get_by_alt_text("Plot of a")).to_be_visible()


def test_the_chosen_channel_is_the_one_analysed(page):
    gains = {"first": 1, "second": 100}
    rows = [f"A1,{name},{x},{gain * x}" for name, gain in gains.items() for x in range(8)]
    drop(page, "long.csv", "\n".join(["well,channel,time,value", *rows]))
    page.get_by_label("several channels").select_option("second")
    expect(page.locator("#readings")).to_contain_text("500, 600, 700")
    press(page, "Analyse")
    book = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Download workbook")))
    assert ("source.channel", "second") in book["Provenance"].values


def test_a_refusal_is_shown_and_the_example_map_is_not_kept_for_another_file(page):
    press(page, "Load the example")
    expect(page.locator("#readings")).to_contain_text("wild type")
    drop(page, "mine.csv", growth_table("A1", "A12"))
    expect(page.locator("#found")).to_contain_text("2 series")
    expect(page.locator("#readings")).not_to_contain_text("wild type")
    page.get_by_label("What to do").select_option("fit")
    page.get_by_role("combobox", name="Model").select_option("formula")
    page.get_by_role("textbox", name="Formula").fill("a * (x")
    press(page, "Analyse")
    expect(page.get_by_role("alert")).to_contain_text("formula")
    expect(page.get_by_role("button", name="Analyse")).to_be_enabled()


def test_a_waiting_job_can_be_canceled(page, api_client):
    page.goto(str(api_client.base_url))
    press(page, "Load the example")
    press(page, "Analyse")
    expect(page.locator("#running")).to_contain_text("Waiting for a worker")
    press(page, "Cancel")
    expect(page.locator("#summary")).to_contain_text("Canceled after 0 of 96 series")
    expect(page.get_by_role("button", name="A1: not analysed")).to_be_visible()


def test_a_key_is_asked_for_and_sent_with_every_request(page):
    keys = []

    def guard(route):
        keys.append(route.request.headers.get("authorization"))
        if keys[-1] == f"Bearer {KEY}":
            route.continue_()
        else:
            route.fulfill(status=401, json={"detail": "This server needs a key."})

    page.route("**/v1/**", guard)
    press(page, "Load the example")
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That key was not accepted")).to_be_visible()
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Enter")
    press(page, "Analyse")
    expect(page.get_by_alt_text("Plot of A1")).to_be_visible()
    assert downloaded(page, "Download workbook").startswith(b"PK")
    assert downloaded(page, "Download this plot").startswith(b"\x89PNG")
    assert keys[:2] == [None, "Bearer wrong"]
    assert set(keys[2:]) == {f"Bearer {KEY}"}


def test_the_page_has_a_strict_policy_and_serves_only_its_own_files(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert client.get("/web/main.js").status_code == 200
    assert client.get("/web/cli.py").status_code == 404


def test_the_example_is_what_its_script_makes(tmp_path):
    EXAMPLE["main"](tmp_path)
    for name in ("example_plate.csv", "example_map.csv"):
        assert (tmp_path / name).read_text() == (WEB / name).read_text()


def test_several_files_are_several_plates_and_the_menus_come_from_the_server(page):
    data = (WEB / "example_plate.csv").read_bytes()
    files = [{"name": f"{day}.csv", "mimeType": "text/csv", "buffer": data} for day in ("a", "b")]
    page.set_input_files("#layout", WEB / "example_map.csv")
    page.set_input_files("#file", files)
    expect(page.locator("#found")).to_contain_text("192 series")
    expect(page.locator("#readings")).to_contain_text("Map columns: sample (sample)")
    expect(page.locator("#model option")).to_have_count(1 + len(CATALOGUE))
    expect(page.locator("#assay option")).to_have_count(1 + len(ASSAYS))
    press(page, "Analyse")
    expect(page.locator("#verdict")).to_contain_text("a/A1")
    expect(page.locator("#plate rect")).to_have_count(192)


def test_a_file_is_uploaded_from_the_documentation_with_no_field_touched(page, server_url):
    page.goto(f"{server_url}/docs#/operations/categorize_file")
    press(page, "Try it out")
    page.locator("input[type=file]").first.set_input_files(servers.ROOT / "examples/plate.csv")
    with page.expect_response("**/v1/categorize/file") as reply:
        press(page, "Execute")
    assert reply.value.ok, reply.value.text()
