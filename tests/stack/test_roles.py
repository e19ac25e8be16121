"""Each function may make the calls that it makes, and no others."""

import contextlib
import hashlib
import json
from fnmatch import fnmatchcase

from stacktools.browser import run_browser, signed_in
from stacktools.http import request
from stacktools.processes import ROOT, wait_for

PICTURE = ROOT / "shared/ocr/tests/pictures/plain.jpg"

# Real AWS asks for these too.
CHECKED_ONLY_BY_AWS = {
    ("Worker", "TellMissingFromDenied", "s3:ListBucket"),
    ("Worker", "TellMissingFromDenied", "resource 1"),
    ("Console", "TellMissingFromDenied", "s3:ListBucket"),
    ("Console", "TellMissingFromDenied", "resource 1"),
    ("Worker", "DeliverTextMessages", "sms-voice:SendTextMessage"),
    ("Worker", "DeliverTextMessages", "resource 1"),
    # MiniStack takes every id for a model's, and none for an inference profile's.
    ("Worker", "AskModel", "resource 2"),
}

CONFIG = """
[channels.on-call]
sms = "+1 202 555 0143"
"""


def as_list(value):
    return value if isinstance(value, list) else [value]


def grants(stack, function):
    """Whether each action and each resource of each statement was needed by some call."""
    iam, role = stack.emulator.client("iam"), stack.resources[f"{function}Role"]
    assert iam.list_attached_role_policies(RoleName=role)["AttachedPolicies"] == []
    [name] = iam.list_role_policies(RoleName=role)["PolicyNames"]
    policy = iam.get_role_policy(RoleName=role, PolicyName=name)["PolicyDocument"]
    calls = stack.calls(function)
    assert [call for call in calls if not call.allowed] == []

    for statement in policy["Statement"]:
        if statement["Sid"].startswith("ForLambda"):
            continue
        actions, resources = as_list(statement["Action"]), as_list(statement.get("Resource", "*"))
        used = [
            (call.action, resource)
            for call in calls
            for resource in resources
            if call.action in actions and fnmatchcase(call.resource, resource)
        ]
        where = (function, statement["Sid"])
        for action in actions:
            yield (*where, action), any(it == action for it, _ in used)
        for place, resource in enumerate(resources):
            yield (*where, f"resource {place + 1}"), any(it == resource for _, it in used)


def use_everything(office):
    stack, standins = office.stack, office.standins
    key = stack.docket("keys", "create", "everything").stdout.strip()

    def api(method, path, body=b""):
        answer = stack.request(method, path, body, {"authorization": f"Bearer {key}"})
        assert answer.status < 300, answer.body
        return answer.json()

    def click(reply, action):
        signed = standins.slack("click", ts=reply["ts"], action_id=action)
        assert office.deliver(signed).status == 200
        stack.drain()

    # Filing, with a retry; then the form, a void and a return from it, which move the copy.
    standins.slack("fail", method="download", trouble="unavailable", times=1)
    reply = office.reply_to(office.upload("gas.pdf", standins.bill(0)))
    click(reply, "edit")
    click(reply, "void")
    record = stack.files("voided/")[0].rsplit(" ", 1)[1].removesuffix(".pdf")
    click(reply, "reopen")
    stack.docket("approve", record)

    # The API: both ways of sending a file, a text message, and a list.
    api("POST", "/v1/documents", standins.bill(1))
    ticket = api("POST", "/v1/uploads", b"{}")
    assert request("PUT", ticket["url"], standins.bill(2)).status == 200
    api("POST", f"/v1/documents?upload_id={ticket['upload_id']}")
    api("POST", "/v1/events", json.dumps({"message": "The backup failed."}).encode())
    stack.drain()
    assert api("GET", "/v1/notifications")
    reader = stack.docket("keys", "create", "reader", "--scope", "books").stdout.strip()
    bearer = {"authorization": f"Bearer {reader}"}
    assert stack.request("GET", f"/v1/records/{record}/file", b"", bearer).status == 200

    decider = stack.docket("keys", "create", "decider", "--scope", "decide").stdout.strip()
    bearer = {"authorization": f"Bearer {decider}"}
    statement = b"Date,Description,Amount\n2026-03-20,ACME,-9.00\n"
    path = "/v1/bank/imports?account=main&currency=EUR"
    assert stack.request("POST", path, statement, bearer).status == 202

    # Sending a file again mends its original.
    original = f"originals/{hashlib.sha256(standins.bill(1)).hexdigest()}.pdf"
    s3, bucket = stack.emulator.client("s3"), stack.outputs["Bucket"]
    s3.put_object(Bucket=bucket, Key=original, Body=b"overwritten")
    api("POST", "/v1/documents?name=again.pdf", standins.bill(1))
    assert s3.get_object(Bucket=bucket, Key=original)["Body"].read() == standins.bill(1)

    sqs = stack.emulator.client("sqs")
    sqs.send_message(QueueUrl=stack.outputs["DeadLetterQueueUrl"], MessageBody="garbled")
    stack.sweep()


