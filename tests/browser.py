"""A real Chromium for the web page's tests and benchmark, and what a user does in it."""

import csv
import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.servers import ROOT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DESKTOP = {"width": 1500, "height": 950}
EXAMPLES = ROOT / "examples"
CULTURES = EXAMPLES / "growth.csv", EXAMPLES / "growth_map.csv"

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def as_file(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def choose(page, data, layout=None):
    """Each is a path, or what `as_file` gives."""
    page.get_by_label("Data file").set_input_files(data)
    expect(page.locator("#found")).to_contain_text("series")
    if layout:
        page.locator("#layout").set_input_files(layout)
        expect(page.locator("#editor")).to_contain_text("How the map was taken")


def analyse(page, button="Analyse"):
    """Returns the id of the new job, once its answer is on the page."""
    with page.expect_response(lambda reply: reply.url.endswith("/file")) as reply:
        press(page, button)
    job_id = reply.value.json()["id"]
    page.wait_for_url(f"**/*job={job_id}*")
    expect(page.locator("#answer")).to_be_visible()
    return job_id


def spot(page, well):
    """Where a well is on the screen, by the letter of its row and the number of its column."""
    page.locator("#plate").scroll_into_view_if_needed()
    script = """names => names.map((name) => {
        const heads = [...document.querySelectorAll("#plate .head")];
        const box = heads.find((head) => head.textContent === name).getBoundingClientRect();
        return [box.x + box.width / 2, box.y + box.height / 2];
    })"""
    row = well.rstrip("0123456789")
    (_, y), (x, _) = page.evaluate(script, [row, well.removeprefix(row)])
    return x, y


def select(page, first, last=None):
    """Drags from one well to another."""
    page.mouse.move(*spot(page, first))
    page.mouse.down()
    page.mouse.move(*spot(page, last or first))
    page.mouse.up()


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path().read_bytes()


def downloaded_rows(page, button):
    return list(csv.DictReader(downloaded(page, button).decode("utf-8-sig").splitlines()))


def cells(page, table, row):
    """The cells of the row that begins with this text, by their headings."""
    whole = page.get_by_role("table", name=table, exact=True)
    line = whole.locator("tbody tr").filter(has=page.locator(f"td:first-child:text-is({row!r})"))
    expect(line).to_have_count(1)
    texts = line.locator("td").all_inner_texts()
    return dict(zip(whole.locator("th").all_inner_texts(), texts, strict=True))


def number(text):
    """The first that a text holds."""
    return float(re.search(r"-?[\d.]+(e[+-]?\d+)?", text)[0])


def figure(page, name):
    return page.locator(f"figure[data-name={name!r}]")


def open_view(page, name):
    page.get_by_role("navigation").get_by_role("button", name=name, exact=True).click()
