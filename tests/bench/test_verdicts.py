"""The harness counts a wrong answer as wrong, in wrk's Lua and in Python alike."""

import contextlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bench import caller, wrk
from bench.jobs import CACHED, Job, learn_fetch, new_each_time
from bench.port import Port, fetch_argv
from bench.scenarios.rivals import text_verdict

needs_wrk = pytest.mark.skipif(not shutil.which("wrk"), reason="wrk is not installed")

URL = new_each_time("http://127.0.0.1:1/page")
TEXT = "Les mots de la page, où l'on écrit. " * 20
# verdict: what spoils a right entry
FAULTS = {
    "right": {},
    "overloaded": {"errorCode": "overloaded"},
    "error status": {"statusCode": 404},
    "not asked for": {"finalUrl": "http://127.0.0.1:1/other"},
    "cache hit": {"warnings": [CACHED]},
    "wrong text": {"content": TEXT.replace("mots", "noms")},
}
CUT_SHORT = {"content": TEXT[:100]}


def envelope(job, fault):
    entry = {"content": TEXT, "warnings": [], "statusCode": 200, "finalUrl": job["argv"][2]} | fault
    reply = {"ok": "errorCode" not in entry, "results": [entry]}
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode()


@contextlib.contextmanager
def stand_in(faults):
    """Yields its port, and a job learnt from a right answer. Then it spoils its answers with `faults`, in turn."""
    spoilers = [{}]

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def handle(self):
            with contextlib.suppress(OSError, ValueError):  # wrk ends by hanging up
                super().handle()

        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            lines = [envelope(job, spoiler) for job, spoiler in zip(asked.get("jobs", [asked]), spoilers, strict=False)]
            body = b"".join(line + b"\n" for line in lines) if "jobs" in asked else lines[0]
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            job, _ = learn_fetch(Port(0, server.server_port), URL)
            spoilers[:] = faults
            yield server.server_port, job
        finally:
            server.shutdown()


def wrk_until_answered(port, job, **shape):
    for seconds in (1, 3, 10):
        if (tally := wrk.run(port, [job], seconds, connections=1, **shape)).verdicts.total():
            break
    return tally


@pytest.mark.parametrize(("verdict", "fault"), [*FAULTS.items(), ("wrong text", CUT_SHORT)])
def test_the_python_generator_names_each_fault(verdict, fault):
    with stand_in([fault]) as (port, job):
        tally = caller.counted(port, [job], 5, 2, 60)
    assert +tally.verdicts == {verdict: 5}
    assert (tally.rate > 0) == (tally.p99_ms is not None) == (verdict == "right")


@needs_wrk
def test_wrk_names_each_fault_and_each_missing_line_of_a_batch():
    faults = [*FAULTS.values(), CUT_SHORT]
    with stand_in(faults) as (port, job):
        tally = wrk_until_answered(port, job, batch_size=len(faults) + 1)
    batches = tally.right
    assert batches
    assert +tally.verdicts == dict.fromkeys([*FAULTS, "no envelope"], batches) | {"wrong text": 2 * batches}


@needs_wrk
@pytest.mark.parametrize("verdict", ["right", "cache hit"])
def test_wrk_judges_single_calls(verdict):
    with stand_in([FAULTS[verdict]]) as (port, job):
        assert list(+wrk_until_answered(port, job).verdicts) == [verdict]


def test_the_servers_own_cache_hit_is_right_only_where_the_url_is_not_new(server, origin):
    port, url = Port(0, server.port), new_each_time(origin.serve("/page", f"<p>{TEXT}</p>"))
    job, _ = learn_fetch(port, url)
    argv = json.loads(job.body("7"))["argv"]
    miss, hit = port.reply(*argv), port.reply(*argv)
    assert (job.verdict(miss, "7"), job.verdict(hit, "7")) == ("right", "cache hit")
    assert Job(fetch_argv(argv[2]), "finalUrl", argv[2], job.mark, job.size).verdict(hit, "7") == "right"


def test_an_mcp_answer_must_be_its_own_page():
    first = f"Paged: showing a part. To read on, call the tool again with these arguments.\n\nContent:\n{TEXT}"
    answers = first, first.replace("mots", "noms"), f"{first}\n{CACHED}", ""
    assert [text_verdict(answer, first) for answer in answers] == ["right", "wrong text", "cache hit", "failed"]
