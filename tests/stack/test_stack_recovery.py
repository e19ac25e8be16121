"""Work is finished although its worker, its message or its event is lost."""

import contextlib
import json
import os
import signal

from stacktools.processes import wait_for


def kinds_of_entries(stack, stream_kind):
    entries = [it for it in stack.items() if it["stream"]["S"].startswith(f"{stream_kind}/")]
    entries.sort(key=lambda item: int(item["number"]["N"]))
    return [json.loads(it["body"]["S"])["type"] for it in entries if "body" in it]


def test_a_worker_killed_while_it_files_leaves_one_file_one_reply_and_clean_books(office):
    stack, emulator = office.stack, office.stack.emulator
    # A lease lasts to the invocation's deadline and 30 s more, so shorten the wait for it.
    emulator.client("lambda").update_function_configuration(
        FunctionName=stack.resources["Worker"], Timeout=45
    )
    emulator.client("sqs").set_queue_attributes(
        QueueUrl=stack.outputs["QueueUrl"], Attributes={"VisibilityTimeout": "45"}
    )
    share = office.standins.share({"gas.pdf": office.standins.bill(0)})
    stack.stop_polling()
    assert office.deliver(share["request"]).status == 200

    # The write lands after its worker has died, so the journal never hears of the file.
    with emulator.holding(f"s3:PutObject *{stack.outputs['Bucket']}/filed/*") as is_held:
        stack.start_polling()
        wait_for("the worker to file", is_held)
        for process_id in stack.process_ids("Worker"):
            with contextlib.suppress(ProcessLookupError):
                os.kill(process_id, signal.SIGKILL)
    wait_for("the orphaned write", lambda: stack.files("filed/"))
    assert office.standins.replies(share) == []

    assert "Acme Gas Ltd" in office.reply_to(share)["shown"]
    [path] = stack.files("filed/")
    versions = emulator.client("s3").list_object_versions(
        Bucket=stack.outputs["Bucket"], Prefix=path
    )
    assert len(versions["Versions"]) == 1
    kinds = kinds_of_entries(stack, "document")
    assert (kinds.count("leased"), kinds.count("analysed")) == (2, 1)
    stack.docket("verify")


def test_the_sweep_rescues_a_job_that_never_reached_a_worker(office):
    stack, sqs = office.stack, office.stack.emulator.client("sqs")
    stack.stop_polling()
    share = office.upload("gas.pdf", office.standins.bill(0))
    [message] = sqs.receive_message(QueueUrl=stack.outputs["QueueUrl"])["Messages"]
    sqs.send_message(QueueUrl=stack.outputs["DeadLetterQueueUrl"], MessageBody=message["Body"])
    sqs.delete_message(QueueUrl=stack.outputs["QueueUrl"], ReceiptHandle=message["ReceiptHandle"])
    stack.start_polling()

    stack.sweep()

    assert "Acme Gas Ltd" in office.reply_to(share)["shown"]
    assert stack.messages("DeadLetterQueueUrl") == 0


def test_the_schedule_sends_an_event_that_the_worker_takes_for_a_sweep(office):
    rule = office.stack.resources["WorkerSweep"]
    [target] = office.stack.emulator.client("events").list_targets_by_rule(Rule=rule)["Targets"]
    office.stack.invoke("Worker", json.loads(target["Input"]))
    assert any('"Sweeps":1' in line for line in office.stack.log("Worker"))


def test_one_bad_message_in_a_batch_fails_alone(office):
    bodies = {"good": json.dumps({"job": "sweep"}), "bad": "not a job"}
    batch = [{"messageId": id, "receiptHandle": id, "body": body} for id, body in bodies.items()]
    answer = office.stack.invoke("Worker", {"Records": batch})
    assert answer == {"batchItemFailures": [{"itemIdentifier": "bad"}]}
