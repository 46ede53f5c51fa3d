import re

from tests.servers import ROOT

README = (ROOT / "README.md").read_text("utf-8")


def test_the_python_example_runs(capsys):
    exec(re.search(r"```python\n(.*?)```", README, re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("sigmoidal Estimate(value=3.")


def test_the_example_request_is_answered(client):
    body = (ROOT / re.search(r"-d @(\S+)", README)[1]).read_bytes()
    job = client.post("/v1/categorize", content=body, headers={"Content-Type": "application/json"})
    assert job.json()["summary"] == {"no_signal": 1, "sigmoidal": 1}
