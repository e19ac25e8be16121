"""Both ways of getting the `docket` command give one that works, far from the checkout."""

import json
import os
import subprocess
import tarfile

from stacktools.http import request
from stacktools.processes import ROOT, free_port, server
from stacktools.standins import run_standins


def assert_it_works(docket, folder):
    with run_standins() as standins:
        (folder / "gas.pdf").write_bytes(standins.bill(0))

    env = {"HOME": str(folder), "DOCKET_RATES_URL": "none"}

    def run(*arguments):
        return subprocess.check_output([docket, *arguments], cwd=folder, env=env, text=True)

    filed = json.loads(run("file", "gas.pdf", "--data", "books", "--json"))
    assert (filed["outcome"], filed["vendor"]) == ("filed", "Acme Gas Ltd")
    assert filed["record"] in (folder / "books/ledger.csv").read_text()
    assert "approve" in run("completions", "bash")

    address = f"127.0.0.1:{(port := free_port())}"
    serve = [docket, "serve", "--data", folder / "books", "--listen", address]
    with server(serve, port, folder / "serve.log", env):
        for path, text in [("sign-in", b"Sign in to Docket"), ("assets/console.css", b"color")]:
            answer = request("GET", f"http://{address}/console/{path}")
            assert answer.status == 200 and text in answer.body


def test_the_release_archive(tmp_path):
    with tarfile.open(ROOT / os.environ["DOCKET_ARCHIVE"]) as archive:
        archive.extractall(tmp_path / "unpacked", filter="data")
    [docket] = tmp_path.glob("unpacked/*/docket")
    assert docket.with_name("LICENSE-MIT").exists()
    assert_it_works(docket, tmp_path)


def test_cargo_install_of_the_latest_commit(tmp_path):
    # Unoptimised, it can reuse most of the dependencies that the tests have built.
    target = os.environ.get("CARGO_TARGET_DIR", ROOT / "target")
    install = ["cargo", "install", "--locked", "--git", ROOT.as_uri(), "docket"]
    options = ["--debug", "--target-dir", target, "--root", tmp_path / "installed"]
    subprocess.run(install + options, cwd=tmp_path, check=True)
    assert_it_works(tmp_path / "installed/bin/docket", tmp_path)
