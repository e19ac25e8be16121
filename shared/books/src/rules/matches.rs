//! The other records that may be the same cost as this one, and which has the better claim to it.

use docket_core::Fault;
use docket_core::bill::{Bill, Kind};

use docket_core::ids::RecordId;
use docket_core::journal::Journal;
use docket_core::money::Money;
use docket_core::reading::{Doubt, DoubtKind, Match, Relation};
use docket_core::record::Status;

use super::bill_keys;
use crate::document::Document;
use crate::record::{RecordState, Revision};
use crate::suppliers::Supplier;
use crate::suppliers::history::Sibling;
use crate::suppliers::outline::Outline;
use crate::suppliers::register::{Register, SupplierKeys, id_of_name};

/// More would not help a reviewer. Approving these brings up any others.
const MATCHES_SHOWN_MAX: usize = 5;
/// Records that stand for one another in a row. Real books have two or three.
const CHAIN_MAX: usize = 20;

/// Another record with a better claim to the cost.
pub struct Rival {
    pub id: RecordId,
    pub document: Document,
    relation: Relation,
    /// Completes "It has … as".
    shares: Option<&'static str>,
    pub is_of_the_supplier: bool,
}

/// Lists the record under the bill's keys, and then looks at the others there and at its `siblings`.
pub async fn rivals(
    journal: &Journal,
    id: &RecordId,
    record: &RecordState,
    bill: &Bill,
    keys: &SupplierKeys,
    siblings: &[Sibling],
) -> Result<Vec<Rival>, Fault> {
    let outline = Outline::of(bill);
    let listed = bill_keys::list(journal, id, record, bill).await?;
    let related = siblings.iter().filter(|it| outline.relation(&it.outline).is_some());
    let mut suspects: Vec<_> =
        related.map(|it| it.record.clone()).chain(listed.keys().cloned()).collect();
    suspects.sort();
    suspects.dedup();

    let mut rivals = Vec::<Rival>::new();
    for suspect in suspects {
        if rivals.len() == MATCHES_SHOWN_MAX || record.was_cleared_of(&suspect) {
            continue;
        }
        let document = journal.load::<Document>(&suspect).await?.facts;
        let (other, sibling) = (&document.record, siblings.iter().find(|it| it.record == suspect));
        let listed = listed.get(&suspect).copied();
        // A rule may yet rename a reading that is being checked, so its entries are taken on trust.
        let (shares, relation) = match other.status().and(other.bill()) {
            None => (listed.map(|it| it.0), sibling.and_then(|it| outline.relation(&it.outline))),
            Some(theirs) => {
                let shares = bill_keys::shared_with(bill, record.vendor_as_read(), other);
                let is_one = shares.is_some()
                    || sibling.is_some() && is_one_supplier(journal, record, bill, other).await?;
                (shares, outline.relation(&Outline::of(theirs)).filter(|_| is_one))
            }
        };
        if shares.is_none() && relation.is_none()
            || is_credited(journal, relation, &outline, sibling, siblings).await?
        {
            continue;
        }
        let mut is_earlier =
            listed.is_some_and(|it| it.1) || sibling.is_some_and(|it| it.is_earlier);
        let are_new = record.current_revision() == 0 && other.current_revision() == 0;
        if are_new && !other.is_bound_for_the_books() {
            let first = first_listed(journal, record, bill, keys, [id, &suspect]).await?;
            is_earlier = first.map_or(is_earlier, |first| first != *id);
        }
        let mut rival = Rival {
            id: suspect,
            document,
            relation: relation.unwrap_or_default(),
            shares,
            is_of_the_supplier: sibling.is_some(),
        };
        // A bill that was replaced lives on in its successor.
        for _ in 0..CHAIN_MAX {
            let Some(successor) = rival.document.record.replaced_by() else { break };
            let document = journal.load::<Document>(&successor).await?.facts;
            rival = Rival {
                id: successor,
                document,
                relation: Relation::Replacement,
                shares: None,
                is_of_the_supplier: false,
            };
        }
        let is_known = rival.id == *id
            || record.was_cleared_of(&rival.id)
            || rivals.iter().any(|it| it.id == rival.id);
        if !is_known && gives_way(id, record, &rival.document.record, is_earlier) {
            rivals.push(rival);
        }
    }
    Ok(rivals)
}

