"""The web page's map editor: what is painted is what is analysed, and what is saved."""

from playwright.sync_api import expect

from tests.browser import (
    CULTURES,
    EXAMPLES,
    analyse,
    as_file,
    cells,
    choose,
    downloaded,
    figure,
    open_view,
    press,
    select,
)


def apply(page, **fields):
    for label, text in fields.items():
        page.locator("#editor").get_by_label(label.replace("_", " ")).first.fill(text)
    press(page, "Apply to the selection")


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+v")


def analysed(page, client, button="Analyse"):
    job = client.get(f"/v1/jobs/{analyse(page, button)}").json()
    return job, {result["id"]: result["well"] for result in job["results"]}


def test_a_painted_map_outlasts_a_reload_is_analysed_and_serves_next_time(page, client):
    choose(page, EXAMPLES / "plate.csv")
    press(page, "Edit the map")
    select(page, "A1", "C11")
    apply(page, Sample_name="wild type", Unit="µg/mL", New_factor="inducer", Its_level="+IPTG")
    page.get_by_text("Dilution series").click()
    page.get_by_label("First well").fill("64")
    page.get_by_label("The last concentration is 0").check()
    press(page, "Fill the series")
    select(page, "A12", "H12")
    press(page, "Blank")
    select(page, "D1")
    press(page, "Negative control")
    select(page, "D2")
    press(page, "Standard")
    apply(page, Concentration="0,5", Dilution="10")
    select(page, "D3")
    press(page, "Positive control")
    press(page, "Undo")
    select(page, "B2")
    press(page, "Exclude")
    expect(page.get_by_role("table", name="How the map was taken")).to_contain_text("excluded")

    page.reload()
    expect(figure(page, "Plate map")).to_contain_text("Excluded")
    saved = downloaded(page, "Save the map")
    job, wells = analysed(page, client)
    doses = [wells[f"C{column}"]["concentration"] for column in range(1, 12)]
    assert doses == [*(64 / 2**step for step in range(10)), 0]
    assert (wells["A1"]["sample"], wells["A1"]["factors"]) == ("wild type", {"inducer": "+IPTG"})
    assert [wells[each]["role"] for each in ("H12", "D1", "D2")] == [
        "blank",
        "negative",
        "standard",
    ]
    assert (wells["D2"]["concentration"], wells["D2"]["dilution"]) == (0.5, 10)
    assert (wells["D3"]["role"], wells["B2"]["excluded"]) == ("sample", True)
    assert job["units"]["concentration"] == "µg/mL"
    assert job["plate"]["groups"][1]["wells"] == ["A2", "C2"]

    assert b",'+IPTG" in saved
    files = {"file": (EXAMPLES / "plate.csv").read_bytes(), "layout": saved}
    again = client.post("/v1/categorize/file", files=files, headers={"Prefer": "wait=100"}).json()
    assert (again["plate"], again["units"]) == (job["plate"], job["units"])


def test_a_well_is_excluded_from_the_results_and_the_job_run_again(page, client):
    notes = CULTURES[1].read_text().replace("\n", ",LB,fine\n").replace("LB,fine", "broth,notes", 1)
    choose(page, CULTURES[0], as_file("map.csv", notes))
    assert cells(page, "How the map was taken", "broth")["Taken as"].startswith("A factor")
    assert cells(page, "How the map was taken", "notes")["Taken as"].startswith("A remark")
    _, before = analysed(page, client)
    select(page, "A2")
    press(page, "Exclude")
    expect(page.locator("#stale")).to_contain_text("You have changed the plate map")
    job, after = analysed(page, client, "Analyse again")
    assert after == before | {"A2": before["A2"] | {"excluded": True}}
    assert job["plate"]["groups"][0]["wells"] == ["A1", "A3"]
    expect(page.locator("#summary")).to_contain_text("1 excluded")
    expect(page.locator("#well h3")).to_contain_text("excluded")
    open_view(page, "Plate map")
    lines = downloaded(page, "Save the map").decode("utf-8-sig").splitlines()
    assert lines[0] == "well,sample,role,broth,exclude,notes"
    assert lines[2] == "A2,wild type,sample,LB,yes,fine"


def test_cells_are_pasted_from_a_spreadsheet_or_refused_whole(visit, client):
    page = visit(client.base_url, permissions=["clipboard-read", "clipboard-write"])
    choose(page, CULTURES[0])
    open_view(page, "Plate map")
    select(page, "D2")
    paste(page, "a\tb\tc\r\n")
    expect(page.get_by_role("alert")).to_contain_text("1 cell would fall where the file has no")
    paste(page, '"5"" dish"\tb\r\nblank\tblank\r\n')
    expect(figure(page, "Plate map")).to_contain_text("Blank")

    page.get_by_label("Show", exact=True).select_option("concentration")
    page.get_by_text("Paste from a spreadsheet").click()
    page.get_by_label("Cells").fill("7\t1,000")
    press(page, "Place the cells")
    expect(page.get_by_role("alert")).to_contain_text("“1,000” is not a number")
    page.get_by_label("Cells").fill("\t2\t3\nB\t1,5\t3\nC\t0\t\n")
    press(page, "Place the cells")
    _, wells = analysed(page, client)
    assert [wells[each]["sample"] for each in ("D1", "D2", "D3")] == [None, '5" dish', "b"]
    assert [each for each in wells if wells[each]["blank"]] == ["E2", "E3"]
    doses = {each: well["concentration"] for each, well in wells.items()}
    assert doses == dict.fromkeys(wells) | {"B2": 1.5, "B3": 3, "C2": 0}

    open_view(page, "Plate map")
    select(page, "A1")
    paste(page, CULTURES[1].read_text().replace(",", "\t"))
    expect(page.locator("[data-part=layout]")).to_contain_text("Pasted list")
    expect(figure(page, "Plate map")).to_contain_text("auxotroph")
    select(page, "A1", "A3")
    press(page, "Clear")
    expect(figure(page, "Plate map")).not_to_contain_text("wild type")
