//! What an email's text and attachments hold, as far as the rules can tell without OCR.
//!
//! Uses no setting and no clock, so that an email always comes apart in the same way.

use docket_core::bill::Bill;
use docket_core::media::Media;
use docket_core::names::numbers_clearly_differ;
use docket_core::reading::{DoubtKind, Reading, Verdict};
use docket_reader::{Preferences, ReadingContext, Text, einvoice, pdf, rules};

use super::{BODY_BYTES_MAX, UnreadEmail, body};

pub enum PartContents {
    Bill {
        bill: Box<Bill>,
        /// From an e-invoice's fields.
        is_exact: bool,
        /// No page of it is unread, or belongs to another bill.
        is_whole: bool,
    },
    /// A picture, a scan, a locked PDF or the like.
    Unknown,
    NoBill,
}

impl PartContents {
    pub fn of(file: &[u8]) -> Self {
        match Media::of(file) {
            Ok(Media::Pdf) => Self::of_pdf(file),
            Ok(Media::Xml) => impartially(|context| einvoice::read(file, context)).into(),
            Ok(Media::Email) => match body(file) {
                Ok(body) => {
                    Some(bill_in(&body.text)).filter(is_a_bill).map_or(Self::NoBill, Self::written)
                }
                Err(UnreadEmail::Damaged | UnreadEmail::OnlyPictures(_)) => Self::NoBill,
                Err(_) => Self::Unknown,
            },
            Ok(_) => Self::Unknown,
            Err(_) => Self::NoBill,
        }
    }

    fn of_pdf(file: &[u8]) -> Self {
        let contents = match pdf::extract(file) {
            Ok(contents) => contents,
            Err(error) => return Reading::from(error).into(),
        };
        let embedded = impartially(|it| einvoice::read_embedded(&contents.embedded_xml, it));
        if let Some(reading) = embedded {
            return reading.into();
        }
        if contents.pages.iter().any(|page| page.layer.needs_ocr()) {
            return Self::Unknown;
        }
        let pages = contents.pages.into_iter().map(|page| page.page).collect();
        let text = Text { pages, pages_unread: contents.pages_unread };
        if !text.has_words() {
            return Self::NoBill;
        }
        impartially(|context| rules::read(&text, context)).into()
    }

    pub fn written(bill: Bill) -> Self {
        Self::Bill { bill: bill.into(), is_exact: false, is_whole: true }
    }

    pub fn bill(&self) -> Option<&Bill> {
        if let Self::Bill { bill, .. } = self { Some(bill) } else { None }
    }

    /// Whether a text that reads as `written` only repeats one of these bills, or adds them up.
    pub fn account_for<'a>(enclosed: impl Iterator<Item = &'a Self>, written: &Bill) -> bool {
        let bills: Vec<&Bill> = enclosed.filter_map(Self::bill).collect();
        let size = |bill: &Bill| bill.total.map(|total| total.abs());
        let is_repeated = |bill: &&Bill| {
            size(bill) == size(written)
                || (written.number.is_some()
                    && [&bill.number, &bill.quoted_invoice].contains(&&written.number))
        };
        bills.iter().any(is_repeated)
            || (!bills.is_empty() && written.total == bills.iter().map(|bill| bill.total).sum())
    }

    /// Whether `pdf` shows this e-invoice and nothing else. If they disagree, a person should see both.
    pub fn is_twin(&self, pdf: &Self) -> bool {
        let (Some(exact), Self::Bill { bill: shown, is_whole: true, .. }) = (self.bill(), pdf)
        else {
            return false;
        };
        let numbers = exact.number.as_ref().zip(shown.number.as_ref());
        exact.total.is_some()
            && exact.total == shown.total
            && numbers.is_some_and(|(one, other)| !numbers_clearly_differ(one, other))
            && (shown.iban.is_none() || shown.iban == exact.iban)
    }
}

impl From<Reading> for PartContents {
    fn from(Reading { verdict, bill, doubts, sources, .. }: Reading) -> Self {
        match verdict {
            Verdict::Bill if bill.total.is_some() || bill.number.is_some() => {
                let is_exact = sources.values().any(|source| source == "xml");
                let is_partial =
                    |kind| matches!(kind, DoubtKind::SeveralBills | DoubtKind::PagesUnread);
                let is_whole = !doubts.iter().any(|doubt| is_partial(doubt.kind));
                Self::Bill { bill: bill.into(), is_exact, is_whole }
            }
            Verdict::Bill if doubts.iter().any(|it| it.kind == DoubtKind::Unreadable) => {
                Self::Unknown
            }
            _ => Self::NoBill,
        }
    }
}

/// What the start of an email's text reads as.
pub fn bill_in(text: &str) -> Bill {
    let start = &text[..text.floor_char_boundary(BODY_BYTES_MAX)];
    impartially(|context| rules::read(&Text::from_plain(start), context)).bill
}

pub fn is_a_bill(bill: &Bill) -> bool {
    bill.total.is_some() && (bill.number.is_some() || bill.date.is_some())
}

fn impartially<T>(read: impl FnOnce(ReadingContext<'_>) -> T) -> T {
    read(ReadingContext {
        preferences: &Preferences::default(),
        today: jiff::civil::date(2099, 12, 31),
    })
}
