"""A job's input, and one well's curve."""

import numpy as np
import pytest

from tests import servers
from tests.ogive_service import jobs, plates


def test_the_input_is_as_it_was_sent_before_the_job_has_run(api_client):
    request = plates.request()
    request["series"][0] |= {"sigma": [2.0] * 48 + [None], "factors": {"phage": True, "pH": 7}}
    request["series"][1] |= {"x": [None, 1.0], "y": [0.5, None], "metadata": {"lot": 7}}
    page = api_client.get(f"/v1/jobs/{jobs.submit(api_client, request)}/input").json()
    for sent, returned in zip(request["series"], page["series"], strict=True):
        assert {name: returned[name] for name in sent} == sent
        assert returned["x"] == sent.get("x", request["x"])


def test_the_input_comes_in_pages_and_repeats_the_job(client):
    job = jobs.run(client, jobs.plate(1_001, points=8))
    first, last = jobs.pages(client, client.get(f"/v1/jobs/{job['id']}/input").json())
    assert jobs.run(client, {"series": first["series"]})["results"] == job["results"]
    assert [each["id"] for each in last["series"]] == ["1000"]
    jobs.problem(client.get(f"/v1/jobs/{job['id']}/input?page=3"), 404)


def test_a_well_is_drawn_from_its_stored_fit_with_no_worker(api_client, redis_url):
    request = plates.request(at=plates.HOURS.tolist())
    with servers.worker(redis_url):
        job = api_client.post("/v1/fit", json=request, headers=jobs.PATIENT).json()
    assert servers.metric(api_client, "ogive_queue_depth", queue="ogive-quick") == 0
    url = f"/v1/jobs/{job['id']}"
    for sent, result in list(zip(request["series"], job["results"], strict=True))[::3]:
        well = api_client.get(f"{url}/curve", params={"series": result["id"]}).json()
        blank = 0 if result["well"]["blank"] else np.array(job["plate"]["blanks"][0]["y"])
        assert (well["x"], well["y"]) == (request["x"], pytest.approx(sent["y"] - np.array(blank)))
        places = np.searchsorted(well["curve"]["x"], plates.HOURS)
        for name in ("y", "low", "high"):
            drawn = np.array(well["curve"][name], dtype=float)[places]
            expected = np.array(result["fit"]["curve"][name], dtype=float)
            np.testing.assert_allclose(drawn, expected, atol=1e-8)
    assert api_client.get(f"{url}/plot.png?series=A1").status_code == 200
    jobs.problem(api_client.get(f"{url}/curve?series=Z9"), 404)


@pytest.mark.parametrize(
    ("operation", "options", "field", "y"),
    [("forecast", {"horizon": 3}, "forecast", "y"), ("distribution", {}, "distribution", "cdf")],
)
def test_the_curve_of_a_forecast_or_a_sample_is_its_result(client, operation, options, field, y):
    request = {"series": [{"id": "a", "y": plates.series()[0]["y"]}], "options": options}
    job = client.post(f"/v1/{operation}", json=request, headers=jobs.PATIENT).json()
    curve = client.get(f"/v1/jobs/{job['id']}/curve?series=a").json()["curve"]
    assert (curve["x"], curve["y"]) == (job["results"][0][field]["x"], job["results"][0][field][y])


def test_series_may_name_their_plate_role_and_factors(client):
    x, rise = plates.HOURS.tolist(), plates.series()[0]["y"]
    series = [
        {"id": f"{plate}{role}", "plate": plate, "role": role, "factors": {"medium": "LB"}, "y": y}
        for plate, level in (("p", 0.1), ("q", 0.2))
        for role, y in (("sample", rise), ("blank", [level] * len(x)))
    ]
    job = jobs.run(client, {"x": x, "series": series})
    wells = [result["well"] for result in job["results"]]
    assert [well["subtracted"] for well in wells[::2]] == pytest.approx([0.1, 0.2])
    assert [well["blank"] for well in wells] == [False, True] * 2
    assert job["plate"]["groups"][0]["wells"] == ["psample", "qsample"]
    series[0]["blank"] = True
    fault = jobs.problem(client.post("/v1/categorize", json={"x": x, "series": series}), 422)
    assert fault["errors"][0]["field"] == "series[0].role"


def test_the_input_can_be_had_as_it_was_analysed(client):
    url = f"/v1/jobs/{jobs.run(client, plates.request())['id']}"
    (as_read, *_), (analysed, *_) = (
        client.get(f"{url}/input{query}").json()["series"] for query in ("", "?subtracted=true")
    )
    curve = client.get(f"{url}/curve", params={"series": analysed["id"]}).json()
    assert analysed["y"] == curve["y"] != as_read["y"]
