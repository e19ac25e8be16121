//! The one reply to an archive.

use std::collections::BTreeMap;

use docket_core::summary::{Outcome, Summary};

use crate::blocks::{Post, RichText, shortened};

const LINES_MAX: usize = 20;
const NAME_CHARS_MAX: usize = 60;
const REASON_CHARS_MAX: usize = 160;

/// It tells only what the files themselves say, so anyone in the channel may read it.
pub fn summary(name: &str, members: &[Summary]) -> Post {
    let mut counts = BTreeMap::<_, usize>::new();
    members.iter().for_each(|member| *counts.entry(member.outcome).or_default() += 1);
    let counts = counts
        .into_iter()
        .map(|(outcome, count)| RichText::new(format!("{count} {}", words(outcome).1)));
    let top =
        RichText::new("🗂️ ").bold(format!("{name}:")).text(" ").then(RichText::join(counts, ", "));

    // What was filed matters least, so it is what a long list leaves out.
    let mut members = Vec::from_iter(members);
    members.sort_by_key(|member| std::cmp::Reverse(member.outcome));
    let post =
        Post::default().section(top).lines(members.iter().copied().take(LINES_MAX).map(line));
    match members.len().saturating_sub(LINES_MAX) {
        0 => post,
        rest => post.context(RichText::new(format!("And {rest} more."))),
    }
}

fn words(outcome: Option<Outcome>) -> (&'static str, &'static str) {
    match outcome {
        Some(Outcome::Filed) => ("✅", "filed"),
        Some(Outcome::Duplicate) => ("🔁", "already here"),
        Some(Outcome::Review) => ("🔍", "for review"),
        Some(Outcome::Ignored) => ("➖", "ignored"),
        Some(Outcome::Refused) => ("🚫", "not filed"),
        Some(Outcome::Failed) => ("⚠️", "failed"),
        None => ("⏳", "in progress"),
    }
}

fn line(member: &Summary) -> RichText {
    let detail = match member.outcome {
        Some(Outcome::Filed) => member.vendor.as_ref().zip(member.total.zip(member.currency)).map(
            |(vendor, (total, currency))| {
                format!("{} · {total} {currency}", shortened(vendor, NAME_CHARS_MAX))
            },
        ),
        Some(Outcome::Ignored | Outcome::Refused) => {
            member.reason.as_ref().map(|it| shortened(it, REASON_CHARS_MAX))
        }
        _ => None,
    };
    let name = format!("{} {}", words(member.outcome).0, shortened(&member.file, NAME_CHARS_MAX));
    let record = member.record.as_ref().map(|record| RichText::default().code(record));
    RichText::join(
        [Some(RichText::new(name)), detail.map(RichText::new), record].into_iter().flatten(),
        " · ",
    )
}
