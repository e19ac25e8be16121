//! Finding a bill's supplier among the streams.

use std::collections::BTreeMap;

use docket_core::Fault;
use docket_core::bill::Bill;
use docket_core::ids::{SupplierId, hashed_key};
use docket_core::journal::{Journal, State};
use docket_core::names::vendor_key;
use docket_core::reading::{DoubtKind, Reading};
use docket_core::text::fold;

use super::{Supplier, SupplierEvent};

/// Names and tax ids of one supplier. It also ends a loop that racing merges have made.
const FAMILY_MAX: usize = 64;
/// The fewest that any country's has.
const TAX_ID_DIGITS_MIN: usize = 7;

pub fn id_of_name(name: &str) -> Option<SupplierId> {
    Some(SupplierId::new(hashed_key([vendor_key(name)?.as_str()])))
}

/// Without the country, which some bills print and others leave out.
pub fn tax_key(tax_id: &str) -> Option<String> {
    let key = fold(tax_id).trim_start_matches(char::is_alphabetic).to_owned();
    let digits = key.bytes().filter(u8::is_ascii_digit);
    // Programs fill a required field with one digit over and over.
    let is_real =
        digits.clone().count() >= TAX_ID_DIGITS_MIN && digits.clone().min() != digits.max();
    is_real.then_some(key)
}

pub fn id_of_tax_id(tax_id: &str) -> Option<SupplierId> {
    Some(SupplierId::new(hashed_key(["tax", tax_key(tax_id)?.as_str()])))
}

/// The streams that one bill joins.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SupplierKeys {
    pub name: Option<SupplierId>,
    pub tax_id: Option<SupplierId>,
}

impl SupplierKeys {
    pub fn of(bill: &Bill, reading: Option<&Reading>, own_tax_id: Option<&str>) -> Self {
        // In a file of several bills, the tax id may be any of theirs.
        let is_mixed =
            reading.iter().flat_map(|it| &it.doubts).any(|it| it.kind == DoubtKind::SeveralBills);
        let tax_id = bill.vendor_tax_id.as_deref().and_then(id_of_tax_id);
        Self {
            name: bill.vendor.as_deref().and_then(id_of_name),
            tax_id: tax_id
                .filter(|id| !is_mixed && Some(id) != own_tax_id.and_then(id_of_tax_id).as_ref()),
        }
    }

    /// The one that says whose bill it is comes first.
    pub fn iter(&self) -> impl Iterator<Item = &SupplierId> {
        self.tax_id.iter().chain(&self.name)
    }
}

/// The suppliers' streams, each read once.
pub struct Register<'a> {
    pub journal: &'a Journal,
    seen: BTreeMap<SupplierId, State<Supplier>>,
}

impl<'a> Register<'a> {
    pub fn new(journal: &'a Journal) -> Self {
        Self { journal, seen: BTreeMap::new() }
    }

    pub async fn state(&mut self, id: &SupplierId) -> Result<&State<Supplier>, Fault> {
        if !self.seen.contains_key(id) {
            self.seen.insert(id.clone(), self.journal.load(id).await?);
        }
        Ok(&self.seen[id])
    }

    pub async fn get(&mut self, id: &SupplierId) -> Result<&Supplier, Fault> {
        Ok(&self.state(id).await?.facts)
    }

    pub async fn update<T: Send>(
        &mut self,
        id: &SupplierId,
        decide: impl FnMut(&State<Supplier>) -> (Vec<SupplierEvent>, T) + Send,
    ) -> Result<T, Fault> {
        let seen = self.state(id).await?.clone();
        let (state, answer) = self.journal.update_from(id, seen, decide).await?;
        self.seen.insert(id.clone(), state);
        Ok(answer)
    }

    /// Says whether there was an event.
    pub async fn append_if(
        &mut self,
        id: &SupplierId,
        mut decide: impl FnMut(&Supplier) -> Option<SupplierEvent> + Send,
    ) -> Result<bool, Fault> {
        let decide = move |state: &State<Supplier>| {
            let events = Vec::from_iter(decide(&state.facts));
            let is_any = !events.is_empty();
            (events, is_any)
        };
        self.update(id, decide).await
    }

    /// From the stream up to its root.
    pub async fn path(&mut self, id: &SupplierId) -> Result<Vec<SupplierId>, Fault> {
        let mut path = vec![id.clone()];
        while let Some(next) = self.get(&path[path.len() - 1]).await?.part_of.clone() {
            if let Some(start) = path.iter().position(|it| *it == next) {
                path[start..].sort();
                break;
            }
            path.push(next);
        }
        Ok(path)
    }

    pub async fn root(&mut self, id: &SupplierId) -> Result<SupplierId, Fault> {
        Ok(self.path(id).await?.pop().unwrap_or_else(|| id.clone()))
    }

    /// Every stream of the supplier, its root first.
    pub async fn family(&mut self, id: &SupplierId) -> Result<Vec<(SupplierId, Supplier)>, Fault> {
        // The root may have been read before it listed the stream that led to it.
        let mut family = Vec::new();
        for id in self.path(id).await?.into_iter().rev() {
            let supplier = self.get(&id).await?.clone();
            family.push((id, supplier));
        }
        let mut next = 0;
        while let Some((whole, supplier)) = family.get(next).filter(|_| family.len() < FAMILY_MAX) {
            let whole = Some(whole.clone());
            for id in supplier.parts.clone() {
                let part = self.get(&id).await?;
                if part.part_of == whole && family.iter().all(|(known, _)| *known != id) {
                    family.push((id, part.clone()));
                }
            }
            next += 1;
        }
        Ok(family)
    }

    /// The root of the bill's supplier: by its tax id if a filed bill has had that, or else by name.
    pub async fn supplier_of(&mut self, keys: &SupplierKeys) -> Result<Option<SupplierId>, Fault> {
        for id in keys.iter() {
            if self.get(id).await?.name.is_some() {
                return self.root(id).await.map(Some);
            }
        }
        Ok(keys.iter().next().cloned())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use docket_testkit::{ManualClock, MemoryJournal, SeededEntropy};

    use super::*;

    #[tokio::test]
    async fn a_stream_is_in_its_own_family_though_its_root_was_read_before_they_were_joined() {
        let (store, clock) = (Arc::new(MemoryJournal::default()), Arc::new(ManualClock::default()));
        let journal = Journal::new(store, clock, Arc::new(SeededEntropy::new(1)));
        let (vendor, vendor_tax_id) = (Some("Acme Gas".into()), Some("DE136695976".into()));
        let bill = Bill { vendor, vendor_tax_id, ..Bill::default() };
        let keys = SupplierKeys::of(&bill, None, None);
        let (name, tax_id) = keys.name.clone().zip(keys.tax_id.clone()).unwrap();

        let mut slower = Register::new(&journal);
        slower.get(&tax_id).await.unwrap();
        Register::new(&journal).establish(&keys, &bill).await.unwrap();

        let family = slower.family(&name).await.unwrap();
        assert_eq!(Vec::from_iter(family.into_iter().map(|(id, _)| id)), [tax_id, name]);
    }
}
