"""The two places where the API runs, behind one face."""

import base64
import contextlib
import gzip
import json
import os
import signal
import sqlite3
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

from stacktools.emulator import run_emulator
from stacktools.http import request
from stacktools.processes import binary, wait_for
from stacktools.stack import deploy_in_place

SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()
PHONE = "+12025550143"

CONFIG = """
signing_secret = "$SECRET"

[channels.office]
slack = "$CHANNEL"
min_level = "warning"

[channels.pager]
webhook = "$HOOKS/pager"
min_level = "warning"

[channels.phone]
sms = "$PHONE"
min_level = "error"

[[workflows]]
name = "orders"
on = "order.*"
when = "data.total >= 100"
steps = [
    { name = "book", call.url = "$HOOKS/{{ data.id }}/book" },
    { name = "tell", notify.message = "Order {{ data.id }} is booked." },
    { name = "ship", call.url = "$HOOKS/{{ data.id }}/ship", call.json.to = "{{ data.to }}" },
]

[[workflows]]
name = "accounting"
on = "document.*"
steps = [{ name = "send", call.url = "$HOOKS/{{ data.record }}" }]
"""


def unique():
    """Tests share a site, so each names its own things."""
    return uuid.uuid4().hex


def command_of(process_id):
    ps = ["ps", "-ww", "-o", "command=", "-p", str(process_id)]
    return subprocess.run(ps, capture_output=True, text=True).stdout.strip()


class Client:
    def __init__(self, url, key):
        self.url, self.key = url, key

    def send(self, method, path, body=b"", headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        kind = "application/json" if body.startswith(b"{") else "application/octet-stream"
        usual = {"authorization": f"Bearer {self.key}", "content-type": kind}
        return request(method, self.url + path, body, usual | (headers or {}))

    def post(self, path, body=b"", headers=None):
        return self.send("POST", path, body, headers)

    def get(self, path):
        answer = self.send("GET", path)
        assert answer.status == 200, answer.body
        return answer.json()

    def when(self, path, holds):
        """The resource, once `holds` is true of it."""
        return wait_for(path, lambda: next(filter(holds, [self.get(path)]), None))


class Site:
    """Subclasses give `url`, `environment`, `rows`, `texts` and the two ways to crash and sweep."""

    def __init__(self, standins):
        self.standins = standins
        values = {
            "$SECRET": SECRET,
            "$PHONE": PHONE,
            "$CHANNEL": standins.settings["channel"],
            "$HOOKS": f"{standins.url}/hooks",
        }
        self.config = CONFIG
        for name, value in values.items():
            self.config = self.config.replace(name, value)

    def docket(self, *arguments, status=0, **variables):
        """Returns standard output or, after a failure that printed none, the error."""
        command, env = [binary("docket"), *arguments], self.environment | variables
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout or done.stderr

    def client(self, *flags, name=None):
        [key] = self.docket("keys", "create", name or unique(), *flags).splitlines()
        return Client(self.url, key)

    def streams(self, kind, mentioning):
        """The facts of streams by key, read from the database itself."""
        return {
            key: json.loads(state)["facts"]
            for key, state, _ in self.rows()
            if state and key.startswith(f"{kind}/") and mentioning in state
        }

    def states(self, kind, mentioning):
        return list(self.streams(kind, mentioning).values())

    def entries(self, stream):
        return [json.loads(body) for key, _, body in self.rows() if body and key == stream]

    def calls(self, prefix):
        calls = request("GET", f"{self.standins.url}/_control/webhooks/calls").json()
        return [call for call in calls if call["path"].startswith(f"/hooks/{prefix}")]

    def fail_calls(self, path, trouble, times):
        order = json.dumps({"path": f"/hooks/{path}", "trouble": trouble, "times": times}).encode()
        url = f"{self.standins.url}/_control/webhooks/fail"
        assert request("POST", url, order, {"content-type": "application/json"}).status == 200


class Server(Site):
    """`docket serve`, on SQLite."""

    def __init__(self, standins, folder, closing):
        super().__init__(standins)
        self.folder, self.closing = folder, closing
        (folder / "docket.toml").write_text(self.config)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("AWS_", "DOCKET_"))}
        # Commands get no DOCKET_CONFIG: the folder remembers the server's.
        self.environment = inherited | {
            "DOCKET_DATA": str(folder / "books"),
            "DOCKET_OCR_MODELS": "none",
            "DOCKET_SLACK_API_URL": standins.settings["api_url"],
            "DOCKET_SLACK_BOT_TOKEN": standins.settings["bot_token"],
        }
        _, self.url = self.serve()

    def serve(self):
        process = subprocess.Popen(
            [binary("docket"), "serve", "--json", "--listen=127.0.0.1:0", "--sweep-every=86400"],
            env=self.environment | {"DOCKET_CONFIG": str(self.folder / "docket.toml")},
            stdout=subprocess.PIPE,
            stderr=self.closing.enter_context((self.folder / "serve.log").open("ab")),
        )
        self.closing.enter_context(process)
        self.closing.callback(process.kill)
        return process, json.loads(process.stdout.readline())["listening"]

    def sql(self, statement):
        path = self.folder / "books/docket.sqlite"
        with contextlib.closing(sqlite3.connect(path, timeout=60)) as database:
            return database.execute(statement).fetchall()

    def rows(self):
        return self.sql(
            "SELECT key, state, NULL FROM heads UNION ALL SELECT key, NULL, body FROM entries"
        )

    def sweep_until(self, is_done):
        """A server sweeps as it starts, and several may share a folder."""
        self.serve()
        wait_for("the sweep", is_done)

    def crash_while_answering(self, client, body):
        """A second server is stopped at its first enqueue, and then killed."""
        process, url = self.serve()
        self.sql("CREATE TRIGGER jam BEFORE INSERT ON jobs BEGIN SELECT RAISE(ABORT, 'jam'); END")
        assert Client(url, client.key).post("/v1/events", body).status == 503
        process.kill()
        process.wait()
        self.sql("DROP TRIGGER jam")

    def texts(self):
        """None, since there is no SNS here."""


