//! The supplier register, and the rules that corrections have taught.

use docket_core::Fault;
use docket_core::bill::{Bill, FIELD_CHARS_MAX};
use docket_core::decision::Cause;
use docket_core::ids::{RecordId, SupplierId};
use docket_core::names::same_company;
use docket_core::record::{Record, Status};
use docket_core::tax::Treatment;
use docket_core::text::one_line;
use serde::Serialize;

use super::{Actor, Books, Error};
use crate::record::RecordState;
use crate::suppliers::accounts::AccountCheck;
use crate::suppliers::outline::Outline;
use crate::suppliers::register::{Register, SupplierKeys, id_of_name, id_of_tax_id};
use crate::suppliers::{ListedBill, Supplier, SupplierEvent, VendorRule};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SupplierView {
    pub supplier: SupplierId,
    pub name: String,
    /// Its other names on bills.
    pub aliases: Vec<String>,
    /// Its names on bank statements.
    pub bank_names: Vec<String>,
    pub tax_ids: Vec<String>,
    /// Every account that a bill has been filed with.
    pub accounts: Vec<String>,
    pub category: Option<String>,
    pub treatment: Option<Treatment>,
    #[serde(skip)]
    listed: Vec<RecordId>,
}

#[derive(Debug)]
pub struct SupplierHistory {
    /// The latest, newest first.
    pub bills: Vec<Record>,
    /// About costs that may be booked twice.
    pub warnings: Vec<String>,
}

/// As typed. Blank text clears a default.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SupplierChanges {
    pub name: Option<String>,
    pub category: Option<String>,
    pub treatment: Option<String>,
    pub forget_bank_name: Option<String>,
}

async fn view(register: &mut Register<'_>, id: &SupplierId) -> Result<Option<SupplierView>, Fault> {
    let family = register.family(id).await?;
    let Some(name) = family[0].1.name.clone() else { return Ok(None) };
    let gather = |part: fn(&Supplier) -> Vec<String>| {
        let mut all: Vec<_> =
            family.iter().flat_map(|(_, it)| part(it)).filter(|it| *it != name).collect();
        all.sort();
        all.dedup();
        all
    };
    let mut listed: Vec<_> =
        family.iter().flat_map(|(_, it)| &it.bills).map(|it| it.record.clone()).collect();
    listed.sort();
    listed.dedup();
    Ok(Some(SupplierView {
        supplier: family[0].0.clone(),
        aliases: gather(|it| Vec::from_iter(it.name.clone())),
        bank_names: gather(|it| it.bank_names.clone()),
        tax_ids: gather(|it| Vec::from_iter(it.tax_id.clone())),
        accounts: gather(|it| it.accounts.keys().cloned().collect()),
        category: family.iter().find_map(|(_, it)| it.rule.as_ref()?.category.clone()),
        treatment: family.iter().find_map(|(_, it)| it.treatment),
        name,
        listed,
    }))
}

/// A sentence for each pair in a supplier's history that a merge has shown to be one cost. They
/// were filed under other names, so no rule has compared them, and no person has looked since.
fn booked_twice(history: &[Record]) -> Vec<String> {
    let unseen = history.iter().filter(|it| it.status == Status::Filed && it.decided.is_none());
    let bills: Vec<_> = unseen
        .map(|it| (it, Outline::of(&it.bill), SupplierKeys::of(&it.bill, None, None)))
        .collect();
    let mut notes = Vec::new();
    for (at, (one, outline, keys)) in bills.iter().enumerate() {
        for (other, its_outline, its_keys) in &bills[at + 1..] {
            let were_compared = keys.iter().any(|key| its_keys.iter().any(|its| its == key));
            if !were_compared && outline.relation(its_outline).is_some() {
                let [one, other] =
                    [one, other].map(|it| format!("{} ({})", it.id, it.bill.describe()));
                notes.push(format!("{one} and {other} may be one cost. If so, void one of them."));
            }
        }
    }
    notes
}

