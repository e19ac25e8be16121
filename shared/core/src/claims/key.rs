//! What identifies a claim.

use serde::{Deserialize, Serialize};

use crate::ids::{ContentHash, hashed_key};

crate::identity!(
    /// The same for every delivery of one message, so it can key an upsert.
    ClaimId
);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Id,
    CorrelationId,
    Content,
}

impl Basis {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Id => "id",
            Self::CorrelationId => "correlation_id",
            Self::Content => "content",
        }
    }
}

/// What is claimed. Use the sender's own id: SQS's `messageId` changes on a resend or a redrive.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClaimKey {
    /// Keeps apart senders whose ids could collide.
    pub sender: Option<String>,
    pub basis: Basis,
    /// For content, its SHA-256.
    pub value: String,
}

impl ClaimKey {
    pub fn id(id: &str) -> Self {
        Self { sender: None, basis: Basis::Id, value: id.to_owned() }
    }

    pub fn correlation_id(id: &str) -> Self {
        Self { basis: Basis::CorrelationId, ..Self::id(id) }
    }

    pub fn content(content: &[u8]) -> Self {
        Self { sender: None, basis: Basis::Content, value: ContentHash::of(content).to_string() }
    }

    #[must_use]
    pub fn from_sender(self, sender: Option<&str>) -> Self {
        Self { sender: sender.map(str::to_owned), ..self }
    }

    pub fn claim_id(&self) -> ClaimId {
        let parts = [self.basis.as_str(), &self.value].into_iter().chain(self.sender.as_deref());
        ClaimId(format!("clm_{}", hashed_key(parts)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claim_ids_keep_their_encoding() {
        let key = ClaimKey::id("42");
        assert_eq!(key.claim_id().as_str(), "clm_d8a4315413be5fbe8d576b60e9a80e84");
        let from_shop = key.from_sender(Some("shop"));
        assert_eq!(from_shop.claim_id().as_str(), "clm_388ca77f4ab3bb112e50fc529370812b");
    }
}
