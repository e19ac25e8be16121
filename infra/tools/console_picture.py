"""`make console-picture`: takes the README's picture of a review in the web console."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from stacktools.browser import run_browser, signed_in
from stacktools.processes import ROOT, binary, free_port, server
from stacktools.sample_books import write_year
from stacktools.standins import run_standins


def main() -> None:
    with TemporaryDirectory() as name, run_standins() as standins, run_browser() as browser:
        folder, port = Path(name), free_port()
        env = {"PATH": os.environ["PATH"], "HOME": name, "USER": "ada", "DOCKET_RATES_URL": "none"}
        docket: list[str | Path] = [binary("docket"), "--data", folder / "books"]
        bills, _ = write_year(standins.url, folder)
        subprocess.run([*docket, "file", bills], env=env, stdout=subprocess.DEVNULL)
        ask = [*docket, "console", "--url", f"http://127.0.0.1:{port}"]
        serve = [*docket, "serve", "--listen", f"127.0.0.1:{port}"]
        with (
            server(serve, port, folder / "serve.log", env),
            signed_in(browser, subprocess.check_output(ask, env=env, text=True).strip()) as page,
        ):
            page.get_by_role("link", name="Harbour Print Ltd").click()
            expect(page.locator(".sheet .lit").first).to_be_visible()
            page.wait_for_load_state("networkidle")
            page.screenshot(path=ROOT / "docs/console.png")


if __name__ == "__main__":
    main()
