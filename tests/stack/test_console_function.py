"""The web console's function, in a real browser."""

import re

from playwright.sync_api import expect

from stacktools.browser import press, run_browser, signed_in
from stacktools.http import request
from stacktools.processes import wait_for


def test_a_bill_is_uploaded_and_reviewed_after_signing_in_from_slack(office):
    stack, standins = office.stack, office.standins
    own = stack.outputs["ConsoleUrl"].rstrip("/")
    assert stack.docket("console").stdout.startswith(f"{own}/console/sign-in#")
    assert stack.request("GET", "/console/sign-in").status == 404, "the ingress has no pages"

    office.deliver(standins.slack("command", text="console"))
    told = wait_for("the link", lambda: standins.slack("state")["private"])
    path = re.search(f"{own}(/console/sign-in#[0-9a-f]+)", str(told))[1]
    bill = request("GET", f"{standins.url}/_control/samples/shoebox/flyers.pdf").body

    with run_browser() as browser, signed_in(browser, stack.console_url + path) as page:
        [cookie] = page.context.cookies()
        assert (cookie["name"], cookie["secure"]) == ("__Host-docket", True)
        page.get_by_role("link", name="Upload", exact=True).click()
        # More than a function can be sent, so it goes by way of the bucket.
        bill += b"\n" * 7_000_000
        chosen = {"name": "flyers.pdf", "mimeType": "application/pdf", "buffer": bill}
        page.get_by_label("Choose files").set_input_files(chosen)
        expect(page.locator("#sent .badge")).to_have_text("Review")
        page.get_by_role("link", name="flyers.pdf").click()
        page.wait_for_function("() => document.querySelector('.sheet img')?.naturalWidth > 1000")

        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        assert download.value.path().read_bytes() == bill
        page.get_by_label("Total", exact=True).fill("238.00")
        press(page, "Enter")
        expect(page.get_by_text("All clear")).to_be_visible()

    stack.drain()
    [copy] = stack.files("filed/")
    assert "238.00" in copy
    assert all(call.allowed for call in stack.calls("Console"))
