"""From the function URL to the reply in Slack."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest


def records(stack):
    heads = [item for item in stack.items() if item["number"]["N"] == "0"]
    return [head for head in heads if head["stream"]["S"].startswith("document/")]


def logged(stack, function):
    return [json.loads(line) for line in stack.log(function) if line.startswith("{")]


@pytest.mark.parametrize("cache", ["10000", "0"], ids=["cache on", "cache off"])
def test_racing_retries_and_copies_give_one_file_one_record_and_one_reply_each(open_office, cache):
    office = open_office(CacheSize=cache)
    stack, slack = office.stack, office.standins
    bill = slack.bill(0)
    first = slack.share({"gas.pdf": bill})
    copies = [slack.share({f"gas ({number}).pdf": bill}) for number in range(1, 6)]
    retries = [slack.slack("sign", envelope=first["envelope"], retry=1) for _ in range(20)]
    requests = retries + [copy["request"] for copy in copies]

    with ThreadPoolExecutor(len(requests)) as pool:
        assert [answer.status for answer in pool.map(office.deliver, requests)] == [200] * 25
    stack.drain()
    # Late retries, which only the cache or the journal can recognise.
    for retry in retries[:6]:
        office.deliver(retry)
    stack.drain()

    replies = [office.reply_to(share)["shown"] for share in [first, *copies]]
    assert all("Acme Gas Ltd" in reply for reply in replies)
    assert sum("already" in reply.lower() for reply in replies) == 5
    assert len(slack.slack("state")["posts"]) == 6
    [record] = records(stack)
    record_id = record["stream"]["S"].removeprefix("document/")
    [path] = stack.files("filed/")
    assert path.startswith("filed/2026/03/2026-03-01 Acme Gas Ltd ")
    assert path.endswith(f" {record_id}.pdf")
    s3 = stack.emulator.client("s3")
    assert s3.get_object(Bucket=stack.outputs["Bucket"], Key=path)["Body"].read() == bill
    assert len(s3.list_object_versions(Bucket=stack.outputs["Bucket"])["Versions"]) == 2
    assert any("StoppedByCache" in line for line in logged(stack, "Worker")) == (cache != "0")
    assert stack.messages("DeadLetterQueueUrl") == 0


def test_a_bad_file_gets_a_reply_and_holds_up_nothing(office):
    empty = office.upload("empty.pdf", b"")
    good = office.upload("gas.pdf", office.standins.bill(0))
    assert "empty" in office.reply_to(empty)["shown"].replace("empty.pdf", "")
    assert "Acme Gas Ltd" in office.reply_to(good)["shown"]
    assert len(office.stack.files("filed/")) == 1


def test_a_failed_download_is_retried_long_before_the_visibility_timeout(office):
    office.standins.slack("fail", method="download", trouble="sign_in_page", times=1)
    share = office.upload("gas.pdf", office.standins.bill(0))
    assert "Acme Gas Ltd" in office.reply_to(share)["shown"]
    assert "sqs:ChangeMessageVisibility" in {it.action for it in office.stack.calls("Worker")}


def test_logs_are_json_with_ids_and_hold_no_secret_or_content(office):
    share = office.upload("gas.pdf", office.standins.bill(0))
    office.reply_to(share)
    stack, settings = office.stack, office.standins.settings

    lines = logged(stack, "Worker")
    [record] = records(stack)
    [delivered] = [line for line in lines if line.get("message") == "delivered"]
    assert f"document/{delivered['record.id']}" == record["stream"]["S"]
    assert delivered["spans"][-1]["delivery.id"].endswith(share["file_ids"][0])
    [filed] = [line for line in lines if "_aws" in line and "Filed" in line]
    assert (filed["Stack"], filed["Filed"]) == (stack.name, 1)

    everything = stack.log("Worker") + stack.log("Ingress")
    own = [line for line in everything if not line.startswith(("START ", "END ", "REPORT "))]
    assert all(line.startswith("{") for line in own if line)
    for private in [settings["signing_secret"], settings["bot_token"], "Acme", "INV-00001"]:
        assert private not in "\n".join(everything)
