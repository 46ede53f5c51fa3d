"""The store, as the API's threads and subprocesses use it."""

from ogive_worker.settings import Settings
from ogive_worker.store.connection import connect
from ogive_worker.store.intake import Intake
from ogive_worker.store.jobs import JobStore


class Backend:
    def __init__(self, settings: Settings, url: str) -> None:
        self.settings, self.url = settings, url
        self.redis = connect(url)
        self.store, self.intake = JobStore(self.redis), Intake(self.redis, settings)
