"""Every search engine, declared once. Help, `doctor`, the settings page and the search worker derive from this."""

from dsh_network.protocol.engines.options import Option
from dsh_network.protocol.engines.table import ENGINES, Engine
from dsh_network.protocol.settings import CallSettings

__all__ = ["ENGINES", "Engine", "Option", "entry_for", "key_for", "normalise_id"]


def normalise_id(text: str) -> str:
    """The one spelling of an engine id. It may still be unknown."""
    return text.strip().lower()


def entry_for(engine_id: str, by_engine: dict[str, object]) -> object:
    """An engine's entry in a setting that is a JSON object by engine id, or None."""
    return next((value for name, value in by_engine.items() if normalise_id(name) == engine_id), None)


def key_for(engine_id: str, settings: CallSettings) -> str:
    """The engine's key, token or cookie. Empty if it has none, or takes none."""
    engine = ENGINES.get(normalise_id(engine_id))
    if engine is None or not engine.key_field:
        return ""
    mapped = entry_for(engine.id, settings.search_engine_api_keys)
    key: str = (mapped.strip() if isinstance(mapped, str) else "") or getattr(settings, engine.key_field)
    return key
