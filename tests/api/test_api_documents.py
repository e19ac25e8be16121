"""Files over HTTP, and the events that the pipeline sends about them."""

import json
from urllib.parse import urlencode

from standardwebhooks import Webhook

from sites import SECRET, Deployment, unique
from stacktools.http import request
from stacktools.processes import wait_for


def outcome(api, answer):
    assert answer.status == 202, answer.body
    return api.when(answer.json()["status_path"], lambda document: document["finished"])


def heard(site, record, count):
    calls = wait_for("calls", lambda: len(site.calls(record)) >= count and site.calls(record))
    return [Webhook(SECRET).verify(call["body"], call["headers"]) for call in calls]


def test_a_file_is_filed_once_and_each_change_is_announced_once(site, api):
    bill = site.standins.bill(1)
    first = api.post("/v1/documents?name=M%C3%A4rz+2026.pdf", bill)
    filed = outcome(api, first)
    assert [filed[it] for it in ("outcome", "file", "total")] == [
        "filed",
        "März 2026.pdf",
        "120.19",
    ]

    again = api.post("/v1/documents", bill)
    assert (again.body, again.headers["idempotent-replayed"]) == (first.body, "true")
    copy = outcome(api, api.post("/v1/documents", bill, {"Idempotency-Key": unique()}))
    assert (copy["outcome"], copy["record"]) == ("duplicate", filed["record"])

    record = filed["record"]
    heard(site, record, 1)
    site.docket("correct", record, "--vendor", "Harbour Printers")
    heard(site, record, 2)
    site.docket("void", record)
    assert [(it["type"], it["data"]["revision"]) for it in heard(site, record, 3)] == [
        ("document.filed", 0),
        ("document.corrected", 1),
        ("document.voided", 2),
    ]


def test_the_same_bill_in_other_bytes_waits_for_review_and_says_so(site, api, tmp_path):
    path = tmp_path / "bill.pdf"
    path.write_bytes(site.standins.bill(2))
    filed = json.loads(site.docket("file", path, "--json"))
    assert [it["type"] for it in heard(site, filed["record"], 1)] == ["document.filed"]

    doubted = outcome(api, api.post("/v1/documents", path.read_bytes() + b"\n"))
    [event] = heard(site, doubted["record"], 1)
    assert (doubted["outcome"], event["type"]) == ("review", "document.needs_review")
    # The workflow hears which record it matched. The key, which lacks `books`, does not.
    [told], [shown] = event["data"]["doubts"], doubted["doubts"]
    assert filed["record"] in told and "may repeat another bill" in shown


def test_a_file_too_large_for_lambda_goes_through_an_upload_url(site, api):
    large = site.standins.bill(3).replace(b"startxref", b"%" + b"x" * (7 << 20) + b"\nstartxref")
    ticket = api.post("/v1/uploads").json()
    take_in = f"/v1/documents?upload_id={ticket['upload_id']}"
    too_soon = api.post(take_in)
    assert (too_soon.status, too_soon.json()["field"]) == (422, "upload_id")

    assert request("PUT", ticket["url"], large, {"content-type": "application/pdf"}).status == 200
    first = api.post(take_in)
    assert outcome(api, first)["number"] == "INV-00004"
    assert api.post(take_in).body == first.body


def test_a_second_file_at_one_upload_url_is_refused(site, api):
    ticket = api.post("/v1/uploads").json()
    take_in = f"/v1/documents?upload_id={ticket['upload_id']}"

    def put(bill):
        return request("PUT", ticket["url"], bill, {"content-type": "application/pdf"}).status

    first = site.standins.bill(4)
    assert [put(first), put(first)] == [200, 200]
    assert outcome(api, api.post(take_in))["outcome"] == "filed"
    # S3 takes any put, so a stack refuses the request that follows it.
    expected = (200, 422) if isinstance(site, Deployment) else (409, 202)
    assert (put(site.standins.bill(5)), api.post(take_in).status) == expected


def test_no_control_character_reaches_the_terminal(site, api):
    text = "before\x1b[2J\x9b\x07\r\u202eafter"
    query = urlencode({"name": text, "memo": text})
    record = outcome(api, api.post(f"/v1/documents?{query}", site.standins.bill(6)))["record"]
    event = api.post("/v1/events", {"message": text, "title": text}).json()
    for command in [
        ["show", record],
        ["show", record, "--json"],
        ["notifications"],
        ["notifications", "--json"],
        ["notifications", "show", event["notification_id"]],
    ]:
        shown = site.docket(*command)
        assert "before" in shown and shown.replace("\n", "").isprintable(), command


def test_what_is_no_document_is_refused_with_its_reason(api):
    refused = outcome(api, api.post("/v1/documents", f"<html>{unique()}".encode()))
    assert refused["outcome"] == "refused" and "web page" in refused["reason"]
