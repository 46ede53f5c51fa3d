"""Reads and checks a multipart form with instruments' files."""

import asyncio
from collections.abc import AsyncGenerator
from typing import IO, Any, NamedTuple

from pydantic_core import from_json
from starlette.datastructures import FormData, Headers
from starlette.formparsers import MultiPartException, MultiPartParser

from ogive.readers import File, Upload
from ogive.schemas import limits
from ogive.schemas.files import FileOptions
from ogive_service.api.bodies import check_structure
from ogive_service.api.problems import malformed, refusing_faults

_FILE = {"type": "string", "format": "binary"}
# An empty field is ignored. Without this example, /docs would fill each in with "string".
_TEXT = {"type": "string", "example": ""}
_FIELDS = {
    "file": _FILE
    | {"description": "Text, a workbook, RDML or Allotrope JSON. Repeat for more plates"},
    "layout": _FILE | {"description": "A plate map, as a grid or a list"},
    "map_edits": _TEXT | {"description": "Changes to single wells of the map, as JSON"},
    "references": _FILE | {"description": "For a forecast: a finished run. Repeat for more"},
    "options": _TEXT | {"description": "The operation's options, as JSON"},
    "metadata": _TEXT | {"description": "A JSON object, echoed in the job"},
    "webhook_url": _TEXT,
    **dict.fromkeys(FileOptions.model_fields, _TEXT),
    "id_columns": _TEXT | {"description": "Separated by commas, or a JSON array"},
}
_SCHEMA = {"type": "object", "required": ["file"], "properties": _FIELDS}
REQUEST_BODY = {"required": True, "content": {"multipart/form-data": {"schema": _SCHEMA}}}

_MOST_PARTS = 50
_BLOCK_BYTES = 2**20


class Form(NamedTuple):
    upload: Upload
    fields: dict[str, Any]  # those that a JSON request has too


def parse_form(content_type: str, body: IO[bytes]) -> Form:
    return asyncio.run(_parse(Headers({"content-type": content_type}), body))


async def _parse(headers: Headers, body: IO[bytes]) -> Form:
    async def blocks() -> AsyncGenerator[bytes, None]:
        while block := body.read(_BLOCK_BYTES):
            yield block

    parser = MultiPartParser(
        headers, blocks(), max_files=limits.MAX_FILES + _MOST_PARTS, max_fields=_MOST_PARTS
    )
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError, LookupError) as error:
        raise malformed(400, "body", f"Must be a valid multipart form ({error!s:.80})") from None
    try:
        return await _interpret(form)
    finally:
        await form.close()


async def _interpret(form: FormData) -> Form:
    if unknown := sorted(form.keys() - _FIELDS.keys()):
        raise malformed(
            422, ascii(unknown[0][:40])[1:-1], f"Unknown field; use {', '.join(_FIELDS)}"
        )
    files, references = await _files(form, "file"), await _files(form, "references")
    if not files:
        raise _not_attached("file")
    parts: dict[str, bytes] = {}
    for name, part in form.multi_items():
        if name in ("file", "references"):
            continue
        content = part.encode() if isinstance(part, str) else await part.read()
        if name in parts and name != "id_columns":
            raise malformed(422, name, "Send it once")
        if content:  # a browser sends the fields that were left empty too
            parts[name] = parts[name] + b"," + content if name in parts else content

    texts: dict[str, Any] = {}
    for name, content in parts.items():
        if name != "layout":
            check_structure(name, content)  # sent as a file, a field can fill the whole body
            texts[name] = content.decode(errors="replace")
    if columns := texts.get("id_columns"):
        listed = [column.strip() for column in columns.split(",")]
        texts["id_columns"] = _json("id_columns", columns) if columns.startswith("[") else listed
    fields: dict[str, Any] = {
        name: _json(name, texts.pop(name)) for name in ("options", "metadata") if name in texts
    }
    if "webhook_url" in texts:
        fields["webhook_url"] = texts.pop("webhook_url")
    texts.pop("map_edits", None)
    with refusing_faults():
        reading = FileOptions.model_validate(texts)
    references = [each for each in references if each.data]
    upload = Upload(files, parts.get("layout"), reading, references, parts.get("map_edits"))
    return Form(upload, fields)


async def _files(form: FormData, name: str) -> list[File]:
    if any(part for part in form.getlist(name) if isinstance(part, str)):
        raise _not_attached(name)
    return [
        File(part.filename and part.filename[: limits.MAX_ID_LENGTH], await part.read())
        for part in form.getlist(name)
        if not isinstance(part, str)
    ]


def _not_attached(name: str) -> Exception:
    return malformed(422, name, f"Attach the instrument's file, as curl -F {name}=@NAME does")


def _json(name: str, text: str) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        raise malformed(422, name, f"Must be valid JSON ({error})") from None
