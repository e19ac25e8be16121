//! The stream of one transaction, however many statements have shown it.
//!
//! A link to a bill is reserved here, accepted or refused by the record, and then confirmed here.
//! Until then the stream owes work, so the sweep finishes what a crash left.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::ids::{RecordId, TransactionId, hashed_key};
use docket_core::journal::{Index, Listing, Query, Stream};
use docket_core::money::{Currency, Money};
use docket_core::text::one_line;
use docket_core::typed::{Month, Period};
use docket_core::upload::Person;
use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::matching::Reason;

const TEXT_CHARS_MAX: usize = 500;
/// A batch names many bills.
const PARTICULARS_CHARS_MAX: usize = 4000;

docket_core::identity!(
    /// One statement: a hash of its bytes.
    ImportId
);

/// What a statement says of a transaction.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatementLine {
    pub account: String,
    /// In the file that first brought it, from 1.
    pub row: usize,
    pub date: Date,
    /// Money out is negative.
    pub amount: Decimal,
    pub currency: Currency,
    pub description: String,
    /// The payee and the references, as far as the description lacks them.
    pub particulars: String,
    pub original: Option<Money>,
    pub bank_id: Option<String>,
    pub balance: Option<Decimal>,
    /// Its statement also has earlier and later days, and so all of this one.
    pub is_day_whole: bool,
    /// The bank marks it as undoing an earlier one.
    pub is_reversal: bool,
}

impl StatementLine {
    pub(crate) fn new(
        account: &str,
        currency: Currency,
        read: &docket_bank::StatedTransaction,
        days: Option<Period>,
    ) -> Self {
        let description = one_line(&read.description, TEXT_CHARS_MAX);
        let details = read
            .details
            .iter()
            .flat_map(|it| it.counterparty.iter().chain(&it.reference).chain([&it.description]));
        let others = read.counterparty.iter().chain(&read.reference).chain(details);
        let particulars: Vec<_> =
            others.filter(|text| !description.contains(*text)).map(String::as_str).collect();
        Self {
            account: account.to_owned(),
            row: read.row,
            date: read.date,
            amount: read.amount,
            particulars: one_line(&particulars.join(" "), PARTICULARS_CHARS_MAX),
            original: read.original,
            bank_id: read.bank_id.as_ref().map(|id| one_line(id, TEXT_CHARS_MAX)),
            balance: read.balance,
            is_day_whole: days.is_some_and(|days| days.first < read.date && read.date < days.last),
            is_reversal: read.is_reversal,
            currency,
            description,
        }
    }

    /// `rank` counts the account's transactions of that day and amount, from 1.
    pub(crate) fn id(&self, rank: usize) -> TransactionId {
        let (date, amount) = (self.date.to_string(), self.amount.normalize().to_string());
        let parts =
            [self.account.as_str(), &date, &amount, self.currency.code(), &rank.to_string()];
        TransactionId::new(format!("t{:.16}", hashed_key(parts)))
    }

    pub fn text(&self) -> String {
        format!("{} {}", self.description, self.particulars)
    }

    /// Money out is positive, as on a bill.
    pub fn paid(&self) -> Decimal {
        -self.amount
    }
}

/// How much of a transaction goes to one bill.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allotment {
    pub record: RecordId,
    pub vendor: Option<String>,
    pub number: Option<String>,
    /// In the transaction's currency, with money out positive.
    pub amount: Decimal,
    /// In the bill's currency.
    pub settles: Decimal,
    /// The bill's, when it was matched.
    pub total: Money,
}

