"""The server names its remedies as flags. A Python caller has keywords instead, and a model has parameters."""

import re

from dsh_network.host.config.fields import GUARDS
from dsh_network.protocol.argv import FLAGS

# After a space, so never inside a URL that a message quotes.
_FLAG = re.compile(r"(?<= )--?[a-z][a-z-]*")
_HELP = "; see --help"

_RENAMED = {"timeout_ms": "timeout", "max_results": "count", "json_schema": "schema"}
_KEYWORDS = {
    name: _RENAMED.get(flag.field, flag.field) if flag.metavar else f"{flag.field}=True"
    for flag in FLAGS
    for name in flag.names
}
_PARAMETERS = _KEYWORDS | {"-t": "timeoutSec", "--content-type": "contentType", "--fresh": "fresh: true"}
_FOR_THE_USER = {
    f"use --{lift.replace('_', '-')}": f"ask the user to turn off {guard}" for guard, lift in GUARDS.items()
}
_LONGER = "; allow more with -t"
_SAVE = re.compile(r"save it with web_download( \(dsh-network download\))?")


def for_python(message: str) -> str:
    return _respelt(message, _KEYWORDS)


def for_model(message: str, tool: str, can_download: bool) -> str:
    """With no advice that the model cannot follow."""
    for advice, instead in _FOR_THE_USER.items():
        message = message.replace(advice, instead)
    if tool != "http_request":
        message = message.replace(_LONGER, "")
    save = "save it with web_download" if can_download else "the user can turn on web_download to save it"
    return _respelt(_SAVE.sub(save, message), _PARAMETERS)


def _respelt(message: str, names: dict[str, str]) -> str:
    return _FLAG.sub(lambda flag: names.get(flag[0], flag[0]), message.removesuffix(_HELP))
