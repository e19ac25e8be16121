//! What a destination is asked to hold, and the names of filed copies.

use crate::bill::Bill;
use crate::ids::RecordId;
use crate::media::Original;
use crate::record::Origin;
use crate::text::one_line;

/// With the rest of the name, stays under the 255 bytes that file systems allow.
const VENDOR_BYTES_MAX: usize = 100;

/// How a record stands in the books at one revision.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placement {
    pub role: Role,
    /// Has a vendor, a date, a currency and a total, except when supporting another record.
    pub bill: Bill,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Role {
    /// A copy and a ledger row.
    Booked,
    /// A copy and no row: the other record books this bill.
    Supporting(RecordId),
    /// Was in the books and is no longer. The copy is moved aside.
    Withdrawn,
}

/// One change to a record's place in the books.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Filing {
    pub record: RecordId,
    pub revision: u32,
    /// How many rebuilds have been asked for. A higher count tells a rebuild from a repeat.
    pub rebuild: u32,
    pub original: Original,
    pub origin: Origin,
    pub placement: Placement,
    /// Every earlier placement with its revision, oldest first.
    pub former: Vec<(u32, Placement)>,
    /// From an earlier destination (Drive's, say), or else the upload's permalink.
    pub link: Option<String>,
}

impl Placement {
    pub fn booked(&self) -> Option<&Bill> {
        (self.role == Role::Booked).then_some(&self.bill)
    }

    /// `["2026", "03"]`, or `["undated"]`.
    pub fn folders(&self) -> Vec<String> {
        match self.bill.date {
            Some(date) => vec![format!("{:04}", date.year()), format!("{:02}", date.month())],
            None => vec!["undated".to_owned()],
        }
    }

    /// `2026-03-04 Acme Gas 119.00 EUR <record>.pdf`, safe on every common file system.
    pub fn file_name(&self, original: &Original) -> String {
        let parts = [
            self.bill.date.map(|date| date.to_string()),
            self.bill.vendor.as_deref().map(safe_name).filter(|name| !name.is_empty()),
            self.bill.money().map(|money| money.to_string()),
            Some(format!("{}.{}", original.record(), original.media.extension())),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// `filed/2026/03/<name>`, or the same under `voided/`.
    pub fn path(&self, original: &Original) -> String {
        let root = if self.role == Role::Withdrawn { "voided" } else { "filed" };
        format!("{root}/{}/{}", self.folders().join("/"), self.file_name(original))
    }
}

impl Filing {
    pub fn path(&self) -> String {
        self.placement.path(&self.original)
    }

    /// Wherever a copy may be: the current path, then the former ones, newest first.
    pub fn paths(&self) -> Vec<String> {
        let former = self.former.iter().rev().map(|(_, placement)| placement.path(&self.original));
        let mut paths = vec![self.path()];
        for path in former {
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
        paths
    }
}

fn safe_name(vendor: &str) -> String {
    let reserved = ['/', '\\', ':', '*', '?', '"', '<', '>', '|'];
    let line = one_line(&vendor.replace(reserved, " "), usize::MAX);
    line[..line.floor_char_boundary(VENDOR_BYTES_MAX)].trim_matches([' ', '.']).to_owned()
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use rust_decimal::dec;

    use super::*;

    fn path(vendor: &str, role: Role) -> String {
        let bill = Bill {
            vendor: Some(vendor.into()),
            date: Some(date(2026, 3, 4)),
            currency: "EUR".parse().ok(),
            total: Some(dec!(119)),
            ..Bill::default()
        };
        let original = Original::of(b"%PDF-").unwrap();
        Placement { role, bill }.path(&original).replace(original.record().as_str(), "RECORD")
    }

    #[test]
    fn a_filed_copy_has_a_readable_name() {
        assert_eq!(
            path("Acme Gas", Role::Booked),
            "filed/2026/03/2026-03-04 Acme Gas 119.00 EUR RECORD.pdf"
        );
        assert_eq!(
            path("Café", Role::Withdrawn),
            "voided/2026/03/2026-03-04 Café 119.00 EUR RECORD.pdf"
        );
    }

    #[test]
    fn a_vendors_name_cannot_leave_its_folder_or_outgrow_a_file_name() {
        assert_eq!(
            path("../..\\x\n", Role::Booked),
            "filed/2026/03/2026-03-04 x 119.00 EUR RECORD.pdf"
        );
        assert!(path(&"東".repeat(200), Role::Booked).len() < 200);
    }
}
