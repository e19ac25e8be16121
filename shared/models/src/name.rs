//! Which model to use, as the user writes it.

use std::fmt;
use std::str::FromStr;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ModelService {
    Bedrock,
    Anthropic,
    /// OpenAI, or any server that speaks its chat completions protocol.
    OpenAi,
}

impl ModelService {
    fn prefix(self) -> &'static str {
        match self {
            Self::Bedrock => "bedrock",
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
        }
    }
}

/// `bedrock:ID`, `anthropic:ID` or `openai:ID`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelName {
    pub service: ModelService,
    pub id: String,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidModel {
    #[error("write the model as bedrock:ID, anthropic:ID, openai:ID or none")]
    Name,
    #[error("DOCKET_MODEL_URL must be an http or https address, like http://localhost:11434/v1")]
    Url,
    #[error("this model needs a key; set DOCKET_MODEL_KEY")]
    MissingKey,
    #[error("DOCKET_MODEL_KEY holds characters that no key has; paste it again")]
    Key,
    #[error("this build of Docket has no Bedrock client; build it with the `bedrock` feature")]
    NoBedrock,
}

impl FromStr for ModelName {
    type Err = InvalidModel;

    fn from_str(text: &str) -> Result<Self, InvalidModel> {
        let (prefix, id) = text.split_once(':').ok_or(InvalidModel::Name)?;
        let service = [ModelService::Bedrock, ModelService::Anthropic, ModelService::OpenAi]
            .into_iter()
            .find(|service| service.prefix().eq_ignore_ascii_case(prefix.trim()));
        match (service, id.trim()) {
            (None, _) | (_, "") => Err(InvalidModel::Name),
            (Some(service), id) => Ok(Self { service, id: id.to_owned() }),
        }
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.service.prefix(), self.id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_keeps_its_own_colons() {
        let name: ModelName = " Bedrock: global.amazon.nova-2-lite-v1:0 ".parse().unwrap();
        assert_eq!(name.to_string(), "bedrock:global.amazon.nova-2-lite-v1:0");
    }

    #[test]
    fn a_bare_id_is_a_mistake() {
        for text in ["claude-haiku-4-5", "openai:", "llava:7b"] {
            assert_eq!(text.parse::<ModelName>(), Err(InvalidModel::Name));
        }
    }
}
