"""What template.yaml must say. The emulator ignores or accepts most of this either way."""

import json
import re

import pytest

from stacktools.processes import ROOT
from stacktools.template import load_template

TEMPLATE = load_template()
RESOURCES = TEMPLATE["Resources"]


def properties(name):
    return RESOURCES[name]["Properties"]


def of_type(kind):
    return {name: it["Properties"] for name, it in RESOURCES.items() if it["Type"] == kind}


def core_constant(file, name):
    source = (ROOT / "shared/core/src" / file).read_text()
    return int(re.search(rf"const {name}: \w+ = (?:SignedDuration::from_secs\()?(\d+)", source)[1])


JOB_TIME = core_constant("job.rs", "JOB_TIME")
LEASE = JOB_TIME + core_constant("journal/lease.rs", "LEASE_MARGIN")
ATTEMPTS_MAX = core_constant("journal/lease.rs", "ATTEMPTS_MAX")
ALARMS = of_type("AWS::CloudWatch::Alarm")
TRIGGER = properties("Worker")["Events"]["Jobs"]["Properties"]


def test_a_dead_workers_message_returns_after_its_lease_has_lapsed():
    assert properties("Worker")["Timeout"] == JOB_TIME
    assert properties("Jobs")["VisibilityTimeout"] >= 6 * JOB_TIME > LEASE > JOB_TIME


def test_the_journal_runs_out_of_attempts_before_the_queue_runs_out_of_receives():
    # A wait for a lease doubles from one second. A job may wait for a delivery, a document and
    # the sheet.
    waits = 3 * (LEASE.bit_length() + 1)
    assert properties("Jobs")["RedrivePolicy"]["maxReceiveCount"] > ATTEMPTS_MAX + 1 + waits


def test_no_message_expires_before_it_is_dead_lettered_and_rescued():
    jobs = properties("Jobs")
    slowest = jobs["RedrivePolicy"]["maxReceiveCount"] * jobs["VisibilityTimeout"]
    assert slowest < jobs["MessageRetentionPeriod"]
    assert jobs["MessageRetentionPeriod"] < properties("DeadLetters")["MessageRetentionPeriod"]


def test_concurrency_is_limited_without_throttling_and_leaves_room_for_the_ingress():
    assert TRIGGER["ScalingConfig"]["MaximumConcurrency"] == {"Ref": "WorkerConcurrency"}
    limit = TEMPLATE["Parameters"]["WorkerConcurrency"]
    in_a_new_account, the_sweep = 10, 1
    assert 2 == limit["MinValue"] <= limit["Default"] <= in_a_new_account - the_sweep - 3
    assert "ReservedConcurrentExecutions" not in json.dumps(TEMPLATE)


def test_failed_messages_are_kept_and_the_worker_may_feed_its_own_queue():
    assert TRIGGER["FunctionResponseTypes"] == ["ReportBatchItemFailures"]
    assert properties("Worker")["RecursiveLoop"] == "Allow"


def test_the_public_has_both_permissions_that_the_url_needs_and_only_through_it():
    assert [url["AuthType"] for url in of_type("AWS::Lambda::Url").values()] == ["NONE", "NONE"]
    assert list(of_type("AWS::Lambda::Permission").values()) == [
        {"FunctionName": {"Ref": function}, "Principal": "*"} | permission
        for function in ("Ingress", "Console")
        for permission in (
            {"Action": "lambda:InvokeFunctionUrl", "FunctionUrlAuthType": "NONE"},
            {"Action": "lambda:InvokeFunction", "InvokedViaFunctionUrl": True},
        )
    ]


def test_the_console_reads_no_secret_and_does_not_depend_on_its_own_url():
    assert "ssm:" not in json.dumps(RESOURCES["ConsoleRole"])
    assert "ConsoleFunctionUrl" not in json.dumps([TEMPLATE["Globals"], RESOURCES["Console"]])


@pytest.mark.parametrize("name", ["Journal", "Files", "FilesPolicy"])
def test_the_books_outlive_the_stack(name):
    assert RESOURCES[name]["DeletionPolicy"] == RESOURCES[name]["UpdateReplacePolicy"] == "Retain"


