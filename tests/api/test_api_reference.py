"""What the docs and the OpenAPI document promise."""

import json
import re
import subprocess
import sys
from pathlib import Path

from sites import SECRET, Deployment
from stacktools.processes import ROOT, binary

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def resembles(actual, shown):
    """An answer may have more fields than the docs show."""
    if isinstance(shown, dict):
        return all(name in actual and resembles(actual[name], it) for name, it in shown.items())
    if isinstance(shown, list):
        return len(actual) == len(shown) and all(map(resembles, actual, shown))
    if isinstance(shown, str):
        return bool(re.fullmatch(re.escape(shown).replace("…", ".*"), actual))
    return actual == shown


def test_the_curl_examples_give_the_answers_shown(site, tmp_path):
    (tmp_path / "bill.pdf").write_bytes(site.standins.bill(10))
    (tmp_path / "scan.pdf").write_bytes(site.standins.bill(11))
    blocks = BLOCK.findall((ROOT / "docs/api.md").read_text())
    script = "".join(text if language == "sh" else "echo\n" for language, text in blocks)
    path = f"{binary('docket').parent}:{site.environment['PATH']}"
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        env=site.environment | {"URL": site.url, "PATH": path, "no_proxy": "*"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr

    shown = [json.loads(text) for language, text in blocks if language == "json"]
    assert len(shown) >= 8
    for line, expected in zip(done.stdout.splitlines(), shown, strict=True):
        assert resembles(json.loads(line), expected), line


def test_the_config_examples_pass_the_check(site, tmp_path):
    blocks = BLOCK.findall((ROOT / "docs/workflows.md").read_text())
    text = "".join(text for language, text in blocks if language == "toml")
    for example, expected in [
        (text.replace("whsec_...", SECRET), "3 channels, 1 workflow"),
        (site.docket("config", "example"), "0 channels, 1 workflow"),
    ]:
        (tmp_path / "docket.toml").write_text(example)
        assert expected in site.docket("config", "check", tmp_path / "docket.toml")


def test_the_openapi_document_passes_schemathesis(site, tmp_path):
    scopes = "events,notifications,runs,documents,claims,books,decide"
    client, published = site.client("--scope", scopes), ROOT / "docs/openapi.json"
    assert client.get("/v1/openapi.json") == json.loads(published.read_text())
    command = [Path(sys.executable).with_name("schemathesis")]
    command += ["--config-file", Path(__file__).with_name("schemathesis.toml")]
    command += ["run", published, "--url", site.url, "--no-color"]
    command += ["--header", f"Authorization: Bearer {client.key}"]
    if isinstance(site, Deployment):
        # MiniStack decodes the path before passing it on, so a "#" in an invalid id reaches
        # another route. The coverage phase is slow there, and tries only the parsing.
        command += ["--mode", "positive", "--phases", "examples,fuzzing,stateful"]
    done = subprocess.run(
        command,
        env=site.environment | {"no_proxy": "*"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=1200,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 27" in done.stdout, done.stdout
    site.docket("verify")
