//! Which of a reading's doubts no person has answered yet.

use docket_core::bill::{Bill, Field};
use docket_core::decision::Action;
use docket_core::names::vendor_key;
use docket_core::reading::{Doubt, DoubtKind, Reading};
use docket_core::record::Status;
use docket_core::upload::Person;

use super::{RecordState, Revision};

/// Whatever a reader says, nothing is filed without the fields that a ledger row needs.
pub fn doubts_as_read(reading: &Reading) -> Vec<Doubt> {
    let missing = reading.bill.missing_essentials();
    if reading.doubts.is_empty() && !missing.is_empty() {
        let text = format!("Not found on the page: {}.", missing.join(", "));
        return vec![Doubt::new(DoubtKind::Missing, text)];
    }
    reading.doubts.clone()
}

impl RecordState {
    /// A correction answers the doubts of the fields that it sets or confirms, and an approval
    /// those that were shown. Rejecting, voiding and reopening answer none.
    pub fn open_doubts(&self) -> Vec<Doubt> {
        let mut doubts = self.reading.as_ref().map(doubts_as_read).unwrap_or_default();
        let as_read = self.revisions.iter().rfind(|it| it.decided.is_none());
        if let Some(Revision { bill, status: Some(status @ Status::Review { .. }), .. }) = as_read {
            // The supplier's history has answered those that the first review did not show, and
            // may have added one. It says nothing of another supplier's currency.
            let vendor = |bill: &Bill| bill.vendor.as_deref().and_then(vendor_key);
            let is_another =
                self.revisions.last().is_some_and(|it| vendor(&it.bill) != vendor(bill));
            let stands = |it: &Doubt| is_another && it.field == Some(Field::Currency);
            doubts
                .retain(|it| !it.yields_to_history() || status.doubts().contains(it) || stands(it));
            let is_added = |it: &&Doubt| it.yields_to_history() && !doubts.contains(it);
            doubts.extend(Vec::from_iter(status.doubts().iter().filter(is_added).cloned()));
        }
        self.unanswered(doubts)
    }

    /// Those of the `doubts` about the reading that no person has answered.
    pub(crate) fn unanswered(&self, mut doubts: Vec<Doubt>) -> Vec<Doubt> {
        for pair in self.revisions.windows(2) {
            doubts.retain(|doubt| !pair[0].is_booked() && !answers(&pair[0], &pair[1], doubt));
        }
        doubts
    }
}

fn answers(seen: &Revision, next: &Revision, doubt: &Doubt) -> bool {
    match next.action() {
        // Docket's own pairing vouches for nothing.
        Some(Action::TakePlace { .. })
            if next.decided.as_ref().is_some_and(|it| it.by.is(&Person::docket())) =>
        {
            false
        }
        Some(Action::Approve | Action::Replace { .. } | Action::TakePlace { .. }) => {
            // What is usual for a supplier, and so the wording, changes with each of its bills.
            let is_it = |shown: &Doubt| {
                shown == doubt
                    || (shown.kind, doubt.kind, shown.field)
                        == (DoubtKind::Unusual, DoubtKind::Unusual, doubt.field)
            };
            seen.status.as_ref().is_some_and(|status| status.doubts().iter().any(is_it))
        }
        Some(Action::Correct { changes }) => match (doubt.kind, doubt.field) {
            // Typing a value again says nothing of whose bill it is, or of who sent the account.
            (DoubtKind::NotACost | DoubtKind::NewBankDetails | DoubtKind::UnknownSender, _) => {
                false
            }
            (DoubtKind::Unusual, _) if next.decided.as_ref().is_some_and(|it| it.as_sender) => {
                false
            }
            (_, Some(field)) => changes.covers(field),
            (DoubtKind::Missing, None) => next.bill.missing_essentials().is_empty(),
            // In format 1 no doubt named its field.
            (DoubtKind::Unreadable | DoubtKind::Arithmetic, None) => changes.covers(Field::Total),
            (DoubtKind::FutureDate, None) => changes.covers(Field::Date),
            (_, None) => false,
        },
        _ => false,
    }
}
