"""The `docket` command against the stand-in Google."""

import json
import stat
import subprocess

import pytest

from office import http

CLIENT = {"installed": {"client_id": "id", "client_secret": "secret"}}


def test_a_bill_reaches_drive_the_sheet_and_the_audit_tab_once(docket, standins, google):
    docket.env.update(google.env, DOCKET_AUDIT_TAB="yes")
    record = docket.file("gas.pdf", standins.bill())["record"]
    assert docket.file("again.pdf", standins.bill())["outcome"] == "duplicate"

    [copy], [row] = google.do("files"), google.do("rows")
    assert copy["path"] == f"2026/03/2026-03-04 Acme Gas Ltd 119.00 EUR {record}.pdf"
    assert (row["Number"], row["Total"], row["Record"]) == ("0042", 119, record)
    assert copy["id"] in row["File"]
    assert [row["Outcome"] for row in google.do("rows", tab="Audit")] == ["duplicate", "filed"]
    docket.run("verify")


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("DOCKET_SHEET", "1NoSuchSheet", "share the spreadsheet"),
        ("DOCKET_SHEET", "my bills", "copy its address"),
        ("DOCKET_DRIVE_FOLDER", "1NoSuchFolder", "Check DOCKET_DRIVE_FOLDER"),
        ("DOCKET_GOOGLE_CREDENTIALS", "missing.json", "docket setup google"),
        ("DOCKET_GOOGLE_CREDENTIALS", "", "no Google credentials"),
    ],
)
def test_a_wrong_setting_fails_with_its_fix_and_a_later_run_finishes(
    docket, standins, google, variable, value, cause
):
    docket.env.update(google.env, **{variable: value})
    failed = docket.file("gas.pdf", standins.bill(), status=1)
    assert failed["outcome"] == "failed"
    assert cause in failed["reason"]
    for status in ("filed", "open"):
        listed = docket.json("list", "--status", status)
        assert [line["record"] for line in listed] == [failed["record"]]
    assert len(docket.ledger()) == 1

    docket.env.update(google.env)
    docket.run("retry", "--all")
    assert [line["outcome"] for line in docket.json("list")] == ["filed"]
    assert (len(google.do("files")), google.do("totals")) == (1, {"EUR": "119"})


def test_an_outage_fails_with_its_cause_and_the_next_run_finishes(docket, standins, google):
    docket.env.update(google.env)
    google.do("outage", status=503)
    failed = docket.file("gas.pdf", standins.bill(), status=1)
    assert failed["outcome"] == "failed"
    assert "unavailable (HTTP 503)" in failed["reason"]

    google.do("outage")
    docket.file("gas.pdf", standins.bill())
    assert [line["outcome"] for line in docket.json("list")] == ["filed"]
    assert (len(google.do("files")), len(google.do("rows"))) == (1, 1)


def test_connecting_later_or_to_a_new_sheet_is_filled_by_a_rebuild(docket, standins, google):
    record = docket.file("gas.pdf", standins.bill())["record"]
    docket.run("correct", record, "--total", "120.50")
    docket.env.update(google.env)
    assert "docket rebuild" in docket.run("verify", status=1).stdout
    for _ in range(2):
        docket.run("rebuild")
        assert [row["Total"] for row in google.do("rows")] == [120.5, -119, 119]

    google.do("add-spreadsheet", id="1NextYear")
    docket.env["DOCKET_SHEET"] = "https://docs.google.com/spreadsheets/d/1NextYear/edit#gid=0"
    docket.run("rebuild")
    assert google.do("totals", sheet="1NextYear") == {"EUR": "120.5"}
    assert len(google.do("files")) == 1
    docket.run("verify")


def test_verify_restores_what_is_missing_and_leaves_a_hand_edit(docket, standins, google):
    docket.env.update(google.env)
    edited = docket.file("gas.pdf", standins.bill())["record"]
    deleted = docket.file("other.pdf", standins.nth_bill(1))["record"]
    google.do("edit", row_with=edited, header="Total", value=1)
    google.do("delete-row", row_with=deleted)
    google.do("trash", id=google.do("files")[0]["id"])

    report = docket.run("verify", status=1).stdout
    assert all(words in report for words in ("edited by hand", "lacks 1", "in the trash"))
    docket.run("verify", "--repair")
    assert "edited by hand" in docket.run("verify").stdout
    assert [row["Record"] for row in google.do("rows")] == [deleted, edited]
    assert (google.do("rows")[1]["Total"], len(google.do("files"))) == (1, 2)


@pytest.mark.parametrize("is_pasted", [False, True])
def test_setup_signs_a_person_in_and_the_books_remember(docket, standins, google, is_pasted):
    docket.env["DOCKET_GOOGLE_API_URL"] = standins.url
    client = docket.save("client.json", json.dumps(CLIENT).encode())
    targets = ("--folder", google.ids["personal_folder"], "--sheet", google.ids["sheet"])
    setup = docket.start(
        "setup", "google", "--credentials", client, *targets, stdin=subprocess.PIPE
    )
    page = next(line for line in setup.stderr if line.startswith(standins.url)).strip()
    if is_pasted:
        setup.stdin.write(f"something else\n{google.consent(page)}\n")
    else:
        assert http("GET", google.consent(page))[0] == 200
    _, said = setup.communicate()
    assert setup.returncode == 0, said

    [saved] = docket.folder.rglob("google-*.json")
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert docket.data not in saved.parents
    assert json.loads(saved.read_text())["refresh_token"] not in said
    docket.file("gas.pdf", standins.bill())
    assert len(google.do("files", folder=google.ids["personal_folder"])) == 1

    docket.run("setup", "google", "--disconnect")
    docket.file("other.pdf", standins.nth_bill(1))
    assert (len(google.do("rows")), saved.exists()) == (1, False)


def test_setup_saves_a_service_account_only_where_it_can_upload(docket, standins, google):
    docket.env["DOCKET_GOOGLE_API_URL"] = standins.url
    key = subprocess.run(
        ["openssl", "genpkey", "-algorithm", "RSA"], capture_output=True, check=True
    )
    account = {
        "type": "service_account",
        "client_email": "docket@books.iam.gserviceaccount.com",
        "private_key": key.stdout.decode(),
        "token_uri": f"{standins.url}/token",
    }
    path = docket.save("key.json", json.dumps(account).encode("utf-16"))
    setup = ("setup", "google", "--credentials", path, "--folder")

    refused = docket.run(*setup, google.ids["personal_folder"], status=1).stderr
    assert "shared drive" in refused
    assert not list(docket.folder.rglob("*google*.json"))

    docket.run(*setup, google.ids["folder"])
    docket.file("gas.pdf", standins.bill())
    assert (len(google.do("files")), google.do("rows")) == (1, [])
