//! Bedrock's Converse API. The answer comes as a tool call, which more models offer than a schema.

use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_sdk_bedrockruntime::Client;
use aws_sdk_bedrockruntime::config::retry::RetryConfig;
use aws_sdk_bedrockruntime::config::timeout::TimeoutConfig;
use aws_sdk_bedrockruntime::config::{Builder, StalledStreamProtectionConfig};
use aws_sdk_bedrockruntime::error::{BuildError, ProvideErrorMetadata, SdkError};
use aws_sdk_bedrockruntime::operation::converse::builders::ConverseFluentBuilder;
use aws_sdk_bedrockruntime::operation::converse::{ConverseError, ConverseOutput};
use aws_sdk_bedrockruntime::types::{
    ContentBlock, ConversationRole, ImageBlock, ImageFormat, ImageSource, InferenceConfiguration,
    Message, SpecificToolChoice, StopReason, SystemContentBlock, Tool, ToolChoice,
    ToolConfiguration, ToolInputSchema, ToolSpecification,
};
use aws_smithy_types::{Blob, Document, Number};
use docket_core::Fault;
use serde_json::Value;

use crate::provider::{
    Completion, ModelFailure, ModelRequest, OUTPUT_TOKENS_MAX, Provider, Rejection,
};
use crate::{Declined, PictureLimits, prompt};

const TOOL: &str = "record_document";

pub struct Bedrock {
    client: Client,
    model: String,
    /// Some models cannot be made to call a tool, only asked to.
    forces_tool: AtomicBool,
}

impl Bedrock {
    pub fn new(model: &str, aws: &SdkConfig, url: Option<&str>) -> Self {
        // A resend is billed again, so retrying is left to the journal, which counts it.
        let mut config = Builder::from(aws)
            .retry_config(RetryConfig::disabled())
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
        if let Some(url) = url {
            config = config.endpoint_url(url.trim().trim_end_matches('/'));
        }
        Self {
            client: Client::from_conf(config.build()),
            model: model.to_owned(),
            forces_tool: (!model.contains("anthropic.")).into(),
        }
    }

    fn request(
        &self,
        call: &ModelRequest<'_>,
        force: bool,
    ) -> Result<ConverseFluentBuilder, BuildError> {
        let mut message = Message::builder().role(ConversationRole::User);
        for jpeg in call.pages {
            let source = ImageSource::Bytes(Blob::new(jpeg.to_vec()));
            let picture = ImageBlock::builder().format(ImageFormat::Jpeg).source(source).build()?;
            message = message.content(ContentBlock::Image(picture));
        }
        let request = format!("{}\nAnswer by calling {TOOL} once.", call.request);

        let mut schema = prompt::schema();
        // Nova allows only `type`, `properties` and `required` at the top of a tool's schema.
        schema.as_object_mut().map(|schema| schema.remove("additionalProperties"));
        let tool = ToolSpecification::builder()
            .name(TOOL)
            .description("Records what the document says.")
            .input_schema(ToolInputSchema::Json(to_document(&schema)));
        let choice = ToolChoice::Tool(SpecificToolChoice::builder().name(TOOL).build()?);
        let tools = ToolConfiguration::builder()
            .tools(Tool::ToolSpec(tool.build()?))
            .set_tool_choice(force.then_some(choice));

        // Nova garbles tool calls unless it decodes greedily. Some others refuse any temperature.
        let limit = InferenceConfiguration::builder()
            .max_tokens(OUTPUT_TOKENS_MAX.into())
            .set_temperature(self.model.contains("amazon.nova").then_some(0.0));
        let converse = self.client.converse().model_id(&self.model);
        Ok(converse
            .system(SystemContentBlock::Text(call.system.to_owned()))
            .messages(message.content(ContentBlock::Text(request)).build()?)
            .inference_config(limit.build())
            .tool_config(tools.build()?))
    }
}

#[async_trait]
impl Provider for Bedrock {
    /// Converse allows 8,000 pixels a side, but its models scale pictures down to about this.
    fn picture_limits(&self) -> PictureLimits {
        PictureLimits {
            count_max: 20,
            side_max: 2000,
            bytes_each_max: 3_750_000,
            bytes_together_max: 14_000_000,
        }
    }

