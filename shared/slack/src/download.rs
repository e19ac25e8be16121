//! Fetching a file, without the token straying and without mistaking a sign-in page for it.

use bytes::Bytes;
use docket_core::Fault;
use docket_core::media::{FILE_BYTES_MAX, Media, Refusal};
use docket_core::ports::{Fetched, HttpError, HttpLimits};
use docket_core::upload::{SlackFile, Source};
use http::header::{AUTHORIZATION, CONTENT_TYPE, LOCATION};
use http::{Request, Response, StatusCode};
use jiff::SignedDuration;
use serde_json::{Value, json};
use url::Url;

use crate::client::{throttled, unreachable};
use crate::{Slack, file};

const REDIRECTS_MAX: usize = 5;

/// Enough for the largest file at 5 Mbit/s, and under a third of a job's time.
const LIMITS: HttpLimits =
    HttpLimits { timeout: SignedDuration::from_secs(90), response_bytes_max: FILE_BYTES_MAX };

fn refused(reason: impl ToString) -> Fetched {
    Fetched::Refused { reason: reason.to_string() }
}

impl Slack {
    pub(crate) async fn fetch_file(&self, file: &SlackFile) -> Result<Fetched, Fault> {
        if let Some(url) = &file.url {
            return self.download(file, url, None).await;
        }
        let object = match self.look_up(file).await? {
            Ok(object) => object,
            Err(reason) => return Ok(refused(reason)),
        };
        let name = file::name(&object);
        if file::is_email(&object) {
            let mut parts = file::parts(&file.id, &object);
            // Unless it came as a stub, the email's own event has accounted for its pictures.
            let was_stub = file.mime_type.is_none();
            if let Some(pictures) = file::passed_over(&object).filter(|_| was_stub) {
                if parts.is_empty() {
                    parts.push(file::whole(&file.id, &object));
                }
                parts.push(pictures);
            }
            return Ok(match file::as_eml(&object) {
                _ if !parts.is_empty() => Fetched::Parts(parts),
                Some(eml) => Fetched::File { bytes: eml.into(), name },
                None => refused("The email has no text and no attachment. Send the bill as a PDF."),
            });
        }
        match file::source(&file.id, &object) {
            Source::Slack(ref found @ SlackFile { url: Some(ref url), .. }) => {
                self.download(found, url, name).await
            }
            Source::Refused { reason } => Ok(refused(reason)),
            _ => Err(Fault::outage("Slack has not made the file available yet.")),
        }
    }

    /// The file object, or the reason why it will never be had.
    async fn look_up(&self, file: &SlackFile) -> Result<Result<Value, &'static str>, Fault> {
        match self.call("files.info", json!({ "file": file.id })).await {
            Ok(answer) if answer["file"]["mode"] == "tombstone" => Ok(Err(file::DELETED)),
            Ok(mut answer) => Ok(Ok(answer["file"].take())),
            Err(error) if error.is(&["file_not_found", "file_deleted"]) => Ok(Err(file::DELETED)),
            Err(error) if error.is(&["not_visible", "access_denied"]) => Ok(Err(file::NOT_SHARED)),
            Err(error) => Err(error.into()),
        }
    }

    async fn download(
        &self,
        file: &SlackFile,
        url: &str,
        name: Option<String>,
    ) -> Result<Fetched, Fault> {
        let Some(mut url) = Url::parse(url).ok().filter(|url| self.api.serves_files(url)) else {
            return Ok(refused(file::EXTERNAL));
        };
        // Followed by hand, because clients drop the token between hosts that both need it.
        for _ in 0..=REDIRECTS_MAX {
            let request = Request::get(url.as_str()).header(AUTHORIZATION, self.bearer().await?);
            let Ok(request) = request.body(Bytes::new()) else { break };
            let response = match self.http.send(request, LIMITS).await {
                Ok(response) => response,
                Err(HttpError::TooLarge) => return Ok(refused(Refusal::TooLarge)),
                Err(error) => return Err(unreachable(error)),
            };
            match response.status() {
                StatusCode::OK if !is_sign_in_page(file, &response) => {
                    return Ok(Fetched::File { bytes: whole(file, response.into_body())?, name });
                }
                StatusCode::TOO_MANY_REQUESTS => return Err(throttled(&response)),
                status if status.is_server_error() => {
                    return Err(Fault::outage(format!("Slack's file host answered {status}.")));
                }
                _ => match redirect(&url, &response).filter(|next| self.api.serves_files(next)) {
                    Some(next) => url = next,
                    None => break,
                },
            }
        }
        // A deleted file and a bad token look alike from here. The API can tell them apart.
        self.look_up(file).await?.err().map(refused).ok_or_else(|| {
            Fault::misconfigured(
                "Slack answered with a sign-in page or an error instead of the file. \
                 If this lasts, check the bot token and its files:read scope.",
            )
        })
    }
}

/// Slack does not promise that the size it declares is exact, and rewrites some photos. So a body
/// of another size passes if it is a document that is longer, or ends as its format must.
fn whole(file: &SlackFile, body: Bytes) -> Result<Bytes, Fault> {
    let served = body.len() as u64;
    let Some(declared) = file.size_bytes.filter(|size| *size != served) else { return Ok(body) };
    let is_whole = match Media::of(&body) {
        Err(_) => false,
        Ok(_) if served > declared => true,
        Ok(Media::Pdf) => body.trim_ascii_end().ends_with(b"%%EOF"),
        Ok(Media::Jpeg) => body.ends_with(b"\xff\xd9"),
        Ok(Media::Png) => body.ends_with(b"IEND\xae\x42\x60\x82"),
        Ok(_) => false,
    };
    is_whole.then_some(body).ok_or_else(|| {
        Fault::outage(format!("Slack sent {served} bytes in place of the file's {declared}."))
    })
}

fn redirect(from: &Url, response: &Response<Bytes>) -> Option<Url> {
    let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
    from.join(location?.to_str().ok()?).ok()
}

/// A web page that somebody really uploaded has the size, or failing that the type, that Slack
/// declared for it.
fn is_sign_in_page(file: &SlackFile, response: &Response<Bytes>) -> bool {
    let body = response.body();
    let served_as = response.headers().get(CONTENT_TYPE).map(|value| value.as_bytes());
    let is_page = match Media::of(body) {
        Err(Refusal::WebPage) => true,
        Ok(Media::Xml) | Err(_) => served_as.is_some_and(|kind| kind.starts_with(b"text/html")),
        Ok(_) => false,
    };
    let is_as_declared = match file.size_bytes {
        Some(size) => size == body.len() as u64,
        None => file.mime_type.as_deref() == Some("text/html"),
    };
    is_page && !is_as_declared
}
