//! Asks a vision model what a bill says. Nothing here believes the answer: the reader checks it.
//!
//! Every provider is shown pages as JPEG pictures, never the PDF. All of them accept those, and
//! the model then sees what a person sees, with no hidden text to carry instructions.

mod answer;
mod anthropic;
#[cfg(feature = "bedrock")]
mod bedrock;
mod cap;
mod name;
mod openai;
mod prompt;
mod provider;
mod vision;
mod web;

pub use answer::Extraction;
pub use cap::{DAILY_CALLS_DEFAULT, DailyCap, Day, Usage, UsageEvent};
pub use name::{InvalidModel, ModelName, ModelService};
pub use prompt::{Exhibit, Prompt};
pub use provider::{Declined, PictureLimits};
pub use vision::{ModelQuery, ModelReply, Vision};
pub use web::ModelEndpoint;
