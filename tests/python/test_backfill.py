"""`docket backfill`, against the stand-in Slack."""

from datetime import UTC, datetime, timedelta

import pytest

SINCE = ("--since", "2020-01-01")


@pytest.fixture
def connected(docket, slack):
    docket.env.update(slack.env)
    return docket


def test_older_history_is_filed_and_answered_once(connected, slack, standins):
    first = slack.share({"one.pdf": standins.nth_bill(1)})
    slack.share({"two.pdf": standins.nth_bill(2)}, thread_ts=first["ts"])
    slack.share({"three.pdf": standins.nth_bill(3)}, form="email_stub")
    slack.do("fail", method="conversations.history", trouble={"throttle": 1})

    lines = connected.json("backfill", "--channel", "#Bills", *SINCE)
    assert [(line["file"], line["outcome"]) for line in lines] == [
        ("one.pdf", "filed"),
        ("two.pdf", "filed"),
        ("three.pdf", "filed"),
    ]

    link = f"https://stand-in.slack.example/archives/{slack.channel}"
    again = connected.run("backfill", "--channel", link, *SINCE)
    assert "0 new, 3 already here" in again.stderr
    assert (len(connected.ledger()), len(slack.state()["posts"])) == (3, 3)


def test_an_emails_logo_is_no_refusal(connected, slack, standins):
    slack.share({"image001.png": b"\x89PNG logo", "one.pdf": standins.nth_bill(1)}, form="email")
    [line] = connected.json("backfill", "--channel", slack.channel, *SINCE)
    assert (line["file"], line["outcome"]) == ("one.pdf", "filed")


def test_a_second_run_finishes_what_the_first_could_not(connected, slack, standins):
    shared = slack.share({"one.pdf": standins.nth_bill(1)})
    slack.do("fail", method="download", trouble="sign_in_page")
    [line] = connected.json("backfill", "--channel", slack.channel, *SINCE, status=1)
    assert line["outcome"] == "failed" and "sign-in page" in line["reason"]

    [line] = connected.json("backfill", "--channel", slack.channel, *SINCE)
    assert line["outcome"] == "filed"
    assert len(slack.replies(shared)) == 1


def test_mistakes_are_named(connected):
    def error(channel, since):
        return connected.run("backfill", "--channel", channel, "--since", since, status=1).stderr

    assert "It is in #bills" in error("general", "2020-01-01")
    assert "--since" in error("bills", "whenever")
    assert "in the future" in error("bills", str(datetime.now(UTC).date() + timedelta(days=9)))
    del connected.env["DOCKET_SLACK_BOT_TOKEN"]
    assert "DOCKET_SLACK_BOT_TOKEN" in error("bills", "2020-01-01")