impl Books {
    /// By name.
    pub async fn suppliers(&self, actor: &Actor) -> Result<Vec<SupplierView>, Error> {
        actor.ensure_sees_all()?;
        let (mut register, mut views) = (Register::new(self.journal()), Vec::new());
        for (id, _) in self.journal().list_all::<Supplier>(Supplier::roots()).await? {
            views.extend(view(&mut register, &id).await?.filter(|it| it.supplier == id));
        }
        Ok(views)
    }

    /// By its id, a name, a tax id or the id of one of its records.
    pub async fn supplier(&self, actor: &Actor, text: &str) -> Result<SupplierView, Error> {
        let id = self.supplier_stream(actor, text).await?;
        let unknown = || Cause::Unknown.because("No bill from that supplier has been filed yet.");
        Ok(view(&mut Register::new(self.journal()), &id).await?.ok_or_else(unknown)?)
    }

    async fn supplier_stream(&self, actor: &Actor, text: &str) -> Result<SupplierId, Error> {
        actor.ensure_sees_all()?;
        let mut register = Register::new(self.journal());
        let of_record = match RecordId::parse(text) {
            Some(id) => self.record(actor, &id).await?.and_then(|it| it.supplier).map(|it| it.id),
            None => None,
        };
        let by_id = Some(SupplierId::new(text))
            .filter(|_| text.len() == 32 && text.bytes().all(|it| it.is_ascii_hexdigit()));
        for id in [of_record, by_id, id_of_name(text), id_of_tax_id(text)].into_iter().flatten() {
            if register.get(&id).await?.name.is_some() {
                return Ok(id);
            }
        }
        let mut alike = self.suppliers(actor).await?;
        alike.retain(|it| {
            same_company(&it.name, text)
                || text.len() >= 6 && it.supplier.as_str().starts_with(text)
        });
        let (text, names) = (
            one_line(text, 60),
            alike.iter().map(|it| it.name.as_str()).take(5).collect::<Vec<_>>(),
        );
        match &alike[..] {
            [only] => Ok(only.supplier.clone()),
            [] => Err(Cause::Unknown.because(format!("There is no supplier \"{text}\".")).into()),
            _ => Err(Cause::Invalid
                .because(format!("\"{text}\" could be any of: {}.", names.join("; ")))
                .into()),
        }
    }

    pub async fn supplier_history(
        &self,
        actor: &Actor,
        supplier: &SupplierView,
    ) -> Result<SupplierHistory, Fault> {
        let mut bills = self.records(actor, supplier.listed.clone()).await?;
        bills.retain(|it| it.supplier.as_ref().is_some_and(|it| it.id == supplier.supplier));
        bills.sort_by_key(|record| std::cmp::Reverse(record.day()));
        Ok(SupplierHistory { warnings: booked_twice(&bills), bills })
    }

    pub async fn merge_suppliers(
        &self,
        actor: &Actor,
        part: &str,
        into: &str,
    ) -> Result<SupplierView, Error> {
        actor.ensure_reviewer()?;
        let (part, into) =
            (self.supplier_stream(actor, part).await?, self.supplier_stream(actor, into).await?);
        Register::new(self.journal()).merge(&part, &into, actor.person()).await??;
        self.supplier(actor, into.as_str()).await
    }

    /// Makes what was merged under this name or tax id a supplier of its own again.
    pub async fn unmerge_supplier(&self, actor: &Actor, part: &str) -> Result<SupplierView, Error> {
        actor.ensure_reviewer()?;
        let id = self.supplier_stream(actor, part).await?;
        if !Register::new(self.journal()).part(&id, actor.person()).await? {
            return Err(Cause::Conflict.because("It is not merged into another supplier.").into());
        }
        self.supplier(actor, id.as_str()).await
    }

