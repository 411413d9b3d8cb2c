"""The engines as the settings page needs them."""

from collections.abc import Mapping

from dsh_network.host.plan import Json
from dsh_network.protocol.engines import ENGINES, Option
from dsh_network.protocol.engines.table import GITHUB_OPTIONS

# These are stored as fields of their own, not among their engine's options.
_OWN_FIELDS = {("github", "indexes"): "githubIndexes", ("github", "sort"): "githubSort"}


def declarations() -> list[Json]:
    return [
        {
            "id": engine.id,
            "title": engine.title,
            "description": engine.description,
            "origin": engine.origin,
            "hasOwnEndpoint": engine.id == "searxng",
            "credential": engine.credential,
            "keyNoun": engine.key_noun,
            "billed": engine.billed,
            "options": [
                option._asdict() | {"field": _OWN_FIELDS.get((engine.id, option.name))}
                for option in _options_of(engine.id)
            ],
        }
        for engine in ENGINES.values()
    ]


def complaints(engine_id: str, given: Mapping[str, object]) -> dict[str, str]:
    """What is wrong with each declared option's value. An empty one stands for the default."""
    found = {}
    for option in _options_of(engine_id):
        try:
            if given.get(option.name, "") != "":
                option.parse(given[option.name])
        except ValueError as error:
            found[option.name] = str(error)
    return found


def _options_of(engine_id: str) -> tuple[Option, ...]:
    if engine_id == "github":
        return GITHUB_OPTIONS
    return ENGINES[engine_id].options if engine_id in ENGINES else ()
