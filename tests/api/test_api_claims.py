"""The processed-set."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from sites import unique

CLAIMS = "/v1/claims"


def act(client, won, verb, **body):
    return client.post(f"{CLAIMS}/{won['claim_id']}/{verb}", {"token": won["token"]} | body)


def test_a_claim_is_won_then_held_then_done_for_every_key(site, api):
    peer, work = site.client(), {"id": "order-1", "sender": unique()}
    answer = api.post(CLAIMS, work)
    won, held = answer.json(), peer.post(CLAIMS, work)
    assert (answer.status, held.status) == (201, 409)
    assert (held.json()["holder"], held.json()["expires_at"]) == ("suite", won["expires_at"])
    [listed] = peer.get(f"{CLAIMS}?sender={work['sender']}&status=held")["items"]
    assert listed["value"] == "order-1" and "token" not in listed

    assert act(api, won, "renew", ttl_seconds=3600).json()["expires_at"] > won["expires_at"]
    assert act(api, won, "complete", result={"invoice": 7}).status == 200
    done = peer.post(CLAIMS, work)
    assert (done.status, done.json()["result"]) == (200, {"invoice": 7})
    assert peer.get(f"{CLAIMS}?sender={work['sender']}&status=done")["items"] == [done.json()]


def test_the_first_of_id_correlation_id_and_content_counts_within_a_sender(site, api):
    sender, content = unique(), unique()
    for body, status in [
        ({"id": "1", "correlation_id": "2", "content": content}, 201),
        ({"id": "1"}, 409),
        ({"id": "1", "sender": unique()}, 201),
        ({"correlation_id": "2", "content": content}, 201),
        ({"correlation_id": "2"}, 409),
        ({"content": content}, 201),
        ({"content": content}, 409),
        ({}, 422),
    ]:
        assert api.post(CLAIMS, {"sender": sender} | body).status == status, body
    assert content not in str(site.rows())


def test_a_token_is_stale_after_a_takeover_or_a_release(api):
    work = {"id": unique()}
    first = api.post(CLAIMS, work | {"ttl_seconds": 1}).json()
    api.when(f"{CLAIMS}/{first['claim_id']}", lambda claim: claim["status"] == "expired")
    second = api.post(CLAIMS, work).json()
    assert [act(api, first, verb).status for verb in ("renew", "complete", "release")] == [409] * 3

    assert act(api, second, "release").status == 200
    assert act(api, second, "complete").status == 409
    assert api.post(CLAIMS, work).status == 201


def test_of_32_racers_one_wins(api):
    work = {"id": unique()}
    with ThreadPoolExecutor(32) as pool:
        statuses = Counter(pool.map(lambda _: api.post(CLAIMS, work).status, range(32)))
    assert statuses == {201: 1, 409: 31}