/// Two bills that race can each be first on one of the lists that they join, and would then wait for
/// each other. So both go by the first list that shows them to be rivals.
async fn first_listed(
    journal: &Journal,
    record: &RecordState,
    bill: &Bill,
    keys: &SupplierKeys,
    both: [&RecordId; 2],
) -> Result<Option<RecordId>, Fault> {
    // An earlier attempt may have listed it before a rule renamed it.
    let as_read = record.reading.as_ref().and_then(|it| id_of_name(it.bill.vendor.as_ref()?));
    let as_read = as_read.filter(|it| Some(it) != keys.name.as_ref());
    for supplier in [&keys.tax_id, &as_read, &keys.name].into_iter().flatten() {
        let mut bills = journal.load::<Supplier>(supplier).await?.facts.bills;
        bills.retain(|it| both.contains(&&it.record));
        if let [first, second] = &bills[..]
            && first.outline.relation(&second.outline).is_some()
        {
            return Ok(Some(first.record.clone()));
        }
    }
    bill_keys::first_of(journal, record, bill, both).await
}

/// Whether a booked credit note has cancelled the original, which its replacement then leaves alone.
async fn is_credited(
    journal: &Journal,
    relation: Option<Relation>,
    ours: &Outline,
    other: Option<&Sibling>,
    siblings: &[Sibling],
) -> Result<bool, Fault> {
    let original = match (relation, other) {
        (Some(Relation::Original), Some(other)) => &other.outline,
        (Some(Relation::Replacement), _) => ours,
        _ => return Ok(false),
    };
    for credit in siblings.iter().filter(|it| it.outline.cancels(original)) {
        if journal.load::<Document>(&credit.record).await?.facts.record.booked().is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A credit for an invoice that has been replaced would take its cost off twice.
pub async fn credits_what_left(
    journal: &Journal,
    bill: &Bill,
    siblings: &[Sibling],
) -> Result<Option<Doubt>, Fault> {
    for original in siblings.iter().filter(|it| Outline::of(bill).cancels(&it.outline)) {
        if let Some(successor) =
            journal.load::<Document>(&original.record).await?.facts.record.replaced_by()
        {
            let text = format!(
                "It cancels {}, which left the books when {successor} replaced it. Reject it, or it counts twice.",
                original.record
            );
            return Ok(Some(Doubt::new(DoubtKind::Unusual, text)));
        }
    }
    Ok(None)
}

/// Whether `record` must wait for a person because of `other`, which looks like the same cost.
fn gives_way(id: &RecordId, record: &RecordState, other: &RecordState, is_earlier: bool) -> bool {
    if other.is_bound_for_the_books() {
        // "File anyway" on the other holds for as long as this one stays booked.
        return !(record.booked().is_some() && other.was_cleared_of(id));
    }
    other.claims_its_bill()
        && match record.revisions.last().and_then(Revision::action) {
            None => is_earlier,
            // A person's word outranks a copy that only waits, and that will meet this one when it
            // is approved. A copy that is being checked may have looked already.
            Some(action) if action.files() => is_earlier && other.status().is_none(),
            Some(_) => true,
        }
}

async fn is_one_supplier(
    journal: &Journal,
    record: &RecordState,
    bill: &Bill,
    other: &RecordState,
) -> Result<bool, Fault> {
    let (mut register, mut roots) = (Register::new(journal), [Vec::new(), Vec::new()]);
    for ((record, bill), roots) in
        [(record, Some(bill)), (other, other.bill())].into_iter().zip(&mut roots)
    {
        let keys = bill
            .map(|bill| SupplierKeys::of(bill, record.reading.as_ref(), None))
            .unwrap_or_default();
        for id in keys.iter() {
            roots.push(register.root(id).await?);
        }
    }
    Ok(roots[0].iter().any(|root| roots[1].contains(root)))
}

/// By their current revisions.
pub async fn may_be_one_cost(
    journal: &Journal,
    one: &RecordState,
    other: &RecordState,
) -> Result<bool, Fault> {
    let (Some(ours), Some(theirs)) = (one.bill(), other.bill()) else { return Ok(false) };
    // It may be related only through a bill that the other has replaced.
    let shown = one.revisions.iter().rev().find_map(|it| it.status.as_ref()).zip(other.original);
    let is_succeeded = shown.is_some_and(|(status, it)| {
        status.relation_to(&it.record()) == Some(Relation::Replacement)
    });
    Ok(bill_keys::shared_with(ours, one.vendor_as_read(), other).is_some()
        || (is_succeeded || Outline::of(ours).relation(&Outline::of(theirs)).is_some())
            && is_one_supplier(journal, one, ours, other).await?)
}

/// Of two papers for one sum, whether this is the one to book: it shows the tax, or is the invoice.
pub fn is_better_evidence(bill: &Bill, other: &Bill) -> bool {
    let merit = |it: &Bill| (it.shows_tax(), it.kind == Kind::Invoice);
    let is_invoice_of = (bill.kind, other.kind) == (Kind::Invoice, Kind::Receipt);
    let size = |it: &Bill| it.total.map(|total| total.abs());
    // A receipt may be for part of an invoice, which must then not be booked in its place.
    let is_whole = bill.money() == other.money() && merit(bill) > merit(other)
        || is_invoice_of && size(bill) > size(other);
    is_whole && bill.currency == other.currency && bill.missing_essentials().is_empty()
}

/// The record that stands for the bill of `id`: itself, or the one that it is kept as a copy of.
pub async fn standing_for(
    journal: &Journal,
    id: &RecordId,
) -> Result<(RecordId, RecordState), Fault> {
    let mut last = (id.clone(), journal.load::<Document>(id).await?.facts.record);
    for _ in 0..CHAIN_MAX {
        let Some(Status::SameBill { of }) = last.1.status() else { break };
        last = (of.clone(), journal.load::<Document>(of).await?.facts.record);
    }
    Ok(last)
}

/// The record that stands for `other`, or why the match that a person was shown no longer holds.
pub async fn still_matches(
    journal: &Journal,
    record: &RecordState,
    other: &RecordId,
) -> Result<Result<(RecordId, RecordState), String>, Fault> {
    let (id, standing) = standing_for(journal, other).await?;
    Ok(if !standing.claims_its_bill() {
        Err(format!("{other} has left the books, so it cannot stand for this bill."))
    } else if standing.original == record.original
        || !may_be_one_cost(journal, record, &standing).await?
    {
        Err(has_changed(other))
    } else {
        Ok((id, standing))
    })
}

pub fn has_changed(other: &RecordId) -> String {
    format!("{other} has changed since it was matched. Look at both again before you decide.")
}

impl Rival {
    pub fn doubt(&self, bill: &Bill) -> Doubt {
        let theirs = self.document.record.bill().cloned().unwrap_or_default();
        let state = match self.document.record.status() {
            Some(Status::Filed) => "is filed",
            Some(_) => "waits for review",
            None => "arrived at the same time",
        };
        let other = format!("{} ({}), which {state}", self.id, theirs.describe());
        let text = match (self.relation, self.shares) {
            (Relation::Copy | Relation::Receipt, Some(shares)) => {
                format!("It has {shares} as {other}.")
            }
            (Relation::Copy, None) => format!("It has the same supplier and number as {other}."),
            (Relation::Receipt, None) => {
                format!("It may be one cost with {other}: an invoice and its receipt.")
            }
            (Relation::Original, _) => format!("It says that it replaces {other}."),
            (Relation::Replacement, _) => {
                format!("It, or the bill that it belongs to, is replaced by {other}.")
            }
            (Relation::FinalInvoice, _) => format!("It is a deposit that is counted in {other}."),
            (Relation::Deposit, _) => {
                let rest = bill.currency.zip(bill.total).map(|(currency, total)| {
                    Money::new(
                        total - bill.paid_before().max(theirs.total.unwrap_or_default()),
                        currency,
                    )
                });
                let rest = rest
                    .map(|rest| format!(", or correct this one to the rest, {rest}, with its tax"));
                format!(
                    "Its total may count in the deposit {other}. Replace that with this one{}.",
                    rest.unwrap_or_default()
                )
            }
        };
        let matched =
            Match { record: self.id.clone(), link: self.document.link(), relation: self.relation };
        Doubt { matched: Some(matched), ..Doubt::new(DoubtKind::NearDuplicate, text) }
    }
}
