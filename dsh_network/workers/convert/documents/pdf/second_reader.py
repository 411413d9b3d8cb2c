"""pypdf: slower and blind to layout, but it mends broken files and gives text in the order in which it is stored."""

import logging
from functools import cached_property
from io import BytesIO
from typing import TYPE_CHECKING

from dsh_network.protocol.errors import NetworkError
from dsh_network.workers.convert.documents import refusals
from dsh_network.workers.convert.documents.pdf import forms

if TYPE_CHECKING:
    from pypdf import PdfReader

# pypdf takes about a second for each megabyte of a page's drawing commands.
MAX_CONTENT_BYTES = 3_000_000
# In thousandths of an em, in place of the font's own.
NARROW_SPACE = 100


class SecondReader:
    """Costs nothing, not even the import, until it is asked."""

    def __init__(self, data: bytes) -> None:
        self._data = data

    def summary(self) -> tuple[str, int]:
        """The title and the number of pages."""
        try:
            count = len(self._opened().pages)
            metadata = self._opened().metadata
        except (NetworkError, MemoryError):
            raise
        except Exception:
            count, metadata = 0, None
        if not count:
            raise refusals.damaged("PDF", "its list of pages is empty, corrupt or runs in a loop")
        return str((metadata and metadata.title) or ""), count

    def page_text(self, index: int, space_width: int | None = None) -> str | None:
        """None if the page cannot be read."""
        try:
            page = self._opened().pages[index]
            content = page.get_contents()
            if content is not None and len(content.get_data()) > MAX_CONTENT_BYTES:
                return None
            return page.extract_text(space_width=space_width).strip()
        except Exception:
            return None

    def entries(self, index: int) -> list[forms.Entry]:
        try:
            annotations = self._opened().pages[index].annotations or ()
            return list(forms.entries([found for each in annotations if isinstance(found := each.get_object(), dict)]))
        except Exception:
            return []

    def has_picture(self, index: int) -> bool:
        try:
            return len(self._opened().pages[index].images) > 0
        except Exception:
            return False

    def excerpt(self, indexes: list[int]) -> bytes | None:
        """A PDF of these pages alone."""
        from pypdf import PdfWriter

        writer, written = PdfWriter(), BytesIO()
        try:
            for index in indexes:
                writer.add_page(self._opened().pages[index], excluded_keys=["/Annots", "/B"])
            writer.write(written)
        except Exception:
            return None
        return written.getvalue()

    def _opened(self) -> "PdfReader":
        if isinstance(self._reader, NetworkError):
            raise self._reader.with_traceback(None)
        return self._reader

    @cached_property
    def _reader(self) -> "PdfReader | NetworkError":
        from pypdf import PdfReader

        logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it remarks on every oddity
        try:
            reader = PdfReader(BytesIO(self._data))
            return refusals.encrypted("PDF") if reader.is_encrypted and not reader.decrypt("") else reader
        except NotImplementedError:
            return refusals.encrypted("PDF", "locked by a certificate or DRM")
        except Exception:
            return refusals.damaged("PDF", "it is cut short or corrupt")
