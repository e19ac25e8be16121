//! What an email's text and attachments hold, as far as the rules can tell without OCR.
//!
//! Uses no setting and no clock, so that an email always comes apart in the same way.

use docket_core::bill::Bill;
use docket_core::media::Media;
use docket_core::reading::{DoubtKind, Reading, Verdict};
use docket_reader::{Context, Preferences, Text, einvoice, pdf, rules};

use super::{BODY_BYTES_MAX, Unread, body};

pub enum Holds {
    Bill(Box<Bill>),
    /// A photo of a bill, or of the goods.
    Picture,
    /// A scan, a locked PDF or the like.
    Unknown,
    NoBill,
}

impl Holds {
    pub fn of(file: &[u8]) -> Self {
        match Media::of(file) {
            Ok(Media::Pdf) => Self::of_pdf(file),
            Ok(Media::Xml) => impartially(|context| einvoice::read(file, context)).into(),
            Ok(Media::Email) => match body(file) {
                Ok(body) => bill_in(&body.text).map_or(Self::NoBill, |it| Self::Bill(it.into())),
                Err(Unread::Damaged | Unread::OnlyPictures(_)) => Self::NoBill,
                Err(_) => Self::Unknown,
            },
            Ok(Media::Jpeg | Media::Png | Media::Webp | Media::Heic | Media::Tiff) => Self::Picture,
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

    /// Whether a text that reads as `written` may be no more than this file's covering note.
    pub fn may_be(&self, written: &Bill) -> bool {
        // A note repeats an amount and perhaps a number, but seldom the sums behind them.
        let is_in_full =
            written.number.is_some() && (written.subtotal.is_some() || written.tax.is_some());
        let size = |bill: &Bill| bill.total.map(|total| total.abs());
        match self {
            Self::Bill(bill) => {
                let numbers = [&bill.number, &bill.quoted_invoice];
                !is_in_full || size(bill) == size(written) || numbers.contains(&&written.number)
            }
            Self::Picture => !is_in_full,
            Self::Unknown => true,
            Self::NoBill => false,
        }
    }
}

impl From<Reading> for Holds {
    fn from(Reading { verdict, bill, doubts, .. }: Reading) -> Self {
        match verdict {
            Verdict::Bill if bill.total.is_some() || bill.number.is_some() => {
                Self::Bill(bill.into())
            }
            Verdict::Bill if doubts.iter().any(|it| it.kind == DoubtKind::Unreadable) => {
                Self::Unknown
            }
            _ => Self::NoBill,
        }
    }
}

/// The bill that the start of an email's text reads as.
pub fn bill_in(text: &str) -> Option<Bill> {
    let start = (0..=BODY_BYTES_MAX).rev().find_map(|end| text.get(..end.min(text.len())))?;
    let bill = impartially(|context| rules::read(&Text::from_plain(start), context)).bill;
    (bill.total.is_some() && (bill.number.is_some() || bill.date.is_some())).then_some(bill)
}

fn impartially<T>(read: impl FnOnce(Context<'_>) -> T) -> T {
    read(Context { preferences: &Preferences::default(), today: jiff::civil::date(2099, 12, 31) })
}