    /// The defaults hold for its later bills.
    pub async fn set_supplier(
        &self,
        actor: &Actor,
        text: &str,
        changes: &SupplierChanges,
    ) -> Result<SupplierView, Error> {
        actor.ensure_reviewer()?;
        let (supplier, by) = (self.supplier(actor, text).await?, actor.person());
        let tidy = |text: &Option<String>| {
            text.as_ref().map(|it| Some(one_line(it, FIELD_CHARS_MAX)).filter(|it| !it.is_empty()))
        };
        let treatment =
            tidy(&changes.treatment).map(|it| it.map(|it| it.parse()).transpose()).transpose()?;
        let category = match tidy(&changes.category) {
            Some(Some(typed)) => Some(Some(self.known_category(&typed).await??)),
            other => other,
        };
        let (mut register, root) = (Register::new(self.journal()), &supplier.supplier);
        if let Some(name) = tidy(&changes.name).flatten().filter(|name| *name != supplier.name) {
            register
                .append_if(root, |_| {
                    Some(SupplierEvent::Renamed { name: name.clone(), by: by.clone() })
                })
                .await?;
        }
        if let Some(category) = category.filter(|it| *it != supplier.category) {
            let like = Bill { vendor: Some(supplier.name.clone()), category, ..Bill::default() };
            register.learn_category(root, &like, (by, self.journal().now())).await?;
        }
        for (id, _) in register.family(root).await? {
            let wanted = treatment.map(|treatment| treatment.filter(|_| id == *root));
            let set = |it: &Supplier| {
                wanted
                    .filter(|wanted| *wanted != it.treatment)
                    .map(|treatment| SupplierEvent::TreatmentSet { treatment, by: by.clone() })
            };
            register.append_if(&id, set).await?;
            let forget = |it: &Supplier| {
                let name = it
                    .bank_names
                    .iter()
                    .find(|name| Some(*name) == changes.forget_bank_name.as_ref())?;
                Some(SupplierEvent::BankNameForgotten { name: name.clone(), by: by.clone() })
            };
            register.append_if(&id, forget).await?;
        }
        self.supplier(actor, root.as_str()).await
    }

    pub async fn rules(&self, actor: &Actor) -> Result<Vec<VendorRule>, Error> {
        actor.ensure_reviewer()?;
        let streams = self.journal().list_all::<Supplier>(Supplier::with_rules()).await?;
        Ok(streams.into_iter().filter_map(|(_, state)| state.facts.rule).collect())
    }

    /// False if there is no rule for that vendor.
    pub async fn forget_rule(&self, actor: &Actor, vendor: &str) -> Result<bool, Error> {
        actor.ensure_reviewer()?;
        let Some(named) = id_of_name(vendor) else { return Ok(false) };
        let (mut register, mut was_any) = (Register::new(self.journal()), false);
        let listed = self.journal().list_all::<Supplier>(Supplier::with_rules()).await?;
        for id in listed.into_iter().map(|(id, _)| id).chain([named.clone()]) {
            let forget = |it: &Supplier| {
                let rule = it
                    .rule
                    .as_ref()
                    .filter(|rule| id_of_name(&rule.vendor).as_ref() == Some(&named));
                rule.map(|_| SupplierEvent::Forgotten { by: actor.person().clone() })
            };
            was_any |= register.append_if(&id, forget).await?;
        }
        Ok(was_any)
    }

    /// For a bill that was booked before the books kept a register.
    pub(super) async fn enter_in_register(
        &self,
        id: &RecordId,
        record: &RecordState,
    ) -> Result<(), Fault> {
        let Some((revision, booked)) = record.booked() else { return Ok(()) };
        let (register, bill) = (&mut Register::new(self.journal()), &booked.bill);
        let keys =
            &SupplierKeys::of(bill, record.reading.as_ref(), self.settings().own_tax_id.as_deref());
        register
            .list(keys, &ListedBill { record: id.clone(), revision, outline: Outline::of(bill) })
            .await?;
        AccountCheck { id, record, bill, keys }.note(register).await?;
        register.establish(keys, bill).await
    }
}
