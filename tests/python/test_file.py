"""`docket file`, `read`, `list` and `show`."""

import json
import os
import shutil
import subprocess
from email.message import EmailMessage

import pytest

from office import BIN_DIR
from photos import ocr_models, photo

SHOEBOX = ["gas.pdf", "lunch.pdf", "hosting.pdf", "refund.pdf", "flyers.pdf", "newsletter.pdf"]


def outcomes(lines):
    return {line["file"]: line["outcome"] for line in lines}


@pytest.fixture
def inbox(docket, standins):
    return [docket.save(name, standins.shoebox(name)) for name in SHOEBOX][0].parent


def test_a_bill_is_filed_with_the_documented_line_a_readable_name_and_a_row(docket, standins):
    line = docket.file("gas.pdf", standins.bill())

    record = line["record"]
    documented = {
        "file": "gas.pdf",
        "outcome": "filed",
        "kind": "invoice",
        "vendor": "Acme Gas Ltd",
        "number": "0042",
        "date": "2026-03-04",
        "currency": "EUR",
        "total": "119.00",
        "tax": "19.00",
        "doubts": [],
    }
    assert {name: line[name] for name in documented} == documented
    [copy] = docket.filed()
    assert copy == f"filed/2026/03/2026-03-04 Acme Gas Ltd 119.00 EUR {record}.pdf"
    assert (docket.data / copy).read_bytes() == standins.bill()
    assert [(row["record"], row["total"]) for row in docket.ledger()] == [(record, "119.00")]


def test_a_folder_is_sorted_into_filed_review_and_ignored(docket, inbox):
    (inbox / ".DS_Store").write_bytes(b"\0")
    (inbox / "again").symlink_to(inbox)

    lines = docket.json("file", inbox)

    assert [(line["file"], line["outcome"]) for line in lines] == [
        ("flyers.pdf", "review"),
        ("gas.pdf", "filed"),
        ("hosting.pdf", "filed"),
        ("lunch.pdf", "filed"),
        ("newsletter.pdf", "ignored"),
        ("refund.pdf", "filed"),
    ]
    assert sorted((row["vendor"], row["total"]) for row in docket.ledger()) == [
        ("Acme Gas Ltd", "-23.80"),
        ("Acme Gas Ltd", "119.00"),
        ("Café Zoë", "19.26"),
        ("Cirrus Hosting Inc.", "48.60"),
    ]
    assert (len(docket.json("list")), len(docket.json("list", "--all"))) == (4, 6)
    docket.run("verify")


def test_the_books_are_not_filed_into_themselves(docket, standins):
    docket.file("gas.pdf", standins.bill())
    assert outcomes(docket.json("file", docket.folder)) == {"gas.pdf": "duplicate"}


def test_only_the_first_copy_is_filed_and_show_says_what_the_others_matched(docket, standins):
    copies = [docket.save(f"gas ({number}).pdf", standins.bill()) for number in range(6)]

    first, *others = docket.json("file", *copies)

    assert first["outcome"] == "filed"
    assert {(it["outcome"], it["record"]) for it in others} == {("duplicate", first["record"])}
    assert len(docket.ledger()) == len(docket.filed()) == 1
    [shown] = docket.json("show", others[0]["delivery"])
    assert "gas (0).pdf" in shown["reason"]
    skips = [entry["text"] for entry in shown["trail"] if entry["kind"] == "duplicate"]
    assert len(skips) == 5 and all(first["delivery"] in skip for skip in skips)
    assert "Skipped" in docket.run("show", copies[3]).stdout


def test_read_says_what_would_happen_and_stores_nothing(docket, inbox):
    read = docket.json("read", inbox)
    assert list(docket.folder.iterdir()) == [inbox]
    filed = docket.json("file", inbox)
    ranked = [(line.pop("confidence"), line.pop("candidates")) for line in read]
    assert any(confidence and candidates["total"] for confidence, candidates in ranked)
    of_books = ["delivery", "supplier", "supplier_name", "payment", "owed", "booked_on"]
    assert [line | dict.fromkeys(of_books) for line in filed] == read


