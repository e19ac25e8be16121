//! `docket notifications`

use std::process::ExitCode;

use anyhow::Context as _;
use clap::Subcommand;
use docket_api::Paging;
use docket_core::journal::StreamKey;
use docket_core::text::one_line;
use docket_events::{Dispatch, DispatchId};
use docket_events::{DispatchStatus, Notification, NotificationId, Notifications};

use crate::context::Context;
use crate::output::{self, cell};
use crate::report::{keep_whole, optional};
use crate::site::{Site, this_user};

const PREVIEW_CHARS_MAX: usize = 120;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    verb: Option<Command>,
    #[command(flatten)]
    filter: NotificationFlags,
}

#[derive(Subcommand)]
enum Command {
    /// List notifications, newest first (the default)
    List(NotificationFlags),
    /// Show one, and how each channel fared
    Show { id: String },
    /// Show one, and mark it read
    Read { id: String },
    /// Send one again to the channels that failed
    Retry { id: String },
}

#[derive(clap::Args)]
struct NotificationFlags {
    /// Only those not yet marked read
    #[arg(long)]
    unread: bool,
    /// Only those with a channel that failed, or whose outcome is unknown
    #[arg(long, conflicts_with = "unread")]
    failed: bool,
    /// How many to show
    #[arg(long, value_name = "COUNT", default_value_t = 50)]
    limit: usize,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    let all = Notifications::new(site.journal().clone(), site.ports.queue.clone());
    let id = |text: &str| NotificationId::new(text.trim());
    let verb = args.verb.unwrap_or(Command::List(args.filter));
    let found = match &verb {
        Command::List(NotificationFlags { unread, failed, limit }) => {
            let found = match failed {
                true => all.unsent(*limit).await?,
                false => {
                    Paging::gather(*limit, async |paging| all.list(*unread, &paging).await).await?
                }
            };
            match found {
                found if context.json => found.iter().for_each(output::json),
                found if found.is_empty() => output::note("There are none."),
                found => print_list(&site, &found),
            }
            return Ok(ExitCode::SUCCESS);
        }
        Command::Show { id: text } => all.get(&id(text)).await?,
        Command::Read { id: text } => all.mark_read(&id(text)).await?,
        Command::Retry { id: text } => retry(&site, &all, &id(text)).await?,
    };
    let list = context.suggest("notifications");
    let found =
        found.with_context(|| format!("There is no such notification. See them: {list}"))?;
    match context.json {
        true => output::json(&found),
        false => print_one(&site, &found),
    }
    let is_unsent = found.channels.iter().flatten().any(|it| it.status != DispatchStatus::Sent);
    let has_failed = is_unsent && matches!(verb, Command::Retry { .. });
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

async fn retry(
    site: &Site,
    all: &Notifications,
    id: &NotificationId,
) -> anyhow::Result<Option<Notification>> {
    let retried = all.retry(id, &this_user().id).await?;
    let finisher = site.finishing().await?.finisher;
    let channels = retried.and_then(|notification| notification.channels).unwrap_or_default();
    let streams =
        channels.iter().map(|it| StreamKey::of::<Dispatch>(&DispatchId::of(id, &it.channel)));
    // After a fault a channel stays pending, and its row says why.
    futures::future::join_all(streams.map(async |stream| finisher.finish(&stream, || ()).await))
        .await;
    Ok(all.get(id).await?)
}

fn local_time(site: &Site, notification: &Notification) -> String {
    site.settings().local_time(notification.created_at).strftime("%F %R").to_string()
}

fn print_list(site: &Site, notifications: &[Notification]) {
    let mut table =
        output::new_table(&["Notification", "When", "Level", "From", "Read", "Message"]);
    for it in notifications {
        let text = it
            .title
            .as_ref()
            .map_or(it.message.clone(), |title| format!("{title}: {}", it.message));
        table.add_row([
            cell(&it.id),
            cell(local_time(site, it)),
            cell(it.level.as_str()),
            cell(&it.source),
            cell(if it.read { "yes" } else { "no" }),
            cell(one_line(&text, PREVIEW_CHARS_MAX)),
        ]);
    }
    keep_whole(&mut table, &[0, 1, 2, 4]);
    output::table(&table);
}

fn print_one(site: &Site, notification: &Notification) {
    let Notification { title, message, link, level, source, channels, .. } = notification;
    output::line(format!(
        "{}, {}, from {source}\n",
        local_time(site, notification),
        level.as_str()
    ));
    for text in title.iter().chain([message]).chain(link) {
        output::line(text.replace("\r\n", "\n"));
    }
    let Some(channels) = channels.as_ref().filter(|channels| !channels.is_empty()) else { return };
    let mut table = output::new_table(&["Channel", "Status", "Detail"]);
    for it in channels {
        table.add_row([cell(&it.channel), cell(it.status.as_str()), optional(it.detail.as_ref())]);
    }
    keep_whole(&mut table, &[0, 1]);
    output::line("");
    output::table(&table);
}