class Deployment(Site):
    """template.yaml on MiniStack."""

    def __init__(self, standins, folder, closing):
        super().__init__(standins)
        emulator = closing.enter_context(run_emulator(folder))
        parameters = {"SlackApiUrl": standins.settings["api_url"], "TextMessages": "yes"}
        self.stack = deploy_in_place(emulator, "api", parameters, {"DOCKET_OCR_MODELS": "none"})
        self.stack.stop_schedule()
        self.stack.allow_plain_http()
        self.stack.put_secret("slack-bot-token", standins.settings["bot_token"])
        packed = base64.b64encode(gzip.compress(self.config.encode())).decode()
        self.stack.put_secret("config", f"gzip:{packed}")
        self.url = self.stack.url
        self.environment = emulator.environment | {"DOCKET_STACK": "api"}

    def rows(self):
        names = ("stream", "state", "body")
        return [[item.get(name, {}).get("S") for name in names] for item in self.stack.items()]

    def sweep_until(self, is_done):
        """A stack's sweep leaves work alone until it is a minute overdue."""
        wait_for("the sweep", lambda: self.stack.sweep() or time.sleep(3) or is_done())

    def crash_while_answering(self, client, body):
        """The ingress is killed during its first enqueue."""
        self.stack.drain()
        with ThreadPoolExecutor(1) as pool:
            with self.stack.emulator.holding("sqs:SendMessage *") as is_held:
                answer = pool.submit(client.post, "/v1/events", body)
                wait_for("the ingress to enqueue", is_held)
                for process_id in self.stack.process_ids("Ingress"):
                    # The id of an environment that has ended may since have gone to another.
                    if command_of(process_id) == str(binary("docket-ingress")):
                        os.kill(process_id, signal.SIGKILL)
            assert answer.result().status >= 500

    def texts(self):
        sent = request("GET", f"{self.stack.emulator.url}/_ministack/sns/sms-messages").json()
        return [text["Message"] for text in sent["sms_messages"].get(PHONE, [])]
