"""What `sam build` made, deployed and invoked by the real SAM CLI. Run by `make test-sam`."""

import io
import json
import re
import shutil
import signal
import subprocess
import tarfile
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from sign_event import authorise
from stacktools import local
from stacktools.containers import docker
from stacktools.emulator import run_emulator
from stacktools.http import request
from stacktools.office import Office
from stacktools.processes import free_port, server
from stacktools.sam import BUILD, SAM, deploy, sam
from stacktools.stack import Stack
from stacktools.standins import run_standins

MEGABYTE = 1024 * 1024
IMAGE = "docket-test-base"


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    # So that a cancelled run still stops the emulator and removes its network.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with run_emulator(tmp_path_factory.mktemp("sam")) as emulator, run_standins() as standins:
        stack = deploy(emulator, "books", {"SlackApiUrl": standins.settings["api_url"]})
        yield Office.open(stack, standins)


@pytest.fixture(scope="module")
def base_image():
    """The least that can stand in for SAM's own image, made of this machine's files."""
    programs = [Path(shutil.which(name)) for name in ("sh", "mv", "chmod")]
    functions = [BUILD / "Ingress/bootstrap", BUILD / "Worker/bootstrap"]
    linked = subprocess.check_output(["ldd", *programs, *functions], text=True)
    files = {path: path for path in re.findall(r"(/\S+) \(0x", linked)}
    files |= {f"/bin/{program.name}": program for program in programs}
    files["/etc/ssl/certs/ca-certificates.crt"] = "/etc/ssl/certs/ca-certificates.crt"
    root = io.BytesIO()
    with tarfile.open(fileobj=root, mode="w", dereference=True) as archive:
        for name, source in files.items():
            archive.add(source, name)
        archive.add("/tmp", recursive=False)
    docker("import", "--change", "WORKDIR /var/task", "-", IMAGE, stdin=root.getvalue())
    yield IMAGE
    # SAM derives an image of its own under the same name.
    docker("rmi", *docker("images", IMAGE, "--format", "{{.Repository}}:{{.Tag}}").split())


@pytest.mark.parametrize("function", ["Ingress", "Console", "Worker"])
def test_each_package_fits_lambdas_limits(office, function):
    deployed = office.stack.emulator.client("lambda").get_function_configuration(
        FunctionName=office.stack.resources[function]
    )
    unzipped = sum(path.stat().st_size for path in (BUILD / function).rglob("*"))
    print(f"{function}: {deployed['CodeSize']:,} bytes zipped, {unzipped:,} unzipped")
    assert MEGABYTE < deployed["CodeSize"] < 50 * MEGABYTE
    assert unzipped < 250 * MEGABYTE


@pytest.mark.parametrize("function", ["Ingress", "Console", "Worker"])
def test_no_binary_needs_a_newer_glibc_than_lambda_has(function):
    needs = subprocess.check_output(["readelf", "-V", BUILD / function / "bootstrap"], text=True)
    newest = max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", needs))
    print(f"{function}: glibc 2.{newest}")
    assert newest <= 34


def test_the_ingress_carries_no_reader_and_neither_function_a_stand_in():
    ingress, worker = [(BUILD / it / "bootstrap").read_bytes() for it in ("Ingress", "Worker")]
    for crate in [b"/hayro-", b"/rten-"]:
        assert crate in worker and crate not in ingress
    assert b"xoxb-stand-in" not in ingress + worker


def test_only_the_console_carries_pages_and_it_carries_no_reader():
    ingress, console = [(BUILD / it / "bootstrap").read_bytes() for it in ("Ingress", "Console")]
    assert b"Start reviewing" in console and b"Start reviewing" not in ingress
    assert b"/hayro-" not in console and b"/rten-" not in console


def test_a_second_deploy_keeps_the_books(office):
    stack, standins = office.stack, office.standins
    assert "Acme" in office.reply_to(office.upload("gas.pdf", standins.bill(0)))["shown"]
    files = stack.files("filed/")

    parameters = {"SlackApiUrl": standins.settings["api_url"], "TimeZone": "Europe/Berlin"}
    assert deploy(stack.emulator, stack.name, parameters).outputs == stack.outputs

    again = office.reply_to(office.upload("gas again.pdf", standins.bill(0)))
    assert "already" in again["shown"].lower()
    assert stack.files("filed/") == files
    assert all(call.allowed for call in stack.emulator.calls())


def test_a_guided_deploy_works_with_the_default_answers(office, tmp_path):
    emulator = office.stack.emulator
    template = shutil.copytree(BUILD, tmp_path / "build") / "template.yaml"
    sam(emulator, "deploy", "--guided", "--template", template, stdin="\n" * 100)
    stack = Stack(emulator, "sam-app")
    stack.stop_schedule()
    assert stack.request("GET", "/health").json()["status"] == "ok"


def test_the_bundled_models_read_a_photo(office):
    photo, png = Image.new("L", (700, 400), "white"), io.BytesIO()
    receipt = "Corner Cafe\nReceipt\nDate: 2026-03-04\nTotal: EUR 14.50"
    ImageDraw.Draw(photo).multiline_text((40, 40), receipt, font_size=44, spacing=30)
    photo.save(png, "PNG")
    assert "14.50" in office.reply_to(office.upload("photo.png", png.getvalue()))["shown"]


def test_sam_local_files_a_bill_and_serves_the_ingress(office, base_image, tmp_path):
    stack, emulator = office.stack, office.stack.emulator
    with local.prepare(office, tmp_path, office.standins.bill(1)) as prepared:
        env = emulator.environment | prepared.variables
        options = ["--invoke-image", base_image, "--skip-pull-image"]
        options += ["--config-file", tmp_path / "samconfig.toml"]

        def invoke(function, event):
            command = ["local", "invoke", function, "--event", "-", *options]
            return json.loads(sam(emulator, *command, stdin=json.dumps(event), env=env))

        upload = authorise(prepared.events["slack-upload"], prepared.variables)
        assert invoke("Ingress", upload)["statusCode"] == 200
        queue = stack.outputs["QueueUrl"]
        [job] = emulator.client("sqs").receive_message(QueueUrl=queue)["Messages"]
        record = {"messageId": "1", "receiptHandle": job["ReceiptHandle"], "body": job["Body"]}
        assert invoke("Worker", {"Records": [record]}) == {"batchItemFailures": []}

        [reply] = office.standins.replies(prepared.share)
        assert "Harbour Print Ltd" in reply["shown"]
        assert sum("Harbour Print Ltd" in path for path in stack.files("filed/")) == 1

        port = free_port()
        command = [SAM, "local", "start-api", "--port", str(port), *options]
        with server(command, port, tmp_path / "start-api.log", env):
            assert request("GET", f"http://127.0.0.1:{port}/health").json()["status"] == "ok"
