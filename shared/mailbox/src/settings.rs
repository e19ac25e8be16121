//! The mailbox's settings.

use docket_books::Settings;
use docket_books::settings::values;
use docket_core::Fault;
use docket_core::ids::ChannelId;

use crate::address::Address;
use crate::senders::ListedSenders;

const DAILY_CAP: u32 = 200;

pub struct MailSettings {
    pub address: Option<Address>,
    pub(crate) senders: ListedSenders,
    pub(crate) channel: Option<ChannelId>,
    pub(crate) daily_cap: u32,
}

impl MailSettings {
    pub fn of(settings: &Settings) -> Result<Self, Fault> {
        Ok(Self {
            address: settings.parse_unless_off("mailbox")?,
            senders: settings.parse_unless_off("mail-senders")?.unwrap_or_default(),
            channel: match settings.is_turned_off("mail-channel") {
                true => None,
                false => settings.read("mail-channel", values::channel)?,
            },
            daily_cap: settings.read("mail-daily-cap", values::count)?.unwrap_or(DAILY_CAP),
        })
    }
}