def use_the_console(office):
    stack, bill = office.stack, office.standins.bill(3)
    link = stack.docket("console", "--url", stack.console_url).stdout.strip()

    def send(label, name, contents):
        chosen = {"name": name, "mimeType": "application/octet-stream", "buffer": contents}
        page.get_by_label(label).set_input_files(chosen)

    with run_browser() as browser, signed_in(browser, link, base_url=stack.console_url) as page:
        # Its original is damaged, so that sending it mends that.
        original = f"originals/{hashlib.sha256(bill).hexdigest()}.pdf"
        s3 = stack.emulator.client("s3")
        s3.put_object(Bucket=stack.outputs["Bucket"], Key=original, Body=b"overwritten")
        page.goto("/console/upload")
        send("Choose files", "bill.pdf", bill)
        page.get_by_role("link", name="bill.pdf").click()
        page.wait_for_function("() => document.querySelector('.sheet img')?.naturalWidth")
        page.goto("/console/upload")
        send("Choose files", "large.pdf", office.standins.bill(4) + b"\n" * 5_000_000)
        page.get_by_role("link", name="large.pdf").wait_for()
        page.goto("/console/search")
        page.goto("/console/bank/statements")
        send("Statement", "statement.csv", b"No statement.")
        page.get_by_role("button", name="Import").click()
        page.get_by_text("Refused").wait_for()


def wait_for_call(office, text):
    wait_for(text, lambda: any(text in str(call) for call in office.stack.calls("Worker")))


def test_the_calls_and_the_grants_match(open_office, standins):
    usual = open_office(secrets={"config": CONFIG}, TextMessages="yes")
    use_everything(usual)
    use_the_console(usual)

    # Each of these settings needs a grant. Only the call matters here, not its answer.
    offices = [usual]
    for call, parameters in [
        ("bedrock:InvokeModel", {"ModelProvider": "bedrock", "ModelId": "any"}),
        ("model-key", {"ModelProvider": "openai", "ModelId": "any", "ModelUrl": standins.url}),
        ("google-credentials", {"Sheet": "1" + "a" * 43}),
    ]:
        office = open_office(variables={"DOCKET_GOOGLE_API_URL": standins.url}, **parameters)
        # With OCR off, a picture goes to the model.
        bill = PICTURE.read_bytes() if "ModelId" in parameters else standins.bill(0)
        office.upload("bill", bill)
        wait_for_call(office, call)
        office.stack.stop_polling()
        offices.append(office)

    # With no password stored, it connects to nothing.
    mailbox = standins.url.replace("http://", "imaps://bills@") + "/INBOX"
    offices.append(office := open_office(Mailbox=mailbox))
    with contextlib.suppress(RuntimeError):
        office.stack.sweep()
    wait_for_call(office, "mailbox-password")
    office.stack.stop_polling()

    needed = {}
    for office in offices:
        for function in ("Ingress", "Console", "Worker"):
            for grant, is_used in grants(office.stack, function):
                needed[grant] = needed.get(grant, False) or is_used
    assert {grant for grant, is_used in needed.items() if not is_used} == CHECKED_ONLY_BY_AWS
