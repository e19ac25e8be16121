//! Why a file gave no transactions. It gives all of them or none.

use docket_core::text::one_line;
use serde::{Deserialize, Serialize};

use crate::{FilePosition, Question};

const QUOTE_CHARS_MAX: usize = 40;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum UnreadStatement {
    /// Read it again with the answers. They hold for the account's other files of this `layout`.
    #[error("{}", questions.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "))]
    Open { layout: String, questions: Vec<Question> },
    #[error("{}{cause}", place.map(|place| format!("{place}: ")).unwrap_or_default())]
    Refused { place: Option<FilePosition>, cause: String },
}

impl FilePosition {
    pub(crate) fn refuse(self, cause: impl Into<String>) -> UnreadStatement {
        UnreadStatement::Refused { place: Some(self), cause: cause.into() }
    }

    /// `what` is "a date" or "an amount".
    pub(crate) fn unlike(self, value: &str, what: &str) -> UnreadStatement {
        self.refuse(format!(
            "\"{}\" stands where {what} should. Mend it, or download the statement again.",
            quote(value)
        ))
    }

    pub(crate) fn cut_short(self) -> UnreadStatement {
        self.refuse("the file is cut short here. Download the statement again.")
    }
}

impl UnreadStatement {
    pub fn refused(cause: impl Into<String>) -> Self {
        Self::Refused { place: None, cause: cause.into() }
    }

    pub(crate) fn no_statement(why: &str) -> Self {
        Self::refused(format!(
            "The file is no bank statement that Docket reads. {why}. \
             Export the transactions as CSV, Excel, OFX, camt.053 or MT940."
        ))
    }

    pub fn too_large() -> Self {
        Self::refused("The file is larger than 50 MB. Export a shorter period.")
    }

    pub(crate) fn too_many_rows() -> Self {
        Self::refused("The statement has more than 100,000 rows. Export a shorter period.")
    }
}

pub(crate) fn quote(value: &str) -> String {
    one_line(value, QUOTE_CHARS_MAX)
}
