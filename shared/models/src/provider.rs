//! What the three clients have in common, including what their errors mean.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use docket_core::Fault;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

/// Room for forty line items and some thinking, and within every listed model's own maximum.
pub const OUTPUT_TOKENS_MAX: u16 = 5000;

const THROTTLED_WAIT: SignedDuration = SignedDuration::from_secs(30);
const BILLING_WAIT: SignedDuration = SignedDuration::from_mins(15);
const DAILY_QUOTA_WAIT: SignedDuration = SignedDuration::from_hours(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct PictureLimits {
    pub count_max: usize,
    pub side_max: u32,
    /// Before base64.
    pub bytes_each_max: usize,
    pub bytes_together_max: usize,
}

impl PictureLimits {
    /// What each picture may weigh when there are `count` of them.
    pub fn bytes_max(&self, count: usize) -> usize {
        self.bytes_each_max.min(self.bytes_together_max / count.clamp(1, self.count_max))
    }
}

/// Why a call that went through gave no reading. Asking again would not help.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Declined {
    #[error("The model refused to read this document.")]
    Refused,
    #[error("The model's answer was cut off before its end.")]
    Truncated,
    #[error("The document is too long for the model.")]
    TooLong,
    #[error("The model's answer was not in the form that was asked for.")]
    Malformed,
}

pub struct ModelRequest<'a> {
    pub system: &'a str,
    pub pages: &'a [Bytes],
    pub request: &'a str,
    pub timeout: SignedDuration,
}

pub struct Completion {
    pub text: Result<String, Declined>,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

pub enum ModelFailure {
    /// Nothing was generated, so nothing was charged.
    TurnedAway(Fault),
    /// The model may have run.
    Lost(Fault),
}

#[async_trait]
pub trait Provider: Send + Sync {
    fn picture_limits(&self) -> PictureLimits;
    async fn complete(&self, call: &ModelRequest<'_>) -> Result<Completion, ModelFailure>;
}

pub type SharedProvider = Arc<dyn Provider>;

/// An error status. Its body is searched but never repeated: it can quote the key or the document.
pub struct Rejection {
    pub status: u16,
    body: String,
    retry_after: Option<SignedDuration>,
}

const BILLING_SIGNS: [&str; 6] = [
    "billing_error",
    "insufficient_quota",
    "spend_limit",
    "credit balance",
    "usage limit",
    "payment instrument",
];

const TOO_LONG_SIGNS: [&str; 5] =
    ["context length", "context_length", "context size", "context window", "is too long"];

/// OpenAI answers 429 to one request that is larger than a whole minute's allowance.
const NEVER_FITS_SIGN: &str = "request too large";

/// In a 429: Bedrock's "Too many tokens per day", and OpenAI's "requests per day".
const DAILY_QUOTA_SIGN: &str = "per day";

/// In Bedrock's 424: the model ran, and what it wrote was no tool call.
const BAD_TOOL_CALL_SIGN: &str = "invalid sequence";

/// Timeouts and failures that can come after the model has run, and been paid for.
const MAY_HAVE_RUN: [u16; 5] = [408, 424, 502, 504, 524];

/// Causes that only the wording of an error reveals, and what to do about each.
const ADVICE: [(&[&str], &str); 6] = [
    (
        &["mmproj", "image input", "support image", "support the image", "multimodal"],
        "The model cannot see pictures. Choose a vision model.",
    ),
    (&["on-demand throughput"], "Use the model's inference profile, such as global.ID or us.ID."),
    (&["use case details"], "Submit Anthropic's use-case form in the Bedrock console."),
    (
        &["aws-marketplace:"],
        "The AWS account is not subscribed to this model. Call it once as an administrator, as \
         `docket doctor` does, and check the account's payment method.",
    ),
    (&["pass a valid api key", "api_key_invalid"], "Check DOCKET_MODEL_KEY."),
    (&["bedrock:invokemodel"], "Allow bedrock:InvokeModel on the model and its inference profile."),
];

impl Rejection {
    pub fn new(status: u16, body: &str, retry_after: Option<&str>) -> Self {
        let seconds = retry_after.and_then(|seconds| seconds.trim().parse::<i64>().ok());
        let retry_after = seconds.map(|seconds| SignedDuration::from_secs(seconds.clamp(1, 3600)));
        Self { status, body: body.to_lowercase(), retry_after }
    }

    pub fn mentions(&self, signs: &[&str]) -> bool {
        signs.iter().any(|sign| self.body.contains(sign))
    }

    /// Only length and a garbled answer are held against the document: the pictures are Docket's
    /// own, so any other bad request comes from the settings.
    pub fn outcome(&self) -> Result<Completion, ModelFailure> {
        let status = self.status;
        let said = |what: &str| format!("The model's service answered {status}. {what}");
        let advice = ADVICE.iter().find(|(signs, _)| self.mentions(signs)).map(|(_, text)| *text);
        let is_billing = status == 402 || self.mentions(&BILLING_SIGNS);
        let is_too_long = match status {
            400 => self.mentions(&TOO_LONG_SIGNS),
            429 => self.mentions(&[NEVER_FITS_SIGN]),
            _ => status == 413,
        };
        let declined = |why| Ok(Completion { text: Err(why), input_tokens: 0, output_tokens: 0 });
        let fault = match (status, advice) {
            _ if is_billing => Fault::throttled(
                said("The account is out of credit or at its spending limit. Raise it to go on."),
                BILLING_WAIT,
            ),
            _ if is_too_long => return declined(Declined::TooLong),
            (424, _) if self.mentions(&[BAD_TOOL_CALL_SIGN]) => {
                return declined(Declined::Malformed);
            }
            (429, _) if self.mentions(&[DAILY_QUOTA_SIGN]) => Fault::throttled(
                said(
                    "The account's daily quota for this model is used up, or is zero, as on a new \
                     AWS account. Raise it (for Bedrock, in Service Quotas) or choose another model.",
                ),
                self.retry_after.unwrap_or(DAILY_QUOTA_WAIT),
            ),
            (429, _) => Fault::throttled(
                said("It is limiting the rate of requests."),
                self.retry_after.unwrap_or(THROTTLED_WAIT),
            ),
            (_, Some(advice)) => Fault::misconfigured(said(advice)),
            (408 | 409 | 424 | 500.., _) => Fault {
                retry_after: self.retry_after,
                ..Fault::outage(said("It is overloaded or down."))
            },
            (401 | 403, _) => Fault::misconfigured(said(
                "Check DOCKET_MODEL_KEY, or for Bedrock the AWS credentials and model access.",
            )),
            (300..=399 | 404 | 405, _) => {
                Fault::misconfigured(said("Check the id in DOCKET_MODEL, and DOCKET_MODEL_URL."))
            }
            _ => Fault::misconfigured(said(
                "Check that DOCKET_MODEL names a vision model with structured output.",
            )),
        };
        let may_have_run = MAY_HAVE_RUN.contains(&status);
        Err(if may_have_run { ModelFailure::Lost(fault) } else { ModelFailure::TurnedAway(fault) })
    }
}
