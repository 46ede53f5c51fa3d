import json
import re

from tests.ogive_service import jobs


def test_operation_ids_are_stable(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {route["operationId"] for path in paths.values() for route in path.values()} == {
        *("categorize", "fit", "distribution", "forecast"),
        *("categorize_file", "fit_file", "distribution_file", "forecast_file"),
        *("get_results_csv", "get_results_xlsx", "get_plot_svg", "get_plot_png"),
        "preview",
        "list_models",
        "get_metrics",
        "get_webhook_secret",
        "list_jobs",
        "get_job",
        "get_status",
        "get_results",
        "get_input",
        "get_curve",
        "cancel_job",
        "delete_job",
        "get_health",
        "get_readiness",
    }


def test_every_schema_that_is_named_is_defined(client):
    document = client.get("/openapi.json").json()
    named = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document)))
    assert named == set(document["components"]["schemas"])
    assert {"CategorizeRequest", "CategorizeResult", "Problem"} <= named
    assert "HTTPValidationError" not in named


def test_the_example_runs_and_its_reply_has_the_documented_fields(client):
    document = client.get("/openapi.json").json()
    content = document["paths"]["/v1/categorize"]["post"]["requestBody"]["content"]
    job = jobs.run(client, content["application/json"]["example"])
    assert job["summary"] == {"sigmoidal": 1, "no_signal": 1}
    assert {*job, "joint_fit"} == set(
        document["components"]["schemas"]["CategorizeJob"]["properties"]
    )


def test_the_documentation_page_needs_no_other_host(client):
    page = client.get("/docs").text
    assert "://" not in page
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert assets
    assert {client.get(asset).status_code for asset in assets} == {200}
