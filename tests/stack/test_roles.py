"""Each function may make the calls that it makes, and no others."""

import json
from fnmatch import fnmatchcase

from stacktools.http import request
from stacktools.processes import ROOT, wait_for

PICTURE = ROOT / "shared/ocr/tests/pictures/plain.jpg"

# Real AWS asks for these too, though no call names them.
CHECKED_ONLY_BY_AWS = {
    ("Worker", "TellMissingFromDenied", "s3:ListBucket"),
    ("Worker", "TellMissingFromDenied", "resource 1"),
    # The model behind an inference profile.
    ("Worker", "AskModel", "resource 1"),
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

    sqs = stack.emulator.client("sqs")
    sqs.send_message(QueueUrl=stack.outputs["DeadLetterQueueUrl"], MessageBody="garbled")
    stack.sweep()


def ask_for(office, action):
    """A page with no text goes to the model. Its answer does not matter here."""
    office.upload("scan.jpg", PICTURE.read_bytes())
    wait_for(action, lambda: any(action in f"{it}" for it in office.stack.calls("Worker")))


def test_the_calls_and_the_grants_match(open_office):
    everything = open_office(
        secrets={"config": CONFIG},
        TextMessages="yes",
        ModelProvider="bedrock",
        ModelId="us.anthropic.claude-haiku-5-5",
    )
    use_everything(everything)
    ask_for(everything, "bedrock:InvokeModel")

    # The grants that exclude those above, or would slow them down.
    url = everything.standins.url
    others = open_office(
        ModelProvider="openai",
        ModelId="any",
        ModelUrl=url,
        Sheet="1" + "a" * 43,
        variables={"DOCKET_GOOGLE_API_URL": url},
    )
    others.upload("gas.pdf", others.standins.bill(0))
    wait_for(
        "Google's credentials",
        lambda: any("google" in it.resource for it in others.stack.calls("Worker")),
    )

    needed = {}
    for office in (everything, others):
        for function in ("Ingress", "Worker"):
            for grant, is_used in grants(office.stack, function):
                needed[grant] = needed.get(grant, False) or is_used
    assert {grant for grant, is_used in needed.items() if not is_used} == CHECKED_ONLY_BY_AWS
