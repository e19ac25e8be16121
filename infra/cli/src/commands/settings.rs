//! `docket settings`

use std::process::ExitCode;

use clap::Subcommand;
use docket_books::settings::{SettingChange, SettingSource, SettingValue, variable_of};

use crate::context::Context;
use crate::output::{self, cell};
use crate::report::{keep_whole, optional};
use crate::site::Site;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    verb: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List each setting, and where its value comes from (the default)
    List,
    /// Keep a value in the books, for every process on them. It wins over the variable
    Set {
        /// The variable's name without DOCKET_, such as own-company
        name: String,
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Let the variable or the default apply again
    Unset { name: String },
    /// List who changed which setting, from what to what
    History,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let verb = args.verb.unwrap_or(Command::List);
    let site = match matches!(verb, Command::Set { .. }) || context.has_empty_folder()? {
        true => context.new_or_existing_site().await?,
        false => context.site().await?,
    };
    match verb {
        Command::List => print(context, &site.settings().all),
        Command::Set { name, value } => change(context, &site, &name, Some(&value)).await?,
        Command::Unset { name } => change(context, &site, &name, None).await?,
        Command::History => {
            print_history(context, &site, &site.books.setting_changes(&site.actor).await?)
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn change(
    context: &Context,
    site: &Site,
    name: &str,
    value: Option<&str>,
) -> anyhow::Result<()> {
    let now = site.books.set_setting(&site.actor, name, value, docket_app::check_settings).await?;
    print(context, &[now]);
    Ok(())
}

fn print(context: &Context, settings: &[SettingValue]) {
    if context.json {
        return settings.iter().for_each(output::json);
    }
    let mut table = output::new_table(&["Setting", "Value", "From"]);
    for SettingValue { name, value, source, overrides, default } in settings {
        let source = match (source, overrides) {
            (SettingSource::Books, None) => "the books".to_owned(),
            (SettingSource::Books, Some(_)) => format!("the books, not {}", variable_of(name)),
            (SettingSource::Variable, _) => variable_of(name),
            (SettingSource::Default, _) => "default".to_owned(),
        };
        table.add_row([cell(name), optional(value.as_deref().or(*default)), cell(source)]);
    }
    keep_whole(&mut table, &[0]);
    output::table(&table);
}

fn print_history(context: &Context, site: &Site, changes: &[SettingChange]) {
    if context.json {
        return changes.iter().for_each(output::json);
    }
    let mut table = output::new_table(&["When", "Who", "Setting", "From", "To"]);
    for SettingChange { at, by, name, from, to } in changes {
        let at = site.settings().local_time(*at).strftime("%F %R");
        table.add_row([
            cell(at),
            cell(by),
            cell(name),
            optional(from.as_ref()),
            optional(to.as_ref()),
        ]);
    }
    keep_whole(&mut table, &[0, 2]);
    output::table(&table);
}
