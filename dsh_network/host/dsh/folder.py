"""The folder for `dsh plugin add`: a few small files that point dsh at this Python and at the shim in this package."""

import hashlib
import json
import os
import sys
from pathlib import Path
from string import Template

import platformdirs

from dsh_network.protocol import VERSION
from dsh_network.protocol.errors import NetworkError
from dsh_network.runtime.blobs import disk_error

_HERE = Path(__file__).parent
_TEMPLATES = _HERE / "plugin"
_SHIM = _HERE / "shim" / "plugin.mjs"
# Marks a folder as ours to overwrite.
_SIGNATURE = b"Written by `dsh-network dsh-plugin`"


def default_folder() -> Path:
    """One for each Python environment, so that a second installation never takes over the first one's dsh."""
    environment = hashlib.sha256(os.fsencode(sys.prefix)).hexdigest()[:8]
    return platformdirs.user_data_path("dsh-network", appauthor=False) / f"dsh-plugin-{environment}"


def write_plugin(folder: Path) -> None:
    facts = {"version": VERSION, "python": json.dumps(sys.executable), "shim": json.dumps(_SHIM.absolute().as_uri())}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not _is_ours(folder):
            raise NetworkError("usage", f"{folder} holds other files; give an empty or new folder")
        for template in _TEMPLATES.iterdir():
            text = Template(template.read_text("utf-8")).substitute(facts).encode()
            target = folder / template.name
            # A running dsh reloads the plugin when a file is touched.
            if not (target.exists() and target.read_bytes() == text):
                target.write_bytes(text)
    except OSError as error:
        raise disk_error(error) from None


def _is_ours(folder: Path) -> bool:
    entry = folder / "index.js"
    return _SIGNATURE in entry.read_bytes() if entry.exists() else not any(folder.iterdir())
