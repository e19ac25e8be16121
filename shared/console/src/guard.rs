//! What every request must pass, and the headers that every answer carries.

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use docket_books::is_loopback;
use http::header::{self, HeaderName};
use http::{HeaderMap, HeaderValue, StatusCode};

use crate::visit::ErrorPage;
use crate::{Console, Hosting};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// A handler's own value wins.
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // With `no-referrer`, a form's `Origin` would be `null`.
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// For a page whose script also sends to this origin.
pub fn policy_that_reaches(origin: &str) -> String {
    POLICY.replace("connect-src 'self'", &format!("connect-src 'self' {origin}"))
}

pub async fn guard(State(console): State<Console>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let mut response = if !console.hosting.answers_to(text(headers, "host").unwrap_or_default()) {
        let reason = "The console is not served under this name. Set DOCKET_CONSOLE_URL to it.";
        ErrorPage::new(StatusCode::MISDIRECTED_REQUEST, reason).into_response()
    } else if !request.method().is_safe() && console.hosting.is_cross_site(headers) {
        let reason = "That form came from another site, so nothing was changed.";
        ErrorPage::new(StatusCode::FORBIDDEN, reason).into_response()
    } else {
        next.run(request).await
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

impl Hosting {
    /// Any other name may be one that another site has pointed at this machine.
    fn answers_to(&self, host: &str) -> bool {
        match self {
            Self::Function(_) => true,
            Self::Server { origin } => {
                is_loopback(host) || origin.as_deref().is_some_and(|it| has_host(it, host))
            }
        }
    }

    /// Every browser sends one of the two headers, so a request with neither is no forgery.
    fn is_cross_site(&self, headers: &HeaderMap) -> bool {
        match (text(headers, "sec-fetch-site"), text(headers, "origin")) {
            (Some(site), _) => !matches!(site, "same-origin" | "none"),
            (None, Some(from)) => {
                !(has_host(from, text(headers, "host").unwrap_or_default())
                    || matches!(self, Self::Server { origin: Some(own) } if own == from))
            }
            (None, None) => false,
        }
    }

    pub fn has_tls(&self) -> bool {
        match self {
            Self::Function(_) => true,
            Self::Server { origin } => origin.as_ref().is_some_and(|it| it.starts_with("https:")),
        }
    }
}

fn has_host(origin: &str, host: &str) -> bool {
    origin.split_once("://").is_some_and(|(_, own)| own.eq_ignore_ascii_case(host))
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
