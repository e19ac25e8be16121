//! What corrections teach, and what a new bill is given of it.

use docket_core::Fault;
use docket_core::bill::{Bill, Field};
use docket_core::decision::Action;
use docket_core::ids::RecordId;
use docket_core::journal::Journal;
use docket_core::reading::{Doubt, DoubtKind, Reading};
use docket_core::record::Decided;

use super::familiar;
use crate::lessons::Lessons;
use crate::record::RecordState;
use crate::suppliers::learning::Renaming;
use crate::suppliers::register::{Register, SupplierKeys};

/// What the books make of a reading, before the rules.
#[derive(Default)]
pub struct HistoryFindings {
    pub doubt: Option<Doubt>,
    /// Fields whose doubts the supplier's history has answered.
    pub confirmed: Vec<Field>,
}

/// Also returns a note of each thing that it changed or confirmed.
pub async fn apply(
    journal: &Journal,
    id: &RecordId,
    reading: &Reading,
    bill: &mut Bill,
    own_tax_id: Option<&str>,
) -> Result<(Vec<String>, HistoryFindings), Fault> {
    let (mut register, mut notes) = (Register::new(journal), Vec::new());
    let mut findings = HistoryFindings::default();
    // The name comes first, so that a category follows the supplier under all its spellings.
    match register.renaming(reading).await? {
        Some(Renaming::To { name, note }) => (bill.vendor, notes) = (Some(name), vec![note]),
        Some(Renaming::Doubted(found)) => findings.doubt = Some(found),
        None => {}
    }
    if findings.doubt.is_none() {
        let keys = SupplierKeys::of(bill, Some(reading), own_tax_id);
        for (field, note) in familiar::confirm(&mut register, reading, &keys, bill).await? {
            findings.confirmed.push(field);
            notes.push(note);
        }
    }
    let keys = SupplierKeys::of(bill, Some(reading), own_tax_id);
    notes.extend(register.apply_defaults(&keys, &reading.bill, bill).await?);
    if bill.category.is_none() {
        let siblings = register.siblings(&keys, id).await?;
        let (category, source) = match siblings.into_iter().rev().find_map(|it| it.outline.category)
        {
            Some(usual) => (Some(usual), "this supplier's other bills"),
            None => (Lessons::load(journal).await?.category_for(reading).cloned(), "bills like it"),
        };
        notes.extend(
            category.as_ref().map(|it| format!("The category, {it}, is that of {source}.")),
        );
        bill.category = category;
    }
    Ok((notes, findings))
}

/// Remembers what the current revision changed, if it is a correction. Returns a note of each rule.
pub async fn learn(
    journal: &Journal,
    record: &RecordState,
    decided: &Decided,
    own_tax_id: Option<&str>,
) -> Result<Vec<String>, Fault> {
    let (Some(reading), [.., before, after]) = (&record.reading, &record.revisions[..]) else {
        return Ok(Vec::new());
    };
    // A sender's rule would change other people's bills.
    if decided.as_sender || !matches!(decided.action, Action::Correct { .. }) {
        return Ok(Vec::new());
    }
    let (mut register, mut notes) = (Register::new(journal), Vec::new());
    let (before, after, teacher) = (&before.bill, &after.bill, (&decided.by, decided.at));
    let keys = SupplierKeys::of(after, Some(reading), own_tax_id);
    // Where the file holds several bills, the name as read may well be right for another of them.
    let is_mixed = reading.doubts.iter().any(|doubt| doubt.kind == DoubtKind::SeveralBills);
    if after.vendor != before.vendor && !is_mixed {
        notes.extend(register.learn_name(&reading.bill, after, &keys, teacher).await?);
    }
    if after.category != before.category
        && let Some(root) = register.supplier_of(&keys).await?
    {
        register.learn_category(&root, after, teacher).await?;
        if let Some((category, vendor)) = after.category.as_ref().zip(after.vendor.as_ref()) {
            Lessons::teach(journal, reading, category).await?;
            notes.push(format!("Docket learned a rule: bills from {vendor} go under {category}."));
        }
    }
    Ok(notes)
}
