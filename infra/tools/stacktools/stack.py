"""A Docket stack on the emulator."""

import io
import json
import shlex
import subprocess
import urllib.parse
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stacktools.emulator import REGION, Call, Emulator
from stacktools.http import Response, request
from stacktools.processes import binary, wait_for
from stacktools.template import load_template

FUNCTIONS = {
    "Ingress": "docket-ingress",
    "Console": "docket-console-function",
    "Worker": "docket-worker",
}


class Stack:
    def __init__(self, emulator: Emulator, name: str) -> None:
        self.emulator, self.name = emulator, name
        formation = emulator.client("cloudformation")
        described = formation.describe_stacks(StackName=name)["Stacks"][0]
        self.outputs: dict[str, str] = {
            output["OutputKey"]: output["OutputValue"] for output in described["Outputs"]
        }
        resources = formation.describe_stack_resources(StackName=name)["StackResources"]
        self.resources: dict[str, str] = {
            resource["LogicalResourceId"]: resource["PhysicalResourceId"] for resource in resources
        }
        # The output looks like a real function URL. The emulator serves it under its own.
        url_id = urllib.parse.urlsplit(self.outputs["Url"]).netloc.split(".")[0]
        self.url = f"{emulator.url}/_aws/lambda-url/{url_id}"
        # A browser needs the console at a host's root. It takes any `.localhost` for loopback.
        console = urllib.parse.urlsplit(self.outputs["ConsoleUrl"]).netloc.split(".")[0]
        self.console_url = f"http://{console}.lambda-url.{REGION}.localhost:{emulator.port}"

        # MiniStack leaves a Number parameter as text, on which its queue poller fails.
        functions, mapping = emulator.client("lambda"), self.resources["WorkerJobs"]
        scaling = functions.get_event_source_mapping(UUID=mapping)["ScalingConfig"]
        scaling["MaximumConcurrency"] = int(scaling["MaximumConcurrency"])
        functions.update_event_source_mapping(UUID=mapping, ScalingConfig=scaling)

    def allow_plain_http(self) -> None:
        """The emulator has no TLS, so the bucket's policy would turn every request away."""
        s3, bucket = self.emulator.client("s3"), self.outputs["Bucket"]
        s3.delete_bucket_policy(Bucket=bucket)
        # And its CORS rule would turn away the console, which has another origin here.
        cors = load_template()["Resources"]["Files"]["Properties"]["CorsConfiguration"]
        rules = [rule | {"AllowedOrigins": [self.console_url]} for rule in cors["CorsRules"]]
        s3.put_bucket_cors(Bucket=bucket, CORSConfiguration={"CORSRules": rules})

    def stop_schedule(self) -> None:
        """Leaves sweeps to `sweep`, so that none runs in the middle of a test."""
        rule = self.resources["WorkerSweep"].rsplit("/", 1)[-1]
        self.emulator.client("events").disable_rule(Name=rule)

    def stop_polling(self) -> None:
        """Leaves jobs in the queue."""
        mapping = self.resources["WorkerJobs"]
        self.emulator.client("lambda").update_event_source_mapping(UUID=mapping, Enabled=False)

    def start_polling(self) -> None:
        mapping = self.resources["WorkerJobs"]
        self.emulator.client("lambda").update_event_source_mapping(UUID=mapping, Enabled=True)

    def put_secret(self, name: str, value: str) -> None:
        path = f"{self.outputs['SecretsPath']}/{name}"
        ssm = self.emulator.client("ssm")
        ssm.put_parameter(Name=path, Value=value, Type="SecureString", Overwrite=True)

    def request(
        self, method: str, path: str, body: bytes = b"", headers: Mapping[str, str] | None = None
    ) -> Response:
        """Calls the function URL."""
        return request(method, self.url + path, body, headers)

    def invoke(self, function: str, event: object) -> Any:
        answer = self.emulator.client("lambda").invoke(
            FunctionName=self.resources[function], Payload=json.dumps(event)
        )
        payload = json.load(answer["Payload"])
        if "FunctionError" in answer:
            raise RuntimeError(f"{function} failed: {payload}")
        return payload

    def sweep(self) -> None:
        self.invoke("Worker", {"job": "sweep"})

    def messages(self, queue: str = "QueueUrl") -> int:
        """Waiting or in flight."""
        names = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
        sqs = self.emulator.client("sqs")
        counts = sqs.get_queue_attributes(QueueUrl=self.outputs[queue], AttributeNames=names)
        return sum(int(counts["Attributes"][name]) for name in names)

    def drain(self) -> None:
        wait_for("the queue to empty", lambda: self.messages() == 0)

    def files(self, prefix: str) -> list[str]:
        listing = self.emulator.client("s3").get_paginator("list_objects_v2")
        pages = listing.paginate(Bucket=self.outputs["Bucket"], Prefix=prefix)
        return [file["Key"] for page in pages for file in page.get("Contents", [])]

    def items(self) -> list[dict[str, Any]]:
        """The whole table, in DynamoDB's JSON."""
        scan = self.emulator.client("dynamodb").get_paginator("scan")
        pages = scan.paginate(TableName=self.outputs["Table"])
        return [item for page in pages for item in page["Items"]]

    def calls(self, function: str) -> list[Call]:
        return [it for it in self.emulator.calls() if it.function == self.resources[function][:64]]

    def log(self, function: str) -> list[str]:
        """The lines that the function has printed."""
        pages = self.emulator.client("logs").get_paginator("filter_log_events")
        pages = pages.paginate(logGroupName=self.resources[f"{function}Logs"])
        text = "\n".join(event["message"] for page in pages for event in page["events"])
        return text.splitlines()

    def docket(
        self, *arguments: str | Path, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """Runs `docket --stack` on this stack."""
        command = [binary("docket"), "--stack", self.name, *arguments]
        env = self.emulator.environment
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
        if check and done.returncode != 0:
            raise ChildProcessError(f"docket {arguments} failed:\n{done.stdout}{done.stderr}")
        return done

    def process_ids(self, function: str) -> list[int]:
        """Of every environment that a stack from `deploy_in_place` has started."""
        return [int(it) for it in _pid_file(self.emulator, self.name, function).read_text().split()]


def deploy_in_place(
    emulator: Emulator,
    name: str,
    parameters: Mapping[str, str],
    variables: Mapping[str, str] | None = None,
) -> Stack:
    """Deploys template.yaml with the binaries in DOCKET_BIN_DIR, without SAM CLI.

    `variables` are added to every function, for settings that have no parameter. No exchange
    rates are fetched unless `RatesUrl` names a stand-in.
    """
    template = load_template()
    template["Parameters"]["RatesUrl"]["Default"] = "none"
    template["Globals"]["Function"]["Environment"]["Variables"] |= variables or {}
    s3 = emulator.client("s3")
    s3.create_bucket(Bucket="code")
    for function, program in FUNCTIONS.items():
        code = _launcher(binary(program), _pid_file(emulator, name, function))
        s3.put_object(Bucket="code", Key=f"{name}/{function}.zip", Body=code)
        properties = template["Resources"][function]["Properties"]
        properties["CodeUri"] = f"s3://code/{name}/{function}.zip"

    formation = emulator.client("cloudformation")
    formation.create_stack(
        StackName=name,
        TemplateBody=json.dumps(template),
        Parameters=[{"ParameterKey": key, "ParameterValue": it} for key, it in parameters.items()],
        Capabilities=["CAPABILITY_IAM", "CAPABILITY_AUTO_EXPAND"],
    )

    def is_complete() -> bool:
        status = formation.describe_stacks(StackName=name)["Stacks"][0]["StackStatus"]
        if not status.endswith("_PROGRESS") and status != "CREATE_COMPLETE":
            events = formation.describe_stack_events(StackName=name)["StackEvents"]
            raise RuntimeError([it for it in events if it["ResourceStatus"] == "CREATE_FAILED"])
        return bool(status == "CREATE_COMPLETE")

    wait_for(f"the stack {name}", is_complete)
    return Stack(emulator, name)


def _pid_file(emulator: Emulator, stack: str, function: str) -> Path:
    return emulator.folder / f"{stack}-{function}.pids"


def _launcher(program: Path, pid_file: Path) -> bytes:
    """A package that runs the binary where it is: a debug build is slow to zip and upload."""
    script = (
        f"#!/bin/sh\necho $$ >> {shlex.quote(str(pid_file))}\nexec {shlex.quote(str(program))}\n"
    )
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        entry = zipfile.ZipInfo("bootstrap")
        entry.external_attr = 0o100755 << 16
        archive.writestr(entry, script)
    return package.getvalue()
