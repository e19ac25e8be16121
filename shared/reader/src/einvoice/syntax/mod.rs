//! Where each syntax keeps each field, in the language of [`super::path`].

mod america;
mod europe;
mod international;

use docket_core::tax::TaxNote;

/// In the order in which they are tried: ISDOC looks like UBL, and must come before it.
pub const ALL: [&Syntax; 12] = [
    &europe::ISDOC_FOREIGN,
    &europe::ISDOC,
    &international::UBL,
    &international::CII,
    &europe::FATTURA_SEMPLIFICATA,
    &europe::FATTURA_PA,
    &europe::FACTURAE,
    &europe::KSEF,
    &europe::EB_INTERFACE,
    &europe::FINVOICE,
    &america::CFDI,
    &america::NFE,
];

/// What a code in the document says about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// A credit note that states its amounts as positive.
    Credit,
    /// A credit note whose amounts may come with either sign.
    SignedCredit,
    /// The buyer wrote it, so whoever receives it is usually the seller.
    SelfBilled,
    /// It asks for an advance.
    Deposit,
    /// It takes an earlier invoice's place.
    Replacement,
    Tax(TaxNote),
    /// Something else, such as "an order".
    NoBill(&'static str),
    /// It may be no cost, for this reason.
    Doubtful(&'static str),
}

/// Paths start from the invoice's element, or from that of the party, line or tax row. A field
/// that the syntax lacks is empty.
pub struct Syntax {
    /// One step that describes the element of one invoice.
    pub invoice: &'static str,
    pub decimal_mark: char,
    /// Conditions, and what each means if it holds.
    pub codes: &'static [(&'static str, Meaning)],
    pub number: &'static str,
    pub preceding_invoice: &'static str,
    pub date: &'static str,
    pub due_date: &'static str,
    pub currency: &'static str,
    /// The one to pay into comes first.
    pub accounts: &'static str,
    /// Elements with an `ID` that is no IBAN, and a `FinancialInstitutionBranch/ID`.
    pub local_accounts: &'static str,
    pub payment_reference: &'static str,

    pub seller: &'static str,
    pub buyer: &'static str,
    pub party_name: &'static str,
    pub party_trading_name: &'static str,
    pub party_tax_ids: &'static str,

    /// Of its alternatives, the one that makes the total is taken.
    pub subtotal: &'static str,
    pub tax: &'static str,
    /// The currency of the seller's accounts, in which `tax` may be stated a second time.
    pub tax_currency: &'static str,
    /// Amounts that the total may or may not include, such as rounding.
    pub adjustments: &'static [&'static str],
    pub total: &'static str,
    /// Tax that the buyer keeps back and pays over. The total may already be less by it.
    pub withheld: &'static str,
    pub prepaid: &'static str,
    pub balance_due: &'static str,

    pub tax_rows: &'static str,
    /// If the syntax has none, the rate is worked out from the row's amounts.
    pub row_percent: &'static str,
    pub row_net: &'static str,
    pub row_tax: &'static str,

    pub lines: &'static str,
    pub line_name: &'static str,
    pub line_quantity: &'static str,
    pub line_amount: &'static str,
}

const EMPTY: Syntax = Syntax {
    invoice: "",
    decimal_mark: '.',
    codes: &[],
    number: "",
    preceding_invoice: "",
    date: "",
    due_date: "",
    currency: "",
    accounts: "",
    local_accounts: "",
    tax_currency: "",
    payment_reference: "",
    seller: "",
    buyer: "",
    party_name: "",
    party_trading_name: "",
    party_tax_ids: "",
    subtotal: "",
    tax: "",
    adjustments: &[],
    total: "",
    withheld: "",
    prepaid: "",
    balance_due: "",
    tax_rows: "",
    row_percent: "",
    row_net: "",
    row_tax: "",
    lines: "",
    line_name: "",
    line_quantity: "",
    line_amount: "",
};
