//! A fresh folder, a stand-in Slack on a free port, and the `docket` command between them.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use console::style;
use docket_core::ports::{Http, HttpLimits};
use docket_net::Network;
use docket_standins::WallClock;
use docket_standins::slack::{BOT_TOKEN, SIGNING_SECRET, Signed, Slack};
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpListener;
use tokio::process::{Child, Command};

pub struct Stage {
    pub folder: PathBuf,
    pub docket: PathBuf,
    pub slack: Slack,
}

pub struct Server {
    process: Child,
    url: String,
    network: Network,
}

impl Stage {
    pub async fn new() -> Result<Self> {
        let docket = std::env::current_exe()?.with_file_name("docket");
        ensure!(docket.is_file(), "{} is missing. Run `make demo`.", docket.display());
        let folder = tempfile::Builder::new().prefix("docket-demo-").tempdir()?.keep();
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let slack = Slack::at(&format!("http://{}", listener.local_addr()?), Arc::new(WallClock));
        tokio::spawn(axum::serve(listener, slack.router()).into_future());
        Ok(Self { folder, docket, slack })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.docket);
        // This shell's settings could name a real Sheet or model.
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("DOCKET_") {
                command.env_remove(name);
            }
        }
        command.current_dir(&self.folder).args(arguments).kill_on_drop(true);
        command.envs([("DOCKET_DATA", "books"), ("DOCKET_DIGEST_HOUR", "off")]);
        command.envs([("DOCKET_LOG", "error"), ("no_proxy", "127.0.0.1")]);
        command
    }

    pub async fn run(&self, arguments: &[&str]) -> Result<()> {
        println!("$ docket {}", arguments.join(" "));
        let status = self.command(arguments).status().await?;
        ensure!(status.success(), "docket ended with {status}.");
        Ok(())
    }

    pub async fn output(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8(self.command(arguments).output().await?.stdout)?)
    }

    pub async fn serve(&self) -> Result<Server> {
        let arguments = ["serve", "--listen", "127.0.0.1:0"];
        println!("$ docket {} &", arguments.join(" "));
        let mut process = self
            .command(&arguments)
            .env("DOCKET_SLACK_API_URL", self.slack.api_url())
            .env("DOCKET_SLACK_SIGNING_SECRET", SIGNING_SECRET)
            .env("DOCKET_SLACK_BOT_TOKEN", BOT_TOKEN)
            .stdout(Stdio::piped())
            .spawn()?;
        let stdout = BufReader::new(process.stdout.take().context("The server has no output")?);
        let line = stdout.lines().next_line().await?.context("The server did not start")?;
        println!("{line}");
        let url = line.trim_start_matches("Listening on ").to_owned();
        Ok(Server { process, url, network: Network::default() })
    }

    pub async fn show_reply(&self, ts: &str) -> Result<()> {
        let reply = until("a reply", || self.slack.replies(ts).pop()).await?;
        println!("\nDocket replies in the thread:");
        for line in reply.shown().lines() {
            println!("  {} {line}", style("│").cyan());
        }
        Ok(())
    }
}

impl Server {
    pub async fn send(&self, request: &Signed) -> Result<()> {
        let status = self.network.send(request.to(&self.url), HttpLimits::API).await?.status();
        let retry = request.headers.get("x-slack-retry-num");
        let retry = retry.map(|number| format!(" (retry {number})")).unwrap_or_default();
        println!("POST {}{retry}: {status}", request.path);
        ensure!(status.is_success(), "The server refused the event.");
        Ok(())
    }

    /// Lets it finish the jobs that it is running.
    pub async fn stop(mut self) -> Result<()> {
        let id = self.process.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        kill_process(id.context("The server had already stopped")?, Signal::TERM)?;
        ensure!(self.process.wait().await?.success(), "The server did not stop cleanly.");
        Ok(())
    }
}

pub fn heading(text: &str) {
    println!("\n{}\n", style(text).bold());
}

pub async fn until<T>(what: &str, look: impl Fn() -> Option<T>) -> Result<T> {
    for _ in 0..2400 {
        if let Some(found) = look() {
            return Ok(found);
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    bail!("Gave up waiting for {what}.")
}
