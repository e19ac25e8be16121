"""A stack that files to the stand-in Google."""

from stacktools.http import request


def test_setup_connects_a_stack_and_its_worker_files_to_google(open_office, standins, tmp_path):
    def google(command):
        return request("GET", f"{standins.url}/_control/google/{command}").json()

    ids = google("info")
    office = open_office(
        DriveFolder=ids["folder"], Sheet=ids["sheet"], AuditTab="yes", GoogleApiUrl=standins.url
    )
    credentials = tmp_path / "user.json"
    credentials.write_text(ids["credentials"])

    def setup(*arguments):
        return office.stack.docket("setup", "google", *arguments).stderr

    assert "One step is left" not in setup("--credentials", str(credentials))
    assert 'AuditTab="no"' in setup("--audit-tab", "false")

    reply = office.reply_to(office.upload("gas.pdf", standins.bill(0)))
    office.stack.sweep()
    office.stack.drain()
    [copy], [row], [audited] = google("files"), google("rows"), google("rows?tab=Audit")
    assert copy["id"] in row["File"]
    assert copy["id"] in str(reply)
    assert (audited["Outcome"], audited["Record"]) == ("filed", row["Record"])
    office.stack.docket("verify")
