"""Settings that the books remember."""


def setting(docket, name):
    return next(it for it in docket.json("settings", "list") if it["name"] == name)


def test_a_journalled_value_holds_in_every_shell_until_it_is_unset(docket, standins):
    docket.run("settings", "set", "approval-limit", "100 EUR")
    docket.env["DOCKET_APPROVAL_LIMIT"] = "1000 EUR"

    line = docket.file("gas.pdf", standins.bill())
    assert line["outcome"] == "review"
    assert "someone other" in docket.run("approve", line["record"], status=1).stderr
    assert "DOCKET_APPROVAL_LIMIT" in docket.run("doctor", status=None).stdout

    docket.run("settings", "unset", "approval-limit")
    assert setting(docket, "approval-limit")["value"] == "1000 EUR"
    history = docket.json("settings", "history")
    assert [(it["from"], it["to"]) for it in history] == [(None, "100 EUR"), ("100 EUR", None)]


def test_a_bad_value_a_secret_and_an_unknown_name_are_refused(docket):
    for name, value, advice in [
        ("time-zone", "Mars/Olympus", "time-zone"),
        ("slack-bot-token", "xoxb-1", "is a secret"),
        ("timezone", "UTC", "time-zone"),
    ]:
        assert advice in docket.run("settings", "set", name, value, status=1).stderr
    assert docket.json("settings", "history") == []


def test_a_shell_without_the_sheet_leaves_its_row_owing(docket, standins, google):
    without = dict(docket.env)
    docket.env.update(google.env)
    record = docket.file("gas.pdf", standins.bill())["record"]

    docket.env, with_google = without, docket.env
    docket.run("void", record)
    assert (docket.ledger(), google.do("totals")) == ([], {"EUR": "119"})

    docket.env = with_google
    docket.run("retry", "--all")
    assert sorted(row["Change"] for row in google.do("rows")) == ["Filed", "Reversal (voided)"]
