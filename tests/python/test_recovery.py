"""Lost and outdated journals, backups, and copies of the books."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

from office import BIN_DIR, ROOT, Docket
from test_processes import disk_of

FORMAT_1 = ROOT / "tests/fixtures/sqlite-format-1"
NOBODY = 65534


def file_bills(docket, standins, numbers):
    return [docket.file(f"{n}.pdf", standins.nth_bill(n))["record"] for n in numbers]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if not path.name.endswith("-shm")}


def in_format_1(docket):
    shutil.copytree(FORMAT_1 / "originals", docket.data / "originals")
    with contextlib.closing(sqlite3.connect(docket.data / "docket.sqlite")) as database:
        database.executescript((FORMAT_1 / "docket.sql").read_text(encoding="utf-8"))


def test_the_upgrade_is_announced_once_however_many_start_it(docket):
    in_format_1(docket)
    racers = [docket.start("list", "--all") for _ in range(4)]
    said = "".join(racer.communicate()[1] for racer in racers) + docket.run("list").stderr
    assert [racer.returncode for racer in racers] == [0] * 4
    assert said.count("docket-format-1.sqlite") == 1


@pytest.mark.parametrize("journal", ["missing", "empty", "older"])
def test_every_command_stops_until_the_journal_is_accepted(docket, standins, journal):
    database = docket.data / "docket.sqlite"
    [first] = file_bills(docket, standins, [0])
    older = database.read_bytes()
    file_bills(docket, standins, [1, 2])
    numbers = [row["number"] for row in docket.ledger()]
    database.unlink()
    if journal != "missing":
        database.write_bytes(older if journal == "older" else b"")
    before = contents(docket.data)

    bill = docket.save("new.pdf", standins.nth_bill(3))
    for command in (["list"], ["totals"], ["export"], ["verify"], ["backup"], ["serve"]):
        assert "docket restore" in docket.run(*command, status=1).stderr
    for command in (["file", bill], ["void", first], ["keys", "list"]):
        assert "docket restore" in docket.run(*command, status=1).stderr
    assert contents(docket.data) == before

    offered = docket.data / "before-restore/to-file"
    assert f"docket file {offered}" in docket.run("restore", "--as-is").stderr
    docket.run("file", offered)
    assert sorted(row["number"] for row in docket.ledger()) == numbers
    assert docket.json("verify")[0]["findings"] == []


def test_a_backup_taken_under_load_restores_to_books_that_lose_nothing(
    docket, standins, slack, server
):
    uploads = [slack.share({"bill.pdf": standins.nth_bill(n)}) for n in range(12)]
    slack.reply(server.hear(uploads[0]), "Filed")
    sender = threading.Thread(target=lambda: [server.hear(it) for it in uploads[1:]])
    sender.start()
    [backup] = docket.json("backup", "backups/")
    sender.join()
    for upload in uploads:
        slack.reply(upload, "Filed")
    voided = docket.ledger()[0]["record"]
    docket.run("void", voided)
    assert docket.json("backup", "--check", backup["file"]) == [backup]
    assert "in use" in docket.run("restore", backup["file"], "--force", status=1).stderr
    server.process.terminate()
    server.process.wait()
    assert "--force" in docket.run("restore", backup["file"], status=1).stderr

    restored, _ = docket.json("restore", backup["file"], "--force")

    assert restored["changed"] == [voided]
    # A reply that the backup caught on its way keeps this waiting, and its bill is filed anyway.
    docket.run("retry", "--all", status=None)
    docket.run("file", docket.data / "originals")
    assert len({row["number"] for row in docket.ledger()}) == len(docket.ledger()) == 12
    assert len(docket.filed()) == 12 and docket.filed("voided") == []
    docket.run("verify")


def test_a_backup_brings_back_a_folder_that_is_gone(docket, standins):
    file_bills(docket, standins, [0, 1])
    ledger, filed = docket.ledger(), docket.filed()
    docket.run("backup", "books.zip")
    assert "--force" in docket.run("backup", "books.zip", status=1).stderr
    shutil.rmtree(docket.data)
    assert "was missing" not in docket.run("restore", "books.zip").stdout
    assert (docket.ledger(), docket.filed()) == (ledger, filed)


def test_a_zip_that_cannot_be_finished_leaves_nothing(docket, standins):
    docket.file("gas.pdf", standins.bill() + b"\n%" + os.urandom(300_000).hex().encode())
    for command in (["backup"], ["export", "--month", "2026-03", "-o"]):
        docket.run(*command, "out/", status=1, **disk_of(400))
        assert list((docket.folder / "out").iterdir()) == []


def test_books_exports_and_backups_are_their_owners_alone(docket, standins):
    docket.file("gas.pdf", standins.bill(), umask=0)
    docket.run("export", "--month", "2026-03", "-o", "out/", umask=0)
    docket.run("backup", "out/", umask=0)
    made = [it for top in (docket.data, docket.folder / "out") for it in (top, *top.rglob("*"))]
    assert [path for path in made if path.stat().st_mode & 0o077] == []


def test_a_correction_in_a_copy_of_the_books_warns_of_nothing(docket, standins):
    [record] = file_bills(docket, standins, [0])
    subprocess.run(["cp", "-r", docket.data, docket.folder / "copy"], check=True)
    docket.data = docket.folder / "copy"
    assert "another program" not in docket.run("correct", record, "--vendor", "Other").stderr
    assert [path.name for path in docket.data.glob("*.csv")] == ["ledger.csv"]


@pytest.fixture
def reader():
    """The command, somewhere that a user who is not root can reach."""
    with tempfile.TemporaryDirectory() as folder, Docket(Path(folder)) as command:
        command.folder.chmod(0o777)
        yield command


@pytest.mark.parametrize("books", ["format 1", "closed", "crashed", "crashed, no index"])
def test_a_read_only_copy_can_be_read(docket, standins, reader, books):
    if books == "format 1":
        in_format_1(docket)
    else:
        if books != "closed":
            docket.serve()
        docket.file("gas.pdf", standins.bill())
    shutil.copytree(docket.data, reader.data)
    if books == "crashed, no index":
        (reader.data / "docket.sqlite-shm").unlink()
    subprocess.run(["chmod", "-R", "a=rX", reader.data], check=True)
    before = contents(reader.data)
    # Root may write anything. Another user can still run the binary through an open descriptor.
    with (BIN_DIR / "docket").open("rb") as binary:
        user = {"user": NOBODY, "executable": f"/proc/self/fd/{binary.fileno()}"}
        user = {**user, "pass_fds": [binary.fileno()]} if os.geteuid() == 0 else {}
        [gas] = (it for it in reader.json("list", **user) if it["file"] == "gas.pdf")
        assert "Acme Gas" in reader.run("show", gas["record"], **user).stdout
        assert "EUR" in reader.run("totals", "--month", "2026-03", **user).stdout
        reader.run("export", "--month", "2026-03", **user)
        reader.run("backup", **user)
        # The stored books of format 1 come without their filed copies.
        [report] = reader.json("verify", status=int(books == "format 1"), **user)
        assert report["records"] > 0
        assert "read-only" in reader.run("void", gas["record"], status=1, **user).stderr
    assert contents(reader.data) == before


def test_a_restore_keeps_later_access_and_offers_the_last_good_copy(docket, standins):
    earlier = docket.file("earlier.pdf", standins.nth_bill(0))["record"]
    docket.run("keys", "create", "shop")
    docket.run("backup", "then.zip")
    docket.run("keys", "revoke", "shop")
    docket.run("settings", "set", "reviewers", "U012AB3CD")
    docket.run("correct", earlier, "--category", "Heating")
    later = standins.nth_bill(1)
    docket.file("later.pdf", later)
    [original] = [it for it in (docket.data / "originals").iterdir() if it.read_bytes() == later]
    original.write_bytes(b"rot")

    restored = docket.json("restore", "then.zip", "--force")[0]

    assert restored["changed"] == [earlier]
    assert docket.json("keys", "list")[0]["revoked_at"]
    assert "U012AB3CD" in docket.run("settings").stdout
    assert docket.json("file", *restored["to_file"])[0]["outcome"] == "filed"
    assert docket.json("verify")[0]["findings"] == []
