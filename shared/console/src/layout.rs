//! The frame around every page.

use axum::response::Html;
use docket_books::Actor;
use maud::{DOCTYPE, Markup, html};
use serde::{Deserialize, Serialize};

use crate::assets;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Overview,
    Inbox,
    Search,
    Upload,
    Due,
    Bank,
    Suppliers,
    Periods,
    Settings,
}

/// With each one's name, its path, and the outline of its icon on a grid of 24.
const MENU: [(Section, &str, &str, &str); 9] = [
    (Section::Overview, "Overview", "", "M5 20v-8M12 20V4M19 20V9"),
    (Section::Inbox, "Inbox", "inbox", "M3 13l3-8h12l3 8v6H3zM3 13h5l2 3h4l2-3h5"),
    (Section::Search, "Search", "search", "M11 4a7 7 0 100 14 7 7 0 000-14zM16 16l5 5"),
    (Section::Upload, "Upload", "upload", "M12 15V4M7 9l5-5 5 5M4 15v5h16v-5"),
    (Section::Due, "Due", "due", "M12 3a9 9 0 100 18 9 9 0 000-18zM12 7v5l3 2"),
    (Section::Bank, "Bank", "bank", "M3 9l9-5 9 5zM6 12v5M12 12v5M18 12v5M3 20h18"),
    (Section::Suppliers, "Suppliers", "suppliers", "M4 8l8-4 8 4v9l-8 4-8-4zM4 8l8 4 8-4M12 12v9"),
    (Section::Periods, "Periods", "periods", "M4 6h16v14H4zM4 11h16M8 3v5M16 3v5"),
    (Section::Settings, "Settings", "settings", "M4 8h16M4 16h16M9 5v6M15 13v6"),
];

const KEYS: [(&str, &str); 11] = [
    ("Enter", "In a review, take the main action and go on. In a list, open the row"),
    ("↓ ↑", "In a field, step through the other values that were read"),
    ("Esc", "Leave the field, so that the keys below work"),
    ("a", "Approve"),
    ("r", "Reject or void, with a reason"),
    ("e", "Edit the first field"),
    ("j k", "Next and previous"),
    ("x", "Tick the row"),
    ("m", "Confirm the suggested bank match"),
    ("/", "Search"),
    ("?", "This list"),
];

/// What came of a form, shown once at the top of the next page.
#[derive(Serialize, Deserialize)]
pub struct Banner {
    pub text: String,
    pub is_refusal: bool,
}

fn document(title: &str, body: Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Docket" }
                link rel="icon" href=(assets::url("icon.svg"));
                link rel="stylesheet" href=(assets::url("console.css"));
                script type="module" src=(assets::url("console.js")) {}
            }
            body { (body) }
        }
    };
    Html(page.into_string())
}

fn logo() -> Markup {
    html! { img src=(assets::url("icon.svg")) alt="" width="26" height="26"; }
}

/// Shows nothing of the books.
pub fn alone(title: &str, body: Markup) -> Html<String> {
    document(title, html! { main.alone.card { (logo()) h1 { (title) } (body) } })
}

pub fn dead_end(reason: &str) -> Html<String> {
    let body = html! { p #reason { (reason) } a.button href="/console/" { "Go to the overview" } };
    alone("That did not work", body)
}

pub fn invitation(reason: &str) -> Html<String> {
    alone("Sign in to Docket", html! { p { (reason) } (how_to_get_a_link()) })
}

pub fn how_to_get_a_link() -> Markup {
    html! {
        p.muted {
            "For a link, type " code { "/docket console" } " in Slack, or run "
            code { "docket console" } "."
        }
    }
}

pub fn signed_in(
    actor: &Actor,
    notice: Option<&Banner>,
    current: Section,
    title: &str,
    body: Markup,
) -> Html<String> {
    let is_theirs = |section| {
        use Section::{Bank, Due, Inbox, Overview, Search, Upload};
        actor.is_reviewer() || [Overview, Inbox, Search, Upload, Due, Bank].contains(&section)
    };
    let frame = html! {
        a.skip href="#main" { "Skip to the page" }
        header.side {
            a.brand href="/console/" { (logo()) "Docket" }
            nav aria-label="Sections" {
                @for (section, name, path, icon) in MENU.into_iter().filter(|it| is_theirs(it.0)) {
                    a href={ "/console/" (path) }
                        aria-current=[(section == current).then_some("page")]
                        data-key=[(section == Section::Search).then_some("/")] {
                        svg viewBox="0 0 24 24" aria-hidden="true" { path d=(icon) {} }
                        (name)
                    }
                }
            }
            form.person method="post" action="/console/sign-out" {
                button.plain.desk type="button" popovertarget="keys" data-key="?" {
                    "Keys " kbd { "?" }
                }
                span { (actor.person()) }
                button.plain { "Sign out" }
            }
        }
        main #main {
            @if let Some(notice) = notice {
                @if notice.is_refusal {
                    p.notice.bad role="alert" { (notice.text) }
                } @else {
                    p.notice.good.toast role="status" { (notice.text) }
                }
            }
            (body)
        }
        aside #keys .card popover aria-label="Keys" {
            h2 { "Keys" }
            dl.facts { @for (keys, effect) in KEYS { dt { kbd { (keys) } } dd { (effect) } } }
        }
    };
    document(title, frame)
}
