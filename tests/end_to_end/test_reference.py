"""Accuracy on the reference sets, through a running service."""

from functools import partial

import pytest

from benchmarks import accuracy
from tests import servers
from tests.marks import needs_reference_files

pytestmark = needs_reference_files


@pytest.fixture
def categorize(client):
    return partial(servers.results, client, "categorize")


def test_the_sicegar_rules_decide_as_sicegar(categorize):
    differing, worst_rss_ratio = accuracy.against_sicegar(categorize)
    assert len(differing) <= 2
    assert worst_rss_ratio < 1.001


def test_the_default_rules_on_labelled_curves(categorize):
    assert accuracy.labelled_curves(categorize) >= 139


def test_the_default_rules_on_the_simulation(categorize):
    scores = accuracy.simulation(categorize).values()
    assert all(s >= least for s, least in zip(scores, (97, 95, 92, 85, 75, 58), strict=True)), (
        scores
    )


def test_poliovirus_differs_from_the_paper_only_by_sicegars_misread_threshold(categorize):
    total, changed = accuracy.poliovirus_as_published(categorize)
    assert total - len(changed) >= 200
    for result, call in changed:
        (ratio,) = (t["value"] for t in result["tests"] if t["name"].startswith("sigmoidal.sm_"))
        assert call == "sigmoidal"
        assert 0.75 < ratio < 0.85


def test_the_default_rules_keep_the_published_poliovirus_calls(categorize):
    total, changed = accuracy.poliovirus(categorize, accuracy.SIGNAL_SHAPES)
    assert total - len(changed) >= 175


def test_signal_is_seen_where_the_lightcycler_sees_it(categorize):
    assert accuracy.lightcycler(categorize) >= 94
