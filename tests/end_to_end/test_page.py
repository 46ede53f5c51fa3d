"""The web page, from a file to a job and back to it."""

import io
import re
import runpy

import numpy as np
import openpyxl
from playwright.sync_api import expect

from ogive.assays import ASSAYS
from ogive.models.catalogue import CATALOGUE
from ogive.operations import OPERATIONS
from tests import servers
from tests.browser import (
    CULTURES,
    EXAMPLES,
    analyse,
    choose,
    downloaded,
    downloaded_rows,
    figure,
    open_view,
    press,
    select,
)

WEB = servers.ROOT / "service" / "ogive_service" / "web"
KEY = "open-sesame"
AN_ESTIMATE = {
    "categorize": "Growth rate (1/h)",
    "fit": "Growth rate (1/h)",
    "distribution": "Median",
    "forecast": "Final level",
}


def drop(page, name, text, on="h1"):
    script = """([name, text]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], name));
        return transfer;
    }"""
    expect(page.locator("#run")).to_be_visible()
    page.dispatch_event(on, "drop", {"dataTransfer": page.evaluate_handle(script, [name, text])})


def growth_table(*names):
    rises = 1 / (1 + np.exp(8 - np.arange(24))) + np.resize([0.03, 0.02, 0.01], 24)
    rows = [",".join([str(x), *[f"{y:.3f}"] * len(names)]) for x, y in enumerate(rises)]
    return "\n".join([",".join(["time (h)", *names]), *rows])


def job_of(client, job_id):
    return client.get(f"/v1/jobs/{job_id}").json()


def test_reload_back_a_second_tab_and_the_list_all_come_back_to_a_job(page, client):
    choose(page, *CULTURES)
    first = analyse(page)
    select(page, "B2")
    page.get_by_label("Metric", exact=True).select_option("lag")
    page.wait_for_url(re.compile("metric=lag.*well=B2"))
    tab = page.context.new_page()
    tab.goto(page.url)
    page.reload()
    for each in (page, tab):
        expect(each.locator("#well h3")).to_have_text("B2 · slow")
        expect(figure(each, "Plate").locator("h3")).to_have_text("Lag (h)")
    tab.close()

    # The files came back too, so it can be run again.
    page.get_by_label("What to do").select_option("fit")
    second = analyse(page, "Analyse again")
    assert job_of(client, second)["plate"]["groups"][0]["name"] == "wild type"
    expect(page.locator("#summary")).to_contain_text("9 growth")
    page.go_back()
    expect(page.locator("#summary")).to_contain_text("sigmoidal")
    expect(page.get_by_label("What to do")).to_have_value("categorize")
    expect(page.locator("#stale")).to_have_count(0)
    assert first in page.url

    open_view(page, "Recent jobs")
    page.locator(f"a[href*='{second}']").click()
    expect(page.locator("#summary")).to_contain_text("9 growth")
    press(page, "New analysis")
    expect(page.get_by_text("Drop a file")).to_be_visible()
    page.go_back()
    expect(page.locator("#summary")).to_contain_text("9 growth")


def test_a_job_from_elsewhere_opens_and_runs_again_once_its_file_is_chosen(visit, client):
    files = dict(zip(("file", "layout"), (path.read_bytes() for path in CULTURES), strict=True))
    files["file"] = "growth.csv", files["file"]
    options = {"options": '{"control": "slow", "level": 0.9, "model": "gompertz"}'}
    first = client.post("/v1/fit/file", files=files, data=options).json()
    page = visit(f"{client.base_url}#job={first['id']}")
    expect(page.locator("#answer")).to_contain_text("Growth rate against slow")
    press(page, "Analyse")
    expect(page.get_by_role("alert")).to_contain_text("does not have “growth.csv”")
    choose(page, CULTURES[0])
    again = job_of(client, analyse(page))
    assert again["provenance"]["options"] == first["provenance"]["options"]
    assert again["plate"] == first["plate"]

    page.goto(f"{client.base_url}#job={'0' * 32}")
    expect(page.get_by_role("alert")).to_contain_text("may have expired")
    expect(page.locator("#answer")).to_have_count(0)


