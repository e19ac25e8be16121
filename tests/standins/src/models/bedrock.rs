//! `POST /model/{model}/converse`. It asks for a signature, but does not verify it.

use axum::Json;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use http::HeaderMap;
use serde_json::{Value, json};

use super::limits::{items, picture, require, text};
use super::{Call, INPUT_TOKENS, Models, OUTPUT_TOKENS, RAMBLING, Reply, respond};

pub async fn converse(
    State(models): State<Models>,
    Path(model): Path<String>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Response {
    let signature = headers.get("authorization").and_then(|value| value.to_str().ok());
    if signature.is_none_or(|signature| !signature.contains("/bedrock/aws4_request")) {
        return error(403, "AccessDeniedException", "Authorization header is missing");
    }
    let invalid = |message: &str| error(400, "ValidationException", message);
    if model.starts_with("amazon.") || model.starts_with("anthropic.") {
        return invalid("Invocation of this model ID with on-demand throughput isn't supported.");
    }
    let tool = &request["toolConfig"]["tools"][0]["toolSpec"];
    let schema = &tool["inputSchema"]["json"];
    let call =
        |input| json!({"toolUse": {"toolUseId": "t1", "name": tool["name"], "input": input}});
    match models.take(check(&model, &request, schema), schema) {
        Err(violation) => invalid(&violation),
        // The real one does this now and then; here it always does, so that a test notices.
        Ok(Reply::Says(_)) if model.contains("nova") && *temperature(&request) != 0.0 => garbled(),
        Ok(Reply::Says(answer)) => output("tool_use", call(answer)),
        Ok(Reply::IsCutOff(answer)) => output("max_tokens", call(answer)),
        Ok(Reply::Refuses) => output("content_filtered", json!({"text": "Blocked."})),
        Ok(Reply::Rambles) if model.contains("nova") => garbled(),
        Ok(Reply::Rambles) => output("end_turn", json!({"text": RAMBLING})),
        Ok(Reply::Throttles) => error(429, "ThrottlingException", "Too many requests"),
        Ok(Reply::IsOverloaded) => error(503, "ServiceUnavailableException", "Unavailable"),
        Ok(Reply::IsOutOfCredit) => {
            error(403, "AccessDeniedException", "A valid payment instrument must be provided.")
        }
        Ok(Reply::FindsItTooLong) => invalid("Input is too long for requested model."),
        Ok(Reply::Fails(status, message)) => error(status, "UnknownError", &message),
        Ok(Reply::LosesResponse) => crate::lost_response(),
    }
}

fn check(model: &str, request: &Value, schema: &Value) -> Result<Call, String> {
    require(schema["type"] == "object", "toolSpec.inputSchema.json must be an object schema")?;
    let choice = &request["toolConfig"]["toolChoice"];
    let is_forced = choice.get("tool").or(choice.get("any")).is_some();
    let can_force = model.contains("nova") || model.contains("haiku");
    require(can_force || !is_forced, "This model doesn't support toolConfig.toolChoice.tool")?;
    let is_sampling_fixed = model.contains("anthropic.");
    require(!is_sampling_fixed || temperature(request).is_null(), "temperature is not supported")?;

    let system = items(&request["system"]).iter().map(|block| text(&block["text"])).collect();
    let mut call = Call { system, ..Call::default() };
    for message in items(&request["messages"]) {
        require(message["role"] == "user", "A conversation must end with a user message")?;
        for block in items(&message["content"]) {
            match (block["text"].as_str(), &block["image"]) {
                (Some(text), _) => call.text += text,
                (_, image) if image["format"] == "jpeg" => {
                    call.pictures.push(picture(text(&image["source"]["bytes"]), 3_750_000, 8000)?);
                }
                _ => return Err("The content block is not supported".into()),
            }
        }
    }
    require(call.pictures.len() <= 20, "A message may hold at most 20 images")?;
    Ok(call)
}

fn temperature(request: &Value) -> &Value {
    &request["inferenceConfig"]["temperature"]
}

fn garbled() -> Response {
    error(424, "ModelErrorException", "Model produced invalid sequence as part of ToolUse.")
}

fn output(stop_reason: &str, block: Value) -> Response {
    let reasoning = json!({"reasoningContent": {"reasoningText": {"text": "{hm}"}}});
    let body = json!({
        "output": {"message": {"role": "assistant", "content": [reasoning, block]}},
        "stopReason": stop_reason,
        "usage": {
            "inputTokens": INPUT_TOKENS,
            "outputTokens": OUTPUT_TOKENS,
            "totalTokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
        "metrics": {"latencyMs": 1},
    });
    respond(200, body)
}

fn error(status: u16, kind: &'static str, message: &str) -> Response {
    ([("x-amzn-errortype", kind)], respond(status, json!({"message": message}))).into_response()
}
