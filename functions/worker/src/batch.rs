//! From Lambda's events to jobs, and from their results to a verdict on each message.

use std::panic::AssertUnwindSafe;
use std::time::Instant;

use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent, SqsMessage};
use docket_core::job::{Deadline, Job};
use docket_core::{Fault, FaultKind};
use futures::FutureExt;
use futures::future::join_all;
use jiff::SignedDuration;
use serde_json::Value;
use tracing::{Instrument, info_span};

/// For a fault that names no wait.
const RETRY_WAIT: SignedDuration = SignedDuration::from_secs(5);

/// What the batch needs from the rest of the worker.
pub trait JobRunner {
    async fn run(&self, job: &Job, deadline: Deadline) -> Result<(), Fault>;
    async fn postpone(&self, receipt: &str, wait: SignedDuration) -> Result<(), Fault>;
}

/// The event is a batch from the queue, or one bare job, as the schedule sends.
pub async fn handle(
    jobs: &impl JobRunner,
    event: Value,
    deadline: Deadline,
) -> Result<SqsBatchResponse, Fault> {
    let mut response = SqsBatchResponse::default();
    if event.get("Records").is_none() {
        let job = serde_json::from_value(event).map_err(|_| unknown("event"))?;
        return run(jobs, &job, deadline).await.map(|()| response);
    }
    let batch: SqsEvent = serde_json::from_value(event).map_err(|_| unknown("event"))?;
    // Without an id a failure cannot be reported, and Lambda would delete the message.
    let ids: Option<Vec<_>> = batch.records.iter().map(|it| it.message_id.as_deref()).collect();
    let ids = ids.ok_or_else(|| unknown("event"))?;

    // Side by side, so that each has the whole invocation's time.
    let verdicts = batch.records.iter().zip(&ids).map(|(message, id)| {
        let receives = message.attributes.get("ApproximateReceiveCount").map(String::as_str);
        let span = info_span!("message", message.id = id, receives);
        is_finished(jobs, message, deadline).instrument(span)
    });
    for (is_finished, id) in join_all(verdicts).await.into_iter().zip(ids) {
        if !is_finished {
            response.add_failure(id);
        }
    }
    Ok(response)
}

async fn is_finished(jobs: &impl JobRunner, message: &SqsMessage, deadline: Deadline) -> bool {
    let result = match serde_json::from_str(message.body.as_deref().unwrap_or_default()) {
        Ok(job) => run(jobs, &job, deadline).await,
        // During a deploy, a newer worker may understand it. If none does, it is dead-lettered.
        Err(_) => Err(unknown("message")).inspect_err(|fault| tracing::error!(%fault)),
    };
    let Err(fault) = result else { return true };
    let receipt = message.receipt_handle.as_deref().unwrap_or_default();
    if let Err(fault) = jobs.postpone(receipt, fault.retry_after.unwrap_or(RETRY_WAIT)).await {
        tracing::warn!(%fault, "the message will return after the queue's visibility timeout");
    }
    false
}

async fn run(jobs: &impl JobRunner, job: &Job, deadline: Deadline) -> Result<(), Fault> {
    let started = Instant::now();
    // A job's state is in the journal, so the others can carry on after it panics.
    let result = AssertUnwindSafe(jobs.run(job, deadline)).catch_unwind().await;
    let panicked = || Fault::new(FaultKind::Crashed, "The job panicked. Report this as a bug.");
    let result = result.unwrap_or_else(|_| Err(panicked()));
    let duration_ms = started.elapsed().as_millis() as u64;
    tracing::info!(duration_ms, finished = result.is_ok(), "job ran");
    result
}

/// Serde's own message can quote the input, which may hold a person's words.
fn unknown(what: &str) -> Fault {
    Fault::misconfigured(format!("The {what} is not a job that this version of Docket knows."))
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use futures::executor::block_on;
    use jiff::Timestamp;
    use serde_json::json;

    use super::*;

    /// Does what each job's stream is named after.
    #[derive(Default)]
    struct Scripted {
        postponed: Mutex<Vec<(String, i64)>>,
    }

    impl JobRunner for Scripted {
        async fn run(&self, job: &Job, _: Deadline) -> Result<(), Fault> {
            let Job::Resume { stream } = job else { return Ok(()) };
            match stream.as_str() {
                "busy" => Err(Fault::busy("held", SignedDuration::from_secs(40))),
                "down" => Err(Fault::outage("down")),
                "panics" => panic!("a bug"),
                _ => Ok(()),
            }
        }

        async fn postpone(&self, receipt: &str, wait: SignedDuration) -> Result<(), Fault> {
            self.postponed.lock().unwrap().push((receipt.to_owned(), wait.as_secs()));
            if receipt == "down" { Err(Fault::outage("so is the queue")) } else { Ok(()) }
        }
    }

    fn resume(stream: &str) -> Value {
        json!({"job": "resume", "stream": stream})
    }

    fn message(id: &str, body: impl ToString) -> Value {
        json!({"messageId": id, "receiptHandle": id, "body": body.to_string()})
    }

    fn answer(jobs: &Scripted, event: Value) -> Result<Value, Fault> {
        block_on(handle(jobs, event, Deadline(Timestamp::MAX))).map(|response| json!(response))
    }

    #[test]
    fn each_message_fails_alone_and_returns_when_its_fault_says() {
        let mut records =
            ["panics", "fine", "busy", "down"].map(|it| message(it, resume(it))).to_vec();
        records.push(message("garbled", "{"));
        let jobs = Scripted::default();

        let response = answer(&jobs, json!({"Records": records})).unwrap();

        let waits = [("panics", 5), ("busy", 40), ("down", 5), ("garbled", 5)];
        let failures = waits.map(|(id, _)| json!({"itemIdentifier": id}));
        assert_eq!(response, json!({"batchItemFailures": failures}));
        assert_eq!(*jobs.postponed.lock().unwrap(), waits.map(|(id, wait)| (id.to_owned(), wait)));
    }

    #[test]
    fn a_message_without_an_id_fails_the_whole_batch() {
        let records = [message("fine", resume("fine")), json!({"body": "{}"})];
        answer(&Scripted::default(), json!({"Records": records})).unwrap_err();
    }

    #[test]
    fn a_bare_job_succeeds_or_fails_the_invocation() {
        let jobs = Scripted::default();
        answer(&jobs, json!({"job": "sweep"})).unwrap();
        assert_eq!(answer(&jobs, resume("down")).unwrap_err().message, "down");
        assert!(answer(&jobs, json!({"job": "dance"})).unwrap_err().message.contains("not a job"));
    }
}
