//! The user's chart of accounts, and what categories and tax treatments are called in it.

use std::collections::BTreeMap;

use docket_bank::LedgerAccount;
use docket_core::journal::Stream;
use docket_core::tax::{ChosenTreatment, Treatment};
use docket_core::text::fold;
use docket_core::upload::Person;
use docket_core::valuation::Share;
use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

pub(crate) const MAPPINGS_MAX: usize = 300;

docket_core::identity!(ChartId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub accounts: Vec<LedgerAccount>,
    pub categories: BTreeMap<String, LedgerAccount>,
    pub tax_codes: Vec<(ChosenTreatment, String)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ChartEvent {
    Imported { accounts: Vec<LedgerAccount>, by: Person },
    CategoryMapped { category: String, account: Option<LedgerAccount>, by: Person },
    TaxMapped { tax: ChosenTreatment, code: Option<String>, by: Person },
}

impl Stream for Chart {
    const KIND: &'static str = "chart";
    type Id = ChartId;
    type Event = ChartEvent;

    fn apply(&mut self, _: Timestamp, event: &ChartEvent) {
        match event.clone() {
            ChartEvent::Imported { accounts, .. } => {
                self.accounts = accounts;
                // A mapping follows its account through a new name or a new code, and goes with it.
                let mapped = std::mem::take(&mut self.categories).into_iter().filter_map(
                    |(category, old)| {
                        let by_code = old.code.as_ref().and_then(|code| self.account(code));
                        Some((category, by_code.or(self.account(&old.name))?.clone()))
                    },
                );
                self.categories = mapped.collect();
            }
            ChartEvent::CategoryMapped { category, account, .. } => {
                self.categories.retain(|other, _| fold(other) != fold(&category));
                self.categories.extend(account.map(|account| (category, account)));
            }
            ChartEvent::TaxMapped { tax, code, .. } => {
                self.tax_codes.retain(|(other, _)| *other != tax);
                self.tax_codes.extend(code.map(|code| (tax, code)));
            }
        }
    }
}

impl Chart {
    pub(crate) fn id() -> ChartId {
        ChartId::new("accounts")
    }

    /// By its code, its name, or both as in `429 General Expenses`.
    pub fn account(&self, text: &str) -> Option<&LedgerAccount> {
        let text = Some(fold(text)).filter(|text| !text.is_empty())?;
        self.accounts.iter().find(|LedgerAccount { code, name }| {
            let (code, name) = (code.as_deref().map(fold).unwrap_or_default(), fold(name));
            text == code || text == name || text == code + &name
        })
    }

    /// A category that is named as an account needs no mapping.
    pub fn account_for(&self, category: &str) -> Option<&LedgerAccount> {
        let mapped = self.categories.iter().find(|(mapped, _)| fold(mapped) == fold(category));
        mapped.map(|(_, account)| account).or_else(|| self.account(category))
    }

    pub fn tax_code_for(&self, share: &Share) -> Option<&str> {
        let find = |percent: Option<Decimal>, treatment: Treatment| {
            self.tax_codes.iter().find(|(tax, _)| *tax == ChosenTreatment { percent, treatment })
        };
        find(share.percent, share.treatment)
            .or(find(None, share.treatment))
            .map(|(_, code)| code.as_str())
    }
}
