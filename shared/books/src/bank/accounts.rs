//! What the books remember about bank accounts, and the rules that dismiss transactions.

use std::collections::BTreeMap;

use docket_bank::Answers;
use docket_core::Fault;
use docket_core::ids::UserId;
use docket_core::journal::{Journal, Stream};
use docket_core::money::Currency;
use docket_core::text::comparable_words;
use docket_core::upload::Person;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::transaction::{ImportId, StatementLine};

pub const ACCOUNTS_MAX: usize = 200;
pub const RULES_MAX: usize = 300;

docket_core::identity!(BankId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bank {
    /// By name, in lower case.
    pub accounts: BTreeMap<String, BankAccount>,
    /// The name of each account that a statement gives a number for, with the import that first did.
    pub(crate) numbers: BTreeMap<String, (String, ImportId)>,
    pub rules: Vec<DismissalRule>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BankAccount {
    pub currency: Option<Currency>,
    /// Who is reminded of its missing receipts.
    pub holder: Option<UserId>,
    /// By the layout of the files that they were given for.
    pub(crate) answers: BTreeMap<String, Answers>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DismissalRule {
    /// A transaction's text must have these words, in this order.
    pub words: String,
    pub reason: String,
    pub by: Person,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum BankEvent {
    /// A statement for the account was read, with these answers for that layout.
    Read {
        account: String,
        currency: Option<Currency>,
        answered: Option<(String, Answers)>,
    },
    Numbered {
        number: String,
        account: String,
        import: ImportId,
    },
    ImportUndone {
        import: ImportId,
    },
    HolderSet {
        account: String,
        holder: Option<UserId>,
        by: Person,
    },
    RuleAdded {
        rule: DismissalRule,
    },
    RuleRemoved {
        words: String,
        by: Person,
    },
}

impl Stream for Bank {
    const KIND: &'static str = "bank";
    type Id = BankId;
    type Event = BankEvent;
    docket_core::compile_codec_here!();

    fn apply(&mut self, _: Timestamp, event: &BankEvent) {
        match event.clone() {
            BankEvent::Read { account, currency, answered } => {
                let account = self.accounts.entry(account).or_default();
                account.currency = currency.or(account.currency);
                account.answers.extend(answered);
            }
            BankEvent::Numbered { number, account, import } => {
                self.accounts.entry(account.clone()).or_default();
                self.numbers.entry(number).or_insert((account, import));
            }
            BankEvent::ImportUndone { import } => {
                self.numbers.retain(|_, (_, first)| *first != import)
            }
            BankEvent::HolderSet { account, holder, .. } => {
                self.accounts.entry(account).or_default().holder = holder
            }
            BankEvent::RuleAdded { rule } => {
                self.rules.retain(|other| other.words != rule.words);
                self.rules.push(rule);
            }
            BankEvent::RuleRemoved { words, .. } => self.rules.retain(|rule| rule.words != words),
        }
    }
}

impl Bank {
    pub(crate) fn id() -> BankId {
        BankId::new("accounts")
    }

    pub(crate) async fn load(journal: &Journal) -> Result<Self, Fault> {
        Ok(journal.load::<Self>(&Self::id()).await?.facts)
    }

    pub(crate) fn rule_for(&self, line: &StatementLine) -> Option<&DismissalRule> {
        let text = (!self.rules.is_empty()).then(|| format!(" {} ", rule_words(&line.text())))?;
        self.rules.iter().find(|rule| text.contains(&format!(" {} ", rule.words)))
    }
}

pub(crate) fn rule_words(text: &str) -> String {
    comparable_words(text).join(" ")
}
