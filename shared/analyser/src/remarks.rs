//! What a person should know of a file, besides what its text says.

use docket_core::reading::{Doubt, DoubtKind, Reading, Verdict};
use docket_core::text::one_line;
use docket_reader::witness::{PaymentCode, check_with_codes};
use docket_reader::{Forwarder, after_its_email};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

const NAMES_CHARS_MAX: usize = 500;

const BESIDE_ATTACHMENTS: &str = "This is the text of an email that also has attachments. \
    Book it only if it is a bill of its own.";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Remarks {
    pub logos: Option<Logos>,
    /// The text may then sum up, replace or merely announce them.
    pub is_beside_attachments: bool,
    pub payment_codes: Vec<PaymentCode>,
    pub forwarder: Option<Forwarder>,
    /// The day of the email whose text this is.
    pub sent: Option<Date>,
}

impl Remarks {
    pub fn add_to(&self, reading: &mut Reading) {
        check_with_codes(reading, &self.payment_codes);
        let (forwarder, vendor) = (self.forwarder.as_ref(), reading.bill.vendor.as_deref());
        let doubts = [
            forwarder.zip(vendor).and_then(|(forwarder, vendor)| forwarder.doubt(vendor)),
            reading.bill.date.zip(self.sent).and_then(|(date, sent)| after_its_email(date, sent)),
        ];
        for doubt in doubts.into_iter().flatten() {
            if reading.verdict == Verdict::Bill && !reading.doubts.contains(&doubt) {
                reading.doubts.push(doubt);
            }
        }
        if self.is_beside_attachments && reading.verdict == Verdict::Bill {
            reading.doubts.push(Doubt::new(DoubtKind::Ambiguous, BESIDE_ATTACHMENTS));
        }
        if let Some(logos) = &self.logos {
            logos.mention_in(reading);
        }
    }
}

/// Small pictures, which only their size speaks against.
#[derive(Clone, Serialize, Deserialize)]
pub struct Logos(String);

impl Logos {
    pub fn named(names: &str) -> Option<Self> {
        Some(one_line(names, NAMES_CHARS_MAX)).filter(|names| !names.is_empty()).map(Self)
    }

    pub fn names(&self) -> &str {
        &self.0
    }

    pub fn note(&self) -> String {
        format!("Taken for logos, and not read: {}. If one is a bill, send it by itself.", self.0)
    }

    /// A bill that is sound without them stays so.
    fn mention_in(&self, reading: &mut Reading) {
        match &mut reading.verdict {
            Verdict::NotABill { reason } => *reason = format!("{reason} {}", self.note()),
            Verdict::Bill if !reading.doubts.is_empty() => {
                reading.doubts.push(Doubt::new(DoubtKind::PagesUnread, self.note()));
            }
            Verdict::Bill | Verdict::Refused { .. } => {}
        }
    }
}
