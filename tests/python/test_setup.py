"""`docket setup` and `docket doctor` on a folder of books."""

import json
import os
import pty
import stat
import subprocess
import termios
import urllib.parse

import pytest

from office import http, wait_for
from photos import ocr_models

URL = "https://books.example"
CONFIG = b'[channels.office]\nslack = "C0BILLS"\n'


@pytest.fixture
def secrets(docket, slack):
    """The signing secret and the token, which are not in the command's environment."""
    docket.env["DOCKET_SLACK_API_URL"] = slack.env["DOCKET_SLACK_API_URL"]
    return slack.env["DOCKET_SLACK_SIGNING_SECRET"], slack.env["DOCKET_SLACK_BOT_TOKEN"]


def setup(docket, *arguments, lines=(), status=0):
    with docket.save("typed", "".join(f"{line}\r\n" for line in lines).encode()).open() as typed:
        return docket.run("setup", *arguments, stdin=typed, status=status)


def stored(docket):
    files = docket.folder.glob(".config/docket/secrets-*/*")
    return {path.name: path.read_text() for path in files}


def doctor(docket, *arguments, status):
    return {line["check"]: line for line in docket.json("doctor", *arguments, status=status)}


def statuses(checks, *wanted):
    return {name for name, check in checks.items() if check["status"] in wanted}


def test_the_manifest_has_the_address_and_printing_it_makes_no_books(docket):
    manifest = json.loads(setup(docket, "--manifest", "--url", "books.example/").stdout)
    assert manifest["settings"]["event_subscriptions"]["request_url"] == f"{URL}/slack/events"
    assert manifest["settings"]["interactivity"]["request_url"] == f"{URL}/slack/interactions"
    assert manifest["features"]["slash_commands"][0]["url"] == f"{URL}/slack/commands"
    assert json.dumps(manifest).count("https://") == 3 and not docket.data.exists()


def test_after_setup_the_server_needs_no_variables(docket, slack, standins, secrets):
    done = setup(docket, "--url", URL, lines=secrets)
    [link] = [word for word in done.stderr.split() if word.startswith("https://api.slack.com/")]
    [linked] = urllib.parse.parse_qs(urllib.parse.urlsplit(link).query)["manifest_json"]
    assert json.loads(linked) == json.loads(done.stdout)
    assert not any(secret in done.stdout + done.stderr for secret in secrets)
    [token] = docket.folder.glob(".config/docket/secrets-*/slack-bot-token")
    assert stat.S_IMODE(token.stat().st_mode) == 0o600
    books = [path.read_bytes() for path in docket.data.rglob("*") if path.is_file()]
    assert not any(secret.encode() in file for secret in secrets for file in books)

    shared = docket.serve().hear(slack.share({"gas.pdf": standins.bill()}))
    assert "Filed" in slack.reply(shared)["shown"]


def test_a_rerun_changes_only_what_it_is_given(docket, secrets):
    setup(docket, lines=secrets)
    setup(docket, lines=["rotated", ""])
    setup(docket, "--config", docket.save("docket.toml", CONFIG), lines=["not read"])
    assert stored(docket) == {
        "slack-signing-secret": "rotated",
        "slack-bot-token": secrets[1],
        "config": CONFIG.decode(),
    }


def test_a_script_can_give_the_secrets_as_variables(docket, slack):
    docket.env.update(slack.env)
    outcome = json.loads(setup(docket, "--json").stdout)
    assert (outcome["stored"], outcome["missing"]) == (
        ["slack-signing-secret", "slack-bot-token"],
        [],
    )
    assert len(stored(docket)) == 2


def test_a_terminal_is_asked_and_shows_no_secret(docket, secrets):
    keyboard, terminal = pty.openpty()
    process = docket.start("setup", stdin=terminal, stderr=terminal, stdout=subprocess.DEVNULL)
    shown = b""

    def read_until(words):
        nonlocal shown
        while words not in shown:
            shown += os.read(keyboard, 4096)

    for prompt, answer in [
        (b"company's name", "Fernhill Studio Ltd"),
        (b"Your country", "Atlantis"),
        (b"is not a locale", "GB"),
        (b"VAT or GST number", ""),
    ]:
        read_until(prompt)
        wait_for("raw mode", lambda: not termios.tcgetattr(terminal)[3] & termios.ECHO)
        os.write(keyboard, f"{answer}\n".encode())
    for prompt, secret in zip((b"The signing secret (", b"The bot token ("), secrets, strict=True):
        read_until(prompt)
        wait_for("the echo to stop", lambda: not termios.tcgetattr(terminal)[3] & termios.ECHO)
        os.write(keyboard, f"{secret}\n".encode())
    read_until(b"Next:")
    assert process.wait() == 0 and set(stored(docket).values()) == set(secrets)
    assert not any(secret.encode() in shown for secret in secrets)
    settings = {it["name"]: it["value"] for it in docket.json("settings", "list")}
    assert (settings["own-company"], settings["locale"]) == ("Fernhill Studio Ltd", "GB")
    business = doctor(docket, status=None)["business"]
    assert business["detail"] == "Without own-tax-id, no tax counts as reclaimable."


