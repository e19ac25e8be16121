//! Closing the books up to a month, and reopening them.

use docket_books::{Filter, LooseEnds, Totals};
use docket_core::money::Money;
use docket_core::record::Record;
use docket_core::typed::{Month, Period};
use maud::{Markup, html};

use crate::form::{FormValues, url};
use crate::layout::Section;
use crate::parts::{badge, heading, moment, money, name_of, record_path};
use crate::visit::{ErrorPage, PageResult, Visit};

const PATH: &str = "/console/periods";
const NAMED_MAX: usize = 10;

pub async fn page(visit: Visit, query: FormValues) -> PageResult {
    if query.filled("close").is_some() {
        return before_closing(&visit, query.parsed("close")?).await;
    }
    let Visit { books, actor, .. } = &visit;
    let (calendar, now) = (books.calendar(actor).await?, Month::of(books.today()));
    let last = query.parsed("until").unwrap_or(now).min(now);
    let months =
        Vec::from_iter(std::iter::successors(Some(last), |it| Some(it.previous())).take(12));
    let first = months.last().copied().unwrap_or(last);
    let period = Period { first: first.first_day(), last: last.last_day() };
    let records = books.search(actor, &Filter::in_period(period)).await?;
    let totals = |month| Totals::of(records.iter().filter(|it| Month::of(it.day()) == month), None);

    let about = calendar.closed.map_or("No month is closed yet.".into(), |month| {
        format!("The books are closed up to the end of {}.", month.name())
    });
    let body = html! {
        (heading("Periods", &about, html! {}))
        div.card { table.list {
            thead { tr {
                th { "Month" } th.desk { "State" } th.figure.desk { "Bills" }
                th.figure.desk { "Tax" } th.figure { "Total" } th { span.unseen { "Action" } }
            } }
            tbody { @for month in months { (row(month, &totals(month), Some(month) <= calendar.closed)) } }
        } }
        div.pager {
            @if last < now { a.button href=(PATH) { "Latest" } }
            a.button href=(url(PATH, &[("until", &first.previous().to_string())])) { "Earlier" }
        }
        @if !calendar.changes.is_empty() {
            section.card {
                h2 { "History" }
                ol.trail { @for change in calendar.changes.iter().rev() {
                    li { small { (moment(&visit, change.at)) } (change.words()) }
                } }
            }
        }
    };
    Ok(visit.page(Section::Periods, "Periods", body))
}

fn row(month: Month, Totals { currencies, open, .. }: &Totals, is_closed: bool) -> Markup {
    html! {
        tr data-row {
            td.lead {
                a href=(url("/console/search", &[("period", &month.to_string())])) { (month.name()) }
                @if *open > 0 { small { (open) " waiting" } }
            }
            td.desk { @if is_closed { (badge("good", "closed")) } @else { (badge("calm", "open")) } }
            td.figure.desk { (currencies.iter().map(|it| it.sum.bills).sum::<u32>()) }
            td.figure.desk { @for it in currencies { div { (money(Money::new(it.sum.tax, it.currency))) } } }
            td.figure { @for it in currencies { div { (money(Money::new(it.sum.total, it.currency))) } } }
            td.figure {
                @if is_closed {
                    form method="post" data-confirm={ "Reopen " (month.name()) " and every later month?" } {
                        button.plain name="reopen" value=(month) { "Reopen" }
                    }
                } @else {
                    a.button.plain href=(url(PATH, &[("close", &month.to_string())])) { "Close…" }
                }
            }
        }
    }
}

async fn before_closing(visit: &Visit, month: Month) -> PageResult {
    let LooseEnds { open, unmatched, uncategorised, without_rate, tax_unclaimed } =
        visit.books.loose_ends(&visit.actor, month).await?;
    let named = |records: &[Record]| {
        html! { @for record in records.iter().take(NAMED_MAX) {
            a href=(record_path(&record.id)) { (name_of(record)) } " "
        } }
    };
    let checks = [
        ("Documents that wait", open.len(), html! { a href="/console/inbox" { "Open the inbox" } }),
        (
            "Bank lines without a document",
            unmatched.len(),
            html! { a href="/console/bank" { "Open the bank" } },
        ),
        ("Bills without a category", uncategorised.len(), named(&uncategorised)),
        ("Bills without an exchange rate", without_rate.len(), named(&without_rate)),
        (
            "Bills whose tax is not reclaimed, since your tax id is not set",
            tax_unclaimed.len(),
            named(&tax_unclaimed),
        ),
    ];
    let title = format!("Close {}", month.name());
    let about =
        "Figures up to its end stay as they are. A late bill is booked on the first open day.";
    let body = html! {
        (heading(&title, about, html! { a.button href=(PATH) { "Cancel" } }))
        form.card method="post" action=(PATH) {
            h2 { "Loose ends" }
            table.list { tbody { @for (label, count, links) in checks { tr {
                td.lead { (label) @if count > 0 { small { (links) } } }
                td.figure {
                    @if count == 0 { (badge("good", "none")) } @else { (badge("warn", &count.to_string())) }
                }
            } } } }
            div.actions { button.primary name="close" value=(month) { (title) } }
        }
    };
    Ok(visit.page(Section::Periods, &title, body))
}

pub async fn change(visit: Visit, form: FormValues) -> PageResult {
    let Visit { books, actor, .. } = &visit;
    let outcome = match [form.parsed::<Month>("close"), form.parsed("reopen")] {
        [Ok(month), _] => books.close(actor, month).await.map(|_| (month, "closed")),
        [_, Ok(month)] => books.reopen_period(actor, month).await.map(|_| (month, "open")),
        _ => return Err(ErrorPage::garbled()),
    };
    visit.report(PATH, outcome.map(|(month, state)| format!("{} is {state}.", month.name())))
}
