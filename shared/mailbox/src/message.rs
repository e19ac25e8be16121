//! Making an upload of a message. Only its headers are read here: the pipeline opens the rest.

use docket_core::Fault;
use docket_core::ids::DeliveryKey;
use docket_core::journal::Journal;
use docket_core::reading::{Doubt, DoubtKind};
use docket_core::text::one_line;
use docket_core::upload::{Person, Route, Source, Upload};
use mail_parser::{HeaderName, MessageParser};

use crate::authentication;
use crate::senders::{ListedSenders, Sender, domain_of};

pub const HEADERS_BYTES_MAX: usize = 256 * 1024;
const ADDRESS_BYTES_MAX: usize = 254;

#[derive(Default)]
pub struct MailHeaders {
    /// In lowercase. `None` unless the message names exactly one sender.
    from: Option<String>,
    subject: Option<String>,
    fails_authentication: bool,
}

impl MailHeaders {
    pub fn of(message: &[u8]) -> Self {
        let head = &message[..message.len().min(HEADERS_BYTES_MAX)];
        let Some(parsed) = MessageParser::default().parse_headers(head) else {
            return Self::default();
        };
        let senders = parsed.header_values(HeaderName::From).filter_map(|it| it.as_address());
        let senders: Vec<_> =
            senders.flat_map(|it| it.iter()).filter_map(|it| it.address()).collect();
        let is_plain = |it: &str| {
            it.len() <= ADDRESS_BYTES_MAX
                && it.matches('@').count() == 1
                && !it.contains(|c: char| c.is_control() || c == ' ')
        };
        let from = match senders[..] {
            [only] if is_plain(only) => Some(only.to_lowercase()),
            _ => None,
        };
        // Read by position, since the parser leaves out a header that is not UTF-8.
        let results = parsed
            .headers()
            .iter()
            .filter(|it| it.name().eq_ignore_ascii_case("authentication-results"));
        let results =
            results.filter_map(|it| head.get(it.offset_start() as usize..it.offset_end() as usize));
        let results: Vec<_> = results.map(String::from_utf8_lossy).collect();
        let fails = |from: &String| {
            authentication::fails(results.iter().map(AsRef::as_ref), domain_of(from))
        };
        Self {
            fails_authentication: from.as_ref().is_some_and(fails),
            subject: parsed.subject().map(|it| one_line(it, 200)).filter(|it| !it.is_empty()),
            from,
        }
    }

    /// The sender's display name is left out, since anyone can choose any.
    pub fn upload(&self, key: DeliveryKey, source: Source) -> Upload {
        let name = format!("{}.eml", self.subject.as_deref().unwrap_or("No subject"));
        let from = self.from.as_deref().unwrap_or("an unnamed sender");
        // Under another name, so that approving the bill does not make the address a known one.
        let caveat = if self.fails_authentication { " (unconfirmed)" } else { "" };
        let sender = Person::new(Route::Email, format!("{from}{caveat}"));
        Upload::new(key, &name, source, sender).with_memo(self.subject.as_deref())
    }

    pub async fn doubt(
        &self,
        listed: &ListedSenders,
        journal: &Journal,
    ) -> Result<Option<Doubt>, Fault> {
        let text = match &self.from {
            None => "It came by email, from no one clear sender. Check that the bill is real."
                .to_owned(),
            Some(from) if self.fails_authentication => format!(
                "The email claims to be from {from}, which the mail server could not confirm. Check that the bill is real."
            ),
            Some(from) if listed.include(from) || Sender::is_known(journal, from).await? => {
                return Ok(None);
            }
            Some(from) => format!(
                "It came by email from {from}, a new sender. Once you approve it, their later bills are filed unaided."
            ),
        };
        Ok(Some(Doubt::new(DoubtKind::UnknownSender, text)))
    }
}
