//! One configured model.

use std::sync::Arc;

use docket_core::Fault;
use docket_core::ports::Http;
use docket_core::reading::ModelCall;
use jiff::SignedDuration;

use crate::anthropic::Anthropic;
use crate::openai::OpenAi;
use crate::provider::{ModelFailure, ModelRequest, SharedProvider};
use crate::{
    DailyCap, Declined, Exhibit, Extraction, InvalidModel, ModelEndpoint, ModelName, ModelService,
    PictureLimits, Prompt, UsageEvent,
};

#[derive(Clone)]
pub struct Vision {
    name: ModelName,
    provider: SharedProvider,
    cap: Option<DailyCap>,
}

pub struct ModelQuery<'a> {
    pub prompt: Prompt,
    pub exhibit: &'a Exhibit,
    pub categories: &'a [String],
    /// Whether a second call may be needed, in which case the cap must have room for both.
    pub may_ask_again: bool,
    pub timeout: SignedDuration,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelReply {
    pub extraction: Result<Extraction, Declined>,
    pub call: ModelCall,
}

impl Vision {
    /// For `anthropic:` and `openai:` models.
    pub fn over_http(
        name: ModelName,
        endpoint: &ModelEndpoint,
        http: Arc<dyn Http>,
    ) -> Result<Self, InvalidModel> {
        let provider: SharedProvider = match name.service {
            ModelService::Anthropic => Arc::new(Anthropic::new(&name.id, endpoint, http)?),
            ModelService::OpenAi => Arc::new(OpenAi::new(&name.id, endpoint, http)?),
            ModelService::Bedrock => return Err(InvalidModel::NoBedrock),
        };
        Ok(Self { name, provider, cap: None })
    }

    /// For `bedrock:` models. The endpoint's key is not used.
    #[cfg(feature = "bedrock")]
    pub fn on_bedrock(
        name: ModelName,
        endpoint: &ModelEndpoint,
        aws: &aws_config::SdkConfig,
    ) -> Self {
        let provider = crate::bedrock::Bedrock::new(&name.id, aws, endpoint.url.as_deref());
        Self { name, provider: Arc::new(provider), cap: None }
    }

    #[must_use]
    pub fn with_daily_cap(self, cap: DailyCap) -> Self {
        Self { cap: Some(cap), ..self }
    }

    pub fn name(&self) -> &ModelName {
        &self.name
    }

    pub fn picture_limits(&self) -> PictureLimits {
        self.provider.picture_limits()
    }

    /// Makes one call. A fault is never the document's doing.
    pub async fn ask(&self, question: ModelQuery<'_>) -> Result<ModelReply, Fault> {
        let ModelQuery { prompt, exhibit, categories, may_ask_again, timeout } = question;
        let counted = match &self.cap {
            Some(cap) => Some((cap, cap.take(1 + u32::from(may_ask_again)).await?)),
            None => None,
        };
        let (system, request) = (prompt.system(categories), prompt.request(exhibit));
        let call =
            ModelRequest { system: &system, pages: exhibit.pages(), request: &request, timeout };

        let (outcome, event) = match self.provider.complete(&call).await {
            Ok(completion) => {
                let (input_tokens, output_tokens) =
                    (completion.input_tokens, completion.output_tokens);
                let parse = |text: String| Extraction::parse(&text, categories);
                let reply = ModelReply {
                    extraction: completion.text.and_then(|t| parse(t).ok_or(Declined::Malformed)),
                    call: ModelCall { model: self.name.to_string(), input_tokens, output_tokens },
                };
                (Ok(reply), UsageEvent::Answered { input_tokens, output_tokens })
            }
            Err(ModelFailure::TurnedAway(fault)) => (Err(fault), UsageEvent::TurnedAway),
            Err(ModelFailure::Lost(fault)) => return Err(fault),
        };
        if let Some((cap, ticket)) = counted {
            cap.settle(ticket, event).await;
        }
        outcome
    }
}
