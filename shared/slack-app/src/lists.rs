//! Records and totals as lines of a message.

use docket_books::{Actor, HomeTotals, Sum, Totals, Waiting};
use docket_core::money::{Currency, Money};
use docket_core::ports::{Message, Reply, ReplyBody};
use docket_core::record::Record;
use docket_slack::blocks::{Post, RichText, shortened};
use docket_slack::reply::{card, gist, render, status_words};

const UNCONVERTED_MAX: usize = 3;

/// "3 bills"
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "✅ Acme Gas · 119.00 EUR · 2026-03-04 · filed · r…", with a link to the file.
pub fn line(record: &Record) -> RichText {
    let (icon, status) = status_words(&record.status);
    RichText::new(format!("{icon} "))
        .then(gist(record))
        .text(" · ")
        .link(record.link.as_deref(), status.to_lowercase())
        .text(" · ")
        .code(&record.id)
}

/// As its reply shows it, buttons included.
pub fn waiting_card(waiting: &Waiting) -> Post {
    match waiting {
        Waiting::Record(record) => card(record),
        Waiting::Upload { upload, reason, .. } => render(&Message::Reply(Reply {
            delivery: upload.key.clone(),
            file_name: upload.name.clone(),
            body: ReplyBody::Failed { reason: reason.clone().unwrap_or_default() },
            hides_other_records: false,
        })),
    }
}

pub fn sum(sum: &Sum, currency: Currency) -> RichText {
    let (total, tax) = (Money::new(sum.total, currency), Money::new(sum.tax, currency));
    RichText::default()
        .bold(total)
        .text(format!(" in {}, with {tax} tax", counted(sum.bills as usize, "bill")))
}

/// A line for each currency, and one for all of them in the home currency.
pub fn totals(totals: &Totals) -> Vec<RichText> {
    let mut lines: Vec<_> = totals.currencies.iter().map(|of| sum(&of.sum, of.currency)).collect();
    if lines.is_empty() {
        lines.push(RichText::new("Nothing is filed."));
    }
    let is_foreign =
        |home: &&HomeTotals| totals.currencies.iter().any(|it| it.currency != home.currency);
    if let Some(home) = totals.home.as_ref().filter(is_foreign) {
        lines.push(RichText::new("Converted: ").then(sum(&home.sum, home.currency)));
        let lacking = &home.without_rate;
        let named = lacking.iter().take(UNCONVERTED_MAX).map(|it| {
            RichText::new(format!("{} · {} · ", shortened(&it.vendor, 80), it.total))
                .code(&it.record)
        });
        let heading = format!("No rate for {}: ", counted(lacking.len(), "bill"));
        let rest = (lacking.len() > UNCONVERTED_MAX).then(|| RichText::new("and more"));
        lines.extend(
            (!lacking.is_empty())
                .then(|| RichText::new(heading).then(RichText::join(named.chain(rest), ", "))),
        );
    }
    if totals.open > 0 {
        lines.push(RichText::new(format!(
            "Not counted: {} still open.",
            counted(totals.open, "document")
        )));
    }
    lines
}

/// The message for the most items, up to `count`, that Slack will take.
pub fn fitted(count: usize, message_with: impl Fn(usize) -> Post) -> Post {
    let fitting = (1..=count).rev().map(&message_with).find(Post::fits_a_message);
    fitting.unwrap_or_else(|| message_with(count.min(1)))
}

/// A sender must not take their own sums for the books'.
pub fn noting_whose(post: Post, actor: &Actor) -> Post {
    match actor.sees_all() {
        true => post,
        false => post.context(RichText::new("This shows only the documents that you sent.")),
    }
}

/// Says so if a list was cut short.
pub fn noting_rest(post: Post, shown: usize, count: usize, advice: &str) -> Post {
    match count.saturating_sub(shown) {
        0 => post,
        rest => post.context(RichText::new(format!("And {rest} more. {advice}"))),
    }
}
