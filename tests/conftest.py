import pytest

from ogive_service.cli import main
from tests import servers


def pytest_sessionstart(session):
    """Compile once, before the processes that run the tests would each begin to."""
    if not hasattr(session.config, "workerinput"):
        main(["compile"])


@pytest.fixture(scope="session")
def server_url():
    with servers.serve() as url:
        yield url


@pytest.fixture
def client(server_url):
    """A client of one `ogive serve` that all tests share."""
    with servers.client(server_url) as client:
        yield client


@pytest.fixture
def redis_url():
    with servers.redis_server() as url:
        yield url


@pytest.fixture
def api_client(redis_url):
    """A client of an API that has no worker, so that its jobs stay queued."""
    with servers.api(redis_url) as program, servers.client(program.url) as client:
        yield client
