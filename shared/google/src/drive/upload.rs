//! Sending a file's bytes: in one request when small, otherwise in resumable chunks.

use bytes::Bytes;
use docket_core::Fault;
use docket_core::job::{Deadline, EFFECT_TIME};
use docket_core::journal::Journal;
use docket_core::ports::HttpLimits;
use http::{Method, Response};
use jiff::SignedDuration;
use serde_json::Value;

use super::api::{DriveApi, DriveFile, about_a_file};
use crate::client::{GoogleCall, GoogleFailure, GoogleService, garbled, parse};

const PATH: &str = "/upload/drive/v3/files";

/// Google's limit for a multipart upload.
const MULTIPART_BYTES_MAX: usize = 5_000_000;

/// A multiple of 256 KiB, as Drive requires.
const CHUNK_BYTES: usize = 8 << 20;

/// Requests that fail or make no progress, before the attempt is given up.
const SETBACKS_MAX: u32 = 3;

/// A request gets the usual time, and as much more as its bytes need at half a megabit a second.
const BYTES_PER_SECOND_MIN: usize = 64 << 10;

pub struct DriveUpload<'a> {
    pub api: &'a DriveApi,
    pub journal: &'a Journal,
    pub deadline: Deadline,
    pub metadata: &'a Value,
    pub mime_type: &'a str,
    pub bytes: Bytes,
}

impl DriveUpload<'_> {
    pub async fn send(self) -> Result<DriveFile, GoogleFailure> {
        if self.bytes.len() <= MULTIPART_BYTES_MAX {
            self.multipart().await
        } else {
            self.resumable().await
        }
    }

    async fn multipart(self) -> Result<DriveFile, GoogleFailure> {
        // Random, so that no file can contain it.
        let boundary = self.journal.token();
        let head = format!(
            "--{boundary}\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n{}\r\n\
             --{boundary}\r\nContent-Type: {}\r\n\r\n",
            self.metadata, self.mime_type
        );
        let body =
            [head.as_bytes(), &self.bytes, format!("\r\n--{boundary}--\r\n").as_bytes()].concat();
        let call = about_a_file(Method::POST, PATH)
            .query("uploadType", "multipart")
            .header("content-type", format!("multipart/related; boundary={boundary}"))
            .limits(self.limits(body.len())?)
            .body(body);
        self.api.0.json(call).await
    }

    async fn resumable(self) -> Result<DriveFile, GoogleFailure> {
        let (session, total) = (self.start_session().await?, self.bytes.len());
        // `None` after a lost response, until Drive has said how much it holds.
        let (mut held, mut furthest, mut setbacks) = (Some(0), 0, 0);
        while setbacks <= SETBACKS_MAX {
            let chunk = held.map_or(0..0, |start| start..total.min(start + CHUNK_BYTES));
            let span = if chunk.is_empty() {
                "*".to_owned()
            } else {
                format!("{}-{}", chunk.start, chunk.end - 1)
            };
            let call = GoogleCall::new(GoogleService::Drive, Method::PUT, &session)
                .header("content-range", format!("bytes {span}/{total}"))
                .header("content-length", chunk.len())
                .limits(self.limits(chunk.len())?)
                .body(self.bytes.slice(chunk));
            held = match self.api.0.send(&call).await {
                Ok(response) if response.status() == 308 => Some(bytes_held(&response).min(total)),
                Ok(response) => return Ok(parse(GoogleService::Drive, &response)?),
                Err(failure) if failure.status == Some(404) => break,
                Err(failure) if failure.fault.kind == docket_core::FaultKind::Outage => None,
                Err(failure) => return Err(failure),
            };
            setbacks += u32::from(held <= Some(furthest));
            furthest = furthest.max(held.unwrap_or(0));
        }
        Err(Fault::outage("An upload to Google Drive broke off. Docket will start it again.")
            .into())
    }

    /// Returns the session's path and query. Its origin is dropped, so the token stays with Google.
    async fn start_session(&self) -> Result<String, GoogleFailure> {
        let call = about_a_file(Method::POST, PATH)
            .query("uploadType", "resumable")
            .header("x-upload-content-type", self.mime_type)
            .header("x-upload-content-length", self.bytes.len())
            .json(self.metadata);
        let response = self.api.0.send(&call).await?;
        let location = response.headers().get("location").and_then(|it| it.to_str().ok());
        let (_, query) = location
            .and_then(|it| it.split_once('?'))
            .ok_or_else(|| garbled(GoogleService::Drive))?;
        Ok(format!("{PATH}?{query}"))
    }

    fn limits(&self, bytes: usize) -> Result<HttpLimits, Fault> {
        let now = self.journal.now();
        self.deadline.ensure(now, EFFECT_TIME)?;
        let transfer = SignedDuration::from_secs((bytes / BYTES_PER_SECOND_MIN) as i64);
        let timeout = (HttpLimits::API.timeout + transfer).min(self.deadline.remaining(now));
        Ok(HttpLimits { timeout, ..HttpLimits::API })
    }
}

/// From `Range: bytes=0-524287`. Without the header, Drive holds nothing.
fn bytes_held(response: &Response<Bytes>) -> usize {
    let range = response.headers().get("range").and_then(|range| range.to_str().ok());
    let last = range.and_then(|range| range.rsplit_once('-')?.1.parse::<usize>().ok());
    last.map_or(0, |last| last.saturating_add(1))
}
