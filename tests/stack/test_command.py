"""`docket --stack`: the command uploads and asks, and the worker function does the work."""

import json


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_folder_is_filed_decided_and_checked_through_the_stack(office, tmp_path):
    docket = office.stack.docket
    # More than the command keeps under way at once.
    for index in range(30):
        (tmp_path / f"{index:02}.pdf").write_bytes(office.standins.bill(index))
    (tmp_path / "copy.pdf").write_bytes(office.standins.bill(0))
    (tmp_path / "empty.pdf").touch()

    done = docket("file", tmp_path, "--json", check=False)

    filed = lines(done)
    assert [line["outcome"] for line in filed] == ["filed"] * 30 + ["duplicate", "refused"]
    assert done.returncode == 1
    assert len(office.stack.files("filed/")) == 30
    first, second = filed[0]["record"], filed[1]["record"]
    assert "Skipped" in docket("show", first).stdout

    docket("correct", first, "--vendor", "Acme Energy")
    docket("void", second)
    copies = office.stack.files("filed/")
    assert len(copies) == 29 and sum("Acme Energy" in name for name in copies) == 1
    assert len(lines(docket("list", "--month", "2026-03", "--json"))) == 29
    assert len(lines(docket("list", "--all", "--json"))) == 31

    [rule] = lines(docket("rules", "--json"))
    docket("rules", "remove", rule["vendor"])
    assert lines(docket("rebuild", first, "--json")) == [{"rebuilt": 1}]
    assert lines(docket("read", tmp_path / "02.pdf", "--json"))[0]["total"] == filed[2]["total"]
    office.stack.drain()
    assert docket("retry", "--all").stdout == ""
    assert lines(docket("verify", "--json"))[0]["findings"] == []
