"""`docket serve`, with the stand-in Slack."""

import contextlib
import resource
import select
import signal
import socket
import sqlite3
from pathlib import Path

import pytest

from office import HANG_SECONDS, http, wait_for


def test_a_retry_and_a_renamed_copy_give_one_row_and_one_reply_each(
    docket, standins, slack, server
):
    first = server.hear(slack.share({"gas.pdf": standins.bill()}, text="For the workshop"))
    slack.reply(first, "119.00 EUR")
    assert server.send(slack.do("sign", envelope=first["envelope"], retry=1))[0] == 200
    copy = server.hear(slack.share({"copy.pdf": standins.bill()}))
    slack.reply(copy, "Already here")

    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait() == 0
    assert len(slack.state()["posts"]) == 2
    assert [row["memo"] for row in docket.ledger()] == ["For the workshop"]
    docket.run("verify")
    log = server.log.read_text()
    assert (
        "delivered" in log and "Acme" not in log and slack.env["DOCKET_SLACK_BOT_TOKEN"] not in log
    )


def test_without_a_signing_secret_it_is_healthy_and_shut_to_slack(docket, standins, slack):
    server = docket.serve()
    assert http("GET", f"{server.url}/health")[0] == 200
    assert server.send(slack.share({"gas.pdf": standins.bill()})["request"])[0] >= 400
    wait_for("the warning", lambda: "DOCKET_SLACK_SIGNING_SECRET" in server.log.read_text())


def test_a_taken_port_is_reported_with_the_fix(docket):
    address = docket.serve().url.removeprefix("http://")
    assert "--listen" in docket.run("serve", "--listen", address, status=1).stderr


def test_the_first_sweep_finds_an_upload_that_came_while_it_was_down(docket, standins, slack):
    docket.env.update(slack.env)
    server = docket.serve("--sweep-every", "3600")
    wait_for("a first sweep", lambda: "conversations.history" in slack.state()["calls"])
    server.process.terminate()
    server.process.wait()
    missed = slack.share({"gas.pdf": standins.bill()})

    docket.serve("--sweep-every", "3600")

    slack.reply(missed, "Filed")


def test_the_first_sweep_finishes_what_a_command_left(docket, standins):
    (docket.data / "ledger.csv").mkdir(parents=True)
    docket.file("gas.pdf", standins.bill(), status=1)
    (docket.data / "ledger.csv").rmdir()

    docket.serve("--sweep-every", "1")

    wait_for("the row", docket.ledger)


def connect(server, sending=b""):
    host, port = server.url.removeprefix("http://").split(":")
    client = socket.create_connection((host, int(port)), timeout=HANG_SECONDS)
    client.sendall(sending)
    return client


def sockets(server):
    count = 0
    for file in Path(f"/proc/{server.process.pid}/fd").iterdir():
        # The server may close it meanwhile.
        with contextlib.suppress(FileNotFoundError):
            count += "socket:" in str(file.readlink())
    return count


def test_a_client_that_stalls_or_never_reads_loses_its_connection(docket):
    key = docket.run("keys", "create", "script").stdout.strip()
    server = docket.serve()
    idle = sockets(server)
    post = f"POST /v1/documents HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\n".encode()
    stalls = [
        b"",
        post,
        post + b"Content-Length: 40000000\r\n\r\n%PDF-",
        post + b"Transfer-Encoding: chunked\r\n\r\n5\r\n%PDF-\r\n",
        b"GET /v1/openapi.json HTTP/1.1\r\nHost: x\r\n\r\n" * 500,
    ]
    with contextlib.ExitStack() as clients:
        for sent in stalls:
            clients.enter_context(connect(server, sent))
        wait_for("the connections", lambda: sockets(server) >= idle + len(stalls))
        assert http("GET", f"{server.url}/health")[0] == 200
        wait_for("the server to hang up", lambda: sockets(server) == idle)


def test_connections_past_the_limit_wait_their_turn(docket):
    server = docket.serve()
    idle = sockets(server)
    with contextlib.ExitStack() as clients:
        for _ in range(512):
            clients.enter_context(connect(server))
        with connect(server, b"GET /health HTTP/1.1\r\nHost: x\r\n\r\n") as last:
            assert last.recv(12) == b"HTTP/1.1 200"
            # It was answered only because an earlier connection had been closed.
            assert sockets(server) <= idle + 512


def test_large_bodies_take_turns_and_small_ones_pass_them(docket, standins):
    key = {"Authorization": f"Bearer {docket.run('keys', 'create', 'script').stdout.strip()}"}
    server = docket.serve()
    head = (
        f"POST /v1/documents HTTP/1.1\r\nHost: x\r\nAuthorization: {key['Authorization']}\r\n"
        "Expect: 100-continue\r\nContent-Length: 40000000\r\n\r\n"
    ).encode()
    with connect(server, head) as first, connect(server, head) as second:
        assert [it.recv(12) for it in (first, second)] == [b"HTTP/1.1 100"] * 2
        with connect(server, head) as third:
            for body in (standins.bill(), iter([standins.nth_bill(1)])):
                assert http("POST", f"{server.url}/v1/documents", body, key)[0] == 202
            assert select.select([third], [], [], 0)[0] == []
            first.close()
            assert third.recv(12) == b"HTTP/1.1 100"


def test_webhooks_that_hang_hold_up_no_reply(docket, standins, slack):
    with socket.create_server(("127.0.0.1", 0), backlog=128) as silent:
        config = docket.folder / "docket.toml"
        config.write_text(
            'signing_secret = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="\n'
            '[[workflows]]\nname = "hang"\non = "ping"\n[[workflows.steps]]\nname = "call"\n'
            f'call.url = "http://127.0.0.1:{silent.getsockname()[1]}/"\n'
            "call.timeout_seconds = 120\n"
        )
        docket.env.update(slack.env, DOCKET_CONFIG=str(config))
        key = {"Authorization": f"Bearer {docket.run('keys', 'create', 'script').stdout.strip()}"}
        server = docket.serve()
        for number in range(40):
            event = {"event": "ping", "data": {"number": number}}
            assert http("POST", f"{server.url}/v1/events", event, key)[0] == 202
        silent.settimeout(HANG_SECONDS)
        with silent.accept()[0] as call:
            slack.reply(server.hear(slack.share({"gas.pdf": standins.bill()})), "Filed")
            # The first call is still waiting for its answer.
            call.settimeout(0)
            with pytest.raises(BlockingIOError):
                while call.recv(65536):
                    pass


def test_the_queue_goes_on_once_a_full_disk_is_freed(docket, standins, slack):
    def limit_files(size):
        limits = (size, resource.RLIM_INFINITY)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)

    def held():
        with contextlib.closing(sqlite3.connect(docket.data / "docket.sqlite")) as database:
            return set(database.execute("SELECT id, receives FROM jobs WHERE holder IS NOT NULL"))

    docket.env.update(slack.env)
    server = docket.serve("--sweep-every", "3600")
    for index in range(20):
        server.hear(slack.share({"bill.pdf": standins.nth_bill(index)}))
    # The log is still short, and the journal's is past this size.
    limit_files(100_000)
    wait_for("the disk to fill", lambda: "the queue is out of order" in server.log.read_text())
    stranded = held()
    limit_files(resource.RLIM_INFINITY)

    assert stranded
    wait_for("those jobs to be let go", lambda: not stranded & held())
