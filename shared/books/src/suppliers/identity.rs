//! Which names and tax ids are one supplier. Only a filed bill or a person settles that.

use docket_core::Fault;
use docket_core::bill::Bill;
use docket_core::decision::{Cause, Denial};
use docket_core::ids::SupplierId;
use docket_core::names::vendors_clearly_differ;
use docket_core::upload::Person;

use super::register::{Register, SupplierKeys, tax_key};
use super::{Supplier, SupplierEvent};

/// How far OCR may take a tax id from itself.
const TAX_ID_SLIPS_MAX: usize = 1;

impl Register<'_> {
    /// Enters the name and the tax id of a bill that is being filed. A repeat changes nothing.
    pub async fn establish(&mut self, keys: &SupplierKeys, bill: &Bill) -> Result<(), Fault> {
        let (Some(by_name), Some(name)) = (&keys.name, &bill.vendor) else { return Ok(()) };
        let (Some(by_tax_id), Some(tax_id)) = (&keys.tax_id, &bill.vendor_tax_id) else {
            return self.found(by_name, name, None, None).await;
        };
        let root = self.root(by_tax_id).await?;
        // A name that is nothing like the supplier's may be a misread line, such as a town.
        if self.get(&root).await?.name.as_ref().is_none_or(|it| !vendors_clearly_differ(it, name)) {
            self.found(by_name, name, None, Some(root)).await?;
        }
        if self.get(by_tax_id).await?.name.is_some() {
            return Ok(());
        }
        let family = self.family(by_name).await?;
        let is_alike = |known: &String| {
            let keys = tax_key(known).zip(tax_key(tax_id));
            keys.is_some_and(|(one, other)| strsim::levenshtein(&one, &other) <= TAX_ID_SLIPS_MAX)
        };
        let known: Vec<_> = family.iter().filter_map(|(_, it)| it.tax_id.as_ref()).collect();
        let is_namesake = !known.is_empty() && !known.into_iter().any(is_alike);
        let whole = Some(family[0].0.clone()).filter(|root| root != by_tax_id && !is_namesake);
        self.found(by_tax_id, name, Some(tax_id), whole).await
    }

    async fn found(
        &mut self,
        id: &SupplierId,
        name: &str,
        tax_id: Option<&String>,
        part_of: Option<SupplierId>,
    ) -> Result<(), Fault> {
        if self.get(id).await?.name.is_some() {
            return Ok(());
        }
        if let Some(whole) = &part_of {
            self.expect_part(whole, id).await?;
        }
        let (name, tax_id) = (name.to_owned(), tax_id.cloned());
        let founded = SupplierEvent::Founded { name, tax_id, part_of };
        self.append_if(id, |it| it.name.is_none().then(|| founded.clone())).await.map(drop)
    }

    async fn expect_part(&mut self, whole: &SupplierId, part: &SupplierId) -> Result<(), Fault> {
        let expect = |it: &Supplier| {
            (!it.parts.contains(part)).then(|| SupplierEvent::PartExpected { part: part.clone() })
        };
        self.append_if(whole, expect).await.map(drop)
    }

    pub async fn merge(
        &mut self,
        part: &SupplierId,
        into: &SupplierId,
        by: &Person,
    ) -> Result<Result<(), Denial>, Fault> {
        let (part, into) = (self.root(part).await?, self.root(into).await?);
        if part == into {
            return Ok(Err(Cause::Conflict.because("They are one supplier already.")));
        }
        self.expect_part(&into, &part).await?;
        let merged = |into| SupplierEvent::Merged { into, by: by.clone() };
        let merge = |it: &Supplier| it.part_of.is_none().then(|| merged(Some(into.clone())));
        let is_ours = self.append_if(&part, merge).await?;
        // Two people may have merged each into the other. One of the two merges then gives way.
        let path = Register::new(self.journal).path(&part).await?;
        let is_loop = path.contains(&into)
            && self.journal.load::<Supplier>(&path[path.len() - 1]).await?.facts.part_of.is_some();
        if is_loop && let Some(root) = path.last() {
            Register::new(self.journal)
                .append_if(root, |it| it.part_of.as_ref().map(|_| merged(None)))
                .await?;
        }
        let reason = "Someone else has just merged one of them. Look at both again.";
        Ok(is_ours.then_some(()).ok_or_else(|| Cause::Conflict.because(reason)))
    }

    /// Undoes a person's merge of this stream or, with none, Docket's own. False if it stood alone.
    pub async fn part(&mut self, id: &SupplierId, by: &Person) -> Result<bool, Fault> {
        let mut target = id.clone();
        for step in self.path(id).await? {
            if self.get(&step).await?.is_merged {
                target = step;
                break;
            }
        }
        let undo = |it: &Supplier| {
            it.part_of.as_ref().map(|_| SupplierEvent::Merged { into: None, by: by.clone() })
        };
        self.append_if(&target, undo).await
    }
}
