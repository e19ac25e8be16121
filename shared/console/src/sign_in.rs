//! Signing in by a one-time link, and out.

use axum::extract::State;
use axum::response::{Html, IntoResponse, Redirect};
use docket_books::{Books, Error, SESSION_TIME};
use http::header::SET_COOKIE;
use http::{HeaderMap, StatusCode};
use jiff::SignedDuration;
use maud::html;

use crate::form::FormValues;
use crate::visit::{ErrorPage, PageResult, SESSION, Visit};
use crate::{Console, layout};

/// It changes nothing until the button is pressed, since Slack and mail scanners open links.
pub async fn page() -> Html<String> {
    let body = html! {
        form #sign-in method="post" action="/console/sign-in" hidden {
            p { "This link works once, and signs you in on this browser." }
            input type="hidden" name="token";
            button.primary { "Sign in" }
        }
        div #no-link {
            noscript { p { "Signing in needs JavaScript." } }
            (layout::how_to_get_a_link())
        }
    };
    layout::alone("Sign in to Docket", body)
}

pub async fn spend(State(console): State<Console>, form: FormValues) -> PageResult {
    let session = match Books::open(&console.books).await?.sign_in(form.text("token")).await {
        Err(Error::Denied(it)) => return Err(ErrorPage::new(StatusCode::UNAUTHORIZED, it.reason)),
        signed_in => signed_in?,
    };
    let cookie = console.set_cookie(SESSION, &session, SESSION_TIME);
    Ok(([(SET_COOKIE, cookie)], Redirect::to("/console/")).into_response())
}

pub async fn sign_out(visit: Visit, headers: HeaderMap, form: FormValues) -> PageResult {
    if form.filled("everyone").is_some() {
        visit.books.sign_everyone_out(&visit.actor).await?;
    }
    visit.books.sign_out(&visit.console.cookie(&headers, SESSION).unwrap_or_default()).await?;
    let cookie = visit.console.set_cookie(SESSION, "", SignedDuration::ZERO);
    Ok(([(SET_COOKIE, cookie)], Redirect::to("/console/sign-in")).into_response())
}
