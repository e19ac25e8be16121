//! Anthropic's Messages API.

use std::sync::Arc;

use async_trait::async_trait;
use docket_core::ports::Http;
use http::{HeaderMap, HeaderValue};
use serde_json::{Value, json};

use crate::provider::{Completion, ModelFailure, ModelRequest, OUTPUT_TOKENS_MAX, Provider};
use crate::web::{Web, base64, not_a_completion};
use crate::{Declined, InvalidModel, ModelEndpoint, PictureLimits, prompt};

pub struct Anthropic {
    web: Web,
    model: String,
}

impl Anthropic {
    pub fn new(
        model: &str,
        endpoint: &ModelEndpoint,
        http: Arc<dyn Http>,
    ) -> Result<Self, InvalidModel> {
        let mut address = endpoint.address("https://api.anthropic.com", "/messages")?;
        // Unlike OpenAI's, this service's base URL is conventionally written without the version.
        if !address.path().ends_with("/v1/messages") {
            address = endpoint.address("", "/v1/messages")?;
        }
        let mut headers = HeaderMap::new();
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        if let Some(key) = endpoint.key_header("")? {
            headers.insert("x-api-key", key);
        }
        Ok(Self { web: Web { http, address, headers }, model: model.to_owned() })
    }
}

#[async_trait]
impl Provider for Anthropic {
    /// 10 MB a picture and 32 MB a request, after base64. No model looks at a longer side.
    fn picture_limits(&self) -> PictureLimits {
        PictureLimits {
            count_max: 20,
            side_max: 2576,
            bytes_each_max: 7_000_000,
            bytes_together_max: 22_000_000,
        }
    }

    async fn complete(&self, call: &ModelRequest<'_>) -> Result<Completion, ModelFailure> {
        let pictures = call.pages.iter().map(|jpeg| {
            let source =
                json!({"type": "base64", "media_type": "image/jpeg", "data": base64(jpeg)});
            json!({"type": "image", "source": source})
        });
        let content: Vec<_> =
            pictures.chain([json!({"type": "text", "text": call.request})]).collect();
        // No temperature: current models refuse sampling parameters.
        let body = json!({
            "model": self.model,
            "max_tokens": OUTPUT_TOKENS_MAX,
            "system": call.system,
            "messages": [{"role": "user", "content": content}],
            "output_config": {"format": {"type": "json_schema", "schema": prompt::schema()}},
        });
        match self.web.post(&body, call.timeout).await? {
            Ok(message) => completion(&message).ok_or_else(not_a_completion),
            Err(rejection) => rejection.outcome(),
        }
    }
}

fn completion(message: &Value) -> Option<Completion> {
    let blocks = message["content"].as_array()?.iter().filter(|block| block["type"] == "text");
    let text = match message["stop_reason"].as_str()? {
        "end_turn" => Ok(blocks.filter_map(|block| block["text"].as_str()).collect()),
        "refusal" => Err(Declined::Refused),
        "max_tokens" => Err(Declined::Truncated),
        "model_context_window_exceeded" => Err(Declined::TooLong),
        _ => Err(Declined::Malformed),
    };
    let tokens = |name| message["usage"][name].as_u64().unwrap_or(0);
    Some(Completion {
        text,
        input_tokens: tokens("input_tokens"),
        output_tokens: tokens("output_tokens"),
    })
}
