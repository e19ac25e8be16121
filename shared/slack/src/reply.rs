//! The words and layout of Docket's replies.

use docket_core::bill::{Bill, Kind};
use docket_core::decision::{Action, Subject};
use docket_core::media::Media;
use docket_core::money::in_minor_units;
use docket_core::ports::{Message, Notice, Reply, ReplyBody};
use docket_core::reading::Doubt;
use docket_core::record::{Decided, Record, Status};
use docket_core::upload::Route;
use rust_decimal::Decimal;

use crate::blocks::{Post, RichText, shortened};
use crate::{archive, control};

/// With these, the longest reply stays inside Slack's limit for one message.
const DOUBTS_MAX: usize = 8;
const MATCHES_MAX: usize = 2;
const DOUBT_CHARS_MAX: usize = 400;
const NOTES_MAX: usize = 3;
const NOTE_CHARS_MAX: usize = 300;
const NAME_CHARS_MAX: usize = 80;

const EMAIL_TEXT_UNREAD: &str = "The email's own text was not read. If the bill is there, print \
                                 the email to PDF and upload that.";

pub fn render(message: &Message) -> Post {
    match message {
        Message::Reply(reply) => answer(reply),
        Message::Notice(notice) => announcement(notice),
    }
}

fn answer(Reply { delivery, file_name, body, hides_other_records }: &Reply) -> Post {
    let name = shortened(file_name, NAME_CHARS_MAX);
    match body {
        ReplyBody::Origin(record) => card_of(record, *hides_other_records),
        ReplyBody::Duplicate(record) if *hides_other_records => {
            let words = "\nDocket has had this file before, so nothing was added.";
            let top = headline("🔁", "Already here", RichText::new(name)).text(words);
            Post::default().section(top).context(RichText::default().code(&record.id))
        }
        ReplyBody::Duplicate(record) => duplicate(&name, record),
        ReplyBody::Archive(members) => archive::summary(&name, members),
        ReplyBody::Refused { reason } => Post::default()
            .section(headline("🚫", "Not filed", RichText::new(name)).text("\n").text(reason)),
        ReplyBody::Failed { reason } => Post::default()
            .section(headline("⚠️", "Could not fetch", RichText::new(name)).text("\n").text(reason))
            .buttons(vec![control::retry(Subject::Delivery(delivery.clone()))]),
    }
}

fn headline(icon: &str, title: &str, subject: RichText) -> RichText {
    RichText::new(icon).text(" ").bold(format!("{title}:")).text(" ").then(subject)
}

/// An icon and a few words for where a record stands.
pub fn status_words(status: &Status) -> (&'static str, &'static str) {
    match status {
        Status::InProgress => ("⏳", "In progress"),
        Status::Filed => ("✅", "Filed"),
        Status::Review { .. } => ("🔍", "Needs review"),
        Status::Ignored { .. } => ("➖", "Ignored"),
        Status::Refused { .. } => ("🚫", "Not filed"),
        Status::Rejected => ("➖", "Rejected"),
        Status::Voided => ("➖", "Voided"),
        Status::SameBill { .. } => ("🔁", "Kept, not booked again"),
        Status::Superseded { .. } => ("✂️", "Split or joined"),
        Status::Failed { .. } => ("⚠️", "Failed"),
    }
}

fn amount(bill: &Bill, amount: Decimal) -> String {
    let amount = in_minor_units(amount, bill.currency);
    bill.currency.map_or_else(|| amount.to_string(), |currency| format!("{amount} {currency}"))
}

/// "Acme Gas · 119.00 EUR · 2026-03-04", with the file's name where the vendor is unknown.
pub fn gist(record: &Record) -> RichText {
    let bill = &record.bill;
    let name = shortened(bill.vendor.as_ref().unwrap_or(&record.origin.file_name), NAME_CHARS_MAX);
    let facts = [bill.total.map(|total| amount(bill, total)), bill.date.map(|day| day.to_string())];
    RichText::join([name].into_iter().chain(facts.into_iter().flatten()).map(RichText::new), " · ")
}

/// The record as it stands, with the buttons that apply.
pub fn card(record: &Record) -> Post {
    card_of(record, false)
}

