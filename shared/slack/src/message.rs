//! The uploads in one Slack message. Events and channel history both come through here, so both
//! give the same keys.

use docket_core::ids::{ChannelId, DeliveryKey, FileId, MessageTs, TeamId, UserId};
use docket_core::ports::Part;
use docket_core::text::one_line;
use docket_core::upload::{MEMO_CHARS_MAX, MessageRef, NAME_CHARS_MAX, Person, Route, Upload};
use serde_json::Value;

use crate::{JsonFields, file};

/// One installation of the app, and the marks by which its own messages are known.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Installation {
    pub team: TeamId,
    pub bot_user: Option<UserId>,
    pub bot_id: Option<String>,
    pub app_id: Option<String>,
}

impl Installation {
    /// Other bots do not count: emailed bills come from one.
    pub fn wrote(&self, message: &Value) -> bool {
        let same = |ours: Option<&str>, key| ours.is_some() && ours == message.text(key);
        same(self.bot_user.as_ref().map(UserId::as_str), "user")
            || same(self.bot_id.as_deref(), "bot_id")
            || same(self.app_id.as_deref(), "app_id")
    }

    /// The uploads among those of the message's files that are `wanted`.
    pub fn uploads(
        &self,
        channel: &ChannelId,
        message: &Value,
        wanted: impl Fn(&Value) -> bool,
    ) -> Vec<Upload> {
        let Some(ts) = message.text("ts").filter(|_| !self.wrote(message)) else {
            return Vec::new();
        };
        let thread_ts = message.text("thread_ts").filter(|root| *root != ts).map(MessageTs::new);
        let at = MessageRef { channel: channel.clone(), ts: MessageTs::new(ts), thread_ts };

        let mut uploads: Vec<Upload> = Vec::new();
        for object in files(message).filter(|object| wanted(object)) {
            let Some(id) = object.text("id").map(FileId::new) else { continue };
            let key = DeliveryKey::slack(&self.team, channel, &at.ts, &id);
            let typed = memo(&without_markup(message.text("text").unwrap_or_default()));
            let memo = typed.or_else(|| memo(object.text("subject")?));
            for DeliveryPart { key, part: Part { name, source }, is_answered } in
                pieces(key, &id, object)
            {
                if uploads.iter().all(|upload| upload.key != key) {
                    let (submitter, memo) = (submitter(message, object), memo.clone());
                    let message = is_answered.then(|| at.clone());
                    uploads.push(Upload {
                        memo,
                        message,
                        ..Upload::new(key, &name, source, submitter)
                    });
                }
            }
        }
        uploads
    }
}

/// A message's own files, and those of a message that it forwards. A pasted link forwards nothing.
pub(crate) fn files(message: &Value) -> impl Iterator<Item = &Value> {
    let forwarded = message.list("attachments").iter().filter(|shared| shared.flag("is_share"));
    message.list("files").iter().chain(forwarded.flat_map(|shared| shared.list("files")))
}

/// One delivery's share of a file.
struct DeliveryPart {
    key: DeliveryKey,
    part: Part,
    /// Otherwise it is only journalled.
    is_answered: bool,
}

fn pieces(key: DeliveryKey, id: &FileId, object: &Value) -> Vec<DeliveryPart> {
    let answered = |key, part| DeliveryPart { key, part, is_answered: true };
    if !file::is_email(object) {
        return vec![answered(key, file::whole(id, object))];
    }
    let parts = file::parts(id, object).into_iter().enumerate();
    let mut pieces: Vec<_> = parts.map(|(index, part)| answered(key.part(index), part)).collect();
    // Beside an attachment or a price they are decoration. Alone, they may be why it was sent.
    let pictures = file::passed_over(object).map(|part| DeliveryPart {
        key: DeliveryKey::new(format!("{key}/pictures")),
        part,
        is_answered: pieces.is_empty() && !file::text_has_a_price(object),
    });
    if pieces.is_empty() {
        pieces.push(answered(key, file::whole(id, object)));
    }
    pieces.extend(pictures);
    pieces
}

fn submitter(message: &Value, object: &Value) -> Person {
    let tidy = |text: &str| one_line(text, NAME_CHARS_MAX);
    let sender = &object["from"][0];
    match (message.text("user"), sender.text("address")) {
        (None | Some("USLACKBOT"), Some(address)) => Person::new(Route::Email, tidy(address)),
        (Some(user), _) => Person::new(Route::Slack, user),
        (None, None) => Person {
            name: message.text("username").map(tidy),
            ..Person::new(Route::Slack, message.text("bot_id").unwrap_or("unknown"))
        },
    }
}

fn memo(text: &str) -> Option<String> {
    Some(one_line(text, MEMO_CHARS_MAX)).filter(|memo| !memo.is_empty())
}

/// The text as its writer saw it: `<https://a.example|site>` is "site", and `&amp;` is "&".
pub fn without_markup(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let Some((tag, rest)) = piece.split_once('>') else {
            plain.extend(["<", piece]);
            continue;
        };
        let shown = match (tag.split_once('|'), tag.strip_prefix('!')) {
            (Some((target, label)), _) if target.starts_with('#') => ["#", label],
            (Some((_, label)), _) => ["", label],
            (None, Some(everyone)) => ["@", everyone],
            (None, None) => ["", tag],
        };
        plain.extend(shown.into_iter().chain([rest]));
    }
    plain.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}
