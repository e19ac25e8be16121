//! A booked bill as the matcher sees it: what may be paid for it, and when.

use docket_core::bill::Kind;
use docket_core::ids::RecordId;
use docket_core::money::Money;
use docket_core::record::Record;
use docket_core::typed::Period;
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::names::mentions;
use super::numbers::NumberParts;

/// A shop may charge the card some days before it issues the bill.
pub const EARLY_DAYS: i32 = 3;
/// After the day of a purchase, or the day on which an invoice falls due.
pub const PROMPT_DAYS: i32 = 14;
/// After this, only a quoted number links a payment.
pub const LATE_DAYS: i32 = 120;

pub struct Payable {
    pub record: RecordId,
    pub supplier: usize,
    pub number: NumberParts,
    pub date: Date,
    pub total: Money,
    /// What no transaction accounts for.
    pub open: Decimal,
    /// Each amount that a payment may be for, with the days on which that is likely.
    pub expected: Vec<(Decimal, Period)>,
    /// The days on which a payment is possible.
    pub possible: Period,
    /// It is paid some time later, and not at a till.
    pub is_on_terms: bool,
    pub is_tipped: bool,
    pub offers_discount: bool,
}

impl Payable {
    /// `None` unless the bank is to show a payment for it.
    pub fn of(record: &Record, supplier: usize) -> Option<Self> {
        let (bill, settlement) = (&record.bill, record.settlement()?);
        let (date, total, open) = (bill.date?, bill.money()?, settlement.unbanked());
        let is_on_terms = bill.kind == Kind::Invoice
            && bill.paid_before() != bill.payable()
            && (bill.due_date.is_none_or(|due| due > date) || bill.accounts().next().is_some());
        let due = bill.due_date.unwrap_or(date).max(date);
        let early = if is_on_terms { 0 } else { EARLY_DAYS };
        let mut likely = Period { first: date, last: due }.widened(early, PROMPT_DAYS);
        for stated in record.payments.iter().filter(|payment| !payment.is_banked()) {
            likely = likely.with(Period::around(stated.date, EARLY_DAYS, PROMPT_DAYS));
        }
        // A bill that is known to be paid is not what a much later payment is for.
        let late = if (is_on_terms || bill.is_credit()) && !settlement.owed().is_zero() {
            LATE_DAYS
        } else {
            0
        };
        let mut expected = vec![(open, likely)];
        for amount in settlement.stated().into_iter().chain([settlement.owed()]) {
            let before = if amount == bill.paid_before() { LATE_DAYS } else { 0 };
            if amount > Decimal::ZERO && amount < open && expected.iter().all(|it| it.0 != amount) {
                expected.push((amount, likely.widened(before, 0)));
            }
        }
        let mut trades = [&bill.vendor, &bill.trading_name].into_iter().flatten();
        (!open.is_zero() && bill.payer.is_none()).then(|| Self {
            record: record.id.clone(),
            number: bill.number.as_deref().map(NumberParts::of).unwrap_or_default(),
            possible: likely.with(Period::around(date, 0, late)),
            is_tipped: !is_on_terms
                && bill.tip.is_none()
                && trades.any(|name| mentions(name, "tipped")),
            offers_discount: mentions(&record.words, "discount"),
            supplier,
            date,
            total,
            open,
            expected,
            is_on_terms,
        })
    }

    pub fn likely(&self) -> Period {
        self.expected[0].1
    }
}
