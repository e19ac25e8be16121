"""The system's Chromium, which resolves no name but loopback's."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Browser, ConsoleMessage, Page, expect, sync_playwright

#: Only turns a hang into an error.
HANG_MILLISECONDS = 120_000
ONLY_LOOPBACK = (
    "--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
)
PROGRAMS = ["chromium", "google-chrome", "chromium-browser"]
ON_MACOS = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"


def chromium() -> str:
    found = [os.environ.get("CHROMIUM"), *map(shutil.which, PROGRAMS), ON_MACOS]
    for program in found:
        if program and Path(program).exists():
            return program
    raise FileNotFoundError("Chromium is missing. Run `make browser`, or set CHROMIUM.")


@contextlib.contextmanager
def run_browser() -> Iterator[Browser]:
    expect.set_options(timeout=HANG_MILLISECONDS)
    with sync_playwright() as playwright:
        arguments = [ONLY_LOOPBACK, "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=chromium(), args=arguments)
        with contextlib.closing(browser):
            yield browser


@contextlib.contextmanager
def signed_in(browser: Browser, link: str, **options: Any) -> Iterator[Page]:
    """Fails at its end if a script failed, or a page broke the content policy."""
    errors: list[str] = []

    def note(message: ConsoleMessage) -> None:
        # A refusal's status is logged too, and is for the test to judge.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            errors.append(message.text)

    options.setdefault("viewport", {"width": 1440, "height": 900})
    with browser.new_context(**options) as context:
        context.set_default_timeout(HANG_MILLISECONDS)
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(link)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url("**/console/")
        yield page
    if errors:
        raise AssertionError(errors)


def press(page: Page, key: str) -> None:
    """Presses a key that leads to another page, and waits until that one has taken the focus."""
    with page.expect_navigation():
        page.keyboard.press(key)
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")


def serious_violations(page: Page) -> list[str]:
    return [
        f"{violation['id']} at {node['target']}"
        for violation in Axe().run(page).response["violations"]
        for node in violation["nodes"]
        if violation["impact"] in ("serious", "critical")
    ]
