//! Learning a supplier's name and category from corrections, and applying them.

use docket_core::Fault;
use docket_core::bill::{Bill, Field};
use docket_core::ids::SupplierId;
use docket_core::names::{Likeness, bare_name, likeness, same_company};
use docket_core::reading::{Doubt, DoubtKind, Reading};
use docket_core::tax::ChosenTreatment;
use docket_core::text::{comparable_words, fold};
use docket_core::upload::Person;
use jiff::Timestamp;

use super::register::{Register, SupplierKeys, id_of_name, tax_key};
use super::{Supplier, SupplierEvent, VendorRule};

/// What a learned name means for a bill that is read under the old one.
pub enum Renaming {
    To {
        name: String,
        note: String,
    },
    /// Nothing shows that it is the same supplier.
    Doubted(Doubt),
}

/// Who changes a rule, and when.
pub type Teacher<'a> = (&'a Person, Timestamp);

impl VendorRule {
    /// `None` unless both have a tax id.
    fn shares_tax_id(&self, bill: &Bill) -> Option<bool> {
        Some(tax_key(self.tax_id.as_ref()?)? == tax_key(bill.vendor_tax_id.as_ref()?)?)
    }
}

/// Whether the name as read stands for one company, and is not any word from the top of a page.
fn identifies(read: &str, name: &str) -> bool {
    let has_legal_form = bare_name(read) != fold(read);
    let is_lone_word_of_it =
        comparable_words(read).len() == 1 && likeness(read, name) == Likeness::Fuller;
    has_legal_form || likeness(read, name) >= Likeness::Possible && !is_lone_word_of_it
}

