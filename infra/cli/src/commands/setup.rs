//! `docket setup`

use std::process::ExitCode;

use super::setup_google;
use crate::context::Context;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    service: Service,
}

#[derive(clap::Subcommand)]
enum Service {
    /// Connect a Google Drive folder, a Google Sheet or both
    Google(setup_google::Args),
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    match args.service {
        Service::Google(args) => setup_google::run(context, args).await,
    }
}
