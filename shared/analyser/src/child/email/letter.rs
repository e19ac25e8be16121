//! One email: its attachments, and whether its own text is a document too.

use std::cell::LazyCell;

use docket_core::media::Media;
use mail_parser::{Message, MessageParser, MessagePart, MimeHeaders};

use super::contents::PartContents;
use super::encodings::{exact_contents, signed_content, split_uuencoded};
use super::text::{Writing, as_email, headers};
use super::trimmings::{is_banner, is_picture, is_trimming};
use super::{
    InnerFile, LOGOS_HEADER, PARTS_MAX, TEXT_HEADER, Unpacker, UnreadEmail, bank_change, mailbox,
};
use crate::remarks::Logos;

/// An email forwarded deeper than this is passed on whole.
const FORWARDS_MAX: usize = 8;

pub struct Letter {
    /// With those of the emails and archives inside it.
    pub parts: Vec<InnerFile>,
    pub logos: Option<Logos>,
}

impl Unpacker {
    pub(super) fn letter(&mut self, message: &Message) -> Result<Letter, UnreadEmail> {
        self.enclosed_letter(message, 0, &mut 0)
    }

    /// `count` is of the attachments so far, in the whole email.
    fn enclosed_letter(
        &mut self,
        message: &Message,
        depth: usize,
        count: &mut usize,
    ) -> Result<Letter, UnreadEmail> {
        let writing = LazyCell::new(|| Writing::of(message));
        let (mut parts, mut logos) = (Vec::new(), Vec::new());
        for attached in message.attachments() {
            let name = attached.attachment_name();
            let is_one_email = || mailbox::emails(attached.contents(), 2).is_none();
            let forwarded = attached.message().filter(|_| depth < FORWARDS_MAX && is_one_email());
            if let Some(forwarded) = forwarded {
                let inner = self.enclosed_letter(forwarded, depth + 1, count)?.parts;
                if !inner.is_empty() {
                    parts.extend(inner);
                    continue;
                }
            }
            if !(is_trimming(attached) || (is_banner(attached) && writing.is_a_bill())) {
                let name = name.map_or_else(|| format!("attachment {}", *count + 1), str::to_owned);
                parts.extend(self.attachment(message, attached, &name, depth, count)?);
            } else if is_picture(attached) {
                logos.push(name.unwrap_or("a picture with no name"));
            }
        }
        for text in message.text_bodies().filter_map(MessagePart::text_contents) {
            for (name, bytes) in split_uuencoded(text).1 {
                parts.extend(self.file(InnerFile::new(&name, bytes), count)?);
            }
        }
        let logos = Logos::named(&logos.join(", "));
        if !parts.is_empty() {
            self.drop_twins(&mut parts);
            let made = self.made_part(message, &writing, logos.as_ref(), &parts);
            parts.extend(made);
            self.add_bank_change(message, &writing, &mut parts);
        }
        Ok(Letter { parts, logos })
    }

    /// A signed part gives what was signed, which is a file or the email itself.
    fn attachment(
        &mut self,
        message: &Message,
        attached: &MessagePart,
        name: &str,
        depth: usize,
        count: &mut usize,
    ) -> Result<Vec<InnerFile>, UnreadEmail> {
        let contents = exact_contents(message, attached);
        let Some(signed) = signed_content(&contents).filter(|_| depth < FORWARDS_MAX) else {
            return self.file(InnerFile::new(name, contents), count);
        };
        if Media::of(&signed).is_ok_and(|media| media != Media::Email) {
            return self.file(InnerFile::new(name.trim_end_matches(".p7m"), signed), count);
        }
        let email = [headers(message).as_bytes(), &signed].concat();
        let inner = MessageParser::default().parse(&email).ok_or(UnreadEmail::Damaged)?;
        match self.enclosed_letter(&inner, depth + 1, count)?.parts {
            parts if parts.is_empty() => {
                self.file(InnerFile::new("signed email", email.clone()), count)
            }
            parts => Ok(parts),
        }
    }

    /// An archive that cannot be opened is passed on whole, to be refused by itself.
    fn file(&mut self, part: InnerFile, count: &mut usize) -> Result<Vec<InnerFile>, UnreadEmail> {
        *count += 1;
        if *count > PARTS_MAX {
            return Err(UnreadEmail::TooManyAttachments);
        }
        let is_archive = Media::of(&part.bytes) == Ok(Media::Zip);
        let members = is_archive.then(|| self.members(&part.bytes).ok()).flatten();
        Ok(members.unwrap_or_else(|| vec![part]))
    }

    /// The text, unless an attachment is known to be the bill that it describes. Failing that, the
    /// logos' names, where nothing else may be a bill.
    fn made_part(
        &self,
        message: &Message,
        writing: &Writing,
        logos: Option<&Logos>,
        parts: &[InnerFile],
    ) -> Option<InnerFile> {
        let enclosed = || parts.iter().map(|part| self.holds(part));
        let has_no_bill = || enclosed().all(|holds| matches!(holds, PartContents::NoBill));
        let written = &writing.bill;
        let is_priced = written.money().is_some();
        let part = if writing.is_a_bill() || (is_priced && has_no_bill()) {
            if PartContents::account_for(enclosed(), written) {
                return None;
            }
            let header = format!("{TEXT_HEADER}: beside attachments\r\n");
            let part = InnerFile::new(
                "email text",
                as_email(message, &header, writing.subtype, &writing.source),
            );
            part.holds.get_or_init(|| PartContents::written(written.clone()));
            part
        } else {
            let header =
                format!("{LOGOS_HEADER}: {}\r\n", logos.filter(|_| has_no_bill())?.names());
            InnerFile::new("small pictures", as_email(message, &header, "plain", ""))
        };
        Some(InnerFile { is_made: true, ..part })
    }

    fn add_bank_change(&self, message: &Message, writing: &Writing, parts: &mut [InnerFile]) {
        let announced = bank_change::announced(message.subject().unwrap_or_default())
            .or_else(|| bank_change::announced(&writing.text))
            .or_else(|| bank_change::announced(&writing.other_text));
        let accounts = bank_change::accounts_in(&writing.text);
        for part in parts.iter_mut().filter(|part| part.doubts.is_empty()) {
            let doubt = announced.clone().or_else(|| {
                let in_text = Some(&accounts).filter(|it| !it.is_empty())?;
                bank_change::differing(in_text, self.holds(part).bill()?.iban.as_deref()?)
            });
            part.doubts.extend(doubt);
        }
    }
}