def test_a_waiting_job_outlasts_two_enters_a_reload_and_a_lost_connection(
    visit, api_client, redis_url
):
    page = visit(api_client.base_url)
    choose(page, *CULTURES)
    page.locator("#run").focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("#running")).to_contain_text("Waiting for a worker")
    page.keyboard.press("Enter")
    page.reload()
    expect(page.locator("#running")).to_contain_text("Waiting for a worker")
    (job,) = api_client.get("/v1/jobs").json()["jobs"]
    assert job["status"] == "queued"

    press(page, "Cancel")
    expect(page.locator("#answer")).to_contain_text("Canceled after 0 of 15 series")
    expect(page.locator("#verdict")).to_contain_text("Not analysed")
    expect(page.locator("#running")).to_have_count(0)

    # The server takes the job, but its reply is lost.
    page.route("**/file", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Analyse")
    expect(page.locator("#running")).to_contain_text("Waiting for a worker")
    assert len(api_client.get("/v1/jobs").json()["jobs"]) == 2
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    with servers.worker(redis_url):
        page.context.set_offline(False)
        expect(page.locator("#summary")).to_contain_text("6 no signal")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_results_are_marked_once_an_option_or_a_file_of_the_same_name_changes(page, tmp_path):
    (path := tmp_path / "run.csv").write_text(growth_table("A1", "A2"))
    choose(page, path)
    analyse(page)
    page.get_by_label("Assay").select_option("general")
    expect(page.locator("#stale")).to_contain_text("You have changed the options")
    expect(page.locator("#view")).to_have_class("stale")
    page.get_by_label("Assay").select_option("auto")
    expect(page.locator("#stale")).to_have_count(0)

    # A browser reports no change if the input still holds that name.
    assert page.get_by_label("Data file").input_value() == ""
    path.write_text(growth_table("A1", "A2", "A3"))
    page.get_by_label("Data file").set_input_files(path)
    expect(page.locator("#found")).to_contain_text("3 series")
    expect(page.locator("#stale")).to_contain_text("You have changed the data")
    press(page, "Undo the changes")
    expect(page.locator("#found")).to_contain_text("2 series")
    expect(page.locator("#stale")).to_have_count(0)


def test_each_operation_on_a_dropped_file_whose_names_look_like_markup_or_formulas(page):
    name = "=<b>wt</b> & 5% #1+2"
    drop(page, "<i>run</i>.csv", growth_table("constructor", name))
    expect(page.locator("#found")).to_contain_text("2 series")
    for operation in OPERATIONS:
        page.get_by_label("What to do").select_option(operation)
        if operation == "forecast":
            page.get_by_label("Readings to forecast").fill("5")
        analyse(page)
        page.get_by_role("table", name="Wells").get_by_text(name).click()
        expect(page.locator("#well h3")).to_have_text(name)
        expect(page.locator("#well")).to_contain_text(AN_ESTIMATE[operation])
        expect(page.locator("#summary")).to_contain_text("<i>run</i>.csv")
    assert downloaded_rows(page, "Download Wells as CSV")[1]["Well"] == f"'{name}"
    assert b"=&lt;b&gt;wt" in downloaded(page, "Download Selected wells as SVG")
    assert page.locator("b, i").count() == 0


def test_an_ambiguity_is_settled_from_its_choices_and_in_the_words_of_the_page(page):
    drop(page, "clock.csv", "\n".join(["time,A1", *(f"{n}:30,{n}" for n in range(8))]))
    expect(page.locator("#question")).to_contain_text("set “Unit of x” to")
    expect(page.locator("#question")).not_to_contain_text("x_unit")
    press(page, "h")
    expect(page.locator("#found")).to_contain_text("x from 0.5 to 7.5 h")
    page.get_by_text("Not read as you meant?").click()
    page.get_by_label("Unit of x").fill("min")
    page.keyboard.press("Enter")
    expect(page.locator("#found")).to_contain_text("to 0.125 h")

    # An operation may ask for more than the preview did.
    drop(page, "shuffled.csv", "\n".join(["a,b", *(f"{n * 5 % 8},{n}" for n in range(8))]))
    expect(page.locator("#found")).to_contain_text("2 series")
    press(page, "Analyse")
    press(page, "b")
    expect(page.locator("#found")).to_contain_text("1 series")
    analyse(page)
    expect(page.locator("#well h3")).to_have_text("a")


def test_the_chosen_channel_is_the_one_analysed(page):
    gains = {"first": 1, "second": 100}
    rows = [f"A1,{name},{x},{gain * x}" for name, gain in gains.items() for x in range(8)]
    drop(page, "long.csv", "\n".join(["well,channel,time,value", *rows]))
    page.get_by_label("Channel to analyse").select_option("second")
    expect(page.get_by_role("table", name="Series")).to_contain_text("500, 600, 700")
    analyse(page)
    book = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Download workbook")))
    assert ("source.channel", "second") in book["Provenance"].values


def test_the_example_map_is_not_kept_for_another_file_and_ones_own_is_with_a_notice(page):
    listing = page.get_by_role("table", name="Series")
    press(page, "Load the example")
    expect(listing).to_contain_text("wild type")
    drop(page, "mine.csv", growth_table("A1", "A12"))
    expect(page.locator("#found")).to_contain_text("2 series")
    expect(listing).not_to_contain_text("wild type")
    drop(page, "map.csv", "well,sample\nB1,own", on="[data-part=layout]")
    expect(page.get_by_role("alert")).to_contain_text('Plate map: The plate map names "B1"')
    drop(page, "map.csv", "well,sample\nA1,own\nA12,own", on="[data-part=layout]")
    expect(figure(page, "Plate map")).to_contain_text("own")
    drop(page, "next.csv", growth_table("A1", "A12"))
    expect(listing).to_contain_text("own")
    expect(page.locator("#view")).to_contain_text("The plate map was there before this file")


def test_the_form_is_the_servers_and_its_refusals_name_its_fields(page, client):
    choose(page, EXAMPLES / "doses.csv")
    expect(page.get_by_label("What to do")).to_have_value("fit")
    expect(page.locator("#operation option")).to_have_count(len(OPERATIONS))
    expect(page.locator("#field-model option")).to_have_count(1 + len(CATALOGUE))
    expect(page.locator("#field-assay option")).to_have_count(1 + len(ASSAYS))
    page.locator("#field-model").select_option("formula")
    page.get_by_label("Formula", exact=True).fill("a * (x")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Formula: ")
    expect(page.get_by_label("Formula", exact=True)).to_have_attribute("aria-invalid", "true")

    page.locator("#field-model").select_option("4pl")
    page.get_by_text("More options").click()
    page.get_by_label("baseline, fixed").fill("100")
    page.get_by_label("Further ECs").fill("10, 90")
    for text, refusal in {"0,9": "“0,9” is not a number", "95": "Input should be less"}.items():
        page.get_by_label("Confidence level").fill(text)
        press(page, "Analyse")
        expect(page.get_by_role("alert")).to_contain_text(f"Confidence level: {refusal}")
        expect(page.get_by_label("Confidence level")).to_be_focused()
    page.get_by_label("Confidence level").fill("0.9")
    options = job_of(client, analyse(page))["provenance"]["options"]
    assert (options["level"], options["ecp"], options["formula"]) == (0.9, [10, 90], None)
    assert options["parameters"]["baseline"]["fixed"] == 100


def test_every_response_to_a_dose_that_is_offered_is_accepted(page):
    choose(page, EXAMPLES / "enzyme.csv", EXAMPLES / "enzyme_map.csv")
    page.get_by_label("Assay").select_option("growth")
    for name, operation in OPERATIONS.items():
        page.get_by_label("What to do").select_option(name)
        expect(page.get_by_label("Response to the dose")).to_be_visible()
        offered = page.locator("#field-dose_metric option").evaluate_all("o => o.map(e => e.value)")
        required = {"horizon": 1} if name == "forecast" else {}
        for metric in offered:
            operation.options(assay="growth", dose_metric=metric, **required)
        assert ("growth_rate" in offered) == operation.examines


def test_a_key_is_asked_for_may_be_put_off_and_is_sent_with_every_request(page):
    keys = []

    def guard(route):
        keys.append(route.request.headers.get("authorization"))
        if keys[-1] == f"Bearer {KEY}":
            route.continue_()
        else:
            route.fulfill(status=401, json={"detail": "This server needs a key."})

    expect(page.locator("#run")).to_be_visible()
    page.route("**/v1/**", guard)
    page.get_by_label("Data file").set_input_files(CULTURES[0])
    expect(page.get_by_label("API key")).to_be_visible()  # a key press waits for no dialog
    page.get_by_label("API key").press("Escape")
    expect(page.get_by_role("alert")).to_contain_text("without a key")
    expect(page.locator("#run")).to_be_hidden()
    press(page, "Enter a key")
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That key was not accepted")).to_be_visible()
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Enter")
    expect(page.locator("#found")).to_contain_text("15 series")
    analyse(page)
    expect(page.locator("#well figure")).to_contain_text(" fit")
    assert downloaded(page, "Download workbook").startswith(b"PK")
    assert keys[:2] == [None, "Bearer wrong"]
    assert set(keys[2:]) == {f"Bearer {KEY}"}


def test_the_page_has_a_strict_policy_and_serves_only_its_own_files(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert client.get("/web/core/state.js").status_code == 200
    for name in ("cli.py", "%2E%2E/cli.py", "core"):
        assert client.get(f"/web/{name}").status_code == 404


def test_the_example_is_what_its_script_makes(tmp_path):
    runpy.run_path(EXAMPLES / "make_example_plate.py")["main"](tmp_path)
    for name in ("example_plate.csv", "example_map.csv"):
        assert (tmp_path / name).read_text() == (WEB / name).read_text()


def test_a_file_is_uploaded_from_the_documentation_with_no_field_touched(visit, server_url):
    page = visit(f"{server_url}/docs#/operations/categorize_file")
    press(page, "Try it out")
    page.locator("input[type=file]").first.set_input_files(EXAMPLES / "plate.csv")
    with page.expect_response("**/v1/categorize/file") as reply:
        press(page, "Execute")
    assert reply.value.ok, reply.value.text()
