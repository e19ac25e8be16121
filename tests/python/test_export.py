"""`docket totals` and `docket export`."""

import zipfile

import pytest


@pytest.fixture
def march(docket, standins):
    for name in ("gas.pdf", "hosting.pdf", "refund.pdf", "flyers.pdf"):
        docket.file(name, standins.shoebox(name), status=None)
    return docket


def test_totals_keep_currencies_apart_and_mention_what_is_open(march):
    [totals] = march.json("totals", "--month", "March 2026")
    assert [(it["currency"], it["total"]) for it in totals["currencies"]] == [
        ("EUR", "95.20"),
        ("USD", "48.60"),
    ]
    printed = march.run("totals", "--month", "2026-03")
    assert ["19%", "2", "80.00", "15.20", "95.20"] in map(str.split, printed.stdout.splitlines())
    assert "in no total: 1" in printed.stderr
    assert "No filed bill is dated April 2026." in march.run("totals", "--month", "4/2026").stdout
    assert "like 2026-03" in march.run("totals", "--month", "2026-13", status=1).stderr


def test_an_attached_file_with_no_date_is_exported_with_its_bill(march):
    gas, note = march.folder / "inbox/gas.pdf", march.save("note.xml", b"<DespatchAdvice/>")
    assert "File it first" in march.run("join", gas, note, status=1).stderr
    march.run("attach", gas, note)
    [line] = march.json("export", "--month", "2026-03")
    names = zipfile.ZipFile(march.folder / line["file"]).namelist()
    assert [name[-4:] for name in names if name.startswith("originals/same-bill/")] == [".xml"]


def test_an_export_goes_to_a_folder_or_replaces_a_zip_if_asked_and_nothing_else(march):
    export = ("export", "--month", "2026-03", "--output", "packs/")
    march.run(*export)
    assert "--force" in march.run(*export, status=1).stderr
    [line] = march.json(*export, "--force")
    assert (line["file"], line["bills"], line["open"]) == ("packs/docket-2026-03.zip", 3, 1)
    assert [path.name for path in (march.folder / "packs").iterdir()] == ["docket-2026-03.zip"]
    assert zipfile.ZipFile(march.folder / line["file"]).testzip() is None

    refusal = march.run("export", "--output", march.data / "ledger.csv", "--force", status=1)
    assert "is no zip" in refusal.stderr and len(march.ledger()) == 3


def test_a_pack_that_lacks_an_original_is_written_and_the_command_fails(march):
    next(path for path in (march.data / "originals").rglob("*.pdf")).unlink()
    done = march.run("export", "--month", "2026-03", status=1)
    assert "is missing" in done.stderr and "3 bills, 3 originals" in done.stdout
