//! Sharing a private channel with another organisation turns its id from `G…` into `C…`.
//!
//! The rest of the id stays, so neither form is stored, and no event about it has to arrive.

use docket_core::ids::ChannelId;

/// The id that this channel had, if it was private and has since been shared.
pub fn before_sharing(channel: &ChannelId) -> Option<ChannelId> {
    channel.as_str().strip_prefix('C').map(|rest| ChannelId::new(format!("G{rest}")))
}

pub(crate) fn after_sharing(channel: &str) -> Option<String> {
    channel.strip_prefix('G').map(|rest| format!("C{rest}"))
}
