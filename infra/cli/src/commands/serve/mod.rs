//! `docket serve`

mod connections;
mod jobs;
mod uploads;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context as _;
use docket_core::job::EFFECT_TIME;
use docket_core::ports::SecretName;
use docket_embedded::Lane;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio::task::JoinSet;

use self::jobs::JobLoop;
use crate::config_file;
use crate::context::Context;
use crate::inputs::cores;
use crate::output;
use crate::site::BooksLocation;

/// Most of a job is spent waiting for Slack, so even one core has use for several.
const WORKERS_MIN: usize = 4;
/// These only wait for other servers. With many, one that hangs leaves room for the rest.
const OUTBOUND_WORKERS: usize = 32;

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
    anyhow::ensure!(matches!(context.target()?, BooksLocation::Folder(_)), only_a_folder);
    let config = config_file::checked_from_variable()?;
    let site = context.new_or_existing_site().await?;
    let (root, folder) = site.folder().context(only_a_folder)?;
    anyhow::ensure!(!folder.is_read_only(), "These books are read-only, so they cannot be served.");
    let app = site.app().await?;
    let console = docket_app::console(&site.ports)?;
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
    let sign_in = context.suggest(&format!("console --url {url}"));
    tracing::info!("For a link to the web console, run: {sign_in}");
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
        if site.ports.secrets.get(secret).await?.is_none() {
            tracing::warn!("{warning}");
        }
    }

    let (stopping, stop) = watch::channel(false);
    let mut tasks = JoinSet::new();
    let jobs = Arc::new(JobLoop::new(app, folder.queue.clone(), stop.clone()));
    tasks.spawn(jobs.clone().sweep(Duration::from_secs(args.sweep_every)));
    tasks.spawn(jobs.clone().work(Lane::Books, cores().max(WORKERS_MIN)));
    tasks.spawn(jobs.work(Lane::Outbound, OUTBOUND_WORKERS));
    let router = docket_app::router(&site.ports)?.merge(console);
    tasks.spawn(connections::serve(listener, router, stop));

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
