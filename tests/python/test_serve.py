"""`docket serve`, with the stand-in Slack."""

import signal

from office import http, wait_for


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
