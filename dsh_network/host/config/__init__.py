"""Stored settings: one file, shared by every host and the command line."""

from dsh_network.host.config.snapshot import Config
from dsh_network.host.config.store import ConfigStore, Conflict, Saved

__all__ = ["Config", "ConfigStore", "Conflict", "Saved"]
