//! `docket config`

use std::process::ExitCode;

use anyhow::Context as _;
use clap::{Subcommand, ValueHint};
use docket_events::Config;
use serde_json::json;

use crate::config_file::{self, VARIABLE};
use crate::context::Context;
use crate::inputs::variable;
use crate::output::{self, counted};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    verb: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Report every mistake in a file of channels and workflows, with its line
    Check {
        /// [env: DOCKET_CONFIG]
        #[arg(value_hint = ValueHint::FilePath)]
        path: Option<String>,
    },
    /// Print a commented example to start from
    Example,
}

pub fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let Command::Check { path } = args.verb else {
        output::line(include_str!("../../../docket.example.toml").trim_end());
        return Ok(ExitCode::SUCCESS);
    };
    let path = path.or_else(|| variable(VARIABLE));
    let path = path.context("Name the file, as in `docket config check docket.toml`.")?;
    if !context.json {
        let config = config_file::check(&path)?;
        let channels = counted(config.channel_names().len(), "channel");
        let workflows = counted(config.workflow_names().len(), "workflow");
        output::line(format!("{path} is valid: {channels}, {workflows}."));
        return Ok(ExitCode::SUCCESS);
    }
    let parsed = Config::parse(&config_file::read(&path)?);
    output::json(&match &parsed {
        Ok(config) => json!({
            "valid": true, "channels": config.channel_names(), "workflows": config.workflow_names(),
        }),
        Err(errors) => json!({ "valid": false, "errors": errors }),
    });
    Ok(if parsed.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
