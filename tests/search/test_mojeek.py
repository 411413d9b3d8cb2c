"""mojeek-free and mojeek-login against a site whose challenges the `altcha` package makes and checks."""

import json
import os
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from dsh_network.workers.search import cookie_file
from dsh_network.workers.search.cookie_file import Cookie
from tests.search.stand_ins import Mojeek, StandIns
from tests.support.server import CLI, running_server, variables, wait_until

CHALLENGE = "/captcha/challenge"
# As the first release wrote it, with a field that a later one might add.
FIRST_FORMAT = """{
  "cookies": {
    "https://www.mojeek.com": {
      "cookie": "chllg=eyJvayI6dHJ1ZX0%3D.abc",
      "expiresAt": 4102444800
    }
  },
  "later": 1
}
"""


def test_one_solve_serves_all_who_wait_even_after_the_first_has_gone(mojeek):
    mojeek.engines.search(chain="bing", query="start the worker")
    mojeek.may_challenge.clear()
    with ThreadPoolExecutor(11) as pool:
        first = pool.submit(mojeek.search, "-t", 3000)
        wait_until(lambda: mojeek.count(CHALLENGE))
        crowd = [pool.submit(mojeek.search, "-t", 60_000, query=f"trio {number}") for number in range(10)]
        assert first.result()["errorCode"] == "timeout"
        mojeek.may_challenge.set()
        assert {each.result()["summary"] for each in crowd} == {"3 sources from mojeek-free"}
    assert (mojeek.count(CHALLENGE), mojeek.count("/search")) == (1, 10)


def test_the_solvers_start_while_the_challenge_is_fetched(origin):
    with running_server(pow_workers=2) as server, ThreadPoolExecutor() as pool:
        mojeek = Mojeek(StandIns(origin, server))
        mojeek.may_challenge.clear()
        call = pool.submit(mojeek.search, "-t", 60_000, search_timeout_ms=60_000)
        wait_until(lambda: len(server.pids("mojeek_pow")) == 2)
        mojeek.may_challenge.set()
        assert call.result()["status"] == "ok"


def test_a_challenge_page_is_met_by_one_solve_and_one_repeat(mojeek):
    assert mojeek.search()["status"] == "ok"
    mojeek.cookies.clear()
    entry = mojeek.search()
    assert (entry["status"], entry["attempts"]) == ("ok", [])
    assert (mojeek.count(CHALLENGE), mojeek.count("/search")) == (2, 3)

    mojeek.honours_cookies = False
    assert [mojeek.search()["errorCode"] for _ in range(2)] == ["engine_blocked"] * 2
    assert (mojeek.count(CHALLENGE), mojeek.count("/search")) == (3, 5)


@pytest.mark.parametrize(("path", "searches"), [("/search", 1), (CHALLENGE, 0)])
def test_a_403_means_rest_and_not_a_new_cookie(mojeek, path, searches):
    mojeek.engines.reply("mojeek-free", "<title>403 - Forbidden</title>", 403, path=path)
    for entry in mojeek.search(), mojeek.search(query="another"):
        assert (entry["errorCode"], "blocked" in entry["summary"]) == ("engine_blocked", True)
        assert entry["retryAfterMs"] > 200_000
    assert (mojeek.count(CHALLENGE), mojeek.count("/search")) == (1, searches)


@pytest.mark.parametrize("given", ["chllg=mine", "mine"])
def test_the_operators_cookie_is_used_until_it_is_refused(mojeek, given):
    mojeek.cookies.add("chllg=mine")
    assert (mojeek.search(mojeek_cookie=given)["status"], mojeek.count(CHALLENGE)) == ("ok", 0)
    mojeek.cookies.clear()
    assert [mojeek.search(mojeek_cookie=given)["status"] for _ in range(2)] == ["ok"] * 2
    assert (mojeek.count(CHALLENGE), mojeek.count("/search")) == (1, 4)