/// The bills that a transaction pays, or may.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Explanation {
    pub bills: Vec<Allotment>,
    pub reason: Reason,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub allotment: Allotment,
    pub reason: Reason,
    pub by: Option<Person>,
    /// Rises with each change to any link, so that the record can tell a late write.
    pub serial: u32,
    pub stage: Stage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Reserved,
    Confirmed,
    /// The record is still to be told. If it `frees` either side, matching then runs again.
    Releasing {
        frees: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dismissal {
    pub reason: String,
    pub by: Person,
    /// The words of the rule that dismissed it.
    pub rule: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Transaction {
    pub line: Option<StatementLine>,
    /// The statements that show it, each with its row. With none left, it is gone.
    pub imports: BTreeMap<ImportId, usize>,
    /// Each statement's latest turn to write here. It fences a worker that wakes after an undo.
    turns: BTreeMap<ImportId, u32>,
    pub links: Vec<Link>,
    serial: u32,
    pub refused: BTreeSet<RecordId>,
    pub suggested: Vec<Explanation>,
    pub dismissal: Option<Dismissal>,
    /// A person has said that it needs a document, whatever a rule says.
    pub is_kept: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TransactionEvent {
    Imported {
        import: ImportId,
        turn: u32,
        line: Box<StatementLine>,
    },
    Withdrawn {
        import: ImportId,
        turn: u32,
    },
    Linked {
        explanation: Explanation,
        by: Option<Person>,
    },
    /// The record has heard of the link with this serial.
    Settled {
        record: RecordId,
        serial: u32,
    },
    /// With `by`, those bills are never proposed for it again.
    Released {
        records: Vec<RecordId>,
        frees: bool,
        by: Option<Person>,
    },
    Suggested {
        explanations: Vec<Explanation>,
    },
    Dismissed {
        dismissal: Dismissal,
    },
    /// With no `by`, its rule was removed.
    Restored {
        by: Option<Person>,
    },
}

impl Stream for Transaction {
    const KIND: &'static str = "transaction";
    type Id = TransactionId;
    type Event = TransactionEvent;
    docket_core::compile_codec_here!();

    fn apply(&mut self, _: Timestamp, event: &TransactionEvent) {
        use TransactionEvent as Event;
        match event.clone() {
            Event::Imported { import, turn, line } => {
                self.turns.insert(import.clone(), turn);
                let row = line.row;
                self.line = self.line.take().filter(|_| !self.imports.is_empty()).or(Some(*line));
                self.imports.insert(import, row);
            }
            Event::Withdrawn { import, turn } => {
                self.imports.remove(&import);
                self.turns.insert(import, turn);
                if self.imports.is_empty() {
                    self.release(&self.linked(), true);
                    (self.suggested, self.dismissal) = (Vec::new(), None);
                }
            }
            Event::Linked { explanation: Explanation { bills, reason }, by } => {
                self.serial += 1;
                for allotment in bills {
                    self.refused.remove(&allotment.record);
                    self.links.push(Link {
                        allotment,
                        reason,
                        by: by.clone(),
                        serial: self.serial,
                        stage: Stage::Reserved,
                    });
                }
                (self.suggested, self.dismissal) = (Vec::new(), None);
            }
            Event::Settled { record, serial } => self.links.retain_mut(|link| {
                let is_it = link.allotment.record == record && link.serial == serial;
                if is_it && link.stage == Stage::Reserved {
                    link.stage = Stage::Confirmed;
                }
                !is_it || link.stage == Stage::Confirmed
            }),
            Event::Released { records, frees, by } => {
                self.release(&records, frees);
                if by.is_some() {
                    self.suggested
                        .retain(|it| it.bills.iter().all(|bill| !records.contains(&bill.record)));
                    self.refused.extend(records);
                }
            }
            Event::Suggested { explanations } => self.suggested = explanations,
            Event::Dismissed { dismissal } => {
                (self.dismissal, self.suggested) = (Some(dismissal), Vec::new())
            }
            Event::Restored { by } => {
                (self.dismissal, self.is_kept) = (None, self.is_kept || by.is_some())
            }
        }
    }

    fn owes_work(&self) -> bool {
        self.links.iter().any(|link| link.stage != Stage::Confirmed)
    }

    fn listings(&self) -> Vec<Listing> {
        let Some(line) = self.live() else { return Vec::new() };
        let position = format!("{}/{:06}", line.date, line.row);
        let queries = [Self::in_month(Month::of(line.date))]
            .into_iter()
            .chain(self.is_matchable().then(Self::open));
        queries
            .map(|Query { index, partition, .. }| Listing {
                index,
                partition,
                position: position.clone(),
            })
            .collect()
    }
}

/// One request to import a statement, or to undo that.
#[derive(Clone, Copy)]
pub(crate) struct Turn<'a> {
    pub import: &'a ImportId,
    pub number: u32,
}

impl Transaction {
    pub(crate) fn has_passed(&self, turn: Turn) -> bool {
        self.turns.get(turn.import).is_some_and(|latest| *latest > turn.number)
    }

    /// Positions start with the date, in this listing and the next.
    pub fn in_month(month: Month) -> Query {
        Query::partition(Index::Group, format!("transaction/{month}"))
    }

    pub fn open() -> Query {
        Query::partition(Index::Status, "transaction/open")
    }

    /// `None` once every import of it has been undone.
    pub fn live(&self) -> Option<&StatementLine> {
        self.line.as_ref().filter(|_| !self.imports.is_empty())
    }

    /// Those that are not being released.
    pub fn standing_links(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| !matches!(link.stage, Stage::Releasing { .. }))
    }

    pub fn linked(&self) -> Vec<RecordId> {
        self.standing_links().map(|link| link.allotment.record.clone()).collect()
    }

    /// What no bill accounts for, with money out positive.
    pub fn rest(&self) -> Decimal {
        let paid = self.live().map(StatementLine::paid).unwrap_or_default();
        paid - self.standing_links().map(|link| link.allotment.amount).sum::<Decimal>()
    }

    pub fn is_open(&self) -> bool {
        self.live().is_some() && self.dismissal.is_none() && !self.rest().is_zero()
    }

    /// Whether Docket may link it unaided.
    pub(crate) fn is_free(&self) -> bool {
        self.is_matchable() && self.standing_links().next().is_none()
    }

    /// A bill that turns up outranks a rule that dismissed it, though not a person.
    pub(crate) fn is_matchable(&self) -> bool {
        let is_dismissed = self.dismissal.as_ref().is_some_and(|it| it.rule.is_none());
        self.live().is_some() && !is_dismissed && !self.rest().is_zero()
    }

    fn release(&mut self, records: &[RecordId], frees: bool) {
        self.serial += 1;
        for link in self.links.iter_mut().filter(|link| records.contains(&link.allotment.record)) {
            (link.serial, link.stage) = (self.serial, Stage::Releasing { frees });
        }
    }
}
