"""Checks a JSON reply against a JSON Schema. A `$ref` is never fetched."""

import json
from functools import lru_cache
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

# Enough to show the pattern when every row of a long list fails alike.
MAX_FINDINGS = 20
# The library's messages quote the failing value, which may be the whole reply.
MAX_FINDING_CHARS = 240
KEPT_SCHEMAS = 16


def check(reply: str | None, schema: str) -> tuple[str, ...]:
    """Where the reply fails, or why it cannot be checked. Empty if it is valid. `reply` is None for a binary body."""
    try:
        validator = _validator(schema)
    except SchemaError as error:
        return (f"the schema is invalid at {_finding(error)}",)
    except (ValueError, RecursionError) as error:
        return (f"the schema is invalid: it is not JSON ({error})",)
    if not reply:
        return (f"the reply is not JSON: it is {'binary' if reply is None else 'empty'}",)
    try:
        value = _parse(reply)
    except (ValueError, RecursionError) as error:
        return (f"the reply is not JSON: {error}",)
    try:
        errors = list(islice(validator.iter_errors(value), MAX_FINDINGS + 1))
    except Unresolvable as error:
        return (_short(f"the schema's $ref {error.ref!r} is not inside it, and a $ref is never fetched"),)
    except RecursionError:
        return ("the reply cannot be checked: it is nested too deeply, or the schema's $ref goes in a circle",)
    except Exception as error:  # a `$ref` can lead to a part that was never checked; the reply must still come back
        return (_short(f"the schema cannot be applied to this reply: {type(error).__name__}: {error}"),)
    findings = tuple(_finding(best_match([error]) or error) for error in errors[:MAX_FINDINGS])
    return (*findings, f"… and more; these are the first {MAX_FINDINGS}") if errors[MAX_FINDINGS:] else findings


@lru_cache(KEPT_SCHEMAS)
def _validator(text: str) -> Validator:
    schema = _parse(text)
    names_draft = isinstance(schema, dict) and isinstance(schema.get("$schema"), str)
    draft = validator_for(schema, Draft202012Validator) if names_draft else Draft202012Validator
    draft.check_schema(schema)
    return draft(schema, registry=Registry())  # the library's default registry fetches


def _parse(text: str) -> Any:
    """Not orjson, which turns a long integer into a float."""
    return json.loads(text, parse_constant=_refuse)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is no JSON value")


def _finding(error: ValidationError | SchemaError) -> str:
    return _short(f"{error.json_path}: {error.message}")


def _short(finding: str) -> str:
    half = MAX_FINDING_CHARS // 2
    finding = finding if len(finding) <= MAX_FINDING_CHARS else f"{finding[:half]}…{finding[-half:]}"
    return finding.encode(errors="replace").decode()
