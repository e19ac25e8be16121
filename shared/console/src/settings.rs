//! The settings that the books keep, and their history.

use axum::response::IntoResponse;
use docket_books::Error;
use docket_books::settings::{SettingSource, SettingValue};
use docket_core::categories::Categories;
use maud::{Markup, html};

use crate::form::FormValues;
use crate::layout::Section;
use crate::parts::{badge, heading, moment};
use crate::visit::{ErrorPage, PageResult, Visit, status_of};

const CHANGES_MAX: usize = 20;

/// A setting's name, its label, and what it means.
type SettingRow = (&'static str, &'static str, &'static str);

/// The others need an adapter to check them, which the console does not link.
const GROUPS: [(&str, &[SettingRow]); 3] = [
    (
        "Your business",
        &[
            ("own-company", "Company names", "Never taken for the vendor. Semicolons part them."),
            ("own-tax-id", "VAT or GST number", "Without it, no tax is reclaimable."),
            ("home-currency", "Home currency", "Such as EUR. By default, that of the locale."),
            ("locale", "Locale", "Such as en-GB. It settles dates like 01/02/2026."),
            ("time-zone", "Time zone", "Such as Europe/Berlin."),
            ("year-start", "Financial year", "The month in which it begins, such as April."),
            ("categories", "Categories", "Your own list, with commas."),
        ],
    ),
    (
        "Review",
        &[
            ("approval-limit", "Approval limit", "Above it, a second person must approve."),
            ("reviewers", "Reviewers", "Slack member ids. By default, the workspace's admins."),
        ],
    ),
    (
        "Slack",
        &[
            ("intake-channels", "Intake channels", "The ids of those that files are taken from."),
            ("digest-channel", "Digest channel", "By default, each channel gets its own."),
            ("digest-hour", "Digest hour", "From 0 to 23, or off."),
        ],
    ),
];

/// A value that was turned down, and why.
struct Refused<'a> {
    name: &'a str,
    typed: &'a str,
    reason: &'a str,
}

pub async fn page(visit: Visit) -> PageResult {
    show(&visit, None).await
}

async fn show(visit: &Visit, refused: Option<Refused<'_>>) -> PageResult {
    let changes = visit.books.setting_changes(&visit.actor).await?;
    let value = |name: &str| visit.books.settings().all.iter().find(|it| it.name == name);
    let body = html! {
        (heading("Settings", "A change holds at once, everywhere. Clear a value to unset it.", html! {}))
        @for (title, entries) in GROUPS {
            section.card {
                h2 { (title) }
                @for entry in entries { @if let Some(value) = value(entry.0) {
                    (row(entry, value, refused.as_ref().filter(|it| it.name == entry.0)))
                } }
            }
        }
        section.card {
            h2 { "Access" }
            form.setting method="post" action="/console/sign-out" data-confirm="Sign everyone out?" {
                div { "Sessions" small { "Each lasts 12 hours. This ends them all, and every link." } }
                div { button name="everyone" value="yes" { "Sign everyone out" } }
            }
            p.muted.padded {
                "For mail, models and Google, run " code { "docket settings" } "."
            }
        }
        @if !changes.is_empty() {
            section.card {
                h2 { "History" }
                ol.trail { @for change in changes.iter().rev().take(CHANGES_MAX) { li {
                    small { (moment(visit, change.at)) }
                    (change.by) @match &change.to {
                        Some(value) => { " set " (change.name) " to " (value) "." }
                        None => { " unset " (change.name) "." }
                    }
                } } }
            }
        }
    };
    Ok(visit.page(Section::Settings, "Settings", body))
}

fn row(
    (name, label, about): &SettingRow,
    value: &SettingValue,
    refused: Option<&Refused>,
) -> Markup {
    html! {
        form.setting method="post" {
            label for=(name) {
                (label) " " @if value.source == SettingSource::Variable { (badge("calm", "from a variable")) }
                small { (about) }
            }
            div {
                div.row {
                    input.grow id=(name) name="value" autofocus[refused.is_some()]
                        value=[refused.map(|it| it.typed).or(value.value.as_deref())]
                        aria-invalid=[refused.map(|_| "true")];
                    button name="name" value=(name) { "Save" }
                }
                @if let Some(refused) = refused { p.error role="alert" { (refused.reason) } }
            }
        }
    }
}

pub async fn change(visit: Visit, form: FormValues) -> PageResult {
    let mut entries = GROUPS.iter().flat_map(|(_, entries)| *entries);
    let entry = entries.find(|entry| entry.0 == form.text("name"));
    let (name, label, _) = entry.ok_or_else(|| ErrorPage::unknown("setting"))?;
    let check = |it: &docket_books::Settings| it.parse::<Categories>("categories").map(drop);
    match visit.books.set_setting(&visit.actor, name, form.filled("value"), check).await {
        Err(Error::Denied(denial)) => {
            let refused = Refused { name, typed: form.text("value"), reason: &denial.reason };
            Ok((status_of(&denial), show(&visit, Some(refused)).await?).into_response())
        }
        outcome => visit.report("/console/settings", outcome.map(|_| format!("{label}: saved."))),
    }
}
