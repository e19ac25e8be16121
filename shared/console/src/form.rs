//! What a form or a query string holds.

use std::str::FromStr;

use axum::Form;
use axum::extract::{FromRequest, Request};
use bytes::Bytes;
use docket_core::ids::{RecordId, RequestId, hashed_key};
use http::StatusCode;
use http::header::CONTENT_TYPE;
use multer::{Constraints, Multipart, SizeLimit};

use crate::visit::{ErrorPage, Visit};

pub const FILES_MAX: usize = 50;
/// Beside the files: boundaries, names and a memo.
const OVERHEAD_BYTES_MAX: usize = 64 * 1024;

#[derive(Default)]
pub struct FormValues(Vec<(String, String)>);

/// A GET's come from its query string. A body can have 2 MB.
impl<S: Send + Sync> FromRequest<S> for FormValues {
    type Rejection = ErrorPage;

    async fn from_request(request: Request, state: &S) -> Result<Self, ErrorPage> {
        let form = Form::from_request(request, state).await.map_err(|_| ErrorPage::garbled())?;
        Ok(Self(form.0))
    }
}

impl FormValues {
    pub fn all<'a>(&'a self, name: &str) -> Vec<&'a str> {
        self.0.iter().filter(|it| it.0 == name).map(|it| it.1.trim()).collect()
    }

    /// Blank if it is absent.
    pub fn text(&self, name: &str) -> &str {
        self.all(name).first().copied().unwrap_or_default()
    }

    pub fn filled(&self, name: &str) -> Option<&str> {
        Some(self.text(name)).filter(|text| !text.is_empty())
    }

    pub fn parsed<T: FromStr>(&self, name: &str) -> Result<T, ErrorPage> {
        self.text(name).parse().map_err(|_| ErrorPage::garbled())
    }

    /// The ticked records, each with the revision that was shown.
    pub fn seen(&self) -> Result<Vec<(RecordId, u32)>, ErrorPage> {
        let parse = |text: &str| {
            let (id, revision) = text.split_once('.')?;
            Some((RecordId::parse(id)?, revision.parse().ok()?))
        };
        self.all("seen").into_iter().map(|it| parse(it).ok_or_else(ErrorPage::garbled)).collect()
    }

    /// The same form, sent again, is the same request. Sent with other values, it is another.
    pub fn request(&self, visit: &Visit, step: &str) -> RequestId {
        let values = self.0.iter().flat_map(|(name, value)| [name.as_str(), value]);
        let facts = values.chain([visit.actor.person().id.as_str(), step]);
        RequestId::new(format!("console/{}", hashed_key(facts)))
    }

    /// The fields and the named files of a multipart body.
    pub async fn with_files(
        request: Request,
        bytes_max: usize,
    ) -> Result<(Self, Vec<(String, Bytes)>), ErrorPage> {
        let too_large = || {
            let megabytes = bytes_max >> 20;
            let reason = format!("Send up to {FILES_MAX} files, and {megabytes} MB at a time.");
            ErrorPage::new(StatusCode::PAYLOAD_TOO_LARGE, reason)
        };
        let refuse = |error| match error {
            multer::Error::StreamSizeExceeded { .. } => too_large(),
            multer::Error::StreamReadFailed(cause) if cause.is::<multer::Error>() => too_large(),
            _ => ErrorPage::garbled(),
        };
        let kind = request.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let boundary = multer::parse_boundary(kind.unwrap_or_default()).map_err(refuse)?;
        let limit = SizeLimit::new().whole_stream((bytes_max + OVERHEAD_BYTES_MAX) as u64);
        let (body, limits) = (request.into_body(), Constraints::new().size_limit(limit));
        let mut parts = Multipart::with_constraints(body.into_data_stream(), boundary, limits);

        let (mut fields, mut files) = (Vec::new(), Vec::new());
        while let Some(part) = parts.next_field().await.map_err(refuse)? {
            let name = part.name().unwrap_or_default().to_owned();
            match part.file_name().map(str::to_owned) {
                // An input in which nothing was chosen.
                Some(file_name) if file_name.is_empty() => {}
                Some(_) if files.len() == FILES_MAX => return Err(too_large()),
                Some(file_name) => files.push((file_name, part.bytes().await.map_err(refuse)?)),
                None => fields.push((name, part.text().await.map_err(refuse)?)),
            }
        }
        Ok((Self(fields), files))
    }
}

/// Blank values are left out.
pub fn url(path: &str, query: &[(&str, &str)]) -> String {
    let query: Vec<_> = query.iter().filter(|(_, value)| !value.is_empty()).collect();
    match serde_urlencoded::to_string(query).unwrap_or_default().as_str() {
        "" => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}