def test_the_books_are_private_and_can_be_restored():
    table, bucket = properties("Journal"), properties("Files")
    assert table["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
    assert "TimeToLiveSpecification" not in table, "keys never expire"
    assert bucket["VersioningConfiguration"]["Status"] == "Enabled"
    assert list(bucket["PublicAccessBlockConfiguration"].values()) == [True] * 4
    assert [rule["Prefix"] for rule in bucket["LifecycleConfiguration"]["Rules"]] == ["staged/"]


@pytest.mark.parametrize("function", ["Ingress", "Console", "Worker"])
def test_logs_expire(function):
    group = properties(function)["LoggingConfig"]["LogGroup"]["Ref"]
    assert properties(group)["RetentionInDays"] == {"Ref": "LogRetentionDays"}


def variables():
    shared = TEMPLATE["Globals"]["Function"]["Environment"]["Variables"]
    return shared | properties("Worker")["Environment"]["Variables"]


def test_every_parameter_has_a_default_and_none_holds_a_secret():
    assert all("Default" in parameter for parameter in TEMPLATE["Parameters"].values())
    names = [*TEMPLATE["Parameters"], *variables()]
    suspects = [it for it in names if re.search("secret|token|key|credential", it, re.IGNORECASE)]
    assert suspects == ["DOCKET_SECRETS_PATH"]


def test_the_command_can_read_back_every_variable_of_the_worker():
    readable = {key: {"Ref": key} for key in TEMPLATE["Parameters"]}
    readable |= {key: output["Value"] for key, output in TEMPLATE["Outputs"].items()}
    for name, value in variables().items():
        key = name.removeprefix("DOCKET_").title().replace("_", "")
        assert readable.get(key) == value, name


def test_every_setting_can_be_given_to_a_stack():
    source = (ROOT / "shared/books/src/settings/catalogue.rs").read_text()
    names = re.findall(r'of_(?:the_books|a_process)\("([a-z-]+)"\)', source)
    wanted = {"DOCKET_" + name.upper().replace("-", "_") for name in names}
    assert wanted - set(variables()) == {"DOCKET_OCR_MODELS"}


@pytest.mark.parametrize("name", ALARMS)
def test_each_alarm_notifies_and_has_a_runbook_entry(name):
    assert ALARMS[name]["AlarmActions"] == [{"Ref": "Alarms"}]
    page, anchor = re.search(r"(docs/\S+)#(\S+)", ALARMS[name]["AlarmDescription"]).groups()
    assert f"### {anchor.replace('-', ' ').capitalize()}\n" in (ROOT / page).read_text()


def test_silence_is_an_alarm_only_for_the_sweep_and_only_after_several_are_missed():
    loud = [name for name, alarm in ALARMS.items() if alarm["TreatMissingData"] == "breaching"]
    assert loud == ["SilentSweepAlarm"]
    schedule = properties("Worker")["Events"]["Sweep"]["Properties"]["Schedule"]
    every = 60 * int(re.fullmatch(r"rate\((\d+) minutes\)", schedule)[1])
    alarm = ALARMS["SilentSweepAlarm"]
    assert alarm["Period"] * alarm["EvaluationPeriods"] >= 3 * every


def test_stuck_dead_letters_are_counted_however_often_they_were_received():
    alarm = ALARMS["StuckDeadLettersAlarm"]
    assert alarm["MetricName"] == "ApproximateNumberOfMessagesVisible"
    assert (alarm["ComparisonOperator"], alarm["Threshold"]) == ("GreaterThanThreshold", 0)
    assert alarm["Period"] * alarm["EvaluationPeriods"] == 20 * 60


def test_one_dead_worker_does_not_sound_the_queue_alarm():
    assert ALARMS["QueueAgeAlarm"]["Threshold"] > properties("Jobs")["VisibilityTimeout"] + JOB_TIME


def test_the_dashboard_shows_every_metric_and_alarms_use_no_others():
    source = (ROOT / "shared/aws/src/telemetry.rs").read_text().split("#[cfg(test)]")[0]
    emitted = set(re.findall(r'(?:\(|=> )"([A-Z]\w+)"', source))
    widgets = json.loads(properties("Dashboard")["DashboardBody"]["Fn::Sub"])["widgets"]
    lines = [line for widget in widgets for line in widget["properties"].get("metrics", [])]
    assert {line[1] for line in lines if line[0] == "Docket"} == emitted
    assert {it["MetricName"] for it in ALARMS.values() if it["Namespace"] == "Docket"} <= emitted
