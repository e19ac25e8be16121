//! A bill's worth in the home currency.

use docket_core::bill::Bill;
use docket_core::money::{AMOUNT_MAX, Currency, Money};
use docket_core::payment::Payment;
use docket_core::valuation::{HomeAmount, RateSource};
use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::rates::Rates;

const RATE_PLACES: u32 = 8;

/// From the first source that has one, in the order of [`RateSource`].
pub fn amount(
    bill: &Bill,
    payments: &[Payment],
    home: Currency,
    rates: &Rates,
) -> Option<HomeAmount> {
    let (money, tax) = (bill.money()?, bill.tax.unwrap_or_default());
    let ratio = |theirs: Decimal, ours: Decimal| theirs.abs().checked_div(ours.abs());
    let at = |rate: Decimal, rate_date: Option<Date>, source| {
        let convert = |amount: Decimal| {
            Some(Money::new(amount.checked_mul(rate).filter(|it| it.abs() <= AMOUNT_MAX)?, home))
        };
        let (total, tax) = (convert(money.amount)?, convert(tax)?.amount);
        Some(HomeAmount {
            total,
            tax,
            rate: rate.round_dp(RATE_PLACES).normalize(),
            rate_date,
            source,
        })
    };
    let typed = || {
        let typed = bill.home_total.filter(|typed| typed.currency == home)?;
        at(ratio(typed.amount, money.amount)?, None, RateSource::Typed)
    };
    let printed = || {
        let printed = bill.converted.filter(|printed| printed.currency == home)?;
        let by_total = printed.total.and_then(|total| ratio(total, money.amount));
        let found =
            at(by_total.or_else(|| ratio(printed.tax?, tax))?, bill.date, RateSource::Printed)?;
        let signed = |amount: Decimal| if bill.is_credit() { -amount.abs() } else { amount.abs() };
        Some(HomeAmount {
            tax: printed.tax.filter(|_| !tax.is_zero()).map_or(found.tax, signed),
            ..found
        })
    };
    let by_ecb = || {
        let (rate, date) = rates.between(money.currency, home, bill.date?)?;
        at(rate, Some(date), RateSource::Ecb)
    };
    let charged = || {
        let in_home = payments
            .iter()
            .filter_map(|it| Some((it, it.charged.filter(|it| it.currency == home)?)));
        let (charged, settled) =
            in_home.clone().fold((Decimal::ZERO, Decimal::ZERO), |sums, (it, charged)| {
                (sums.0 + charged.amount, sums.1 + it.settles)
            });
        at(ratio(charged, settled)?, in_home.map(|(it, _)| it.date).max(), RateSource::Bank)
    };
    if money.currency == home {
        return at(Decimal::ONE, None, RateSource::SameCurrency);
    }
    typed().or_else(printed).or_else(by_ecb).or_else(charged)
}
