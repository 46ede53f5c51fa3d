"""Runs a job on a server."""

import json
import os
from typing import Any

import httpx

from ogive.reports import Format, View
from ogive_service.analysis.job import FAILED, REFUSED, CommandError, Progress, Work, refusal

_TIMEOUT_SECONDS = 120
_POLL = {"Prefer": "wait=1"}


class RemoteJob:
    def __init__(self, work: Work, progress: Progress, url: str) -> None:
        self._url = (url if "://" in url else f"http://{url}").rstrip("/")
        self._client = httpx.Client(timeout=_TIMEOUT_SECONDS)
        if key := os.environ.get("OGIVE_API_KEY", "").strip():
            self._client.headers["Authorization"] = f"Bearer {key}"
        page = self._submit(work).json()
        self._path = f"/v1/jobs/{page['id']}"
        try:
            while page["finished_at"] is None:
                progress(page["progress"]["done"], page["progress"]["total"])
                page = self._send("GET", self._path, headers=_POLL).json()
        except KeyboardInterrupt:
            self._send("POST", f"{self._path}/cancel")
            raise
        self.documents: list[dict[str, Any]] = page.pop("results")
        self.job: dict[str, Any] = page
        number, following = 1, page.pop("next")
        while following:  # by number, since a proxy may have hidden the address that we know
            number += 1
            page = self._send("GET", f"{self._path}/results", params={"page": number}).json()
            self.documents += page["results"]
            following = page["next"]

    def picture(self, format: Format, series: str | None, view: View | None) -> bytes:
        query = {key: each for key, each in {"series": series, "view": view}.items() if each}
        return self._send("GET", f"{self._path}/plot.{format}", params=query).content

    def _submit(self, work: Work) -> httpx.Response:
        path = f"/v1/{work.operation}"
        if (upload := work.upload) is None:
            headers = _POLL | {"Content-Type": "application/json"}
            return self._send("POST", path, content=json.dumps(work.fields), headers=headers)
        files = [("file", (name, data)) for name, data in upload.files]
        files += [("references", (name, data)) for name, data in upload.references]
        if upload.layout is not None:
            files.append(("layout", ("layout", upload.layout)))
        given = work.fields | upload.reading.model_dump(exclude_none=True)
        data = {name: v if isinstance(v, str) else json.dumps(v) for name, v in given.items()}
        return self._send("POST", f"{path}/file", files=files, data=data, headers=_POLL)

    def _send(self, method: str, path: str, **arguments: Any) -> httpx.Response:
        try:
            response = self._client.request(method, self._url + path, **arguments)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise CommandError(FAILED, f"Cannot reach the server: {error}. Check --url.") from None
        kind = response.headers.get("content-type", "")
        if response.is_success and not kind.startswith("text/"):
            return response
        if kind != "application/problem+json":
            raise CommandError(FAILED, f"The server answered {response.status_code}. Is it Ogive?")
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise CommandError(FAILED, "The server needs one of its keys in OGIVE_API_KEY.")
        problem = response.json()
        if response.status_code == httpx.codes.UNPROCESSABLE_ENTITY:
            fault = problem["errors"][0]
            raise refusal(fault["field"], fault["message"], fault.get("choices", []))
        raise CommandError(REFUSED if response.is_client_error else FAILED, problem["detail"])
