//! Chat completions, as served by OpenAI, Gemini, Ollama, llama.cpp and others.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use docket_core::ports::Http;
use http::header::AUTHORIZATION;
use serde_json::{Value, json};

use crate::provider::{Completion, ModelFailure, ModelRequest, OUTPUT_TOKENS_MAX, Provider};
use crate::web::{Web, base64, not_a_completion};
use crate::{Declined, InvalidModel, ModelEndpoint, PictureLimits, prompt};

const NEW_LIMIT_FIELD: &str = "max_completion_tokens";

pub struct OpenAi {
    web: Web,
    model: String,
    /// OpenAI's newer models refuse `max_tokens`, while Ollama knows no other name for it.
    uses_new_limit_field: AtomicBool,
}

impl OpenAi {
    pub fn new(
        model: &str,
        endpoint: &ModelEndpoint,
        http: Arc<dyn Http>,
    ) -> Result<Self, InvalidModel> {
        let address = endpoint.address("https://api.openai.com", "/chat/completions")?;
        let key = endpoint.key_header("Bearer ")?;
        let headers = key.into_iter().map(|key| (AUTHORIZATION, key)).collect();
        Ok(Self {
            uses_new_limit_field: (address.host() == Some("api.openai.com")).into(),
            web: Web { http, address, headers },
            model: model.to_owned(),
        })
    }

    fn body(&self, call: &ModelRequest<'_>, limit_field: &str) -> Value {
        let pictures = call.pages.iter().map(|jpeg| {
            let url = format!("data:image/jpeg;base64,{}", base64(jpeg));
            json!({"type": "image_url", "image_url": {"url": url}})
        });
        let content: Vec<_> =
            pictures.chain([json!({"type": "text", "text": call.request})]).collect();
        json!({
            "model": self.model,
            limit_field: OUTPUT_TOKENS_MAX,
            "messages": [
                {"role": "system", "content": call.system},
                {"role": "user", "content": content},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "bill", "strict": true, "schema": prompt::schema()},
            },
        })
    }
}

#[async_trait]
impl Provider for OpenAi {
    /// Gemini's 20 MB a request, after base64, is the lowest limit among these servers.
    fn picture_limits(&self) -> PictureLimits {
        PictureLimits {
            count_max: 20,
            side_max: 2048,
            bytes_each_max: 7_000_000,
            bytes_together_max: 14_000_000,
        }
    }

    async fn complete(&self, call: &ModelRequest<'_>) -> Result<Completion, ModelFailure> {
        loop {
            let is_new = self.uses_new_limit_field.load(Ordering::Relaxed);
            let body = self.body(call, if is_new { NEW_LIMIT_FIELD } else { "max_tokens" });
            match self.web.post(&body, call.timeout).await? {
                Ok(answer) => return completion(&answer).ok_or_else(not_a_completion),
                Err(rejection) if !is_new && rejection.mentions(&[NEW_LIMIT_FIELD]) => {
                    self.uses_new_limit_field.store(true, Ordering::Relaxed);
                }
                Err(rejection) => return rejection.outcome(),
            }
        }
    }
}

fn completion(answer: &Value) -> Option<Completion> {
    let choice = answer["choices"].get(0)?;
    let said = |field| choice["message"][field].as_str().filter(|text| !text.is_empty());
    let text = match choice["finish_reason"].as_str() {
        _ if said("refusal").is_some() => Err(Declined::Refused),
        Some("stop") | None => said("content").map(str::to_owned).ok_or(Declined::Malformed),
        Some("length") => Err(Declined::Truncated),
        Some("content_filter") => Err(Declined::Refused),
        Some(_) => Err(Declined::Malformed),
    };
    let tokens = |name| answer["usage"][name].as_u64().unwrap_or(0);
    Some(Completion {
        text,
        input_tokens: tokens("prompt_tokens"),
        output_tokens: tokens("completion_tokens"),
    })
}
