import pytest

from ogive_worker.errors import StartupError
from ogive_worker.settings import read_settings


@pytest.mark.parametrize("ending", ["", "AA==", "AAA=", "AA+="])
def test_a_webhook_secret_is_base64(monkeypatch, ending):
    monkeypatch.setenv("OGIVE_WEBHOOK_SECRET", "whsec_" + "A" * 32 + ending)
    assert read_settings().webhook_secret


@pytest.mark.parametrize("ending", ["A", "AA_=", "AAé="])
def test_any_other_is_refused_at_the_start(monkeypatch, ending):
    monkeypatch.setenv("OGIVE_WEBHOOK_SECRET", "whsec_" + "A" * 32 + ending)
    with pytest.raises(StartupError, match="OGIVE_WEBHOOK_SECRET"):
        read_settings()
