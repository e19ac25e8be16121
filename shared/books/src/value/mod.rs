//! What a bill comes to: its tax treatment, and its worth in the home currency.

mod home;
mod parts;
mod treatment;

use docket_core::bill::Bill;
use docket_core::payment::Payment;
use docket_core::valuation::Valuation;

use crate::rates::Rates;
use crate::settings::Settings;

/// Empty for a bill with no total or no currency.
pub fn valuation(
    bill: &Bill,
    payments: &[Payment],
    settings: &Settings,
    rates: &Rates,
) -> Valuation {
    if bill.money().is_none() {
        return Valuation::default();
    }
    let home =
        settings.home_currency.and_then(|currency| home::amount(bill, payments, currency, rates));
    Valuation { shares: treatment::shares(bill, settings), home }
}
