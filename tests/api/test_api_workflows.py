"""Notifications, channels, runs and the calls that they make."""

import json
import re

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from sites import SECRET, unique


def verified(call):
    return Webhook(SECRET).verify(call["body"], call["headers"])


def start_order(api, name):
    data = {"id": name, "total": "120.00", "to": 'Müller "&" Söhne'}
    [run] = api.post("/v1/events", {"event": "order.paid", "data": data}).json()["runs"]
    return run


def ended(api, run):
    return api.when(f"/v1/runs/{run}", lambda run: run["status"] != "pending")


def test_notifications_are_paged_and_can_be_marked_read(site, api):
    made = [api.post("/v1/events", {"message": unique()}).json()["notification_id"] for _ in "abc"]

    def listed(query):
        ids, cursor = [], ""
        while cursor is not None:
            page = api.get(f"/v1/notifications?limit=2&cursor={cursor}{query}")
            assert len(page["items"]) <= 2
            ids, cursor = ids + [item["id"] for item in page["items"]], page["next_cursor"]
        return [it for it in ids if it in made]

    assert listed("") == made[::-1]
    assert api.post(f"/v1/notifications/{made[0]}/read").json()["read"]
    assert json.loads(site.docket("notifications", "read", made[1], "--json"))["read"]
    assert listed("&unread=true") == [made[2]]
    unread = site.docket("notifications", "--unread")
    assert [it in unread for it in made] == [False, False, True]


def test_one_failing_channel_neither_blocks_nor_repeats_another(site, api):
    name = unique()

    def statuses(notification):
        return {it["channel"]: it["status"] for it in notification["channels"]}

    site.fail_calls("pager", {"status": 500}, 1000)
    answer = api.post("/v1/events", {"message": name, "level": "error"})
    path = f"/v1/notifications/{answer.json()['notification_id']}"
    blocked = api.when(path, lambda it: all(channel["detail"] for channel in it["channels"]))
    site.fail_calls("pager", {"status": 500}, 0)
    by_text = "pending" if site.texts() is None else "sent"
    assert statuses(blocked) == {"office": "sent", "pager": "pending", "phone": by_text}

    api.when(path, lambda it: statuses(it)["pager"] == "sent")
    calls = [call for call in site.calls("pager") if name in call["body"]]
    assert len(calls) > 1 and len({call["headers"]["webhook-id"] for call in calls}) == 1
    assert {verified(call)["data"]["message"] for call in calls} == {name}
    assert sum(name in post["shown"] for post in site.standins.slack("state")["posts"]) == 1
    if site.texts() is None:
        assert "TextMessages=yes" in site.docket("notifications", "show", blocked["id"])
    else:
        assert site.texts().count(name) == 1
        [dispatch] = site.streams("dispatch", f'"{blocked["id"]}","channel":"phone"')
        assert [it["type"] for it in site.entries(dispatch)][-2:] == ["texting", "ended"]


def test_standardwebhooks_verifies_each_call_and_notices_a_change(site, api):
    name = unique()
    assert ended(api, start_order(api, name))["status"] == "succeeded"
    book, ship = site.calls(name)
    assert (verified(book)["type"], verified(book)["data"]["total"]) == ("order.paid", "120.00")
    assert verified(ship) == {"to": 'Müller "&" Söhne'}
    with pytest.raises(WebhookVerificationError):
        verified(book | {"body": book["body"].replace("120.00", "920.00")})


def test_event_data_stays_within_its_part_of_the_url(site, api):
    name = unique()
    ended(api, start_order(api, f"{name}/../a?b=@c#"))
    assert site.calls(name)[0]["path"] == f"/hooks/{name}%2F..%2Fa%3Fb%3D%40c%23/book"


def test_a_run_has_three_attempts_and_a_retry_skips_its_finished_steps(site, api):
    name = unique()
    site.fail_calls(f"{name}/ship", {"status": 503}, 3)
    run = start_order(api, name)
    failed = ended(api, run)
    assert (failed["status"], failed["attempts"]) == ("failed", 3)
    assert failed in api.get("/v1/runs?status=failed")["items"]
    assert re.search(rf"{run}.*orders.*failed.*answered 503", site.docket("runs", "--failed"))

    assert json.loads(site.docket("runs", "retry", run, "--json"))["status"] == "succeeded"
    assert api.post(f"/v1/runs/{run}/retry").json()["attempts"] == 4
    ship = site.calls(f"{name}/ship")
    assert (len(site.calls(f"{name}/book")), len(ship)) == (1, 4)
    assert len({call["headers"]["webhook-id"] for call in ship}) == 1
    assert len(site.states("notification", f"Order {name} is booked")) == 1
    site.docket("runs", "retry", "run_0", status=1)


def test_a_mistake_in_the_config_file_is_reported_with_its_line_before_use(site, tmp_path):
    path = tmp_path / "docket.toml"
    path.write_text(site.config)
    assert "3 channels, 2 workflows" in site.docket("config", "check", path)

    path.write_text(site.config.replace("data.total >= 100", "total >= 100"))
    line = 1 + site.config.splitlines().index('when = "data.total >= 100"')
    assert f"{path}:{line}: In the condition" in site.docket("config", "check", path, status=1)
    [error] = json.loads(site.docket("config", "check", path, "--json", status=1))["errors"]
    assert error["line"] == line

    serve = ["serve", "--listen=127.0.0.1:0", "--data", tmp_path / "books"]
    assert f"{path}:{line}:" in site.docket(*serve, status=1, DOCKET_CONFIG=str(path))
