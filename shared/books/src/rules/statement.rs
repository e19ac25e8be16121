//! A supplier's statement books nothing, but it tells which invoices the books lack.

use docket_core::Fault;
use docket_core::ids::RecordId;
use docket_core::names::same_number;
use docket_core::reading::{ListedInvoice, Reading};

use super::bill_keys;
use crate::suppliers::register::{Register, SupplierKeys};

/// More would not fit in a reply.
const NAMED_MAX: usize = 20;

/// A sentence about the invoices that the reading lists, if it lists any.
pub async fn lacking(
    register: &mut Register<'_>,
    id: &RecordId,
    keys: &SupplierKeys,
    reading: &Reading,
) -> Result<Option<String>, Fault> {
    let Some(vendor) = reading.bill.vendor.as_ref().filter(|_| !reading.listed.is_empty()) else {
        return Ok(None);
    };
    let (siblings, mut lacking) = (register.siblings(keys, id).await?, Vec::new());
    for ListedInvoice { number, amount } in &reading.listed {
        let is_known =
            siblings.iter().flat_map(|it| &it.outline.number).any(|it| same_number(it, number))
                || !bill_keys::invoices(register.journal, vendor, number).await?.is_empty();
        lacking.extend((!is_known).then(|| format!("{number} for {amount}")));
    }
    let more = lacking.len().saturating_sub(NAMED_MAX);
    lacking.truncate(NAMED_MAX);
    lacking.extend((more > 0).then(|| format!("and {more} more")));
    Ok(Some(match lacking.is_empty() {
        true => "Docket has every invoice on it.".to_owned(),
        false => {
            format!("These invoices on it are missing from the books: {}.", lacking.join(", "))
        }
    }))
}
