//! The rules of the books, which give each revision its status.
//!
//! Every path to a booking goes through [`RevisionCheck::weigh`]. A new rule is a function that returns
//! doubts, called from there. A rule that spans records joins a stream before it looks at the others.

mod approval;
pub(crate) mod bill_keys;
mod check;
mod familiar;
mod learned;
pub(crate) mod matches;
mod pairing;
mod statement;
mod status;

pub use self::approval::ApprovalLimits;
pub(crate) use self::check::RevisionCheck;
pub(crate) use self::status::decision_events;
pub use self::status::status_as_read;
