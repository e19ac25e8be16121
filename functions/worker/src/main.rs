//! The Lambda function behind the queue and the schedule. The work is `docket-pipeline`'s.

mod batch;

use std::sync::Arc;

use docket_app::secrets::process_variables;
use docket_app::{App, Live, Ports, SystemClock, system_journal};
use docket_aws::{Aws, SqsQueue};
use docket_core::Fault;
use docket_core::job::{Deadline, Job};
use docket_net::Network;
use jiff::{SignedDuration, Timestamp};
use lambda_runtime::{Error, LambdaEvent, service_fn};
use serde_json::Value;

struct Function {
    app: App,
    queue: SqsQueue,
}

impl batch::JobRunner for Function {
    async fn run(&self, job: &Job, deadline: Deadline) -> Result<(), Fault> {
        self.app.run(job, deadline).await
    }

    async fn postpone(&self, receipt: &str, wait: SignedDuration) -> Result<(), Fault> {
        self.queue.postpone(receipt, wait).await
    }
}

fn main() -> Result<(), Error> {
    docket_analyser::run_child_if_asked();
    serve()
}

#[tokio::main]
async fn serve() -> Result<(), Error> {
    docket_aws::log_as_json();
    let function = &connect().inspect_err(|fault| tracing::error!(%fault))?;
    lambda_runtime::run(service_fn(|event: LambdaEvent<Value>| async move {
        let deadline = Deadline(Timestamp::try_from(event.context.deadline())?);
        Ok::<_, Error>(batch::handle(function, event.payload, deadline).await?)
    }))
    .await
}

fn connect() -> Result<Function, Fault> {
    let (aws, http) = (Aws::for_this_function()?, Arc::new(Network::default()));
    let (clock, queue) = (Arc::new(SystemClock), aws.queue());
    let journal = system_journal(Arc::new(aws.journal()));
    let secrets = Arc::new(aws.secrets(clock.clone()));
    let sends_texts = aws.variable("DOCKET_TEXT_MESSAGES") == Some("yes");
    let ports = Ports {
        metrics: Arc::new(aws.metrics(clock)),
        dead_letters: Some(Arc::new(aws.dead_letters())),
        sms: sends_texts.then(|| Arc::new(aws.sms()) as _),
        aws: Some(aws.sdk_config().clone()),
        ..Ports::new(
            journal,
            Arc::new(aws.store()),
            Arc::new(queue.clone()),
            secrets,
            process_variables(),
            http,
        )
    };
    Ok(Function { app: App::new(ports, Arc::new(Live)), queue })
}
