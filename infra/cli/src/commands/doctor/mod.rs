//! `docket doctor`

mod books;
mod slack;

use std::process::ExitCode;

use comfy_table::Color;
use docket_app::{Check, Doctor, Health};
use docket_core::job::Deadline;
use jiff::SignedDuration;

use super::setup::PublicUrl;
use crate::context::Context;
use crate::output::{self, cell, counted};
use crate::report::keep_whole;
use crate::site::Site;

#[derive(clap::Args)]
pub struct Args {
    /// Where Slack reaches Docket [default: the stack's, or the one given to `docket setup`]
    #[arg(long)]
    url: Option<PublicUrl>,
    /// Seconds to wait for a stack's worker
    #[arg(long, value_name = "SECONDS", default_value_t = 90)]
    wait: u16,
}

struct Checks<'a> {
    context: &'a Context,
    site: &'a Site,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let opened = match context.has_empty_folder()? {
        true => context.new_or_existing_site().await,
        false => context.site().await,
    };
    let checks = match opened {
        Ok(site) => Checks { context, site: &site }.examine(args).await,
        Err(error) => {
            let fault = docket_core::Fault::misconfigured(format!("{error:#}"));
            vec![Check::failed("books", &fault, "Correct that, and run this again.")]
        }
    };
    let count = |health| checks.iter().filter(|check| check.status == health).count();
    let (problems, warnings) = (count(Health::Problem), count(Health::Warning));
    if context.json {
        checks.iter().for_each(output::json);
    } else {
        print(&checks);
        output::line(match (problems, warnings) {
            (0, 0) => "\nNo problems.".to_owned(),
            _ => format!("\n{}, {}.", counted(problems, "problem"), counted(warnings, "warning")),
        });
    }
    Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Checks<'_> {
    async fn examine(&self, args: Args) -> Vec<Check> {
        // First, so that the checkup's own message is not counted as a backlog.
        let work =
            [self.check_queue().await, self.check_failures().await, self.check_sweep().await];
        let mut checks = vec![
            self.check_storage().await,
            self.check_settings(),
            self.check_business(),
            self.check_config().await,
        ];
        let url = args.url.or_else(|| PublicUrl::of(self.site));
        let (slack, worker) = tokio::join!(self.check_slack(url), self.check_worker(args.wait));
        checks.extend(slack.into_iter().chain(worker).chain(work));
        checks
    }

    /// A stack's worker has its own role and its own OCR models, so only it can vouch for them.
    async fn check_worker(&self, wait_secs: u16) -> Vec<Check> {
        let doctor = Doctor::new(self.site.settings(), &self.site.ports);
        if !self.is_stack() {
            return doctor.examine(Deadline::for_job_starting(self.site.journal().now())).await;
        }
        let look = "Behind a backlog, try a longer --wait. Otherwise check that the worker's queue \
                    trigger is enabled, and read its log.";
        let failure = match doctor.ask_worker(SignedDuration::from_secs(wait_secs.into())).await {
            Ok(Some(checks)) => {
                let answered = Check::ok("worker", "It took a job from the queue and answered.");
                return [answered].into_iter().chain(checks).collect();
            }
            Ok(None) => {
                Check::problem("worker", format!("It did not answer in {wait_secs} s."), look)
            }
            Err(fault) => Check::failed("worker", &fault, look),
        };
        let unchecked = ["model", "ocr", "drive", "sheet"];
        let unchecked = unchecked.map(|check| Check::skipped(check, "This needs the worker."));
        [failure].into_iter().chain(unchecked).collect()
    }

    fn is_stack(&self) -> bool {
        self.site.root().is_none()
    }

    /// ``Run `docket setup --stack books`.``
    fn run_advice(&self, arguments: &str) -> String {
        format!("Run `{}`.", self.context.suggest(arguments))
    }
}

fn print(checks: &[Check]) {
    let mut table = output::new_table(&[]);
    for Check { check, status, detail, fix } in checks {
        let status = match status {
            Health::Ok => cell("ok").fg(Color::Green),
            Health::Skipped => cell("skipped"),
            Health::Warning => cell("warning").fg(Color::Yellow),
            Health::Problem => cell("problem").fg(Color::Red),
        };
        table.add_row([status, cell(check), cell(detail)]);
        table.add_rows(fix.iter().map(|fix| [cell(""), cell(""), cell(format!("Fix: {fix}"))]));
    }
    keep_whole(&mut table, &[0, 1]);
    output::table(&table);
}
