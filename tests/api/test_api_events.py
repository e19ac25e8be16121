"""Keys, references, replays and bad input."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from sites import Client, unique

EVENTS = "/v1/events"


def order(name):
    return {"message": name, "event": "order.paid", "data": {"id": name, "total": 120, "to": "x"}}


def is_replay(answer):
    return answer.headers.get("idempotent-replayed") == "true"


def problem(answer):
    assert answer.headers["content-type"] == "application/problem+json"
    return answer.status, answer.json()["field"]


def answered(site, name):
    return [request for request in site.states("request", name) if request["answer"]]


def assert_done_once(site, api, name):
    [request] = answered(site, name)
    [run] = json.loads(request["answer"]["body"])["runs"]
    api.when(f"/v1/runs/{run}", lambda run: run["status"] == "succeeded")
    messages = sorted(it["content"]["message"] for it in site.states("notification", name))
    assert messages == sorted([name, f"Order {name} is booked."])
    assert len(site.calls(name)) == 2


def test_a_key_has_its_scopes_is_stored_hashed_and_can_be_revoked(site):
    name = unique()
    client = site.client("--scope", "claims", name=name)
    assert client.send("GET", "/v1/claims").status == 200
    assert problem(client.post(EVENTS, {"message": name})) == (403, "Authorization")
    assert client.key.rsplit("_", 1)[1] not in str(site.rows())
    site.docket("keys", "create", name, status=1)

    site.docket("keys", "revoke", name)
    assert problem(client.send("GET", "/v1/claims")) == (401, "Authorization")
    listed = [json.loads(line) for line in site.docket("keys", "list", "--json").splitlines()]
    [key] = [key for key in listed if key["name"] == name]
    assert key["scopes"] == ["claims"] and key["revoked_at"]


def test_no_key_or_a_wrong_one_gives_401_and_writes_nothing(site, api):
    name = unique()
    wrong = Client(site.url, api.key.rsplit("_", 1)[0] + "_" + "0" * 32)
    for path, body in [(EVENTS, {"message": name}), ("/v1/claims", {"id": name})]:
        assert problem(wrong.post(path, body)) == (401, "Authorization")
        assert problem(api.post(path, body, {"authorization": ""})) == (401, "Authorization")
    assert name not in str(site.rows())


def test_by_the_answer_the_notification_exists_and_the_run_is_queued(site, api):
    name = unique()
    answer = api.post(EVENTS, order(name) | {"title": "Paid", "level": "success"})
    body = answer.json()
    assert (answer.status, body["workflows_queued"], is_replay(answer)) == (202, 1, False)
    notification = api.get(f"/v1/notifications/{body['notification_id']}")
    assert [notification[it] for it in ("message", "title", "level")] == [name, "Paid", "success"]
    assert api.get(f"/v1/runs/{body['runs'][0]}")["workflow"] == "orders"
    assert_done_once(site, api, name)


def test_an_event_that_matches_no_workflow_says_so(api):
    answer = api.post(EVENTS, {"event": "order.paid", "data": {"total": "99.99", "id": unique()}})
    body = answer.json()
    assert (answer.status, body["notification_id"], body["workflows_queued"]) == (202, None, 0)
    assert "No workflow matches" in body["note"]


def test_either_header_quoted_or_bare_names_one_event_for_one_key(site, api):
    name = unique()
    first = api.post(EVENTS, {"message": name}, {"Idempotency-Key": name})
    for header in [{"Idempotency-Key": f'"{name}"'}, {"X-Idempotency-Key": name}]:
        again = api.post(EVENTS, {"message": name}, header)
        assert (again.status, again.body, is_replay(again)) == (202, first.body, True)
        assert "idempotent-body-mismatch" not in again.headers
    assert not is_replay(site.client().post(EVENTS, {"message": name}, {"Idempotency-Key": name}))
    assert len(site.states("notification", name)) == 2


def test_without_a_header_the_body_names_the_event(site, api):
    body = f'{{"message": "Grüße {unique()}"}}'.encode()
    first, again = api.post(EVENTS, body), api.post(EVENTS, body)
    assert (again.body, is_replay(first), is_replay(again)) == (first.body, False, True)
    assert is_replay(api.post(EVENTS, body + b"\n"))
    assert not is_replay(site.client().post(EVENTS, body))


@pytest.mark.parametrize("strict", [False, True], ids=["lenient", "strict"])
def test_another_body_under_one_reference_is_journalled_and_not_acted_on(site, api, strict):
    client, name = site.client("--strict") if strict else api, unique()
    first = client.post(EVENTS, {"message": f"{name} one"}, {"Idempotency-Key": name})
    other = client.post(EVENTS, {"message": f"{name} two"}, {"Idempotency-Key": name})
    if strict:
        assert problem(other) == (422, "Idempotency-Key")
    else:
        assert (other.status, other.body, is_replay(other)) == (202, first.body, True)
        assert other.headers["idempotent-body-mismatch"] == "true"
    entries = site.entries(f"request/{first.json()['event_id']}")
    assert [it["refused"] for it in entries if it["type"] == "mismatched"] == [strict]
    assert len(site.states("notification", name)) == 1


def test_32_racing_requests_get_one_notification_and_one_first_answer(site, api):
    name = unique()
    with ThreadPoolExecutor(32) as pool:
        answers = list(pool.map(lambda _: api.post(EVENTS, order(name)), range(32)))
    assert {(answer.status, answer.body) for answer in answers} == {(202, answers[0].body)}
    assert sum(not is_replay(answer) for answer in answers) == 1
    assert_done_once(site, api, name)


def test_a_crash_between_arrival_and_result_is_finished_by_the_retry(site, api):
    name = unique()
    site.crash_while_answering(api, order(name))
    assert [request["answer"] for request in site.states("request", name)] == [None]

    retry = api.post(EVENTS, order(name))
    assert (retry.status, is_replay(retry)) == (202, False)
    assert_done_once(site, api, name)


def test_a_crash_between_arrival_and_result_is_finished_by_the_sweep(site, api):
    name = unique()
    site.crash_while_answering(api, order(name))
    site.sweep_until(lambda: answered(site, name))
    assert_done_once(site, api, name)
    assert is_replay(api.post(EVENTS, order(name)))


def test_bad_input_gets_a_clear_4xx_and_leaves_no_record(site, api):
    name = unique()
    nested = json.loads("[" * 32 + "]" * 32)
    for body, headers, expected in [
        ({"title": name, "data": {"a": 1}}, {}, (422, "message")),
        ({"message": name, "level": "loud"}, {}, (422, "level")),
        ({"message": name, "event": "document.filed"}, {}, (422, "event")),
        ({"message": name, "data": nested}, {}, (422, "body")),
        ({"message": name, "data": "a" * 128 * 1024}, {}, (413, "body")),
        ({"message": name}, {"Idempotency-Key": "k" * 256}, (400, "Idempotency-Key")),
        (f'{{"message": "{name}"'.encode(), {}, (400, "body")),
    ]:
        assert problem(api.post(EVENTS, body, headers)) == expected
    assert name not in str(site.rows())
    assert problem(api.send("GET", "/v1/notifications?cursor=YWJj")) == (422, "cursor")


def test_the_largest_event_fits_the_journal(api):
    start = f'{{"event": "{unique()}", "data": "'
    body = (start + "\\\\" * ((128 * 1024 - len(start) - 2) // 2) + '"}').encode()
    assert len(body) >= 128 * 1024 - 1
    assert api.post(EVENTS, body).status == 202
