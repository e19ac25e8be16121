"""`docket setup`, `doctor`, `totals` and `export` with `--stack`."""

import json
import subprocess
import zipfile

from stacktools.processes import binary

CONFIG = '[channels.office]\nslack = "C0BILLS"\n'


def doctor(office, *arguments):
    # The stack's own URL names a host at AWS, and the emulator serves it under another.
    url = office.stack.url
    done = office.stack.docket("doctor", "--json", "--url", url, *arguments, check=False)
    checks = {line["check"]: line for line in map(json.loads, done.stdout.splitlines())}
    problems = {name for name, check in checks.items() if check["status"] == "problem"}
    assert done.returncode == bool(problems), done.stderr
    return checks, problems


def test_setup_takes_a_new_stack_to_a_filed_bill(open_office, tmp_path):
    office = open_office(connected=False)
    stack, settings = office.stack, office.standins.settings
    checks, problems = doctor(office)
    assert problems == {"secrets"}
    assert checks["secrets"]["fix"] == f"Run `docket setup --stack {stack.name}`."

    (tmp_path / "docket.toml").write_text(CONFIG)
    done = subprocess.run(
        [binary("docket"), "setup", "--stack", stack.name, "--config", tmp_path / "docket.toml"],
        input=f"{settings['signing_secret']}\n{settings['bot_token']}\n",
        env=stack.emulator.environment,
        capture_output=True,
        text=True,
        check=True,
    )
    events = json.loads(done.stdout)["settings"]["event_subscriptions"]
    assert events["request_url"] == stack.outputs["Url"].rstrip("/") + "/slack/events"

    stack.sweep()
    checks, problems = doctor(office)
    assert problems == set()
    healthy = {name for name, check in checks.items() if check["status"] == "ok"}
    assert healthy == set(checks) - {"business", "model", "ocr", "drive", "sheet"}
    # The worker says so, from its own environment. This shell has no such setting.
    assert checks["ocr"]["detail"] == "OCR is turned off."

    assert "Filed" in office.reply_to(office.upload("gas.pdf", office.standins.bill(0)))["shown"]
    totals = json.loads(stack.docket("totals", "--month", "2026-03", "--json").stdout)
    assert totals["currencies"][0]["total"] == "119.00"
    stack.docket("export", "--month", "2026-03", "--output", tmp_path)
    pack = zipfile.ZipFile(tmp_path / "docket-2026-03.zip")
    [original] = [name for name in pack.namelist() if name.startswith("originals/")]
    assert pack.read(original) == office.standins.bill(0)
    stack.docket("verify")


def test_the_doctor_notices_a_worker_that_takes_no_jobs(office):
    office.stack.stop_polling()
    office.upload("gas.pdf", office.standins.bill(0))
    checks, problems = doctor(office, "--wait", "1")
    assert problems == {"worker"} and "queue trigger" in checks["worker"]["fix"]
    assert checks["queue"]["detail"] == "It holds 1 job."