@pytest.mark.parametrize(
    ("lines", "advice"),
    [
        (["xoxb-stand-in", "abc123"], "the signing secret comes first"),
        (["abc123", "xoxp-of-a-person"], "starts with xoxb-"),
        (["abc123", "xoxb-revoked"], "does not accept the bot token"),
        (["abc 123"], "Copy it again"),
    ],
)
def test_a_wrong_secret_is_explained_and_nothing_is_stored(docket, secrets, lines, advice):
    refusal = setup(docket, lines=lines, status=1).stderr
    assert advice in refusal and not any(line in refusal for line in lines)
    assert stored(docket) == {}


def test_a_config_file_with_a_mistake_is_not_stored(docket, secrets):
    broken = docket.save("docket.toml", CONFIG + b"colour = 1\n")
    assert "docket.toml:" in setup(docket, "--config", broken, lines=secrets, status=1).stderr
    assert stored(docket) == {}


def test_google_takes_the_general_flags_and_none_of_slacks(docket):
    docket.run("setup", "--json", "google", "--disconnect")
    assert "one after the other" in docket.run("setup", "--url", URL, "google", status=1).stderr


@pytest.fixture
def connected(docket, standins, secrets):
    """Books that use every service, with a running server."""
    google = standins.control("google/info")
    docket.env.update(
        DOCKET_OCR_MODELS=ocr_models(),
        DOCKET_MODEL="anthropic:claude-test",
        DOCKET_MODEL_URL=standins.url,
        DOCKET_GOOGLE_API_URL=standins.url,
        DOCKET_GOOGLE_CREDENTIALS=str(docket.save("google.json", google["credentials"].encode())),
        DOCKET_DRIVE_FOLDER=google["folder"],
        DOCKET_SHEET=google["sheet"],
    )
    receipt = {"kind": "receipt", "vendor": "Example Bakery Ltd", "date": "2026-03-04"}
    script = json.dumps([{"says": receipt | {"total": "12.50", "currency": "EUR"}}])
    http(
        "POST",
        f"{standins.url}/_control/models/script",
        script,
        {"content-type": "application/json"},
    )
    config = docket.save("docket.toml", CONFIG)
    setup(docket, "--config", config, lines=[*secrets, "sk-stand-in"])
    server = docket.serve()
    setup(docket, "--url", server.url)
    return server


def test_read_uses_the_model_key_that_setup_stored(docket, standins, connected):
    [line] = docket.json("read", docket.save("flyers.pdf", standins.shoebox("flyers.pdf")))
    assert line["outcome"] != "failed" and standins.control("models/state")["calls"]


def test_the_doctor_tries_every_link(docket, standins, connected):
    docket.env.update(
        DOCKET_OWN_COMPANY="Fern", DOCKET_LOCALE="GB", DOCKET_OWN_TAX_ID="GB987654353"
    )
    wait_for("a sweep", lambda: doctor(docket, status=0)["sweep"]["status"] == "ok")
    checks = doctor(docket, status=0)
    assert (
        statuses(checks, "ok")
        == set(checks)
        == {
            *("books", "settings", "config", "secrets", "slack", "scopes", "channels", "event_url"),
            *("business", "model", "ocr", "drive", "sheet", "queue", "failures", "sweep"),
        }
    )
    assert standins.control("models/state")["calls"][0]["pictures"]
    assert standins.control("google/files") == standins.control("google/rows") == []
    docket.run("verify")


def test_the_doctor_names_each_broken_link_and_its_fix(docket, slack, standins, connected):
    slack.do("withhold", scope="files:read")
    slack.do("kick")
    standins.control("google/revoke", {"credentials": True})
    docket.env.update(
        DOCKET_SLACK_SIGNING_SECRET="not the server's",
        DOCKET_MODEL_KEY="sk-expired",
        DOCKET_OCR_MODELS=str(docket.folder),
    )
    checks = doctor(docket, status=1)
    broken = {"scopes", "channels", "event_url", "model", "ocr", "drive", "sheet"}
    assert statuses(checks, "problem") == broken
    assert all(checks[name]["fix"] for name in broken)
    assert checks["scopes"]["detail"] == "The app lacks files:read."
    assert "same signing secret" in checks["event_url"]["fix"]

    connected.process.kill()
    connected.process.wait()
    docket.env["DOCKET_SLACK_BOT_TOKEN"] = "xoxb-revoked"
    printed = docket.run("doctor", status=1).stdout
    assert "does not accept the bot token" in printed and "Fix: Start `docket serve`" in printed


def test_books_that_use_no_service_have_no_problem(docket, standins):
    docket.file("gas.pdf", standins.bill())
    checks = doctor(docket, status=0)
    assert statuses(checks, "ok") == {"books", "settings", "queue", "failures"}
    assert "docket models fetch" in checks["ocr"]["fix"]


def test_a_setting_that_cannot_be_read_is_a_finding(docket, standins):
    docket.file("gas.pdf", standins.bill())
    docket.env["DOCKET_TIME_ZONE"] = "Berlin"
    assert "DOCKET_TIME_ZONE" in doctor(docket, status=1)["books"]["detail"]


def test_a_folder_is_ready_without_slack(docket):
    assert "Ready for `docket" in setup(docket, lines=["", ""]).stderr
    assert "Still missing: the bot token" in setup(docket, lines=["signing", ""]).stderr
