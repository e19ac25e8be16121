//! What a record owes to the rest of the books: its supplier, its valuation, and whether it is closed.

use std::collections::BTreeSet;

use docket_core::Fault;
use docket_core::decision::Verb;
use docket_core::record::{Record, SupplierName};
use docket_core::typed::Month;

use super::{Actor, Books};
use crate::calendar::Calendar;
use crate::document::Document;
use crate::rates::Rates;
use crate::suppliers::register::{Register, SupplierKeys};
use crate::value::valuation;

impl Books {
    /// Those of the documents that this person may see, as they are shown them.
    pub(super) async fn present(
        &self,
        actor: &Actor,
        documents: &[Document],
    ) -> Result<Vec<Record>, Fault> {
        let records = self.in_context(documents).await?;
        Ok(records.into_iter().filter_map(|record| actor.view(record)).collect())
    }

    /// Reads each supplier and each month's rates once, however many records there are.
    pub(super) async fn in_context(&self, documents: &[Document]) -> Result<Vec<Record>, Fault> {
        let (journal, settings) = (self.journal(), self.settings());
        let views: Vec<_> = documents.iter().filter_map(|it| Some((it, it.view()?))).collect();
        let is_any_booked = views.iter().any(|(it, _)| it.record.booked().is_some());
        let calendar =
            if is_any_booked { Calendar::load(journal).await? } else { Calendar::default() };
        let is_foreign = |it: &&Record| {
            settings.home_currency.is_some() && it.bill.currency != settings.home_currency
        };
        let days: BTreeSet<_> = views
            .iter()
            .map(|(_, it)| it)
            .filter(is_foreign)
            .filter_map(|it| it.bill.date)
            .collect();
        let rates = Rates::load(journal, days).await?;

        let (mut register, mut records) = (Register::new(journal), Vec::new());
        for (Document { record: state, .. }, mut record) in views {
            let keys = SupplierKeys::of(
                &record.bill,
                state.reading.as_ref(),
                settings.own_tax_id.as_deref(),
            );
            if let Some((id, vendor)) =
                register.supplier_of(&keys).await?.zip(record.bill.vendor.clone())
            {
                let name = register.get(&id).await?.name.clone().unwrap_or(vendor);
                record.supplier = Some(SupplierName { id, name });
            }
            let is_locked = calendar.lock_on(state).is_some();
            record.valuation = match state.closed.as_ref().filter(|_| is_locked) {
                Some(closed) => closed.valuation.clone(),
                None => valuation(&record.bill, &record.payments, settings, &rates),
            };
            record.is_closed = is_locked;
            record.actions.retain(|verb| !is_locked || *verb == Verb::Retry);
            records.push(record);
        }
        Ok(records)
    }

    /// The last closed month.
    pub async fn closed_through(&self) -> Result<Option<Month>, Fault> {
        Ok(Calendar::load(self.journal()).await?.closed)
    }
}
