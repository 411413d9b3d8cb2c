"""Why a file is not read, and what to do about it."""

from dsh_network.protocol.errors import NetworkError

# The XML parser's own limit.
MAX_DEPTH = 256

_SAVE = "save it with web_download (dsh-network download)"


def not_a_document(what: str) -> NetworkError:
    return NetworkError("unsupported_type", f"non-text content-type: the body is {what}; {_SAVE}")


def scanned() -> NetworkError:
    return NetworkError(
        "unreadable", f"the PDF is scanned: its pages have no text layer, and fetch does no OCR; {_SAVE} and run OCR"
    )


def encrypted(format: str, lock: str = "needs a password") -> NetworkError:
    return NetworkError("unreadable", f"the {format} file is encrypted and {lock}; look for an open copy, or {_SAVE}")


def damaged(format: str, cause: str) -> NetworkError:
    return NetworkError("unreadable", f"the {format} file is damaged: {cause}; look for another copy, or {_SAVE}")


def legacy(format: str, successor: str) -> NetworkError:
    return NetworkError(
        "unreadable",
        f"the file is in the legacy {format} format, which is not read; {_SAVE} and convert it to {successor}",
    )


def too_large(cause: str) -> NetworkError:
    return NetworkError("too_large", f"the document is too large to read: {cause}; {_SAVE}")


def too_deep() -> NetworkError:
    return too_large(f"its content is nested too deeply (the limit is {MAX_DEPTH} levels)")
