"""The web console of `docket serve`, in a real browser."""

import io
import re

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from office import wait_for
from stacktools.browser import press, run_browser, serious_violations, signed_in
from stacktools.sample_books import write_year

VENDORS = ["Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hazel", "Ivy", "Juniper"]


@pytest.fixture(scope="module")
def browser():
    with run_browser() as running:
        yield running


@pytest.fixture
def page(browser, docket):
    docket.env["DOCKET_OCR_MODELS"] = "none"
    url = docket.serve().url
    link = docket.run("console", "--url", url).stdout.strip()
    with signed_in(browser, link, base_url=url) as page:
        page.on("dialog", lambda question: question.accept())
        yield page


def file(docket, standins, vendor, **order):
    name = f"{len(list(docket.folder.glob('inbox/*')))}.pdf"
    return docket.file(name, standins.bill(vendor, **order), status=None)


def in_review(docket, standins, vendor, **order):
    line = file(docket, standins, vendor, **order)
    assert line["outcome"] == "review", line
    return line["record"]


def record(docket, record_id):
    return docket.json("show", record_id)[0]


def test_twenty_mixed_reviews_are_cleared_by_keyboard(page, docket, standins):
    # Each review, with the keys that come before Enter and how it should end.
    reviews = []
    docket.run("settings", "set", "approval-limit", "5000")
    docket.env["USER"] = "sender"
    for index, vendor in enumerate(f"{name} Supplies Ltd" for name in VENDORS):
        bill = {"number": f"N-{index}", "net": f"{100 + index}.00"}
        if index < 4:
            assert file(docket, standins, vendor, **bill)["outcome"] == "filed"
            copy = in_review(docket, standins, vendor, reprinted=True, **bill)
            reviews.append((copy, [], {"status": "same_bill"}))
        elif index < 7:
            undated = in_review(docket, standins, vendor, date="", **bill)
            reviews.append((undated, list("2026-03-05"), {"status": "filed", "date": "2026-03-05"}))
        else:
            dear = in_review(docket, standins, vendor, number=f"N-{index}", net=f"{index}000.00")
            reviews.append((dear, [], {"status": "filed"}))
    for index, vendor in enumerate(f"{name} Print GmbH" for name in reversed(VENDORS)):
        printed = f"{283 + index}.00"
        bill = {"number": f"P-{index}", "net": "200.00", "date": f"2026-04-{index + 10}"}
        odd = in_review(docket, standins, vendor, printed_total=printed, **bill)
        if index < 6:
            reviews.append((odd, [], {"status": "filed", "total": printed}))
        elif index < 8:
            reviews.append((odd, ["Control+a", *"238.00"], {"status": "filed", "total": "238.00"}))
        else:
            reviews.append((odd, ["Escape", "r", *"Not ours"], {"status": "rejected"}))

    page.goto("/console/inbox")
    expect(page.get_by_text("20 documents waiting")).to_be_visible()
    expect(page.get_by_role("link", name="Start reviewing")).to_be_focused()
    press(page, "Enter")
    for record_id, keys, _ in reviews:
        assert page.url.endswith(record_id), page.locator("main").inner_text()
        for key in keys:
            page.keyboard.press(key)
        press(page, "Enter")

    expect(page.get_by_text("All clear")).to_be_visible()
    for record_id, _, ending in reviews:
        assert record(docket, record_id).items() >= ending.items()
    assert "Reason: Not ours" in docket.run("show", reviews[-1][0]).stdout
    wait_for("the ledger", lambda: len(docket.ledger()) == 18)


def test_the_focused_value_is_lit_and_its_rival_is_one_key_away(page, docket, standins):
    odd = in_review(docket, standins, "Harbour Print Ltd", net="200.00", printed_total="283.00")
    page.goto(f"/console/records/{odd}")
    total, lit = page.get_by_label("Total", exact=True), page.locator(".sheet .lit")
    expect(total).to_be_focused()
    expect(lit).to_have_attribute("data-value", "283.00")
    page.wait_for_function("() => document.querySelector('.sheet img').naturalWidth > 1000")

    page.keyboard.press("ArrowDown")
    expect(total).to_have_value("238.00")
    expect(lit).to_have_count(0)
    page.keyboard.press("ArrowDown")
    expect(lit).to_have_attribute("data-value", total.input_value())
    page.get_by_label("Vendor").focus()
    expect(lit).to_have_attribute("data-field", "vendor")


