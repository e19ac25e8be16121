//! `POST /v1/chat/completions`, with the strictest limit of the servers that speak it.
//!
//! A model whose id starts with `gpt-` behaves like OpenAI's, and needs the key. Any other behaves
//! like a local one, and `text-only` like llama.cpp without a projector.

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http::HeaderMap;
use serde_json::{Value, json};

use super::limits::{items, picture, require, strict_schema, text};
use super::{Call, INPUT_TOKENS, KEY, Models, OUTPUT_TOKENS, RAMBLING, Reply, respond};

const REQUEST_BYTES_MAX: usize = 20_000_000;

pub async fn chat_completions(
    State(models): State<Models>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let request: Value = serde_json::from_slice(&body).unwrap_or_default();
    let is_hosted = text(&request["model"]).starts_with("gpt-");
    let key = headers.get("authorization").and_then(|key| key.to_str().ok()).unwrap_or_default();
    if is_hosted && key != format!("Bearer {KEY}") {
        return error(401, "invalid_api_key", &format!("Incorrect API key provided: {key}"));
    }
    if request["model"] == "text-only" {
        return error(500, "server_error", "image input is not supported; provide the mmproj");
    }
    let schema = &request["response_format"]["json_schema"]["schema"];
    let checked = require(body.len() <= REQUEST_BYTES_MAX, "request payload exceeds the limit")
        .and_then(|()| check(&request, schema, is_hosted));
    match models.take(checked, schema) {
        Err(violation) => error(400, "invalid_request_error", &violation),
        Ok(Reply::Says(answer)) => choice("stop", json!({"content": answer.to_string()})),
        Ok(Reply::IsCutOff(answer)) => choice("length", json!({"content": answer.to_string()})),
        Ok(Reply::Refuses) => choice("stop", json!({"content": null, "refusal": "I cannot."})),
        Ok(Reply::Rambles) => choice("stop", json!({"content": RAMBLING, "refusal": null})),
        Ok(Reply::Throttles) => {
            ([("retry-after", "7")], error(429, "rate_limit_exceeded", "Slow down")).into_response()
        }
        Ok(Reply::IsOverloaded) => error(503, "server_error", "The server is overloaded"),
        Ok(Reply::IsOutOfCredit) => error(429, "insufficient_quota", "You exceeded your quota"),
        Ok(Reply::FindsItTooLong) => error(400, "context_length_exceeded", "Too many tokens"),
        Ok(Reply::Fails(status, message)) => error(status, "error", &message),
        Ok(Reply::LosesResponse) => crate::lost_response(),
    }
}

fn check(request: &Value, schema: &Value, is_hosted: bool) -> Result<Call, String> {
    if is_hosted {
        let violation = "'max_tokens' is not supported. Use 'max_completion_tokens' instead.";
        require(request.get("max_tokens").is_none(), violation)?;
    } else {
        require(
            request["max_tokens"].is_u64(),
            "no limit that this server knows: it would run on",
        )?;
    }
    let format = &request["response_format"];
    require(format["type"] == "json_schema", "response_format: invalid type")?;
    require(format["json_schema"]["name"].is_string(), "response_format: name is required")?;
    strict_schema(schema, 0)?;

    let mut call = Call::default();
    for message in items(&request["messages"]) {
        if message["role"] == "system" {
            call.system += text(&message["content"]);
        }
        for part in items(&message["content"]) {
            let jpeg = text(&part["image_url"]["url"]).strip_prefix("data:image/jpeg;base64,");
            match (text(&part["type"]), jpeg) {
                ("text", _) => call.text += text(&part["text"]),
                ("image_url", Some(jpeg)) => call.pictures.push(picture(jpeg, 10_000_000, 8000)?),
                _ => return Err("unsupported content[].type".into()),
            }
        }
    }
    Ok(call)
}

fn choice(finish_reason: &str, message: Value) -> Response {
    let body = json!({
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
    });
    respond(200, body)
}

fn error(status: u16, code: &str, message: &str) -> Response {
    respond(status, json!({"error": {"code": code, "message": message}}))
}
