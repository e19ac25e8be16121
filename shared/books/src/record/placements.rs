//! Where each revision put the record in the books.

use docket_core::filing::{Placement, Role};
use docket_core::record::Status;

use super::{RecordState, Revision};

impl RecordState {
    /// One for each checked revision that changed the record's place, oldest first.
    pub fn placements(&self) -> Vec<(u32, Placement)> {
        let mut placements: Vec<(u32, Placement)> = Vec::new();
        for (revision, Revision { bill, status, .. }) in (0..).zip(&self.revisions) {
            let last = placements.last().map(|(_, placement)| placement);
            let (role, bill) = match (status, last) {
                (None, _) => break,
                (Some(Status::Filed), _) => (Role::Booked, bill),
                (Some(Status::SameBill { of }), _) => (Role::Supporting(of.clone()), bill),
                (Some(_), Some(last)) => (Role::Withdrawn, &last.bill),
                (Some(_), None) => continue,
            };
            let placement = Placement { role, bill: bill.clone() };
            if last != Some(&placement) {
                placements.push((revision, placement));
            }
        }
        placements
    }

    /// The revision that last changed the record's place in the books.
    pub fn placed_at(&self) -> Option<u32> {
        self.placements().last().map(|(revision, _)| *revision)
    }
}
