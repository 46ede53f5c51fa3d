"""Prometheus metrics. They are kept in the store, so every API gives those of the whole service."""

from collections.abc import Iterator

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from ogive_service.api.problems import documented
from ogive_service.api.service import service_of
from ogive_worker.store.statistics import HISTOGRAM_BASE, Statistics, read_statistics

_POWERS = range(-5, 7)  # buckets from a millisecond to over an hour
_COUNTERS = {
    "jobs": ("Jobs submitted and ended.", ("submitted", "finished", "failed", "canceled")),
    "series": ("Series analysed.", ("ok", "error")),
    "webhooks": ("Attempts at webhooks.", ("delivered", "retried", "failed")),
}
_HISTOGRAMS = {
    "waiting": "From a job's submission to the start of its first chunk.",
    "fitting": "The analysis of one chunk.",
}

router = APIRouter(tags=["health"])


class _Families(Collector):
    def __init__(self, statistics: Statistics) -> None:
        self._statistics = statistics

    def collect(self) -> Iterator[Metric]:
        counts, queued, open_jobs, workers, used, limit = self._statistics
        depth = GaugeMetricFamily("ogive_queue_depth", "Chunks that are queued.", labels=["queue"])
        for queue, chunks in queued.items():
            depth.add_metric([queue], chunks)
        yield depth
        yield GaugeMetricFamily("ogive_open_jobs", "Jobs that have not ended.", open_jobs)
        yield GaugeMetricFamily("ogive_workers", "Workers that are ready.", workers)
        yield GaugeMetricFamily("ogive_store_used_bytes", "The store's memory.", used)
        yield GaugeMetricFamily("ogive_store_limit_bytes", "Its limit, or 0.", limit)
        retries = counts["retries"].get("", 0)
        yield CounterMetricFamily("ogive_chunk_retries", "Chunks that were started again.", retries)
        for name, (description, statuses) in _COUNTERS.items():
            counter = CounterMetricFamily(f"ogive_{name}", description, labels=["status"])
            for status in statuses:
                counter.add_metric([status], counts[name].get(status, 0))
            yield counter
        for name, description in _HISTOGRAMS.items():
            seen = [(int(power), n) for power, n in counts[name].items() if power != "sum"]
            buckets = [
                (str(HISTOGRAM_BASE**top), sum(n for p, n in seen if p <= top)) for top in _POWERS
            ]
            buckets.append(("+Inf", sum(n for _, n in seen)))
            total = counts[name].get("sum", 0)
            yield HistogramMetricFamily(f"ogive_{name}_seconds", description, buckets, total)


@router.get(
    "/metrics",
    response_class=Response,
    responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}, **documented(503)},
)
def get_metrics(request: Request) -> Response:
    """Queue depth, waiting and fitting times, and failures, for Prometheus."""
    service = service_of(request)
    families = _Families(read_statistics(service.redis, service.settings.store_budget))
    return Response(generate_latest(families), media_type=CONTENT_TYPE_LATEST)
