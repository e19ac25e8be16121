"""The command's verbs. Each has finished its work by the time it exits."""

import pytest


def booked(docket):
    return [(row["record"], row["total"]) for row in docket.ledger()]


@pytest.fixture
def doubtful(docket, standins):
    line = docket.file("flyers.pdf", standins.shoebox("flyers.pdf"))
    assert line["outcome"] == "review" and line["doubts"]
    return line["record"]


@pytest.fixture
def twins(docket, standins):
    """One bill in two sets of bytes. The first is filed, and the second waits."""
    first = docket.file("gas.pdf", standins.bill())
    second = docket.file("scan.pdf", standins.bill(reprinted=True))
    assert (first["outcome"], second["outcome"]) == ("filed", "review")
    return first["record"], second["record"]


def test_a_misread_total_is_corrected_and_later_voided(docket, doubtful):
    [line] = docket.json("correct", doubtful, "--total", "238,00 €", "--date", "2 April 2026")
    assert (line["outcome"], booked(docket)) == ("filed", [(doubtful, "238.00")])
    name = f"2026/04/2026-04-02 Harbour Print Ltd 238.00 EUR {doubtful}.pdf"
    assert docket.filed() == [f"filed/{name}"]

    assert docket.json("void", doubtful)[0]["status"] == "voided"
    assert (booked(docket), docket.filed(), docket.filed("voided")) == ([], [], [f"voided/{name}"])
    docket.run("verify")


def test_a_copy_of_a_rejected_file_says_that_it_is_not_booked(docket, standins, doubtful):
    docket.run("reject", doubtful)
    line = docket.file("again.pdf", standins.shoebox("flyers.pdf"))
    assert line["outcome"] == "duplicate"
    assert line["reason"].endswith("It was rejected. To book it, reopen that record.")


def test_a_rejected_record_can_be_reopened_and_approved(docket, doubtful):
    assert docket.json("reject", doubtful)[0]["status"] == "rejected"
    assert "Reopen it first" in docket.run("approve", doubtful, status=1).stderr
    assert docket.json("reopen", doubtful)[0]["status"] == "review"
    assert docket.json("approve", doubtful)[0]["status"] == "filed"
    assert booked(docket) == [(doubtful, "283.00")]


def test_a_decision_on_a_stale_revision_is_refused(docket, doubtful):
    docket.run("approve", doubtful, "--revision", "0")
    refusal = docket.run("void", doubtful, "--revision", "0", status=1).stderr
    assert "clerk approved it" in refusal and len(booked(docket)) == 1


def test_an_ambiguous_date_changes_nothing_until_the_locale_settles_it(docket, doubtful):
    assert "--date" in docket.run("correct", doubtful, "--date", "01/02/2026", status=1).stderr
    docket.env["DOCKET_LOCALE"] = "en-GB"
    assert docket.json("correct", doubtful, "--date", "01/02/2026")[0]["date"] == "2026-02-01"


@pytest.mark.parametrize(
    ("verb", "in_ledger", "files"),
    [("approve", [0, 1], 2), ("same-bill", [0], 2), ("replace", [1], 1)],
)
def test_the_three_answers_to_a_near_duplicate(docket, twins, verb, in_ledger, files):
    docket.run(verb, twins[1])
    assert booked(docket) == [(twins[index], "119.00") for index in in_ledger]
    assert len(docket.filed()) == files
    assert docket.json("verify")[0]["findings"] == []


def test_a_corrected_vendor_is_learned_until_its_rule_is_removed(docket, standins):
    record = docket.file("first.pdf", standins.nth_bill(0))["record"]
    docket.run("correct", record, "--vendor", "Acme Energy", "--category", "Heating")

    second = docket.file("second.pdf", standins.nth_bill(3))
    assert (second["vendor"], second["category"]) == ("Acme Energy", "Heating")

    for rule in docket.json("rules"):
        docket.run("rules", "remove", rule["vendor"])
    assert docket.json("rules", "list") == []
    assert docket.file("third.pdf", standins.nth_bill(6))["vendor"] == "Acme Gas Ltd"


def test_a_decision_by_command_updates_the_reply_through_the_server(docket, standins, slack):
    docket.env.update(slack.env)
    server = docket.serve()
    shared = server.hear(slack.share({"flyers.pdf": standins.shoebox("flyers.pdf")}))
    slack.reply(shared, "[Approve]")
    [waiting] = docket.json("list", "--all")

    del docket.env["DOCKET_SLACK_BOT_TOKEN"]
    assert docket.json("approve", waiting["record"])[0]["outcome"] == "filed"

    assert "clerk" in slack.reply(shared, "Filed")["shown"]
    assert len(slack.replies(shared)) == 1


def test_a_correction_is_checked_as_a_whole(docket, standins):
    record = docket.file("gas.pdf", standins.bill())["record"]
    for flags, cause in [(["--date", "2099-01-01"], "future"), (["--total", "1190"], "not fit")]:
        assert cause in docket.run("correct", record, *flags, status=1).stderr
    docket.run("correct", record, "--total", "1190", "--tax", "190")
    assert booked(docket) == [(record, "1190.00")]


def test_only_its_own_field_answers_a_doubt(docket, doubtful):
    assert docket.json("correct", doubtful, "--category", "Print")[0]["outcome"] == "review"
    assert docket.json("correct", doubtful, "--confirm", "total")[0]["outcome"] == "filed"


def test_the_command_is_a_reviewer_whatever_the_list_says(docket, doubtful):
    docket.run("settings", "set", "reviewers", "U012AB3CD")
    docket.env["USER"] = "someone else"
    docket.run("reject", doubtful, "--reason", "Private")
    assert "Private" in docket.run("show", doubtful).stdout