@pytest.mark.parametrize("command", ["file", "read"])
def test_each_bad_file_gets_its_reason_and_holds_up_nothing(docket, standins, command):
    inbox = docket.save("good, but named.txt", standins.bill()).parent
    docket.save("empty.pdf", b"")
    docket.save("cut.pdf", standins.bill()[:40])
    docket.save("login.pdf", b"<!DOCTYPE html><html>Sign in</html>")
    docket.save("notes.pdf", b"milk, eggs")
    os.truncate(docket.save("huge.pdf", b"%PDF-1.7\n"), 200 * 2**30)

    lines = docket.json(command, inbox, inbox / "missing.pdf", status=1)

    refused = ["empty.pdf", "cut.pdf", "login.pdf", "notes.pdf", "huge.pdf"]
    assert outcomes(lines) == {
        "good, but named.txt": "filed",
        "missing.pdf": "failed",
        **dict.fromkeys(refused, "refused"),
    }
    reasons = {line["file"]: line["reason"] for line in lines}
    assert "50 MB" in reasons["huge.pdf"] and "empty" in reasons["empty.pdf"]
    if command == "file":
        journalled = docket.json("list", "--status", "refused")
        assert sorted(line["file"] for line in journalled) == sorted(refused)
        docket.run("verify")


def test_an_endless_stream_is_refused_at_the_limit(docket):
    [line] = docket.json("file", "/dev/zero", status=1)
    assert line["outcome"] == "refused" and "50 MB" in line["reason"]


@pytest.mark.parametrize("command", ["file", "read"])
def test_an_email_gives_a_line_for_each_attachment(docket, standins, command):
    email = EmailMessage()
    email["From"], email["Subject"] = "billing@vendor.example", "Two bills"
    for index, name in enumerate(["first.pdf", "second.pdf"]):
        email.add_attachment(standins.nth_bill(index), "application", "pdf", filename=name)

    lines = docket.json(command, docket.save("post.eml", bytes(email)))

    assert [(line["file"], line["outcome"], line["number"]) for line in lines] == [
        ("first.pdf", "filed", "INV-00001"),
        ("second.pdf", "filed", "INV-00002"),
    ]


def test_a_blocked_destination_fails_with_its_cause_and_a_later_run_finishes(docket, standins):
    docket.data.mkdir()
    (docket.data / "filed").write_text("in the way")

    line = docket.file("gas.pdf", standins.bill(), status=1)

    assert line["outcome"] == "failed" and "Move it away" in line["reason"]
    assert [row["record"] for row in docket.ledger()] == [line["record"]]
    (docket.data / "filed").unlink()
    assert docket.file("other.pdf", standins.nth_bill(1))["outcome"] == "filed"
    assert len(docket.filed()) == 2
    assert docket.json("verify")[0]["findings"] == []


def test_retry_resumes_without_reading_again(docket, standins):
    (docket.data / "ledger.csv").mkdir(parents=True)
    record = docket.file("gas.pdf", standins.bill(), status=1)["record"]
    assert outcomes(docket.json("retry", record, status=1)) == {"gas.pdf": "failed"}

    (docket.data / "ledger.csv").rmdir()
    [line] = docket.json("retry", "--all")

    assert line["outcome"] == "filed" and len(docket.ledger()) == 1
    kinds = [entry["kind"] for entry in docket.json("show", record)[0]["trail"]]
    assert kinds.count("analysed") == 1
    assert "Nothing has failed" in docket.run("retry", "--all").stderr


def test_photos_that_came_before_ocr_are_read_together_later(docket, standins):
    receipt = photo("Example Toys Ltd", "Receipt", "Date: 12 March 2026", "Total\t30.00 EUR")
    assert docket.file("toys.jpg", receipt)["total"] is None
    docket.file("flyers.pdf", standins.shoebox("flyers.pdf"))
    docket.env["DOCKET_OCR_MODELS"] = ocr_models()
    assert "retry --unread" in docket.run("retry", "--all").stderr

    [line] = docket.json("retry", "--unread")
    assert (line["file"], line["total"]) == ("toys.jpg", "30.00")
    assert "Nothing is unread" in docket.run("retry", "--unread").stderr


def test_read_foresees_the_approval_limit(docket, standins):
    docket.env["DOCKET_APPROVAL_LIMIT"] = "100"
    path = docket.save("gas.pdf", standins.bill())
    [foreseen], [line] = docket.json("read", path), docket.json("file", path)
    assert (foreseen["outcome"], foreseen["doubts"]) == ("review", line["doubts"])