def test_a_stale_or_mistyped_form_is_refused_and_keeps_what_was_typed(page, docket, standins):
    odd = in_review(docket, standins, "Harbour Print Ltd", net="200.00", printed_total="283.00")
    page.goto(f"/console/records/{odd}")
    total = page.get_by_label("Total", exact=True)
    total.fill("lots")
    press(page, "Enter")
    expect(total).to_have_attribute("aria-invalid", "true")
    expect(total).to_have_value("lots")

    docket.run("correct", odd, "--number", "HP-9", status=None)
    total.fill("238.00")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("It has changed since you saw it")
    expect(total).to_have_value("238.00")
    expect(page.get_by_label("Number")).to_have_value("HP-9")
    assert record(docket, odd)["total"] == "283.00"

    press(page, "Control+Enter")
    ending = {"status": "filed", "total": "238.00", "number": "HP-9"}
    assert record(docket, odd).items() >= ending.items()


def test_a_bulk_approval_answers_for_each_row_and_leaves_duplicates(page, docket, standins):
    file(docket, standins, "Acme Gas Ltd")
    copy = in_review(docket, standins, "Acme Gas Ltd", reprinted=True, due="2026-04-04")
    odd = in_review(docket, standins, "Harbour Print Ltd", net="200.00", printed_total="283.00")
    page.goto("/console/inbox")
    for key in "jxjx":
        page.keyboard.press(key)
    press(page, "a")

    first, second = page.locator("tbody tr").all_inner_texts()
    assert "Unchanged" in first and "decide it by itself" in first and "You approved it" in second
    assert [record(docket, it)["status"] for it in (copy, odd)] == ["review", "filed"]
    page.goto(f"/console/records/{copy}")
    assert "2026-04-04" in page.locator("mark").all_inner_texts()
    assert "Acme Gas Ltd" not in page.locator("mark").all_inner_texts()


