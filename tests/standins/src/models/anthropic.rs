//! `POST /v1/messages`.

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http::HeaderMap;
use serde_json::{Value, json};

use super::limits::{items, picture, require, strict_schema, text};
use super::{Call, INPUT_TOKENS, KEY, Models, OUTPUT_TOKENS, RAMBLING, Reply, respond};

pub async fn messages(State(models): State<Models>, headers: HeaderMap, body: Bytes) -> Response {
    if headers.get("x-api-key").is_none_or(|key| key != KEY) {
        return error(401, "authentication_error", "invalid x-api-key");
    }
    if body.len() > 32_000_000 {
        models.log().violations.push("request too large".into());
        return error(413, "request_too_large", "Request exceeds the maximum size");
    }
    let request: Value = serde_json::from_slice(&body).unwrap_or_default();
    if !text(&request["model"]).starts_with("claude-") {
        return error(404, "not_found_error", "model not found");
    }
    let schema = &request["output_config"]["format"]["schema"];
    let invalid = |message: &str| error(400, "invalid_request_error", message);
    match models.take(check(&headers, &request, schema), schema) {
        Err(violation) => invalid(&violation),
        Ok(Reply::Says(answer)) => message("end_turn", &answer.to_string()),
        Ok(Reply::IsCutOff(answer)) => message("max_tokens", &answer.to_string()),
        Ok(Reply::Refuses) => message("refusal", ""),
        Ok(Reply::Rambles) => message("schema_enforcement_failed", RAMBLING),
        Ok(Reply::Throttles) => {
            ([("retry-after", "7")], error(429, "rate_limit_error", "Slow down")).into_response()
        }
        Ok(Reply::IsOverloaded) => error(529, "overloaded_error", "Overloaded"),
        Ok(Reply::IsOutOfCredit) => invalid("You have reached your specified API usage limits."),
        Ok(Reply::FindsItTooLong) => invalid("prompt is too long: 210000 tokens > 200000 maximum"),
        Ok(Reply::Fails(status, message)) => error(status, "api_error", &message),
        Ok(Reply::LosesResponse) => crate::lost_response(),
    }
}

fn check(headers: &HeaderMap, request: &Value, schema: &Value) -> Result<Call, String> {
    let version = headers.get("anthropic-version");
    require(version.is_some_and(|version| version == "2023-06-01"), "anthropic-version: required")?;
    require(request["max_tokens"].is_u64(), "max_tokens: required")?;
    require(request.get("temperature").is_none(), "temperature: not supported by this model")?;
    require(request["output_config"]["format"]["type"] == "json_schema", "format: invalid")?;
    strict_schema(schema, 24)?;

    let mut call = Call { system: text(&request["system"]).to_owned(), ..Call::default() };
    for message in items(&request["messages"]) {
        require(message["role"] == "user", "messages: no system role, and no prefill")?;
        let blocks = items(&message["content"]);
        let count = blocks.iter().filter(|block| block["type"] == "image").count();
        for block in blocks {
            match (text(&block["type"]), &block["source"]) {
                ("text", _) => call.text += text(&block["text"]),
                ("image", source) if source["media_type"] == "image/jpeg" => {
                    let side_max = if count > 20 { 2000 } else { 8000 };
                    call.pictures.push(picture(text(&source["data"]), 7_500_000, side_max)?);
                }
                _ => return Err("content: unsupported block".into()),
            }
        }
    }
    require(!call.text.is_empty(), "messages: text content must not be empty")?;
    Ok(call)
}

fn message(stop_reason: &str, text: &str) -> Response {
    let thinking = json!({"type": "thinking", "thinking": "{hm}", "signature": "x"});
    let body = json!({
        "type": "message",
        "role": "assistant",
        "content": [thinking, {"type": "text", "text": text}],
        "stop_reason": stop_reason,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    });
    respond(200, body)
}

fn error(status: u16, kind: &str, message: &str) -> Response {
    respond(status, json!({"type": "error", "error": {"type": kind, "message": message}}))
}
