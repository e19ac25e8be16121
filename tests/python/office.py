"""Drives the real `docket` and `standins` binaries, on loopback only."""

import base64
import csv
import json
import os
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN_DIR = Path(os.environ.get("DOCKET_BIN_DIR", ROOT / "target/debug"))

# Only turns a hang into an error. No test passes or fails by being quick.
HANG_SECONDS = 240

_WITHOUT_PROXIES = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def http(method, url, body=None, headers=None):
    """Returns the status and the body. A dict is sent as JSON."""
    headers = dict(headers or {})
    if isinstance(body, dict):
        body = json.dumps(body)
        headers.setdefault("content-type", "application/json")
    data = body.encode() if isinstance(body, str) else body
    request = urllib.request.Request(url, data, headers, method=method)
    try:
        answer = _WITHOUT_PROXIES.open(request, timeout=HANG_SECONDS)
    except urllib.error.HTTPError as refusal:
        answer = refusal
    with answer:
        return answer.status, answer.read()


def wait_for(what, look):
    """Returns the first true answer of `look`."""
    deadline = time.monotonic() + HANG_SECONDS
    while not (answer := look()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.05)
    return answer


class StandIns:
    """Slack, Google, the models, a webhook receiver and the sample bills, on one port."""

    def __enter__(self):
        self.process = subprocess.Popen([BIN_DIR / "standins"], stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().strip()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def fetch(self, path, body=None):
        """GETs `/_control/<path>`, or POSTs the body there."""
        status, answer = http(
            "GET" if body is None else "POST", f"{self.url}/_control/{path}", body
        )
        assert status < 300, answer
        return answer

    def control(self, path, body=None):
        return json.loads(self.fetch(path, body) or "null")

    def bill(self, vendor="Acme Gas Ltd", **fields):
        """Invoice 0042 of 2026-03-04 for 119.00 EUR, but for the fields of `samples::Order`."""
        return self.fetch("samples", {"vendor": vendor, **fields})

    def nth_bill(self, index):
        return self.fetch(f"samples/{index}")

    def shoebox(self, name):
        return self.fetch(f"samples/shoebox/{name}")


class Slack:
    def __init__(self, standins):
        self.standins = standins
        settings = standins.control("slack/settings")
        self.channel = settings["channel"]
        self.env = {
            "DOCKET_SLACK_API_URL": settings["api_url"],
            "DOCKET_SLACK_SIGNING_SECRET": settings["signing_secret"],
            "DOCKET_SLACK_BOT_TOKEN": settings["bot_token"],
        }

    def do(self, action, **order):
        """Any POST of the stand-in's control API, such as `click`, `submit` or `fail`."""
        return self.standins.control(f"slack/{action}", order)

    def share(self, files, **order):
        """Puts `{name: bytes}` in the channel. Docket hears of it once the `request` is sent."""
        files = [{"name": n, "base64": base64.b64encode(b).decode()} for n, b in files.items()]
        return self.do("share", files=files, **order)

    def state(self):
        return self.standins.control("slack/state")

    def replies(self, shared):
        return [post for post in self.state()["posts"] if post["thread_ts"] == shared["ts"]]

    def reply(self, shared, saying=""):
        """Waits for the reply in that thread to show this text."""

        def look():
            return next((post for post in self.replies(shared) if saying in post["shown"]), None)

        return wait_for(f"a reply saying {saying!r}", look)


class Docket:
    def __init__(self, folder):
        self.folder = folder
        self.data = folder / "books"
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "USER": "clerk",
            "DOCKET_DIGEST_HOUR": "off",
            "DOCKET_RATES_URL": "none",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.started:
            process.kill()
            process.wait()

    def save(self, name, contents):
        path = self.folder / "inbox" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        return path

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        command = [BIN_DIR / "docket", "--data", self.data, *arguments]
        self.started.append(subprocess.Popen(command, env=self.env, cwd=self.folder, **options))
        return self.started[-1]

    def run(self, *arguments, status=0, **options):
        """Runs to the end, and checks the exit status unless that is None."""
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=HANG_SECONDS)
        assert status in (None, process.returncode), f"exit {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def json(self, *arguments, **options):
        lines = self.run(*arguments, "--json", **options).stdout.split("\n")
        return [json.loads(line) for line in lines if line]

    def file(self, name, contents, **options):
        [line] = self.json("file", self.save(name, contents), **options)
        return line

    def serve(self, *arguments, **options):
        log = self.folder / "serve.log"
        with log.open("a") as output:
            listen = ("--listen", "127.0.0.1:0")
            process = self.start("serve", *listen, *arguments, stderr=output, **options)
        line = process.stdout.readline()
        assert line.startswith("Listening on "), log.read_text()
        return Server(process, line.split()[-1], log)

    def ledger(self):
        path = self.data / "ledger.csv"
        if not path.exists():
            return []
        with path.open(encoding="utf-8-sig", newline="") as rows:
            return list(csv.DictReader(rows))

    def filed(self, folder="filed"):
        files = (path for path in (self.data / folder).rglob("*") if path.is_file())
        return sorted(str(path.relative_to(self.data)) for path in files)


class Server:
    def __init__(self, process, url, log):
        self.process, self.url, self.log = process, url, log

    def send(self, request):
        """Posts one of the stand-in Slack's signed requests. Returns the status and the body."""
        return http("POST", self.url + request["path"], request["body"], request["headers"])

    def hear(self, shared):
        assert self.send(shared["request"])[0] == 200
        return shared
