"""A file's contents, known by their first bytes. Its name plays no part."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from ogive.readers.messages import FileError, too_large
from ogive.readers.sheets import Sheet
from ogive.readers.text import Text, read_text
from ogive.schemas import limits

GZIP_SIGNATURE = b"\x1f\x8b"
ZIP_SIGNATURE = b"PK\x03\x04"
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # xls, and any workbook with a password


class Document:
    """Only the library for this file's format is loaded."""

    def __init__(self, data: bytes) -> None:
        if data.startswith(GZIP_SIGNATURE):
            with _unpacking():
                data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.MAX_GUNZIPPED_BYTES + 1)
            if len(data) > limits.MAX_GUNZIPPED_BYTES:
                raise too_large("the unpacked file", limits.MAX_GUNZIPPED_BYTES, "bytes")
        self.data = data

    @cached_property
    def archive(self) -> zipfile.ZipFile | None:
        if not self.data.startswith(ZIP_SIGNATURE):
            return None
        with _unpacking():
            archive = zipfile.ZipFile(io.BytesIO(self.data))
        if sum(part.file_size for part in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
            raise too_large("the unpacked workbook or archive", limits.MAX_UNPACKED_BYTES, "bytes")
        return archive

    @cached_property
    def text(self) -> Text | None:
        """None for a workbook."""
        is_workbook = self.data.startswith((ZIP_SIGNATURE, OLE_SIGNATURE))
        return None if is_workbook else read_text(self.data)

    @cached_property
    def sheets(self) -> list[Sheet]:
        """A text file is one sheet."""
        if self.text:
            return [self.text.sheet()]
        from ogive.readers.workbooks import read_workbook

        parts = self.archive.infolist() if self.archive else []
        return read_workbook(self.data, {part.filename: self.unpacked(part) for part in parts})

    def unpacked(self, part: zipfile.ZipInfo) -> bytes:
        """A part of the archive."""
        assert self.archive is not None
        # Other methods unpack without regard to the size that was declared.
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise FileError("file", "the file is packed in an unusual way; save it again")
        with _unpacking(), self.archive.open(part) as stream:
            return stream.read(part.file_size + 1)  # reaching the end verifies the checksum


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise FileError("file", f"the file is damaged ({error}); save it again") from None