fn card_of(record: &Record, hides_other_records: bool) -> Post {
    let (icon, title) = status_words(&record.status);
    let mut top = headline(icon, title, gist(record));
    if let Some(reason) = record.status.reason() {
        top = top.text("\n").text(reason);
    }
    let post = Post::default();
    let post = match &record.status {
        Status::Review { doubts } => {
            with_doubts(post.section(top).fields(&reading(&record.bill)), record, doubts)
        }
        Status::SameBill { of } if !hides_other_records => {
            post.section(top.text("\nIt is the same bill as ").code(of))
        }
        Status::Superseded { by } if !hides_other_records => {
            let named = by.iter().take(DOUBTS_MAX).map(|it| RichText::default().code(it.record()));
            let rest = (by.len() > DOUBTS_MAX).then(|| RichText::new("and more"));
            post.section(top.text("\nIt became ").then(RichText::join(named.chain(rest), ", ")))
        }
        Status::Filed => post.section(top.text("\n").text(particulars(&record.bill))),
        Status::Ignored { .. } | Status::Refused { .. } if is_attachment(record) => {
            post.section(top).context(RichText::new(EMAIL_TEXT_UNREAD))
        }
        _ => post.section(top),
    };
    let notes =
        record.notes.iter().take(NOTES_MAX).map(|it| RichText::new(shortened(it, NOTE_CHARS_MAX)));
    let post =
        if record.notes.is_empty() { post } else { post.context(RichText::join(notes, "\n")) };
    with_failure(post, record).buttons(control::for_record(record)).context(small_print(record))
}

/// Of an email that was sent to a channel. Slack gives such an email's text and files apart.
fn is_attachment(Record { origin, original, .. }: &Record) -> bool {
    origin.submitter.route == Route::Email
        && origin.message.is_some()
        && original.media != Media::Email
}

fn with_failure(post: Post, record: &Record) -> Post {
    post.lines(record.failure.iter().map(|failure| RichText::new("⚠️ ").text(failure)))
}

fn duplicate(name: &str, record: &Record) -> Post {
    let origin = &record.origin;
    let (_, title) = status_words(&record.status);
    let mut text = headline("🔁", "Already here", gist(record))
        .text(format!("\n{name} is the same file as "))
        .link(origin.permalink.as_deref(), shortened(&origin.file_name, NAME_CHARS_MAX))
        .text(", which ")
        .person(&origin.submitter)
        .text(" sent on ")
        .time(origin.at)
        .text(format!(".\nStatus: {}.", title.to_lowercase()));
    if let Some(reason) = record.status.reason() {
        text = text.text(" ").text(reason);
    }
    let post = with_failure(Post::default().section(text), record);
    let post = match &record.status {
        Status::Filed if record.failure.is_none() => post,
        Status::Review { doubts } => {
            with_doubts(post, record, doubts).buttons(control::for_record(record))
        }
        _ => post.buttons(control::for_record(record)),
    };
    post.context(small_print(record))
}

pub(crate) fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Invoice => "Invoice",
        Kind::Receipt => "Receipt",
        Kind::CreditNote => "Credit note",
        Kind::Other => "Document",
    }
}

