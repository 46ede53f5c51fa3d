"""Settings, each read from the environment variable OGIVE_<NAME>."""

import os
import re
import ssl
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ByteSize, Field, FilePath, HttpUrl, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from ogive_worker.errors import StartupError

WEEK_SECONDS = 7 * 24 * 3600
_DIGIT = "[A-Za-z0-9+/]"  # of base64
_WEBHOOK_SECRET = re.compile(rf"(whsec_)?({_DIGIT}{{4}}){{8,}}({_DIGIT}{{2}}==|{_DIGIT}{{3}}=)?")


def _half_of_memory() -> ByteSize:
    return ByteSize(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OGIVE_", env_ignore_empty=True)

    redis_url: SecretStr | None = None
    """The store. Without it, `ogive serve` starts a private one."""
    store_memory: ByteSize = Field(default_factory=_half_of_memory, gt=0)
    """The memory for which the private store takes jobs."""
    retention_seconds: int = Field(WEEK_SECONDS, ge=1, le=520 * WEEK_SECONDS)
    """How long a job is kept after it ends."""
    erase_seconds: int = Field(600, ge=1)
    """How soon, at the latest, the store begins to clear a removed job from its disk."""
    public_url: HttpUrl | None = None
    """Where clients reach the API, if that is through a proxy."""
    ca_file: FilePath | None = None
    """Further certificate authorities to trust, for webhooks and the store, as PEM."""
    max_body_size: ByteSize = Field(ByteSize(128 * 2**20), gt=0)
    """The largest request body."""
    lease_seconds: int = Field(8, ge=2, le=3600)
    """How long a worker may be silent before its chunk goes to another."""
    max_attempts: int = Field(4, ge=2)
    """How often a series that kills or hangs its worker is tried before it fails."""
    api_keys: Annotated[list[SecretStr], NoDecode] = []
    """Separated by commas. With none, the API serves only its own machine."""
    max_open_jobs: int = Field(10_000, ge=1)
    """The most unfinished jobs that one key may have."""
    max_open_seconds: int = Field(3_600, ge=1)
    """A key whose unfinished jobs should take one core this long may add only short ones."""
    webhook_hosts: Annotated[list[str], NoDecode] = []
    """Separated by commas: the hosts, or host:port, to which webhooks may be sent."""
    webhook_secret: SecretStr | None = None
    """Signs all webhooks. By default, each key has a secret of its own."""
    heartbeat_file: Path | None = None
    """A worker touches this whenever it has reached the store, for a container's health check."""
    store_log_folder: Path | None = None
    """Set by `ogive serve`: where its private store appends, for the API to flush."""
    log_format: Literal["json", "text"] | None = None
    """By default, text on a terminal and otherwise JSON."""

    @property
    def store_budget(self) -> int:
        """What stands in for the store's `maxmemory`, or 0. The private store has none."""
        return int(self.store_memory) if self.store_log_folder else 0

    @field_validator("public_url")
    @classmethod
    def _check_public_url(cls, url: HttpUrl | None) -> HttpUrl | None:
        if url and (url.query or url.fragment or url.username or "%" in (url.path or "")):
            raise ValueError("must be a plain address, such as https://lab.example.org/ogive")
        return url

    @field_validator("ca_file")
    @classmethod
    def _check_certificates(cls, path: Path | None) -> Path | None:
        try:
            if path:
                ssl.create_default_context(cafile=path)
        except OSError:
            raise ValueError("must be a readable file of certificates in PEM") from None
        return path

    @field_validator("api_keys", "webhook_hosts", mode="before")
    @classmethod
    def _split(cls, value: str | list[str]) -> list[str]:
        if not isinstance(value, str):
            return value
        if not (items := [item.strip() for item in value.split(",") if item.strip()]):
            raise ValueError("holds nothing but commas or spaces; give values or unset it")
        return items

    @field_validator("webhook_secret")
    @classmethod
    def _check_secret(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret and not _WEBHOOK_SECRET.fullmatch(secret.get_secret_value()):
            raise ValueError("must be whsec_ and then at least 24 random bytes in base64")
        return secret


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise StartupError(f"OGIVE_{str(first['loc'][0]).upper()}: {first['msg']}.") from None