def test_uploads_are_answered_found_again_and_stay_text(page, docket, standins):
    vendor, name = "<b>Acme</b> Gas Ltd", "<img src=x>.pdf"
    files = {name: standins.bill(vendor, note="Meter reading Zanzibar"), "empty.pdf": b""}
    page.goto("/console/upload")
    page.get_by_label("Memo").fill("<i>boiler</i> room")
    chosen = [{"name": n, "mimeType": "application/pdf", "buffer": b} for n, b in files.items()]
    page.get_by_label("Choose files").set_input_files(chosen)
    expect(page.locator("#sent .badge").last).to_have_text("Refused")
    expect(page.locator("#sent .badge").first).to_have_text(re.compile("Filed|Review"))

    page.get_by_role("link", name=name).click()
    expect(page.get_by_label("Memo")).to_have_value("<i>boiler</i> room")
    assert page.locator("main b, main i, img[src=x]").count() == 0
    for words, count in [("zanzibar", 1), ("boiler", 1), ("acme clerk", 1), ("timbuktu", 0)]:
        page.goto(f"/console/search?q={words}")
        assert page.locator("tbody tr").count() == count, words

    page.goto("/console/upload")
    drop = """(bytes) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], "again.pdf"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(drop, list(files[name]))
    expect(page.locator("#sent .badge")).to_have_text("Duplicate")


def test_a_search_has_pages(page, docket, standins):
    for index in range(52):
        date = f"2025-{index % 12 + 1:02}-01"
        order = {"number": f"N-{index}", "date": date, "net": f"{100 + index}.00"}
        docket.save(f"{index}.pdf", standins.bill(**order))
    docket.run("file", docket.folder / "inbox", status=None)
    for query in ["q=acme", "period=2025"]:
        page.goto(f"/console/search?{query}")
        expect(page.locator("tbody tr")).to_have_count(50)
        page.get_by_role("link", name="Older").click()
        expect(page.locator("tbody tr")).to_have_count(2)


def test_a_scan_is_split_and_joined_by_its_thumbnails(page, docket):
    sheets, scan = [Image.new("L", (400, 560), "white") for _ in range(3)], io.BytesIO()
    for number, sheet in enumerate(sheets, 1):
        ImageDraw.Draw(sheet).text((40, 40), f"Sheet {number}", font_size=40)
    sheets[0].save(scan, "PDF", save_all=True, append_images=sheets[1:])
    whole = docket.file("scan.pdf", scan.getvalue(), status=None)["record"]

    def waiting():
        return sorted(it["file"] for it in docket.json("list", "--status", "review"))

    page.goto(f"/console/records/{whole}/split")
    page.get_by_label("Page 3 starts a bill").check()
    assert serious_violations(page) == []
    page.get_by_role("button", name="Split").click()
    wait_for("the parts", lambda: waiting() == ["scan (1 of 2).pdf", "scan (2 of 2).pdf"])

    page.goto("/console/inbox")
    page.get_by_label("Tick all").check()
    page.get_by_role("button", name="Join").click()
    expect(page.locator(".thumbnails img")).to_have_count(2)
    assert serious_violations(page) == []
    page.get_by_role("spinbutton").first.fill("3")
    page.get_by_role("button", name="Join").click()
    wait_for("the join", lambda: ["joined" in name for name in waiting()] == [True])


def import_statement(page, statement):
    page.goto("/console/bank/statements")
    page.get_by_label("Statement").set_input_files(statement)
    page.get_by_text("For what the file leaves open").click()
    page.get_by_label("Currency").fill("EUR")
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#imports .badge")).to_have_text("Imported")


@pytest.fixture
def year(page, docket, standins):
    bills, statement = write_year(standins.url, docket.folder)
    docket.run("file", bills, status=None)
    import_statement(page, statement)
    wait_for("a suggestion", lambda: "suggested" in bank(docket).values())


def bank(docket):
    return {line["description"]: line["status"] for line in docket.json("bank", "list")}


def test_a_bookkeeper_settles_the_bank_and_closes_a_month(page, docket, year):
    page.goto("/console/bank")
    press(page, "m")
    page.get_by_role("link", name="ACCOUNT FEE").click()
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_role("status")).to_contain_text("Dismissed")
    settled = {"ONLINE TRANSFER": "matched", "ACCOUNT FEE": "no_document", "CORNER CAFE": "missing"}
    assert bank(docket).items() >= settled.items()

    page.goto("/console/due")
    page.get_by_role("link", name="Oak & Iron Ltd").click()
    [oak] = docket.json("list", "--vendor", "Oak & Iron Ltd")
    docket.run("correct", oak["record"], "--project", "Office")
    page.get_by_role("button", name="Mark as paid").click()
    expect(page.get_by_text("The bill has changed since you opened it")).to_be_visible()
    page.get_by_role("button", name="Mark as paid").click()
    expect(page.get_by_text("recorded by hand")).to_be_visible()
    page.get_by_role("link", name="Oak & Iron Ltd").click()
    page.get_by_label("Category").fill("Furniture")
    docket.run("suppliers", "set", "Oak & Iron Ltd", "--name", "Oak and Iron")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_have_text("Saved.")
    [supplier] = docket.json("suppliers", "show", "Oak and Iron")
    assert (supplier["name"], supplier["category"]) == ("Oak and Iron", "Furniture")

    page.goto("/console/settings")
    page.get_by_label("Time zone").fill("Mars/Olympus")
    press(page, "Enter")
    expect(page.get_by_label("Time zone")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("Time zone").fill("Europe/Berlin")
    press(page, "Enter")
    expect(page.get_by_text("clerk set time-zone to Europe/Berlin.")).to_be_visible()

    page.goto("/console/periods")
    page.get_by_role("link", name="Close…").nth(3).click()
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_text("The books are closed up to")).to_be_visible()
    closed = docket.json("list", "--number", "AC-410")[0]["record"]
    assert "is closed" in docket.run("void", closed, status=None).stderr
    page.get_by_role("button", name="Reopen").last.click()
    expect(page.get_by_text("reopened the books")).to_be_visible()


def every_page(page):
    """Visits each kind of page, and yields its name."""
    for path in ["", "inbox", "search", "upload", "due", "bank", "bank/statements", "suppliers"]:
        page.goto(f"/console/{path}")
        yield path or "overview"
    for path in ["periods", "settings", "nowhere", "sign-in"]:
        page.goto(f"/console/{path}")
        yield path
    for path, link in [
        ("inbox", "Harbour Print Ltd"),
        ("inbox", "Oak & Iron Ltd"),
        ("search", "Acme Gas Ltd"),
        ("bank", "CORNER CAFE"),
        ("suppliers", "Northway Rail Ltd"),
        ("periods", "Close…"),
    ]:
        page.goto(f"/console/{path}")
        with page.expect_navigation():
            page.get_by_role("link", name=link).first.click()
        expect(page.locator("[data-pending]")).to_have_count(0)
        yield f"{path}: {link}"


def test_every_page_is_accessible_and_fits_its_screen(page, year):
    flaws = []
    for width, scheme in [(1440, "light"), (375, "dark")]:
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        for name in every_page(page):
            flaws += [(width, name, violation) for violation in serious_violations(page)]
            if page.evaluate("document.documentElement.scrollWidth") > width:
                flaws.append((width, name, "scrolls sideways"))
    assert flaws == []
