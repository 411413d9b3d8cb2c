import re
from pathlib import Path

from dsh_network import host

SCRIPTS = {path.name: path.read_text("utf-8") for path in Path(host.__file__).parent.glob("*/static/*.js")}
STRING = r'"([^"]+)"'
PLACE = r"\{\w+\}"


def test_every_text_has_its_chinese_and_none_is_left_over():
    pairs = re.findall(rf'^  "?(.+?)"?:\s+{STRING},$', SCRIPTS["chinese.js"], re.MULTILINE)
    code = "\n".join(SCRIPTS.values())
    used = re.findall(rf"\bt\(\s*{STRING}", code) + re.findall(
        rf'(?<!function )counted\([^"]+"[^"]+",\s+{STRING}', code
    )
    assert sorted(english for english, _ in pairs) == sorted(set(used))
    for english, chinese in pairs:
        assert sorted(re.findall(PLACE, english)) == sorted(re.findall(PLACE, chinese))
