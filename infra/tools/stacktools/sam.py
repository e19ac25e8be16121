"""SAM CLI against the emulator."""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from stacktools.emulator import Emulator
from stacktools.processes import ROOT
from stacktools.stack import FUNCTIONS, Stack

SAM = os.environ.get("SAM", str(ROOT / ".tools/sam/bin/sam"))
BUILD = ROOT / ".aws-sam/build"


def sam(
    emulator: Emulator,
    *arguments: str | Path,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
) -> str:
    """Returns what it printed."""
    done = subprocess.run(
        [SAM, *arguments],
        env=env or emulator.environment,
        cwd=emulator.folder,
        input=stdin,
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        raise ChildProcessError(f"sam {arguments[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def deploy(emulator: Emulator, name: str, parameters: Mapping[str, str]) -> Stack:
    """Deploys what `sam build` left."""
    sam(
        emulator,
        *[
            "deploy",
            "--template",
            str(BUILD / "template.yaml"),
            "--stack-name",
            name,
            "--resolve-s3",
        ],
        *["--config-file", str(_empty_config(emulator))],
        *["--capabilities", "CAPABILITY_IAM", "--no-confirm-changeset", "--parameter-overrides"],
        *[f"{key}={value}" for key, value in parameters.items()],
    )
    return Stack(emulator, name)


def _empty_config(emulator: Emulator) -> Path:
    """The checkout's own samconfig.toml may name a real account's profile."""
    path = emulator.folder / "empty.toml"
    path.write_text("version = 0.1\n")
    return path


def write_local_project(stack: Stack, folder: Path, variables: Mapping[str, str]) -> None:
    """The built functions, with the deployed stack's variables and these on top.

    `sam local` passes on only variables that a template declares, and AWS_ENDPOINT_URL has no place
    in the real one. It cannot serve a function URL either, so the ingress gets an HTTP API, whose
    events have the same form.
    """
    built = yaml.safe_load((BUILD / "template.yaml").read_text())["Resources"]
    functions = stack.emulator.client("lambda")
    resources: dict[str, Any] = {}
    for name in FUNCTIONS:
        deployed = functions.get_function_configuration(FunctionName=stack.resources[name])
        kept = ["Runtime", "Handler", "Architectures", "MemorySize", "Timeout"]
        properties = {key: deployed[key] for key in kept} | {
            "CodeUri": str(BUILD / built[name]["Properties"]["CodeUri"]),
            "Environment": {"Variables": deployed["Environment"]["Variables"] | dict(variables)},
        }
        resources[name] = {"Type": "AWS::Serverless::Function", "Properties": properties}
    resources["Ingress"]["Properties"]["Events"] = {"Url": {"Type": "HttpApi"}}
    template = {"Transform": "AWS::Serverless-2016-10-31", "Resources": resources}
    (folder / "template.json").write_text(json.dumps(template, indent=2))

    # The shell's AWS_ENDPOINT_URL would win over the template's. Only this file wins over both.
    overrides = folder / "variables.json"
    overrides.write_text(json.dumps({"Parameters": dict(variables)}))
    config = (
        f"version = 0.1\n[default.global.parameters]\nenv_vars = {json.dumps(str(overrides))}\n"
    )
    (folder / "samconfig.toml").write_text(config)
