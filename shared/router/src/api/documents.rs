use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::response::Response;
use docket_api::{
    DocumentOutcome, DocumentReceipt, Error, RequestKey, Scope, Submission, SubmittedFile,
    UploadTicket,
};
use docket_core::media::{FILE_BYTES_MAX, Refusal};
use http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, HOST};
use http::{HeaderMap, StatusCode, Uri};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use utoipa::IntoParams;

use super::events::stored_answer;
use super::request::{Id, KeyHolder, Params, bytes, reference, too_large};
use super::schemas::{DocumentSchema, FileSchema, FormSchema};
use super::{Api, Problem};

/// Room for a form's boundaries, headers and text fields.
const FORM_BYTES_MAX: usize = 16 * 1024;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Details {
    /// The file's name, for people. Nothing is decided by it.
    #[param(max_length = 255)]
    name: Option<String>,
    /// A note for the ledger.
    #[param(max_length = 1000)]
    memo: Option<String>,
    /// Takes in a file that was staged through `POST /v1/uploads`. The body is then empty.
    upload_id: Option<String>,
}

/// Send a document
///
/// The body is the file, or a form with one file. A repeat gets the first answer.
#[utoipa::path(
    post, path = "/v1/documents", tag = "documents", params(Details),
    request_body(content((FileSchema = "application/octet-stream"), (FormSchema = "multipart/form-data"))),
    responses((status = 202, description = "It is stored and queued.", body = DocumentReceipt)),
)]
pub async fn post_document(
    State(api): State<Api>,
    caller: KeyHolder,
    Params(mut details): Params<Details>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let credential = caller.with_scope(Scope::Documents)?;
    let reference = reference(&headers)?;
    let file_bytes_max = api.documents.inline_bytes_max();
    let if_larger = match file_bytes_max {
        FILE_BYTES_MAX => Refusal::TooLarge.to_string(),
        less => {
            format!("The file is larger than {} MB. Stage it with POST /v1/uploads.", less >> 20)
        }
    };
    let mut file = bytes(&headers, body, file_bytes_max + FORM_BYTES_MAX, &if_larger).await?;
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let is_form = |it: &&str| it.to_ascii_lowercase().starts_with("multipart/form-data");
    if let Some(content_type) = content_type.filter(is_form).filter(|_| !file.is_empty()) {
        file = file_in_form(content_type, file, &mut details).await?;
    }
    if file.len() > file_bytes_max {
        return Err(too_large(&if_larger));
    }
    let contents = match details.upload_id {
        None => SubmittedFile::Inline(file),
        Some(upload_id) if file.is_empty() => SubmittedFile::Staged { upload_id },
        Some(_) => Err(Error::invalid("upload_id", "Send a file or an `upload_id`, not both."))?,
    };
    let submission = Submission { contents, name: details.name, memo: details.memo };
    Ok(stored_answer(api.documents.post(&credential, reference.as_ref(), submission).await?))
}

/// The form's `name` and `memo` fill in what the query left out.
async fn file_in_form(
    content_type: &str,
    form: Bytes,
    details: &mut Details,
) -> Result<Bytes, Error> {
    let broken = |_| {
        Error::malformed("body", "The form is cut off, or a boundary or a part's header is wrong.")
    };
    let boundary = multer::parse_boundary(content_type).map_err(broken)?;
    let mut form = multer::Multipart::new(Body::from(form).into_data_stream(), boundary);
    let (mut file, mut file_name) = (None, None);
    while let Some(field) = form.next_field().await.map_err(broken)? {
        let name = encoded_file_name(field.headers()).or(field.file_name().map(str::to_owned));
        if name.is_some() || field.name() == Some("file") {
            file_name = name;
            if file.replace(field.bytes().await.map_err(broken)?).is_some() {
                return Err(Error::invalid(
                    "file",
                    "The form has several files. Send one a request.",
                ));
            }
        } else if field.name() == Some("name") {
            details.name.get_or_insert(field.text().await.map_err(broken)?);
        } else if field.name() == Some("memo") {
            details.memo.get_or_insert(field.text().await.map_err(broken)?);
        }
    }
    details.name = details.name.take().or(file_name);
    file.ok_or_else(|| Error::invalid("file", "The form has no file. With curl: -F file=@bill.pdf"))
}

/// `filename*=UTF-8''M%C3%BCller.pdf` (RFC 5987), which the form parser passes over.
fn encoded_file_name(part: &HeaderMap) -> Option<String> {
    let disposition = String::from_utf8_lossy(part.get(CONTENT_DISPOSITION)?.as_bytes());
    let mut parameters = disposition.split(';').filter_map(|it| it.split_once('='));
    let (_, value) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("filename*"))?;
    let (charset, rest) = value.trim().trim_matches('"').split_once('\'')?;
    let name = percent_decode_str(rest.split_once('\'')?.1);
    Some(match charset.eq_ignore_ascii_case("iso-8859-1") {
        true => name.map(char::from).collect(),
        false => name.decode_utf8_lossy().into_owned(),
    })
}

/// Read a document's outcome
#[utoipa::path(
    get, path = "/v1/documents/{id}", tag = "documents", params(("id" = String, Path)),
    responses((status = 200, description = "How it stands now.", body = DocumentSchema)),
)]
pub async fn get_document(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
) -> Result<Json<DocumentOutcome>, Problem> {
    let credential = caller.with_scope(Scope::Documents)?;
    let outcome = api.documents.outcome(&credential, &RequestKey::new(id)).await?;
    outcome.map(Json).ok_or_else(|| Problem::not_found("document"))
}

/// Get a URL for a large file
///
/// `PUT` the file there, then `POST /v1/documents?upload_id=...`.
#[utoipa::path(
    post, path = "/v1/uploads", tag = "documents",
    responses((status = 201, description = "The URL is good for 15 minutes.", body = UploadTicket)),
)]
pub async fn create_upload(
    State(api): State<Api>,
    caller: KeyHolder,
    uri: Uri,
    headers: HeaderMap,
) -> Result<(StatusCode, Json<UploadTicket>), Problem> {
    let credential = caller.with_scope(Scope::Documents)?;
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    let scheme = if header("x-forwarded-proto") == Some("https") { "https" } else { "http" };
    let host = header(HOST.as_str()).or(uri.authority().map(|it| it.as_str()));
    let origin = host.map(|host| format!("{scheme}://{host}")).unwrap_or_default();
    let own_url = |id: &str| format!("{origin}/v1/uploads/{id}");
    Ok((StatusCode::CREATED, Json(api.documents.grant_upload(&credential, own_url).await?)))
}

/// Stands where S3 does in a stack, so one client serves both. The id is the permission.
pub async fn put_upload(
    State(api): State<Api>,
    Id(id): Id,
    headers: HeaderMap,
    body: Body,
) -> Result<(), Problem> {
    if !api.documents.awaits_upload(&id).await? {
        let detail = "This upload URL is wrong or has expired, or its key was revoked. \
                      Get another from POST /v1/uploads.";
        return Err(Problem::new(StatusCode::FORBIDDEN, detail).about("id"));
    }
    let file = bytes(&headers, body, FILE_BYTES_MAX, &Refusal::TooLarge.to_string()).await?;
    if file.is_empty() {
        return Err(Error::invalid("body", "The body is empty. PUT the file itself.").into());
    }
    if !api.documents.stage(&id, file).await? {
        let detail = "This upload URL has another file. Get a new one from POST /v1/uploads.";
        return Err(Problem::new(StatusCode::CONFLICT, detail).about("body"));
    }
    Ok(())
}
