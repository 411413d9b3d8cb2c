"""The errors that a Python caller catches. Each is a NetworkError, whose `code` says more."""

from typing import Any

from dsh_network.protocol.errors import ErrorCode, NetworkError


class CallError(NetworkError):
    """A call that failed."""

    attempts: tuple[dict[str, str], ...] = ()  # each engine or stage that was tried, with its error


class InputError(CallError):
    """The call itself is wrong, or names a cache id that has expired."""


class BlockedError(CallError):
    """A guard or a setting refused the call."""


class OriginError(CallError):
    """The origin could not be reached, or its answer is an error."""


class DeadlineError(CallError):
    """The time ran out."""


class ContentError(CallError):
    """The body is too large, cannot be read, or cannot be saved."""


class SearchError(CallError):
    """No engine gave hits."""


class ServerError(CallError):
    """The supervisor is overloaded, gone or at fault."""


_CODES: dict[type[CallError], tuple[ErrorCode, ...]] = {
    InputError: ("usage", "bad_url", "bad_input", "unknown_cache_id", "no_workspace", "unknown_engine"),
    BlockedError: ("blocked_address", "blocked_host", "blocked_redirect", "blocked_robots"),
    OriginError: ("dns", "connect", "tls", "proxy", "bad_redirect", "bad_response", "http_status", "rate_limited"),
    DeadlineError: ("timeout",),
    ContentError: ("too_large", "unsupported_type", "unreadable", "executable", "empty", "disk"),
    SearchError: ("no_results", "engine_blocked", "engine_key", "engine_layout", "engine_failed", "proof_refused"),
}
_TYPES = {code: kind for kind, codes in _CODES.items() for code in codes}


def error_of(entry: dict[str, Any]) -> CallError:
    """The error that a failed entry stands for."""
    code = entry.get("errorCode", "internal")
    error = _TYPES.get(code, ServerError)(code, entry["summary"], entry.get("retryable"), entry.get("retryAfterMs"))
    error.attempts = tuple(entry["attempts"])
    return error
