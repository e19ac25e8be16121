//! The `docket` command.

mod commands;
mod config_file;
mod context;
mod google_link;
mod inputs;
mod output;
mod report;
mod saved;
mod site;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::Parser;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

use commands::Command;
use context::Context;

/// The same number on Linux and macOS.
const SIGXFSZ: i32 = 25;

/// Reads bills and receipts, files each once, and keeps the ledger.
#[derive(Parser)]
#[command(name = "docket", version, after_help = "Start with: docket file ~/Downloads/bill.pdf")]
struct Cli {
    #[command(flatten)]
    context: Context,
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    docket_analyser::run_child_if_asked();
    let Cli { context, command } = Cli::parse();
    start_logging(&context, &command);
    match run(&context, command).and_then(|code| output::finish().map(|()| code)) {
        Ok(code) => code,
        Err(error) => {
            output::error(format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(context: &Context, command: Command) -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(async {
        // With a handler, a write past `ulimit -f` fails as on a full disk, and kills nothing.
        let _file_too_large = signal(SignalKind::from_raw(SIGXFSZ))?;
        command.run(context).await
    });
    // Whatever still runs is safe to cut off, as any crash is.
    runtime.shutdown_background();
    result
}

/// The server logs its work. Other commands report theirs, so they log only what that leaves out.
fn start_logging(context: &Context, command: &Command) {
    let is_server = matches!(command, Command::Serve(_));
    let usual = if is_server { "warn,docket=info" } else { "off,docket_embedded=warn" };
    let filter = EnvFilter::try_from_env("DOCKET_LOG").unwrap_or_else(|_| EnvFilter::new(usual));
    // That library traces passwords and whole messages.
    let filter = "async_imap=off".parse().into_iter().fold(filter, EnvFilter::add_directive);
    let logs = tracing_subscriber::fmt()
        .log_internal_errors(false)
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_target(false);
    match context.json {
        true => logs.json().init(),
        false => logs.with_ansi(std::io::stderr().is_terminal()).init(),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::CommandFactory;

    #[test]
    fn no_two_arguments_clash() {
        super::Cli::command().debug_assert();
    }

    /// Each command as it is typed, with its flags.
    fn commands(typed: &str, command: &clap::Command) -> Vec<(String, Vec<String>)> {
        let flags = command.get_arguments().filter(|it| !it.is_hide_set());
        let flags = flags.filter_map(|it| Some(format!("--{}", it.get_long()?))).collect();
        let below = command.get_subcommands().filter(|it| !it.is_hide_set());
        let below = below.flat_map(|it| commands(format!("{typed} {}", it.get_name()).trim(), it));
        [(typed.to_owned(), flags)].into_iter().chain(below).collect()
    }

    #[test]
    fn the_manual_has_every_command_and_flag_and_no_other_flag() {
        let manual = include_str!("../../../docs/cli.md");
        let (typed, flags): (Vec<_>, Vec<_>) =
            commands("", &super::Cli::command()).into_iter().unzip();
        let words = manual.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        let is_flag = |word: &&str| word.starts_with("--") && !word.starts_with("---");
        let documented: BTreeSet<_> = words.filter(is_flag).collect();
        let real = flags.iter().flatten().map(String::as_str).chain(["--help"]).collect();
        assert_eq!(Vec::from_iter(documented.symmetric_difference(&real)), [&""; 0]);
        let missing = typed.iter().filter(|it| !manual.contains(&format!("`{it}")));
        assert_eq!(Vec::from_iter(missing), [""; 0]);
    }
}
