"""The corpus is other people's work and lies outside the repository. Tests that need it skip without it."""

import os
from pathlib import Path

import pytest

CORPUS = Path(os.environ.get("DSH_NETWORK_CORPUS") or Path(__file__).parents[3] / "shared" / "corpus")

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus is absent; set DSH_NETWORK_CORPUS")
