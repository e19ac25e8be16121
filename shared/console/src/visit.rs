//! A request from someone who is signed in, and the ways of answering it.

use axum::extract::FromRequestParts;
use axum::response::{IntoResponse, Redirect, Response};
use cookie::{Cookie, SameSite};
use docket_books::{Actor, Books, Error, Waiting};
use docket_core::Fault;
use docket_core::decision::{Cause, Denial};
use docket_core::ids::RecordId;
use docket_core::record::{Record, Status};
use docket_core::text::clip;
use docket_core::typed::Mistyped;
use http::header::{COOKIE, SET_COOKIE};
use http::request::Parts;
use http::{HeaderMap, StatusCode};
use jiff::SignedDuration;
use maud::Markup;

use crate::Console;
use crate::layout::{self, Banner, Section};

pub const SESSION: &str = "docket";
const NOTICE: &str = "docket-notice";
const NOTICE_TIME: SignedDuration = SignedDuration::from_mins(1);
/// Percent-encoded, it must fit a cookie.
const NOTICE_CHARS_MAX: usize = 300;

pub type PageResult = Result<Response, ErrorPage>;

pub struct Visit {
    pub console: Console,
    pub books: Books,
    pub actor: Actor,
    pub notice: Option<Banner>,
}

impl FromRequestParts<Console> for Visit {
    type Rejection = ErrorPage;

    async fn from_request_parts(parts: &mut Parts, console: &Console) -> Result<Self, ErrorPage> {
        let unknown = || ErrorPage::new(StatusCode::UNAUTHORIZED, "You are not signed in.");
        let session = console.cookie(&parts.headers, SESSION).ok_or_else(unknown)?;
        let books = Books::open(&console.books).await?;
        let actor = books.signed_in(&session).await?.ok_or_else(unknown)?;
        let notice = console.cookie(&parts.headers, NOTICE);
        let notice = notice.and_then(|it| serde_urlencoded::from_str(&it).ok());
        Ok(Self { console: console.clone(), books, actor, notice })
    }
}

impl Visit {
    pub fn page(&self, section: Section, title: &str, body: Markup) -> Response {
        let forget = self.console.set_cookie(NOTICE, "", SignedDuration::ZERO);
        let forget = self.notice.as_ref().map(|_| [(SET_COOKIE, forget)]);
        (forget, layout::signed_in(&self.actor, self.notice.as_ref(), section, title, body))
            .into_response()
    }

    /// Goes on to a page that says what was done, or why nothing was.
    pub fn report(&self, path: &str, outcome: Result<String, Error>) -> PageResult {
        let (text, is_refusal) = match outcome {
            Ok(text) => (text, false),
            Err(Error::Denied(denial)) => (denial.reason, true),
            Err(Error::Fault(fault)) => return Err(fault.into()),
        };
        let notice = Banner { text: clip(&text, NOTICE_CHARS_MAX), is_refusal };
        let notice = serde_urlencoded::to_string(notice).unwrap_or_default();
        let cookie = self.console.set_cookie(NOTICE, &notice, NOTICE_TIME);
        Ok(([(SET_COOKIE, cookie)], Redirect::to(path)).into_response())
    }

    /// One that this person may not see is as unknown as one that does not exist.
    pub async fn record(&self, id: &str) -> Result<Record, ErrorPage> {
        let id = RecordId::parse(id).ok_or_else(|| ErrorPage::unknown("record"))?;
        self.books.record(&self.actor, &id).await?.ok_or_else(|| ErrorPage::unknown("record"))
    }
}

/// The records in review, oldest first.
pub async fn reviews(visit: &Visit) -> Result<Vec<Record>, Fault> {
    let in_review = |waiting| match waiting {
        Waiting::Record(it) if matches!(it.status, Status::Review { .. }) => Some(*it),
        _ => None,
    };
    Ok(visit.books.waiting(&visit.actor).await?.into_iter().filter_map(in_review).collect())
}

impl Console {
    /// Over plain HTTP on loopback, not every browser keeps a `Secure` cookie.
    fn cookie_name(&self, name: &str) -> String {
        if self.hosting.has_tls() { format!("__Host-{name}") } else { name.to_owned() }
    }

    pub(crate) fn cookie(&self, headers: &HeaderMap, name: &str) -> Option<String> {
        let name = self.cookie_name(name);
        let lines = headers.get_all(COOKIE).iter().filter_map(|line| line.to_str().ok());
        let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
        cookies.find(|it| it.name() == name).map(|it| it.value().to_owned())
    }

    pub(crate) fn set_cookie(&self, name: &str, value: &str, time: SignedDuration) -> String {
        Cookie::build((self.cookie_name(name), value))
            .path("/")
            .http_only(true)
            .secure(self.hosting.has_tls())
            // `Strict` would drop it on a link from Slack.
            .same_site(SameSite::Lax)
            .max_age(cookie::time::Duration::seconds(time.as_secs()))
            .to_string()
    }
}

/// A page that says only why the one that was asked for cannot be shown.
pub struct ErrorPage {
    status: StatusCode,
    reason: String,
}

impl ErrorPage {
    pub fn new(status: StatusCode, reason: impl Into<String>) -> Self {
        Self { status, reason: reason.into() }
    }

    pub fn unknown(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("There is no such {what}."))
    }

    pub fn garbled() -> Self {
        let reason = "That form is incomplete. Load its page again, and send it from there.";
        Self::new(StatusCode::BAD_REQUEST, reason)
    }
}

pub fn status_of(denial: &Denial) -> StatusCode {
    match denial.cause {
        Cause::Unknown => StatusCode::NOT_FOUND,
        Cause::Forbidden => StatusCode::FORBIDDEN,
        Cause::Conflict => StatusCode::CONFLICT,
        Cause::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
    }
}

impl From<Denial> for ErrorPage {
    fn from(denial: Denial) -> Self {
        Self::new(status_of(&denial), denial.reason)
    }
}

impl From<Mistyped> for ErrorPage {
    fn from(mistyped: Mistyped) -> Self {
        Error::from(mistyped).into()
    }
}

impl From<Fault> for ErrorPage {
    fn from(fault: Fault) -> Self {
        // A fault may name a bucket or a path, and whoever asked may be a stranger.
        tracing::error!(error = %fault, "a page of the console failed");
        let reason = "Docket could not reach the books. Try again; its log has the cause.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, reason)
    }
}

impl From<Error> for ErrorPage {
    fn from(error: Error) -> Self {
        match error {
            Error::Denied(denial) => denial.into(),
            Error::Fault(fault) => fault.into(),
        }
    }
}

impl IntoResponse for ErrorPage {
    fn into_response(self) -> Response {
        let page = match self.status {
            StatusCode::UNAUTHORIZED => layout::invitation(&self.reason),
            _ => layout::dead_end(&self.reason),
        };
        (self.status, page).into_response()
    }
}