def test_verify_finds_what_was_deleted_and_repair_restores_it(docket, inbox):
    docket.run("file", inbox)
    copies, ledger = docket.filed(), docket.ledger()
    shutil.rmtree(docket.data / "filed")
    (docket.data / "ledger.csv").unlink()

    assert "8 faults" in docket.run("verify", status=1).stdout
    docket.run("verify", "--repair")

    assert (docket.filed(), docket.ledger()) == (copies, ledger)
    docket.run("verify")


def test_rebuild_makes_the_copies_and_the_ledger_again(docket, inbox):
    docket.run("file", inbox)
    copies, ledger = docket.filed(), docket.ledger()
    shutil.rmtree(docket.data / "filed")
    (docket.data / "ledger.csv").unlink()
    assert docket.json("rebuild") == [{"rebuilt": 4}]
    assert (docket.filed(), docket.ledger()) == (copies, ledger)


@pytest.mark.parametrize(
    ("search", "found"),
    [
        (["--vendor", "acme"], {"gas.pdf", "refund.pdf"}),
        (["cafe"], {"lunch.pdf"}),
        (["--amount", "19,26"], {"lunch.pdf"}),
        (["--number", "CH-2093", "--month", "2026-03"], {"hosting.pdf"}),
        (["--month", "2026-04"], set()),
        (["--status", "review"], {"flyers.pdf"}),
    ],
)
def test_list_takes_the_filters_of_search(docket, inbox, search, found):
    docket.run("file", inbox)
    assert set(outcomes(docket.json("list", *search))) == found


def test_the_common_flags_work_in_any_position(docket, standins):
    record = docket.file("gas.pdf", standins.bill())["record"]
    for arguments in [
        ["--json", "--data", docket.data, "show", record],
        ["show", "--data", docket.data, "--json", record],
        ["show", record, "--json", f"--data={docket.data}"],
    ]:
        shown = subprocess.check_output([BIN_DIR / "docket", *arguments], env=docket.env)
        assert json.loads(shown)["record"] == record


def test_mistakes_are_named_with_their_fix(docket, standins):
    assert "no books" in docket.run("verify", status=1).stderr
    assert not docket.data.exists()
    docket.file("gas.pdf", standins.bill())
    assert "list --all" in docket.run("show", "r0000000000000000", status=1).stderr
    assert "not both" in docket.run("list", "--stack", "docket", status=1).stderr
    docket.env["DOCKET_TIME_ZONE"] = "Mars"
    assert "DOCKET_TIME_ZONE" in docket.run("list", status=1).stderr


def test_a_closed_pipe_is_no_error_and_the_filing_goes_on(docket, inbox):
    reader, writer = os.pipe()
    os.close(reader)
    for arguments in [["file", inbox, "--json"], ["list"], ["completions", "bash"]]:
        assert docket.run(*arguments, stdout=writer).stderr == ""
    os.close(writer)
    assert len(docket.ledger()) == 4


def test_names_stay_text_on_the_terminal_on_disk_and_in_the_ledger(docket, standins):
    hostile = "\x1b]0;title\x07\x9b2J\u202e"
    path = docket.save(f"{hostile}.pdf", standins.bill())
    [line] = docket.json("file", path, "--memo", f"=1+1{hostile}")
    docket.run("correct", line["record"], "--vendor", f"../x{hostile}")

    for arguments in [["file", path], ["file", path, "--json"], ["list"], ["show", path]]:
        result = docket.run(*arguments)
        assert not set(result.stdout + result.stderr) & set("\x1b\x07\x9b\u202e")
    assert docket.ledger()[0]["memo"].startswith("'=1+1")
    assert [name.startswith("filed/2026/03/2026-03-04 x") for name in docket.filed()] == [True]


def test_bash_accepts_the_completions(docket):
    script = docket.run("completions", "bash").stdout
    words = 'COMP_WORDS=(docket ver); COMP_CWORD=1; _docket docket ver docket; echo "$COMPREPLY"'
    assert subprocess.check_output(["bash"], input=f"{script}\n{words}", text=True) == "verify\n"
