//! The inbox and the search.

use axum::response::{IntoResponse, Redirect};
use docket_books::Waiting;
use docket_core::journal::Paged;
use docket_core::record::Record;
use docket_core::typed::Mistyped;
use http::StatusCode;
use maud::{Markup, html};

use crate::bulk::{self, ROWS_MAX};
use crate::form::{FormValues, url};
use crate::layout::Section;
use crate::parts::{choice, counted, empty, heading, moment, record_path, text_field};
use crate::visit::{PageResult, Visit, reviews};

const CONDITIONS: [&str; 5] = ["status", "period", "amount", "category", "payment"];

const STATUSES: [(&str, &str); 9] = [
    ("", "Any"),
    ("filed", "Filed"),
    ("review", "In review"),
    ("failed", "Failed"),
    ("ignored", "Ignored"),
    ("rejected", "Rejected"),
    ("voided", "Voided"),
    ("same_bill", "Same bill"),
    ("refused", "Refused"),
];
const PAYMENTS: [(&str, &str); 4] =
    [("", "Any"), ("unpaid", "Unpaid"), ("part-paid", "Part paid"), ("paid", "Paid")];

pub async fn first_review(visit: Visit) -> PageResult {
    let first = reviews(&visit).await?.first().map(|record| record_path(&record.id));
    Ok(Redirect::to(first.as_deref().unwrap_or("/console/inbox")).into_response())
}

pub async fn inbox(visit: Visit, query: FormValues) -> PageResult {
    let (mut records, mut uploads, mut working) = (Vec::new(), Vec::new(), 0);
    for waiting in visit.books.waiting(&visit.actor).await? {
        match waiting {
            _ if !waiting.needs_a_person() => working += 1,
            Waiting::Record(record) => records.push(*record),
            upload => uploads.push(upload),
        }
    }
    let mut about = match records.len() + uploads.len() {
        0 => "Nothing waits for you.".to_owned(),
        count => format!("{} waiting, oldest first.", counted(count, "document")),
    };
    if working > 0 {
        about += &format!(" Docket is working on {working}.");
    }
    let (shown, pager) = paged(&records, &query, "/console/inbox", &[]);
    let categories = visit.books.categories().await?;
    let start = html! {
        @if records.iter().any(|it| !it.status.doubts().is_empty()) {
            a.button.primary href="/console/review" autofocus { "Start reviewing" kbd { "↵" } }
        }
    };
    let body = html! {
        (heading("Inbox", &about, start))
        @if !records.is_empty() {
            (bulk::form(&visit, shown, &categories)) (pager)
        } @else if uploads.is_empty() {
            div.card { (empty("All clear", html! {
                "A bill lands here when Docket has a doubt about it. "
                a href="/console/upload" { "Upload some" } ", or see "
                a href="/console/search" { "what is filed" } "."
            })) }
        }
        @if !uploads.is_empty() { (failed_uploads(&visit, &uploads)) }
    };
    Ok(visit.page(Section::Inbox, "Inbox", body))
}

fn failed_uploads(visit: &Visit, uploads: &[Waiting]) -> Markup {
    html! {
        section.card {
            h2 { "Uploads that failed" }
            table.list { tbody { @for waiting in uploads {
                @if let Waiting::Upload { upload, since, reason, .. } = waiting { tr {
                    td.lead { (upload.name) small { (reason.as_deref().unwrap_or_default()) } }
                    td.desk { (moment(visit, *since)) }
                    td.figure { form method="post" action="/console/retry" {
                        button name="delivery" value=(upload.key) { "Retry" }
                    } }
                } }
            } } }
        }
    }
}

/// The rows of the page that the query names, and the links to its neighbours.
pub fn paged<'a, T>(
    rows: &'a [T],
    query: &FormValues,
    path: &str,
    kept: &[(&str, &str)],
) -> (&'a [T], Markup) {
    let last = rows.len().div_ceil(ROWS_MAX).max(1);
    let page = query.parsed("page").unwrap_or(1).clamp(1, last);
    let link = |page: usize| url(path, &[kept, &[("page", &page.to_string())]].concat());
    let pager = html! {
        @if last > 1 { nav.pager aria-label="Pages" {
            span.muted { "Page " (page) " of " (last) }
            @if page > 1 { a.button href=(link(page - 1)) { "Previous" } }
            @if page < last { a.button href=(link(page + 1)) { "Next" } }
        } }
    };
    (rows.chunks(ROWS_MAX).nth(page - 1).unwrap_or_default(), pager)
}

pub async fn search(visit: Visit, query: FormValues) -> PageResult {
    let Visit { books, actor, .. } = &visit;
    let named = CONDITIONS.map(|name| (name, query.filled(name).map(str::to_owned)));
    let after = query.filled("after").map(str::to_owned);
    let (status, results) = match books.filter(query.text("q"), &named) {
        Ok(filter) => {
            let page = books.search_page(actor, &filter, ROWS_MAX, after).await?;
            (StatusCode::OK, results(&visit, &query, &page, &books.categories().await?))
        }
        Err((_, Mistyped(advice))) => {
            (StatusCode::UNPROCESSABLE_ENTITY, html! { p.notice.bad role="alert" { (advice) } })
        }
    };
    let whose = if actor.sees_all() { "Every document" } else { "The documents that you sent" };
    let body = html! {
        (heading("Search", &format!("{whose}, newest first."), html! {}))
        form.filters role="search" action="/console/search" {
            label.field.grow {
                span { "Words" }
                input type="search" name="q" value=(query.text("q")) data-key="/"
                    autofocus[query.filled("q").is_none()]
                    placeholder="Vendor, number, memo, sender or any word on the page";
            }
            (choice("Status", "status", query.text("status"), &STATUSES))
            (choice("Payment", "payment", query.text("payment"), &PAYMENTS))
            (text_field("Period", "period", query.text("period"), "2026-Q1"))
            (text_field("Amount", "amount", query.text("amount"), ">100"))
            (text_field("Category", "category", query.text("category"), "Any"))
            button.primary { "Search" }
        }
        (results)
    };
    Ok((status, visit.page(Section::Search, "Search", body)).into_response())
}

fn results(
    visit: &Visit,
    query: &FormValues,
    page: &Paged<Record>,
    categories: &[String],
) -> Markup {
    let link = |after: &str| {
        let kept = CONDITIONS.into_iter().chain(["q"]).map(|name| (name, query.text(name)));
        url("/console/search", &Vec::from_iter(kept.chain([("after", after)])))
    };
    let is_blank = CONDITIONS.into_iter().chain(["q"]).all(|name| query.filled(name).is_none());
    html! {
        @if !page.items.is_empty() {
            (bulk::form(visit, &page.items, categories))
        } @else if page.next.is_some() {
            div.card { (empty("Nothing so far", html! {
                "There are older documents to look through. A period makes a search quicker."
            })) }
        } @else if is_blank {
            div.card { (empty("No documents yet", html! {
                a href="/console/upload" { "Upload a bill" } " to begin."
            })) }
        } @else {
            div.card { (empty("Nothing matches", html! { "Try fewer words, or fewer filters." })) }
        }
        div.pager {
            @if query.filled("after").is_some() { a.button href=(link("")) { "Newest" } }
            @if let Some(next) = &page.next {
                @let wanted = (page.items.len() < ROWS_MAX).then_some(ROWS_MAX);
                a #older .button href=(link(next)) data-short=[wanted] { "Older" }
            }
        }
    }
}
