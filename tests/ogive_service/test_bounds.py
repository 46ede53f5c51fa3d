"""Large bodies, pages and exports, and what the API spends on them."""

import asyncio
import io
import json
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ogive.experiment.wells import Wells
from ogive.operations import CATEGORIZE, OPERATIONS
from ogive.reports import TooLargeError, tables
from ogive.schemas import limits
from ogive_service.api import batches, bodies, service
from ogive_service.api.downloads import blocks_of
from ogive_service.api.plain_series import read_plain
from ogive_service.api.problems import ProblemError
from ogive_service.api.shares import Budget
from ogive_worker.store.packing import pack_wells
from tests import servers
from tests.ogive_service import jobs

AWKWARD = {"series": [{"y": [1]}], 'a"]},{\\': '"series": [', "y": [[], {}]}
BODY = json.dumps(
    {
        "metadata": AWKWARD,
        "series": [
            {"id": "]}", "y": [1, None], "metadata": AWKWARD},
            {"y": [2e-3], "x": [5], "sigma": [2], "sample": "wt"},
            {"y": [3, 4]},
        ],
        "x": [0, 1],
    }
).encode()


PLAIN_BODY = (
    b'{"x": [0, 1], "series": [{"y": [1, 2]}, {"id": "a", "y": [-0, null]}, {"y": [-0.0, 1e-320]},'
    b' {"y": [0.1234567890123456789, 18446744073709551617], "id": "b"},'
    b' {"y": [1, 9007199254740993]}]}'
)


