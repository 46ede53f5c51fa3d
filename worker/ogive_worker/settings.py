"""Settings, each read from the environment variable OGIVE_<NAME>."""

import os

from pydantic import ByteSize, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

WEEK_SECONDS = 7 * 24 * 3600


class StartupError(Exception):
    """A process cannot start. The message is one line for whoever tried to start it."""


def _half_of_memory() -> ByteSize:
    return ByteSize(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OGIVE_", env_ignore_empty=True)

    redis_url: SecretStr | None = None
    """The store. Without it, `ogive serve` starts a private one."""
    store_memory: ByteSize = Field(default_factory=_half_of_memory, gt=0)
    """The most memory that the private store may use."""
    retention_seconds: int = Field(WEEK_SECONDS, ge=1, le=520 * WEEK_SECONDS)
    """How long a job is kept after it ends."""
    max_body_size: ByteSize = Field(ByteSize(128 * 2**20), gt=0)
    """The largest request body."""
    lease_seconds: int = Field(8, ge=2, le=3600)
    """How long a worker may be silent before its chunk goes to another."""
    max_attempts: int = Field(5, ge=1)
    """How often a chunk is started before it is given up."""


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise StartupError(f"OGIVE_{str(first['loc'][0]).upper()}: {first['msg']}.") from None
