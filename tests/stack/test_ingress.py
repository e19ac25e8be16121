"""What the function URL answers, and what that costs."""

import json

import boto3
import pytest
from botocore.exceptions import ClientError

from stacktools.processes import wait_for
from stacktools.stack import deploy_in_place


def test_slack_is_refused_until_there_is_a_secret_and_then_needs_no_deploy(open_office):
    office = open_office(connected=False)
    challenge = {"type": "url_verification", "challenge": "prove-it"}
    signed = office.standins.slack("sign", envelope=challenge)
    assert office.stack.request("GET", "/health").json()["status"] == "ok"
    assert office.deliver(signed).status == 503

    office.store_slack_secrets()
    wait_for("the secret to be seen", lambda: office.deliver(signed).body == b"prove-it")


def test_a_forged_request_and_a_plain_message_cost_no_job(office):
    office.stack.stop_polling()
    forged = office.standins.share({"gas.pdf": b"%PDF"})["request"]
    forged["body"] += " "
    assert office.deliver(forged).status == 401
    assert office.deliver(office.standins.share({}, text="Lunch?")["request"]).status == 200
    assert office.stack.messages() == 0


def test_a_warm_acknowledgement_makes_one_call(office):
    office.stack.stop_polling()
    office.upload("cold.pdf", b"%PDF")
    before = len(office.stack.calls("Ingress"))
    for _ in range(10):
        office.upload("warm.pdf", b"%PDF")
    actions = [call.action for call in office.stack.calls("Ingress")[before:]]
    # On a slow machine, the signing secret's minute in the cache may end meanwhile.
    assert actions.count("ssm:GetParameter") <= 1
    assert [it for it in actions if it != "ssm:GetParameter"] == ["sqs:SendMessage"] * 10


def test_slack_is_told_to_retry_when_the_job_cannot_be_enqueued(office):
    deny = {"Statement": [{"Effect": "Deny", "Action": "sqs:*", "Resource": "*"}]}
    office.stack.emulator.client("iam").put_role_policy(
        RoleName=office.stack.resources["IngressRole"],
        PolicyName="outage",
        PolicyDocument=json.dumps({"Version": "2012-10-17"} | deny),
    )
    answer = office.deliver(office.standins.share({"gas.pdf": b"%PDF"})["request"])
    assert answer.status == 503
    assert "x-slack-no-retry" not in answer.headers


def test_the_bucket_refuses_a_permitted_caller_that_comes_without_tls(emulator):
    stack = deploy_in_place(emulator, "strict", {})
    stack.stop_schedule()
    stack.stop_polling()
    # The emulator's own key is exempt from every policy.
    iam, allow = emulator.client("iam"), {"Effect": "Allow", "Action": "s3:*", "Resource": "*"}
    iam.create_user(UserName="plain")
    policy = json.dumps({"Version": "2012-10-17", "Statement": [allow]})
    iam.put_user_policy(UserName="plain", PolicyName="s3", PolicyDocument=policy)
    key = iam.create_access_key(UserName="plain")["AccessKey"]
    session = boto3.Session(key["AccessKeyId"], key["SecretAccessKey"], region_name="us-east-1")
    s3 = session.client("s3", endpoint_url=emulator.url)

    with pytest.raises(ClientError, match="AccessDenied"):
        s3.put_object(Bucket=stack.outputs["Bucket"], Key="a", Body=b"a")
    stack.allow_plain_http()
    s3.put_object(Bucket=stack.outputs["Bucket"], Key="a", Body=b"a")