def parsed(body, whole_bytes, block_bytes=7):
    """What would be stored of a body, or the fault for which it is refused."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bodies, "_WHOLE_BYTES", whole_bytes)
        patch.setattr(bodies, "_SHORT_BYTES", whole_bytes)
        patch.setattr(batches, "_BATCH_BYTES", 0)
        patch.setattr(batches, "_BLOCK_BYTES", block_bytes)
        try:
            request, wells = bodies.parse_body(io.BytesIO(body), CATEGORIZE.request)
        except ProblemError as error:
            return error
    columns = (column.tobytes() for column in (wells.offsets, wells.x, wells.y, wells.sigma))
    return wells.ids, wells.metadata, wells.contents, *columns, request.metadata


@pytest.mark.parametrize("block_bytes", [1, 2, 7, 10**6])
def test_a_body_is_cut_between_its_series(monkeypatch, block_bytes):
    monkeypatch.setattr(batches, "_BATCH_BYTES", 0)
    monkeypatch.setattr(batches, "_BLOCK_BYTES", block_bytes)
    found = [json.loads(BODY[batch]) for batch in batches.scan(io.BytesIO(BODY)).cut.batches]
    assert found == json.loads(BODY)["series"]
    assert parsed(BODY, 0, block_bytes) == parsed(BODY, 10**6)


@settings(derandomize=True, deadline=None, max_examples=1_000)
@given(st.data(), st.integers(0, 2), st.text('[]{}",:\\ 1', max_size=2))
@pytest.mark.parametrize("whole", [BODY, PLAIN_BODY], ids=["awkward", "plain"])
def test_a_damaged_body_fares_the_same_in_batches_as_whole(whole, data, dropped, added):
    place = data.draw(st.integers(0, len(whole)))
    body = whole[:place] + added.encode() + whole[place + dropped :]
    outcomes = parsed(body, 0), parsed(body, 10**6)
    assert outcomes[0] == outcomes[1] or {type(each) for each in outcomes} == {ProblemError}


def test_plain_series_give_the_same_wells_without_the_model(monkeypatch):
    whole = parsed(PLAIN_BODY, 10**6)
    first_only = iter([Wells.from_request])
    monkeypatch.setattr(Wells, "from_request", lambda *given: next(first_only)(*given))
    assert parsed(PLAIN_BODY, 0) == whole
    assert whole[0] == ["0", "a", "2", "b", "4"]


@pytest.mark.parametrize(
    "series",
    [
        *({"y": [1, value]} for value in (True, False, "2", [2], {}, float("nan"), 10**400)),
        *({"y": value} for value in ("ab", {"a": 1, "b": 2}, None, 2, [1, 2, 3])),
        *({"y": [1, 2], "id": name} for name in ("", "a" * 257, "0", "4", None, 10**20, 1.0, [])),
        {"y": [1, 2], "metadata": {"n": 10**20}},
        {"y": [1, 2], "z": 1},
        {"id": "a"},
    ],
    ids=lambda series: str(series)[:40],
)
def test_a_series_that_is_not_plain_is_left_to_the_model(series):
    plain = {"y": [1, 2]}
    body = json.dumps({"x": [0, 1], "series": [plain] * 3 + [series, plain]}).encode()
    outcomes = [parsed(body, size) for size in (0, 10**6)]
    in_batches, whole = (getattr(each, "problem", each) for each in outcomes)
    assert in_batches == whole


def test_plain_series_keep_to_the_limits(monkeypatch):
    def read(*series):
        return read_plain(json.dumps(series).encode(), None, {"0": 0})

    monkeypatch.setattr(limits, "MAX_POINTS", 2)
    monkeypatch.setattr(limits, "MAX_SERIES", 3)
    assert read({"y": [1, 2]}, {"y": []}).lengths.tolist() == [2, 0]
    assert [read({"y": y}) for y in ([1, 2, 3], "", {})] == [None] * 3
    assert read(*[{"y": [1]}] * 3) is None
    assert read(*[{"id": "a", "y": [1]}] * 2) is None


@pytest.mark.parametrize(
    "last", [{"id": "1"}, {"y": [1]}, {"blank": True, "role": "sample"}, {"sigma": [1, 0]}]
)
def test_a_fault_in_a_later_batch_is_named_as_in_the_whole(last):
    series = [{"y": [1, 2]}] * 3 + [{"y": [1, 2]} | last]
    body = json.dumps({"x": [0, 1], "series": series}).encode()
    assert "series[3]" in str(vars(parsed(body, 0)))
    assert vars(parsed(body, 0)) == vars(parsed(body, 10**6))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("fit", {"model": "formula", "formula": "a + b*x^2", "parameters": {"a": {"start": 1}}}),
        ("fit", {"dose_formula": "top / (1 + x / k)"}),
        ("distribution", {}),
        ("forecast", {"horizon": 3}),
    ],
)
def test_every_operation_takes_its_series_in_batches(monkeypatch, name, options):
    document, model = jobs.plate(5, **options), OPERATIONS[name].request
    if model.x_mode != "required":
        del document["x"]
    whole = model.model_validate(document)
    for module, constant in ((bodies, "_SHORT"), (bodies, "_WHOLE"), (batches, "_BATCH")):
        monkeypatch.setattr(module, f"{constant}_BYTES", 0)
    request, wells = bodies.parse_body(io.BytesIO(json.dumps(document).encode()), model)
    assert (len(request.series), request.options) == (1, whole.options)
    assert pack_wells(wells) == pack_wells(Wells.from_request(whole))


def test_a_large_body_gives_the_same_results_and_names_its_fault(client):
    def post():
        body = json.dumps(request).ljust(bodies._WHOLE_BYTES + 1)
        headers = jobs.PATIENT | {"Content-Type": "application/json"}
        return client.post("/v1/categorize", content=body, headers=headers)

    request = jobs.plate(1_100, points=100)
    response = post()
    job = response.json()
    assert jobs.all_results(client, job) == jobs.library_results(request)
    assert job["provenance"]["input_sha256"] == sha256(response.request.content).hexdigest()
    request["series"][1_050]["y"][7] = "high"
    (fault,) = jobs.problem(post(), 422)["errors"]
    assert fault["field"] == "series[1050].y[7]"


def test_the_budget_admits_what_fits_and_has_the_rest_wait():
    async def run():
        budget, inside, seen = Budget(10), [], []

        async def use(size):
            async with budget.take(size):
                inside.append(size)
                await asyncio.sleep(0)
                seen.append(sorted(inside))
                inside.remove(size)

        await asyncio.gather(*map(use, (8, 8, 8, 2)))
        return seen

    seen = asyncio.run(run())
    assert (len(seen), seen[0], max(map(sum, seen))) == (4, [2, 8], 10)


def test_a_key_waits_for_its_own_long_work_and_no_other_key_does(redis_url):
    large = jobs.plate(300, points=100)
    with (
        servers.api(redis_url, OGIVE_API_KEYS="ada,bo") as api,
        servers.client(api.url, "ada") as ada,
        servers.client(api.url, "bo") as bo,
        ThreadPoolExecutor(60) as pool,
    ):
        jobs.submit(ada, large)
        (reader,) = psutil.Process(api.process.pid).children()
        # Stopped, it stands for any amount of work. The uploads outnumber FastAPI's threads.
        with servers.paused([reader]):
            stuck = [pool.submit(jobs.submit, ada, large) for _ in range(45)]
            servers.wait_until(lambda: psutil.Process(api.process.pid).num_fds() > 60)
            for client, request in ((bo, jobs.plate(1)), (bo, large), (ada, jobs.plate(1))):
                jobs.submit(client, request)
            assert not any(upload.done() for upload in stuck)
            reader.kill()
        # Only the upload that it was reading fails.
        (failure,) = filter(None, (upload.exception() for upload in stuck))
        assert '"status":503' in str(failure)
        children = psutil.Process(api.process.pid).children()
        api.process.kill()
        servers.wait_until(lambda: not any(map(servers.is_alive, children)))


def test_pages_are_bounded_in_bytes(client):
    job = jobs.run(client, jobs.plate(40, at=[step / 417 for step in range(10_000)]))
    pages = list(jobs.pages(client, job))
    assert len(pages) > 1
    assert all(len(json.dumps(page["results"], separators=",:")) < 2**24 for page in pages)
    assert [each["id"] for page in pages for each in page["results"]] == list(map(str, range(40)))
    client.delete(f"/v1/jobs/{job['id']}")


def test_pages_of_input_and_of_jobs_are_bounded_in_bytes(api_client):
    rows = [[number] * 10_000 for number in range(60)]
    job_id = jobs.submit(api_client, {"x": rows[0], "series": [{"y": row} for row in rows]})
    pages = list(jobs.pages(api_client, api_client.get(f"/v1/jobs/{job_id}/input").json()))
    assert len(pages) > 1
    assert [each["y"] for page in pages for each in page["series"]] == rows

    for _ in range(50):
        jobs.submit(api_client, jobs.plate(1, at=[1 / 3] * 9_500))
    pages = jobs.pages(api_client, api_client.get("/v1/jobs").json())
    first, second = (len(page["jobs"]) for page in pages)
    assert first + second == 51


def test_a_workbook_that_is_too_large_is_refused_before_it_is_begun(client, monkeypatch):
    job = jobs.run(client, jobs.plate(3, at=list(range(20))))
    monkeypatch.setattr(tables, "MAX_ROWS", 50)
    monkeypatch.setattr(tables, "_add_sheet", None)
    with pytest.raises(TooLargeError, match="Curves"):
        tables.write_xlsx(job, job["results"], io.BytesIO())


def test_a_table_is_sent_while_it_is_written():
    async def run():
        was_sent = asyncio.Event()

        async def write(file):
            for text in (b"first", b"second"):
                file.write(text)
                file.flush()
                await was_sent.wait()

        blocks = blocks_of(write, asyncio.Semaphore(), is_appended=True)
        first = await asyncio.wait_for(anext(blocks), 60)
        was_sent.set()
        return [first, *[block async for block in blocks]]

    assert asyncio.run(run()) == [b"first", b"second"]


def test_a_subprocess_is_ready_before_the_first_large_body_and_after_the_largest(redis_url):
    with servers.api(redis_url) as api, servers.client(api.url) as client:
        process = psutil.Process(api.process.pid)
        (first,) = servers.wait_until(process.children)
        jobs.submit(client, jobs.plate(300, points=100))
        assert process.children() == [first]
        body = json.dumps(jobs.plate(1)).ljust(service._LARGE_BYTES + 1)
        headers = jobs.ASYNC | {"Content-Type": "application/json"}
        assert client.post("/v1/categorize", content=body, headers=headers).status_code == 202
        (second,) = process.children()
        assert second != first