def test_login_always_solves_and_searches_use_its_cookie(mojeek):
    first, second = (mojeek.engines.server.invoke("mojeek-login", env=mojeek.engines.env()) for _ in range(2))
    assert {first["cookie"], second["cookie"]} == mojeek.cookies
    assert (len(mojeek.cookies), second["counter"], second["powAttempts"] > 0) == (2, 37, True)
    assert datetime.fromisoformat(second["expiresAt"]).timestamp() == mojeek.expires_at
    assert "chllg" not in json.dumps(mojeek.search())
    assert mojeek.engines.seen("mojeek-free", "/search")[0].headers["cookie"] == second["cookie"]


@pytest.mark.parametrize(
    ("path", "body", "status", "code"),
    [
        (CHALLENGE, '{"challenge": "abc", "maxnumber": 5}', 200, "engine_layout"),
        (CHALLENGE, '{"parameters": {"algorithm": "SCRYPT"}}', 200, "proof_refused"),
        ("/captcha/verify", '{"ok": false}', 400, "engine_failed"),
        ("/captcha/verify", '{"ok": true}', 200, "engine_failed"),
    ],
)
def test_a_login_that_fails_says_why(mojeek, path, body, status, code):
    mojeek.engines.reply("mojeek-free", body, status, path=path)
    entry = mojeek.engines.server.invoke("mojeek-login", env=mojeek.engines.env())
    assert (entry["kind"], entry["errorCode"], entry["cookie"]) == ("mojeek-login", code, "")


def test_the_cookie_outlives_a_one_shot_run(mojeek, tmp_path):
    env = {**os.environ, **mojeek.engines.env(), **variables(state_dir=tmp_path / "new")}
    for _ in range(2):
        subprocess.run([*CLI, "search", "-q", "trio", "--engine", "mojeek-free"], env=env, check=True)
    assert (mojeek.count(CHALLENGE), mojeek.count("/search")) == (1, 2)
    (file,) = (tmp_path / "new").iterdir()
    assert sys.platform == "win32" or stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_folder_that_cannot_be_written_costs_only_a_warning(origin, tmp_path):
    (tmp_path / "file").touch()
    with running_server(state_dir=tmp_path / "file") as server:
        entry = Mojeek(StandIns(origin, server)).search()
    assert entry["status"] == "ok"
    assert "DSH_NETWORK_STATE_DIR" in entry["warnings"][0]


def test_a_failed_solve_is_not_repeated_faster_than_the_pace(origin):
    with running_server(engine_pace_ms={"mojeek-free": 600_000}) as server:
        mojeek = Mojeek(StandIns(origin, server))
        mojeek.engines.reply("mojeek-free", "", 500, path=CHALLENGE)
        assert [mojeek.search()["errorCode"] for _ in range(3)] == ["engine_failed"] * 3
    assert mojeek.count(CHALLENGE) == 1


def test_the_first_releases_file_opens_and_survives_a_save(tmp_path):
    path = cookie_file.path_in(str(tmp_path))
    assert path.name == "mojeek-cookie.json"
    path.write_text(FIRST_FORMAT)
    cookie_file.save(path, "https://gateway.example", other := Cookie("chllg=other", 4102444801))
    assert cookie_file.load(path, "https://www.mojeek.com") == ("chllg=eyJvayI6dHJ1ZX0%3D.abc", 4102444800)
    assert cookie_file.load(path, "https://gateway.example") == other
    assert json.loads(path.read_text())["later"] == 1


@pytest.mark.parametrize("content", [b"", b"\xff", b"[]", b'{"cookies": 5}', b'{"cookies": {"e": {"cookie": 5}}}'])
def test_a_damaged_file_or_an_expired_cookie_counts_as_none(tmp_path, content):
    (path := tmp_path / "cookie.json").write_bytes(content)
    assert cookie_file.load(path, "e") is None
    cookie_file.save(path, "e", Cookie("chllg=old", time.time() - 1))
    assert cookie_file.load(path, "e") is None
