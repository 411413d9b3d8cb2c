import json

import pytest

from tests.convert.documents.files import refusal, text_of
from tests.support.corpus import CORPUS, needs_corpus

FOLDER = CORPUS / "documents"
ENTRIES = json.loads((FOLDER / "expect.json").read_text("utf-8")) if FOLDER.is_dir() else []


@needs_corpus
@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["file"])
def test_expectations_hold(entry):
    data = (FOLDER / entry["file"]).read_bytes()
    if "refusal" in entry:
        assert entry["refusal"] in refusal(data)
        return
    text = " ".join(text_of(data, 3_000_000).split())
    wanted = [
        each for key in ("mustInclude", "notesInclude", "footnotesInclude", "dates") for each in entry.get(key, ())
    ]
    assert [each for each in wanted if " ".join(each.split()) not in text] == []