impl Register<'_> {
    async fn rule_at(&mut self, id: &SupplierId, bill: &Bill) -> Result<Option<VendorRule>, Fault> {
        Ok(self.get(id).await?.rule.clone().filter(|rule| rule.shares_tax_id(bill) != Some(false)))
    }

    pub async fn renaming(&mut self, reading: &Reading) -> Result<Option<Renaming>, Fault> {
        let bill = &reading.bill;
        let Some((read, id)) = bill.vendor.as_ref().and_then(|it| Some((it, id_of_name(it)?)))
        else {
            return Ok(None);
        };
        let Some((name, rule)) =
            self.rule_at(&id, bill).await?.and_then(|it| Some((it.rename_to.clone()?, it)))
        else {
            return Ok(None);
        };
        let rivals = reading.candidates.get(&Field::Vendor).into_iter().flatten().skip(1);
        let mut printed = rivals.map(|it| &it.value).chain(&bill.trading_name);
        let is_the_same = rule.shares_tax_id(bill) == Some(true)
            || rule.iban.is_some() && rule.iban == bill.iban
            || printed.any(|it| it != read && same_company(it, &name))
            || identifies(read, &name);
        let by = rule.by;
        Ok(Some(if is_the_same {
            let note = format!("It was read as \"{read}\", and named by a rule that {by} taught.");
            Renaming::To { name, note }
        } else {
            let text = format!(
                "Another bill that was read as \"{read}\" turned out to be from someone else. Check the vendor."
            );
            Renaming::Doubted(Doubt::new(DoubtKind::Unconfirmed, text).about(Field::Vendor))
        }))
    }

    /// Gives a new bill its supplier's category and tax treatment. Returns a note of each.
    pub async fn apply_defaults(
        &mut self,
        keys: &SupplierKeys,
        read: &Bill,
        bill: &mut Bill,
    ) -> Result<Vec<String>, Fault> {
        let Some(root) = self.supplier_of(keys).await? else { return Ok(Vec::new()) };
        let (family, mut notes) = (self.family(&root).await?, Vec::new());
        let mut rules: Vec<_> = family.iter().filter_map(|(_, it)| it.rule.clone()).collect();
        for id in keys.name.iter().cloned().chain(read.vendor.as_deref().and_then(id_of_name)) {
            rules.extend(
                self.rule_at(&id, bill)
                    .await?
                    .filter(|it| it.rename_to.is_none() || it.rename_to == bill.vendor),
            );
        }
        if let Some((category, by)) = rules.into_iter().find_map(|it| Some((it.category?, it.by))) {
            notes.push(format!("The category, {category}, comes from a rule that {by} taught."));
            bill.category = Some(category);
        }
        if let Some(treatment) = family.iter().find_map(|(_, it)| it.treatment) {
            notes.push(format!(
                "The tax treatment, {}, is this supplier's default.",
                treatment.name()
            ));
            bill.treatments = vec![ChosenTreatment { percent: None, treatment }];
        }
        Ok(notes)
    }

    /// Remembers that `read` was corrected to `corrected`. Returns a note if that makes a rule.
    pub async fn learn_name(
        &mut self,
        read: &Bill,
        corrected: &Bill,
        keys: &SupplierKeys,
        teacher: Teacher<'_>,
    ) -> Result<Option<String>, Fault> {
        let (Some(old), Some(new)) = (&read.vendor, &corrected.vendor) else { return Ok(None) };
        let Some(id) = id_of_name(old) else { return Ok(None) };
        let name = Some(new.clone()).filter(|new| new != old);
        self.amend_rule(&id, read, teacher, |rule| rule.rename_to.clone_from(&name)).await?;
        if let Some(by_tax_id) = &keys.tax_id {
            // The tax id proves the supplier, so it was only named wrongly. That name is no alias.
            let (root, by) = (self.root(by_tax_id).await?, teacher.0);
            let rename = |it: &Supplier| {
                (it.name.as_ref() == Some(old))
                    .then(|| SupplierEvent::Renamed { name: new.clone(), by: by.clone() })
            };
            if self.append_if(&root, rename).await? && !identifies(old, new) && root != id {
                let part = |it: &Supplier| {
                    it.part_of
                        .as_ref()
                        .map(|_| SupplierEvent::Merged { into: None, by: by.clone() })
                };
                self.append_if(&id, part).await?;
            }
        }
        Ok(name.map(|new| match identifies(old, &new) {
            true => format!("Docket learned a rule: bills read as \"{old}\" are filed as \"{new}\"."),
            false => format!("Docket learned a rule: bills read as \"{old}\" are filed as \"{new}\" where something else shows that they are from it."),
        }))
    }

    /// Sets the category of the supplier of `like`, whose root is `root`.
    pub async fn learn_category(
        &mut self,
        root: &SupplierId,
        like: &Bill,
        teacher: Teacher<'_>,
    ) -> Result<(), Fault> {
        for (id, supplier) in self.family(root).await? {
            if id == *root || supplier.rule.is_some_and(|rule| rule.category.is_some()) {
                let category = like.category.clone().filter(|_| id == *root);
                self.amend_rule(&id, like, teacher, |rule| rule.category.clone_from(&category))
                    .await?;
            }
        }
        Ok(())
    }

    async fn amend_rule(
        &mut self,
        id: &SupplierId,
        bill: &Bill,
        (by, at): Teacher<'_>,
        amend: impl Fn(&mut VendorRule) + Sync,
    ) -> Result<(), Fault> {
        let (Some(vendor), now) = (&bill.vendor, self.journal.now()) else { return Ok(()) };
        let decide = |supplier: &Supplier| {
            let old = supplier.rule.clone();
            let mut rule = VendorRule {
                vendor: old.as_ref().map_or(vendor, |old| &old.vendor).clone(),
                rename_to: old.as_ref().and_then(|old| old.rename_to.clone()),
                category: old.and_then(|old| old.category),
                tax_id: bill.vendor_tax_id.clone(),
                iban: bill.iban.clone(),
                by: by.clone(),
                at,
            };
            amend(&mut rule);
            // A time that has not come yet was taken from a wrong clock.
            let is_stale =
                supplier.rule_changed_at.is_some_and(|changed| at < changed && changed <= now);
            (!is_stale && supplier.rule.as_ref() != Some(&rule))
                .then_some(SupplierEvent::Learned { rule })
        };
        self.append_if(id, decide).await.map(drop)
    }
}
