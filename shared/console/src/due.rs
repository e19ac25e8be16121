//! What is owed, by age.

use docket_books::Debt;
use docket_core::money::Money;
use maud::{Markup, html};

use crate::form::FormValues;
use crate::layout::Section;
use crate::lists::paged;
use crate::parts::{badge, capitalised, counted, day, empty, heading, money, record_path};
use crate::visit::{PageResult, Visit};

pub async fn page(visit: Visit, query: FormValues) -> PageResult {
    let to_suppliers = visit.books.owed(&visit.actor, false).await?;
    let to_people = visit.books.owed(&visit.actor, true).await?;
    let (shown, pager) = paged(&to_suppliers.0, &query, "/console/due", &[]);
    let body = html! {
        (heading("Due", "What is owed on filed bills, longest overdue first.", html! {}))
        div.tiles {
            @for (age, sum) in to_suppliers.by_age() {
                div.tile.card { span { (capitalised(age)) } strong { (money(sum)) } }
            }
        }
        section.card { h2 { "To suppliers" } (table(shown, true)) }
        (pager)
        @if !to_people.0.is_empty() {
            section.card { h2 { "To people who paid personally" } (table(&to_people.0, true)) }
        }
    };
    Ok(visit.page(Section::Due, "Due", body))
}

pub fn table(debts: &[Debt], is_wide: bool) -> Markup {
    if debts.is_empty() {
        return empty(
            "Nothing is owed",
            html! { "A filed invoice is listed here until it is paid." },
        );
    }
    html! {
        table.list { tbody { @for debt in debts { tr data-row[is_wide] {
            td.lead {
                a href=(record_path(&debt.record)) { (debt.to) }
                small { "Due " (day(debt.due_date)) }
            }
            @if is_wide { td.desk.muted { (debt.number.as_deref().unwrap_or_default()) } }
            td.desk {
                @if let Ok(days @ 1..) = usize::try_from(debt.days_overdue) {
                    (badge("warn", &format!("{} late", counted(days, "day"))))
                }
            }
            td.figure { (money(Money::new(debt.owed, debt.currency))) }
        } } } }
    }
}
