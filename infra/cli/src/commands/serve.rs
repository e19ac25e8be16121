//! `docket serve`

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context as _;
use docket_app::App;
use docket_core::Fault;
use docket_core::job::{Deadline, EFFECT_TIME, JOB_TIME, Job};
use docket_core::journal::backoff;
use docket_core::ports::SecretName;
use docket_embedded::SqliteQueue;
use jiff::Timestamp;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::config_file;
use crate::context::{Context, Target};
use crate::inputs::cores;
use crate::output;

/// Most of a job is spent waiting for Slack, so even one core has use for several.
const WORKERS_MIN: usize = 4;
const PAUSE_AFTER_QUEUE_FAULT: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    /// The address to serve on. Port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3000")]
    listen: String,
    /// Seconds between sweeps, which find overdue work and uploads whose events never came
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    sweep_every: u64,
}

/// Turns true when the server is asked to stop.
type Stop = watch::Receiver<bool>;

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let only_a_folder = "A stack serves itself. `docket serve` takes --data, not --stack.";
    anyhow::ensure!(matches!(context.target()?, Target::Folder(_)), only_a_folder);
    let config = config_file::checked_from_variable()?;
    let books = context.new_or_existing_books().await?;
    let (root, folder) = books.folder().context(only_a_folder)?;
    let app = Arc::new(books.app().await?);
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut asked_to_stop = async || {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    };

    let listener = TcpListener::bind(&args.listen).await.map_err(|error| {
        let advice = "Give --listen a free address, like 127.0.0.1:3001.";
        anyhow::anyhow!("Could not listen on {}: {error}. {advice}", args.listen)
    })?;
    config_file::remember(root, config.as_deref())?;
    let url = format!("http://{}", listener.local_addr()?);
    match context.json {
        true => output::json(&serde_json::json!({ "listening": url })),
        false => output::line(format!("Listening on {url}")),
    }
    tracing::info!("The books are in {}.", root.display());
    for (secret, warning) in [
        (
            SecretName::SlackSigningSecret,
            "DOCKET_SLACK_SIGNING_SECRET is not set: /slack/* is shut.",
        ),
        (
            SecretName::SlackBotToken,
            "DOCKET_SLACK_BOT_TOKEN is not set: Slack's uploads will wait.",
        ),
    ] {
        if books.ports.secrets.get(secret).await?.is_none() {
            tracing::warn!("{warning}");
        }
    }

    let (stopping, stop) = watch::channel(false);
    let mut tasks = JoinSet::new();
    tasks.spawn(sweep(app.clone(), Duration::from_secs(args.sweep_every), stop.clone()));
    for _ in 0..cores().max(WORKERS_MIN) {
        tasks.spawn(work(app.clone(), folder.queue.clone(), stop.clone()));
    }
    let router = docket_app::router(&books.settings, &books.ports);
    let server = axum::serve(listener, router).with_graceful_shutdown(stopped(stop));
    tasks.spawn(async { drop(server.await) });

    asked_to_stop().await;
    tracing::info!("Stopping once the running jobs end. Interrupt again to stop now.");
    stopping.send_replace(true);
    // What is cut off here resumes at the next start.
    tokio::select! {
        _ = tokio::time::timeout(EFFECT_TIME.unsigned_abs(), tasks.join_all()) => {}
        () = asked_to_stop() => {}
    }
    Ok(ExitCode::SUCCESS)
}

async fn stopped(mut stop: Stop) {
    stop.wait_for(|stop| *stop).await.ok();
}

async fn sweep(app: Arc<App>, interval: Duration, stop: Stop) {
    while !*stop.borrow() {
        // The worker has logged any fault, and the next sweep covers the same ground.
        run_job(&app, Job::Sweep).await.ok();
        tokio::time::timeout(interval, stopped(stop.clone())).await.ok();
    }
}

async fn work(app: Arc<App>, queue: Arc<SqliteQueue>, stop: Stop) {
    while !*stop.borrow() {
        if let Err(fault) = work_on_next(&app, &queue).await {
            tracing::error!(%fault, "the queue is out of order");
            tokio::time::timeout(PAUSE_AFTER_QUEUE_FAULT, stopped(stop.clone())).await.ok();
        }
    }
}

async fn work_on_next(app: &Arc<App>, queue: &SqliteQueue) -> Result<(), Fault> {
    let Some(message) = queue.receive().await? else {
        queue.idle().await;
        return Ok(());
    };
    match run_job(app, message.job.clone()).await {
        Ok(()) => queue.delete(message).await,
        Err(fault) => queue.release(message, fault.retry_after.unwrap_or(backoff(1))).await,
    }
}

/// Stops the job at its deadline, as Lambda would. A panic costs only this job.
async fn run_job(app: &Arc<App>, job: Job) -> Result<(), Fault> {
    let (app, deadline) = (app.clone(), Deadline::for_job_starting(Timestamp::now()));
    let run = async move { app.worker.run(&job, deadline).await };
    match tokio::spawn(tokio::time::timeout(JOB_TIME.unsigned_abs(), run)).await {
        Ok(Ok(result)) => result,
        _ => {
            tracing::error!("a job panicked or ran out of time");
            Err(Fault::outage("The job was stopped before it finished."))
        }
    }
}