    async fn complete(&self, call: &ModelRequest<'_>) -> Result<Completion, ModelFailure> {
        // These replace the shared configuration's timeouts, which suit quick calls.
        let time = call.timeout.unsigned_abs();
        let timeouts = TimeoutConfig::builder()
            .operation_timeout(time)
            .operation_attempt_timeout(time)
            .read_timeout(time)
            .build();
        loop {
            let force = self.forces_tool.load(Ordering::Relaxed);
            let request = self.request(call, force).map_err(|error| unsendable(&error))?;
            let patient = Builder::default().timeout_config(timeouts.clone());
            let rejection = match request.customize().config_override(patient).send().await {
                Ok(output) => return Ok(completion(&output)),
                Err(error) => rejection(&error)?,
            };
            if !(force && rejection.mentions(&["toolchoice", "tool_choice", "tool choice"])) {
                return rejection.outcome();
            }
            self.forces_tool.store(false, Ordering::Relaxed);
        }
    }
}

fn unsendable(error: &dyn std::error::Error) -> ModelFailure {
    ModelFailure::TurnedAway(Fault::misconfigured(format!(
        "Bedrock could not be called. Check the AWS region and credentials: {}",
        Fault::chain(error)
    )))
}

fn rejection(error: &SdkError<ConverseError>) -> Result<Rejection, ModelFailure> {
    let cause = Fault::chain(error);
    // The SDK gives these the same kind as a broken connection.
    let is_unsigned =
        ["credentials", "region"].iter().any(|need| cause.to_lowercase().contains(need));
    match error {
        SdkError::ServiceError(service) if !service.raw().status().is_success() => {
            let (response, message) = (service.raw(), error.message().unwrap_or_default());
            let wait = response.headers().get("retry-after");
            Ok(Rejection::new(response.status().as_u16(), message, wait))
        }
        SdkError::ServiceError(_) => Err(crate::web::not_a_completion()),
        SdkError::ConstructionFailure(_) => Err(unsendable(error)),
        SdkError::DispatchFailure(_) if is_unsigned => Err(unsendable(error)),
        _ => Err(ModelFailure::Lost(Fault::outage(format!("Bedrock did not answer: {cause}")))),
    }
}

fn completion(output: &ConverseOutput) -> Completion {
    let message = output.output().and_then(|output| output.as_message().ok());
    let blocks = || message.into_iter().flat_map(Message::content);
    let calls: Vec<_> = blocks().filter_map(|block| block.as_tool_use().ok()).collect();
    let text = match (output.stop_reason(), calls.as_slice()) {
        (StopReason::ToolUse | StopReason::EndTurn, [call]) => {
            Ok(to_json(call.input()).to_string())
        }
        (StopReason::EndTurn, []) => {
            Ok(blocks().filter_map(|block| block.as_text().ok()).map(String::as_str).collect())
        }
        (StopReason::MaxTokens, _) => Err(Declined::Truncated),
        (StopReason::ModelContextWindowExceeded, _) => Err(Declined::TooLong),
        (StopReason::ContentFiltered | StopReason::GuardrailIntervened, _) => {
            Err(Declined::Refused)
        }
        _ => Err(Declined::Malformed),
    };
    let usage = output.usage();
    let count = |tokens: i32| u64::try_from(tokens).unwrap_or(0);
    Completion {
        text,
        input_tokens: usage.map_or(0, |usage| count(usage.input_tokens())),
        output_tokens: usage.map_or(0, |usage| count(usage.output_tokens())),
    }
}

fn to_document(json: &Value) -> Document {
    match json {
        Value::Null => Document::Null,
        Value::Bool(flag) => Document::Bool(*flag),
        Value::Number(number) => number.as_f64().map_or(Document::Null, Document::from),
        Value::String(text) => Document::String(text.clone()),
        Value::Array(items) => Document::Array(items.iter().map(to_document).collect()),
        Value::Object(fields) => Document::Object(
            fields.iter().map(|(name, value)| (name.clone(), to_document(value))).collect(),
        ),
    }
}

fn to_json(document: &Document) -> Value {
    match document {
        Document::Bool(flag) => (*flag).into(),
        Document::Number(Number::PosInt(number)) => (*number).into(),
        Document::Number(Number::NegInt(number)) => (*number).into(),
        Document::Number(Number::Float(number)) => (*number).into(),
        Document::String(text) => text.as_str().into(),
        Document::Array(items) => items.iter().map(to_json).collect(),
        Document::Object(fields) => {
            fields.iter().map(|(name, value)| (name.clone(), to_json(value))).collect()
        }
        _ => Value::Null,
    }
}
