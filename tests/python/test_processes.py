"""Real processes that share a folder, die, and run out of disk."""

import contextlib
import fcntl
import json
import random
import resource
import sqlite3
import threading
import time
from http.client import HTTPException

import pytest

from office import wait_for

KILLS = 50


def count(docket, sql):
    with contextlib.closing(sqlite3.connect(docket.data / "docket.sqlite", timeout=60)) as database:
        return database.execute(f"SELECT count(*) FROM {sql}").fetchone()[0]


def entries(docket, kind):
    return count(docket, f"entries WHERE body ->> 'type' = '{kind}'")


def owed(docket):
    """A second look is not due for another 20 minutes."""
    due = "shelves WHERE index_name = 'due' AND key NOT LIKE 'second-look/%'"
    return count(docket, due) + count(docket, "jobs")


def lines(process):
    return [json.loads(line) for line in process.communicate()[0].splitlines()]


def test_processes_that_race_on_one_folder_file_each_bill_once(docket, standins):
    inbox = [docket.save(f"{index}.pdf", standins.nth_bill(index)) for index in range(20)][0].parent

    racers = [docket.start("file", inbox, "--json") for _ in range(3)]

    outcomes = [line["outcome"] for racer in racers for line in lines(racer)]
    assert [racer.returncode for racer in racers] == [0, 0, 0]
    assert (outcomes.count("filed"), outcomes.count("duplicate")) == (20, 40)
    assert len(docket.ledger()) == len(docket.filed()) == 20
    assert docket.json("verify")[0]["findings"] == []


@pytest.mark.parametrize("holder_dies", [False, True])
def test_file_waits_for_the_holder_and_takes_over_from_a_dead_one(docket, standins, holder_dies):
    docket.file("other.pdf", standins.nth_bill(1))
    gas = docket.save("gas.pdf", standins.bill())
    with (docket.data / ".docket/ledger.lock").open() as ledger:
        # Stops the holder between the filed copy and the row.
        fcntl.flock(ledger, fcntl.LOCK_EX)
        holder = docket.start("file", gas, "--json")
        wait_for("the copy", lambda: len(docket.filed()) == 2)
        waiter = docket.start("file", docket.save("copy.pdf", standins.bill()), "--json")
        wait_for("the second process to find it held", lambda: entries(docket, "released"))
        assert waiter.poll() is None
        if holder_dies:
            holder.kill()
            holder.wait()

    [line] = lines(waiter)

    assert (line["outcome"], line["status"], waiter.returncode) == ("duplicate", "filed", 0)
    assert len(docket.ledger()) == 2
    assert holder_dies or lines(holder)[0]["outcome"] == "filed"
    assert (entries(docket, "analysed"), owed(docket)) == (2, 0)


def test_a_server_killed_fifty_times_files_and_answers_every_upload_once(docket, standins, slack):
    docket.env.update(slack.env)
    chance, uploads, unacknowledged, cut_short = random.Random(7), [], [], 0

    def offer(server):
        """As Slack does, keeps an event until it is acknowledged."""
        with contextlib.suppress(OSError, HTTPException):
            while unacknowledged:
                if server.send(slack.do("sign", envelope=unacknowledged[0]["envelope"]))[0] == 200:
                    unacknowledged.pop(0)

    for kill in range(KILLS):
        # Two new bills, and a copy of an earlier one.
        for index in [2 * kill, 2 * kill + 1, chance.randrange(2 * kill + 1)]:
            uploads.append(slack.share({f"{index}.pdf": standins.nth_bill(index)}))
            unacknowledged.append(uploads[-1])
        server = docket.serve()
        # Counting entries instead of time spreads the kills over the steps on any machine.
        kill_at = count(docket, "entries") + chance.randrange(1, 30)
        sender = threading.Thread(target=offer, args=[server])
        sender.start()
        while count(docket, "entries") < kill_at and (sender.is_alive() or owed(docket)):
            time.sleep(0.002)
        server.process.kill()
        server.process.wait()
        sender.join()
        cut_short += owed(docket) > 0
        assert all(row["record"] for row in docket.ledger()), "the ledger is never torn"

    offer(docket.serve("--sweep-every", "2"))
    assert unacknowledged == [] and cut_short > KILLS / 2
    wait_for("the work to end", lambda: owed(docket) == 0)

    threads = sorted(post["thread_ts"] for post in slack.state()["posts"])
    assert threads == sorted(upload["ts"] for upload in uploads)
    numbers = sorted(row["number"] for row in docket.ledger())
    assert numbers == [f"INV-{index + 1:05}" for index in range(2 * KILLS)]
    assert len(docket.filed()) == 2 * KILLS
    assert docket.json("verify")[0]["findings"] == []


def disk_of(kilobytes):
    """A limit on file size fails writes part-way, as a full disk does, and needs no privilege."""
    limit = kilobytes * 1024
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))}


def test_a_server_with_a_full_disk_says_so_and_loses_nothing_acknowledged(docket, standins, slack):
    docket.env.update(slack.env)
    server = docket.serve(**disk_of(900))
    acknowledged = []
    for index in range(200):
        shared = slack.share({"bill.pdf": standins.nth_bill(index)})
        status, _ = server.send(shared["request"])
        if status != 200:
            break
        acknowledged.append(shared)
    assert status == 503 and acknowledged
    assert "space" in server.log.read_text()
    server.process.kill()
    server.process.wait()

    docket.serve("--sweep-every", "2")

    wait_for("the work to end", lambda: owed(docket) == 0)
    assert [len(slack.replies(shared)) for shared in acknowledged] == [1] * len(acknowledged)
    numbers = [row["number"] for row in docket.ledger()]
    assert all(numbers.count(f"INV-{index + 1:05}") == 1 for index in range(len(acknowledged)))
    docket.run("verify")


def test_file_on_a_full_disk_fails_with_the_cause_and_can_be_run_again(docket, standins):
    inbox = [docket.save(f"{index}.pdf", standins.nth_bill(index)) for index in range(12)][0].parent
    docket.file("0.pdf", standins.nth_bill(0))

    results = docket.json("file", inbox, status=1, **disk_of(1500))

    failures = [line for line in results if line["outcome"] == "failed"]
    assert len(results) == 12 and failures
    assert all("space" in line["reason"] for line in failures), failures
    reported = {line["record"] for line in results if line["outcome"] == "filed"}
    assert reported <= {row["record"] for row in docket.ledger()}
    docket.run("file", inbox)
    assert len(docket.ledger()) == 12
    assert docket.json("verify")[0]["findings"] == []