/// "Invoice 0042 · tax 19.00 EUR · due 2026-04-03 · Utilities"
fn particulars(bill: &Bill) -> String {
    let kind = kind_name(bill.kind);
    let parts = [
        Some(bill.number.as_ref().map_or(kind.to_owned(), |number| format!("{kind} {number}"))),
        bill.tax.map(|tax| format!("tax {}", amount(bill, tax))),
        bill.due_date.map(|due| format!("due {due}")),
        bill.category.clone(),
        bill.payer.as_ref().map(|payer| format!("paid by {}", shortened(payer, NAME_CHARS_MAX))),
        bill.project
            .as_ref()
            .map(|project| format!("project {}", shortened(project, NAME_CHARS_MAX))),
        bill.booked_on.map(|day| format!("booked on {day}, since its month was closed")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn reading(bill: &Bill) -> Vec<(&'static str, String)> {
    let needed = |value: Option<String>| value.or_else(|| Some("not found".to_owned()));
    let fields = [
        ("Vendor", needed(bill.vendor.clone())),
        ("Total", needed(bill.total.map(|total| amount(bill, total)))),
        ("Date", needed(bill.date.map(|date| date.to_string()))),
        ("Currency", needed(None).filter(|_| bill.currency.is_none())),
        ("Kind", Some(kind_name(bill.kind).to_owned()).filter(|_| bill.kind != Kind::Other)),
        ("Number", bill.number.clone()),
        ("Tax", bill.tax.map(|tax| amount(bill, tax))),
        ("Due", bill.due_date.map(|date| date.to_string())),
        ("IBAN", bill.iban.clone()),
        ("Category", bill.category.clone()),
    ];
    let known = fields.into_iter().filter_map(|(label, value)| Some((label, value?)));
    known.map(|(label, value)| (label, shortened(&value, NAME_CHARS_MAX))).collect()
}

/// Each near duplicate has its own choices right under it.
fn with_doubts(post: Post, record: &Record, doubts: &[Doubt]) -> Post {
    let bullet = |doubt: &Doubt| RichText::new("• ").text(shortened(&doubt.text, DOUBT_CHARS_MAX));
    let (mut matches, mut others): (Vec<_>, Vec<_>) =
        doubts.iter().partition(|doubt| doubt.matched.is_some());
    others.extend(matches.split_off(matches.len().min(MATCHES_MAX)));

    let unshown = others.len().checked_sub(DOUBTS_MAX).filter(|count| *count > 0).map(|count| {
        RichText::new(format!("• And {count} more: ")).code(format!("/docket why {}", record.id))
    });
    let mut post = post.lines(others.into_iter().take(DOUBTS_MAX).map(bullet).chain(unshown));
    for (doubt, matched) in matches.iter().filter_map(|d| Some((d, d.matched.as_ref()?))) {
        let line = match matched.link.as_deref() {
            Some(link) => bullet(doubt).text(" ").link(Some(link), "Open the earlier one"),
            None => bullet(doubt),
        };
        post = post.section(line).buttons(control::for_match(record, matched));
    }
    post
}

fn small_print(record: &Record) -> RichText {
    let name = shortened(&record.origin.file_name, NAME_CHARS_MAX);
    let parts = [
        Some(RichText::default().link(record.link.as_deref(), name)),
        record.decided.as_ref().map(decision),
        Some(RichText::default().code(&record.id)),
    ];
    RichText::join(parts.into_iter().flatten(), " · ")
}

fn decision(decided: &Decided) -> RichText {
    let verb = match &decided.action {
        Action::Approve => "Approved".to_owned(),
        Action::Correct { .. } => "Corrected".to_owned(),
        Action::Reject => "Rejected".to_owned(),
        Action::Void => "Voided".to_owned(),
        Action::Reopen => "Reopened".to_owned(),
        Action::SameBill { .. } | Action::TakePlace { .. } => "Marked as the same bill".to_owned(),
        Action::Split { .. } => "Split".to_owned(),
        Action::Join { .. } => "Joined".to_owned(),
        Action::Replace { earlier } => format!("Chosen to replace {earlier}"),
    };
    let reason = decided.reason.as_ref().map(|it| format!(": {}", shortened(it, DOUBT_CHARS_MAX)));
    let text = RichText::new(verb).text(" by ").person(&decided.by).text(" on ").time(decided.at);
    text.text(reason.unwrap_or_default())
}

fn announcement(notice: &Notice) -> Post {
    let icon = match notice.level.as_deref() {
        Some("success") => "✅ ",
        Some("warning" | "warn") => "⚠️ ",
        Some("error" | "critical") => "🚨 ",
        _ => "",
    };
    let title = notice.title.as_deref().map(str::trim).filter(|title| !title.is_empty());
    let title = title.map(|title| RichText::default().bold(title).text("\n")).unwrap_or_default();
    let post = Post::default().section(RichText::new(icon).then(title).text(&notice.text));
    match notice.link.as_deref() {
        Some(link) => {
            post.context(RichText::default().link(Some(link), shortened(link, NAME_CHARS_MAX)))
        }
        None => post,
    }
}
