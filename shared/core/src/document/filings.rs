//! What a document's revisions ask of the destinations.

use super::{Document, Revision, Standing};
use crate::filing::{Filing, Placement, Role};

impl Document {
    /// A link that lasts: a destination's, or else the upload's permalink.
    pub fn link(&self) -> Option<String> {
        let newest = self
            .saved
            .values()
            .filter(|saved| saved.link.is_some())
            .max_by_key(|saved| saved.revision);
        newest
            .and_then(|saved| saved.link.clone())
            .or_else(|| self.origin.as_ref()?.permalink.clone())
    }

    /// One filing for each validated revision that changed the record's place in the books.
    pub fn filings(&self) -> Vec<Filing> {
        let (Some(original), Some(origin)) = (self.original, &self.origin) else {
            return Vec::new();
        };
        let mut filings = Vec::new();
        let mut former: Vec<(u32, Placement)> = Vec::new();
        for (revision, Revision { bill, standing, .. }) in (0..).zip(&self.revisions) {
            let last = former.last().map(|(_, placement)| placement);
            let placement = match (standing, last) {
                (None, _) => break,
                (Some(Standing::Filed), _) => Placement { role: Role::Booked, bill: bill.clone() },
                (Some(Standing::SameBill { of }), _) => {
                    Placement { role: Role::Supporting(of.clone()), bill: bill.clone() }
                }
                (Some(_), Some(last)) => {
                    Placement { role: Role::Withdrawn, bill: last.bill.clone() }
                }
                (Some(_), None) => continue,
            };
            if last != Some(&placement) {
                filings.push(Filing {
                    record: original.record(),
                    revision,
                    rebuild: self.rebuilds_requested,
                    original,
                    origin: origin.clone(),
                    placement: placement.clone(),
                    former: former.clone(),
                    link: self.link(),
                });
                former.push((revision, placement));
            }
        }
        filings
    }
}
