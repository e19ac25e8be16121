"""The ingress's work for an upload, in Slack Bolt: fetch the secret, verify, enqueue, answer."""

import json
import os
from typing import Any

import boto3
from slack_bolt import App
from slack_bolt.adapter.aws_lambda import SlackRequestHandler
from slack_bolt.authorization import AuthorizeResult

sqs = boto3.client("sqs")
secret = boto3.client("ssm").get_parameter(
    Name=f"{os.environ['DOCKET_SECRETS_PATH']}/slack-signing-secret", WithDecryption=True
)


def authorize(team_id: str) -> Any:
    """Spares Bolt the call to `auth.test` that it would make, and Docket does not."""
    return AuthorizeResult(enterprise_id=None, team_id=team_id, bot_token="xoxb-unused")


def enqueue(event: dict[str, Any]) -> None:
    if event.get("files"):
        sqs.send_message(QueueUrl=os.environ["DOCKET_QUEUE_URL"], MessageBody=json.dumps(event))


app = App(
    signing_secret=secret["Parameter"]["Value"], authorize=authorize, process_before_response=True
)
app.event("message")(enqueue)
handler = SlackRequestHandler(app).handle
