"""The mailbox, against a real Dovecot."""

import http.server
import json
import resource
import threading
import time
from pathlib import Path
from urllib.parse import parse_qs

import pytest

from mail_server import PASSWORD, Dovecot, Relay, email
from office import wait_for
from stacktools.emulator import run_emulator
from stacktools.stack import deploy_in_place

BILLS = Path(__file__).parent / "bills"


@pytest.fixture
def dovecot(docket):
    with Dovecot() as server:
        docket.env.update(
            DOCKET_MAILBOX=server.address(),
            DOCKET_MAILBOX_PASSWORD=PASSWORD,
            DOCKET_MAIL_SENDERS="acme.example",
            DOCKET_RATES_URL="none",
            SSL_CERT_FILE=str(server.authority),
        )
        yield server


def fetch(docket, *arguments, **options):
    return [line["outcome"] for line in docket.json("mailbox", "fetch", *arguments, **options)]


def check(docket):
    lines = docket.json("doctor", status=None)
    return next(line for line in lines if line["check"] == "mailbox")


def test_each_bill_is_filed_once_through_a_kill_two_pollers_and_new_uids(docket, standins, dovecot):
    padding = "Thank you.\n" * 40_000
    mail = [email(f"bill {n}", standins.nth_bill(n)) for n in range(9)]
    mail[3] = email("bill 3", standins.nth_bill(3), text=padding)
    dovecot.deliver(*mail[:8])

    relay = Relay(dovecot.port, sum(map(len, mail[:3])) + len(padding) // 2)
    docket.env["DOCKET_MAILBOX"] = dovecot.address(relay.port)
    killed = docket.start("mailbox", "fetch")
    wait_for("half of the fourth message", relay.has_stalled.is_set)
    killed.kill()
    killed.communicate()
    assert len(list((docket.data / "originals").glob("*.eml"))) == 3

    docket.env["DOCKET_MAILBOX"] = dovecot.address()
    for poller in [docket.start("mailbox", "fetch") for _ in range(2)]:
        _, errors = poller.communicate()
        assert poller.returncode == 0, errors
    assert len(docket.ledger()) == 8

    dovecot.renumber()
    dovecot.deliver(mail[8])
    assert fetch(docket) == ["filed"]
    assert fetch(docket) == []
    assert len(docket.ledger()) == len(docket.filed()) == 9
    assert (dovecot.count("ALL"), dovecot.count("SEEN")) == (9, 0)
    docket.run("verify")


def test_a_new_sender_waits_for_one_approval_and_a_forged_one_always(docket, standins, dovecot):
    def send(number, sender, **headers):
        dovecot.deliver(email(f"bill {number}", standins.nth_bill(number), sender, **headers))
        [line] = docket.json("mailbox", "fetch")
        return line

    first = send(0, "Acme <ada@new.example>")
    assert first["outcome"] == "review" and "ada@new.example" in first["doubts"][0]
    docket.run("approve", first["record"])
    assert send(1, "ADA@new.example")["outcome"] == "filed"
    assert send(2, "bob@new.example")["outcome"] == "review"
    docket.run("void", first["record"])
    assert send(3, "ada@new.example")["outcome"] == "review"

    listed = "billing@acme.example"
    assert send(4, listed, Authentication_Results="mx.test; dmarc=pass")["outcome"] == "filed"
    forged = send(5, listed, Authentication_Results="mx.test; dmarc=fail")
    assert forged["outcome"] == "review" and "could not confirm" in forged["doubts"][0]
    assert send(6, f"{listed}, eve@new.example")["outcome"] == "review"

    unconfirmed = send(7, "cy@new.example", Authentication_Results="mx.test; dmarc=fail")
    docket.run("approve", unconfirmed["record"])
    assert send(8, "cy@new.example")["outcome"] == "review"


def test_a_receipt_does_not_vanish_behind_a_strangers_invoice(docket, dovecot):
    docket.env["DOCKET_LOCALE"] = "en-GB"
    dovecot.deliver(email("due", (BILLS / "saas-09.pdf").read_bytes(), "eve@new.example"))
    [invoice] = docket.json("mailbox", "fetch")
    [receipt] = docket.json("file", BILLS / "saas-09-receipt.pdf")
    assert (invoice["outcome"], receipt["outcome"]) == ("review", "review")
    docket.run("reject", invoice["record"])
    assert docket.json("show", receipt["record"])[0]["status"] in ("review", "filed")


def test_a_strangers_invoice_takes_its_receipts_place_at_one_word(docket, dovecot):
    docket.env["DOCKET_LOCALE"] = "en-GB"
    docket.run("file", BILLS / "tripod-receipt.pdf")
    dovecot.deliver(email("due", (BILLS / "tripod-invoice.pdf").read_bytes(), "eve@new.example"))
    [invoice] = docket.json("mailbox", "fetch")
    assert invoice["outcome"] == "review"
    docket.run("same-bill", invoice["record"])
    assert [it["record"] for it in docket.json("list")] == [invoice["record"]]


def test_a_bill_in_a_strangers_text_is_not_filed_unaided(docket, dovecot):
    def receipt(number, total):
        return (
            f"Harbourside Rooms Ltd\nReceipt\nReceipt number: {number}\nDate: 14 March 2026\n"
            f"Subtotal GBP {total * 5}.00\nVAT 20% GBP {total}.00\nTotal paid GBP {total * 6}.00\n"
        )

    dovecot.deliver(
        email("Your receipt", text=receipt("R-100", 15)),
        email("Your receipt", text=receipt("R-200", 17), sender="eve@new.example"),
    )
    listed, stranger = docket.json("mailbox", "fetch")
    assert (listed["total"], stranger["outcome"]) == ("90.00", "review")
    assert any("eve@new.example" in doubt for doubt in stranger["doubts"])


def test_the_server_polls_and_tells_slack_once(docket, standins, slack, dovecot):
    docket.env.update(slack.env, DOCKET_MAIL_CHANNEL=slack.channel, DOCKET_LOG="trace")
    server = docket.serve("--sweep-every", "1")
    dovecot.deliver(email("gas <!channel>", standins.bill()))
    [post] = wait_for("a notice", lambda: slack.state()["posts"])
    for words in ("Filed", "119.00 EUR", "billing@acme.example"):
        assert words in post["shown"]

    dovecot.renumber()
    dovecot.deliver(email("again", standins.bill()))
    wait_for("the copy's notice", lambda: "Already here" in str(slack.state()["posts"]))
    assert len(slack.state()["posts"]) == 2 and len(docket.ledger()) == 1
    log = server.log.read_text()
    assert PASSWORD not in log and "billing@acme.example" not in log


def test_a_refused_login_pauses_in_sight_and_loses_nothing(docket, standins, slack, dovecot):
    dovecot.deliver(email("gas", standins.bill()))
    docket.env.update(slack.env, DOCKET_MAIL_CHANNEL=slack.channel, DOCKET_MAILBOX_PASSWORD="old")
    server = docket.serve("--sweep-every", "1")
    [post] = wait_for("a notice", lambda: slack.state()["posts"])
    assert "paused" in post["shown"]
    assert "refused the login" in docket.run("mailbox", "fetch", status=1).stderr
    assert check(docket)["status"] == "problem"
    assert "Nothing was stored" in docket.run("setup", "mailbox", status=1).stderr

    # It would go on offering the password that it was started with.
    server.process.terminate()
    server.process.wait()
    del docket.env["DOCKET_MAILBOX_PASSWORD"]
    with docket.save("password", f"{PASSWORD}\n".encode()).open() as typed:
        docket.run("setup", "mailbox", stdin=typed)
    assert check(docket)["status"] == "warning"
    assert fetch(docket) == ["filed"]
    assert check(docket)["status"] == "ok"
    assert sum("paused" in post["shown"] for post in slack.state()["posts"]) == 1


def test_a_certificate_from_another_authority_is_refused(docket, dovecot):
    docket.env["SSL_CERT_FILE"] = str(dovecot.root / "stranger.pem")
    assert "no trusted TLS connection" in docket.run("mailbox", "fetch", status=1).stderr


def test_a_refresh_token_signs_in_with_xoauth2(docket, standins, dovecot):
    class Tokens(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            form = parse_qs(self.rfile.read(int(self.headers["content-length"])).decode())
            assert form["grant_type"] == ["refresh_token"]
            token = {"good": PASSWORD, "narrow": "other"}.get(form["refresh_token"][0])
            self.send_response(200 if token else 400)
            self.end_headers()
            self.wfile.write(json.dumps({"access_token": token}).encode())

    dovecot.deliver(email("gas", standins.bill()))
    with http.server.HTTPServer(("127.0.0.1", 0), Tokens) as tokens:
        threading.Thread(target=tokens.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{tokens.server_port}/token"
        for token, status, words in [
            ("revoked", 1, "refresh token was refused"),
            ("narrow", 1, "refused the login"),
            ("good", 0, "1 filed"),
        ]:
            credentials = {"client_id": "docket", "refresh_token": token, "token_uri": url}
            docket.env["DOCKET_MAILBOX_PASSWORD"] = json.dumps(credentials)
            assert words in docket.run("mailbox", "fetch", status=status).stderr
        tokens.shutdown()
    assert "method=XOAUTH2" in (dovecot.root / "log").read_text()


def test_a_huge_or_broken_message_holds_up_no_other(docket, standins, dovecot):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))

    huge = email("huge") + (b"x" * 998 + b"\r\n") * 53_000
    dovecot.deliver(huge, b"\xff\xfe not mail", email("gas", standins.bill()))
    lines = docket.json("mailbox", "fetch", status=1, preexec_fn=cap_memory)
    assert [line["outcome"] for line in lines] == ["refused", "refused", "filed"]
    assert lines[0]["file"] == "huge.eml" and "50 MB" in lines[0]["reason"]
    assert fetch(docket) == []


def test_old_mail_and_mail_over_the_cap_wait_until_asked_for(docket, standins, dovecot):
    mail = [email(f"bill {n}", standins.nth_bill(n)) for n in range(3)]
    docket.env.update(DOCKET_MAILBOX=dovecot.address(folder="Büro"), DOCKET_MAIL_DAILY_CAP="1")
    assert "no folder" in docket.run("mailbox", "fetch", status=1).stderr
    dovecot.deliver(mail[0], folder="B&APw-ro", arrived=time.time() - 60 * 86400)
    dovecot.deliver(*mail[1:], folder="B&APw-ro")

    assert "1 email left" in docket.run("mailbox", "fetch").stderr
    docket.run("settings", "set", "mail-daily-cap", "10")
    assert fetch(docket) == ["filed"]
    assert fetch(docket, "--since", "2020-01-01") == ["filed"]
    assert len(docket.ledger()) == 3


def test_a_stacks_sweep_polls_and_its_worker_answers_the_doctor(standins, dovecot, tmp_path):
    dovecot.deliver(email("gas", standins.bill()))
    parameters = {
        "Mailbox": dovecot.address(),
        "MailSenders": "acme.example",
        "RatesUrl": "none",
        "SlackApiUrl": standins.control("slack/settings")["api_url"],
    }
    variables = {"DOCKET_OCR_MODELS": "none", "SSL_CERT_FILE": str(dovecot.authority)}
    with run_emulator(tmp_path) as emulator:
        stack = deploy_in_place(emulator, "mail", parameters, variables)
        stack.stop_schedule()
        stack.allow_plain_http()
        stack.put_secret("mailbox-password", PASSWORD)
        for _ in range(2):
            stack.sweep()
            stack.drain()
        assert len(stack.files("filed/")) == 1
        lines = stack.docket("doctor", "--json", check=False).stdout.splitlines()
        assert {it["check"]: it["status"] for it in map(json.loads, lines)}["mailbox"] == "ok"
        stack.stop_polling()
