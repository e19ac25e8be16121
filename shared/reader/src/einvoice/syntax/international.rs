//! The two syntaxes of EN 16931.

use docket_core::tax::TaxNote::{Exempt, OtherTax, OutsideScope, ReverseCharge};

use super::Meaning::{Credit, Deposit, NoBill, Replacement, SelfBilled, Tax};
use super::{EMPTY, Syntax};

/// The document types of UNTDID 1001 and the tax categories of UNTDID 5305, which both syntaxes use.
macro_rules! type_codes {
    ($path:literal, $category:literal $(, $more:expr)*) => {
        &[
            (concat!($path, "=81|83|261|262|296|308|381|396|420|458|502|503|532"), Credit),
            (concat!($path, "=261|389|471|473|500|501|502|527"), SelfBilled),
            (concat!($path, "=220|230|231"), NoBill("an order")),
            (concat!($path, "=310"), NoBill("a quote")),
            (concat!($path, "=325"), NoBill("a pro forma invoice")),
            (concat!($path, "=270"), NoBill("a delivery note")),
            (concat!($path, "=386|500|875|876"), Deposit),
            (concat!($path, "=384"), Replacement),
            (concat!($category, "=AE|K"), Tax(ReverseCharge)),
            (concat!($category, "=E|Z|G"), Tax(Exempt)),
            (concat!($category, "=O"), Tax(OutsideScope)),
            $($more),*
        ]
    };
}

pub const UBL: Syntax = Syntax {
    invoice: "*Invoice|*CreditNote[AccountingSupplierParty|LegalMonetaryTotal]",
    codes: type_codes!(
        "InvoiceTypeCode|CreditNoteTypeCode",
        "TaxTotal/TaxSubtotal/TaxCategory/ID",
        ("TaxTotal/TaxSubtotal/TaxCategory/TaxScheme/ID=EXC|CUD|STT|LOC", Tax(OtherTax)),
        ("../*CreditNote", Credit),
        ("../SelfBilled*", SelfBilled)
    ),
    number: "ID",
    preceding_invoice: "BillingReference/InvoiceDocumentReference/ID",
    date: "IssueDate",
    due_date: "DueDate or PaymentMeans/PaymentDueDate",
    currency: "DocumentCurrencyCode or LegalMonetaryTotal/TaxInclusiveAmount/@currencyID",
    accounts: "PaymentMeans/PayeeFinancialAccount/ID",
    local_accounts: "PaymentMeans/PayeeFinancialAccount",
    payment_reference: "PaymentMeans/PaymentID",
    seller: "AccountingSupplierParty/Party",
    buyer: "AccountingCustomerParty/Party",
    party_name: "PartyLegalEntity/RegistrationName or PartyName/Name \
        or PartyTaxScheme/RegistrationName",
    party_trading_name: "PartyName/Name",
    party_tax_ids: "PartyTaxScheme/CompanyID",
    subtotal: "LegalMonetaryTotal/TaxExclusiveAmount",
    tax: "TaxTotal/TaxAmount",
    tax_currency: "TaxCurrencyCode",
    // Older profiles round the total itself, and not just the amount to pay.
    adjustments: &["LegalMonetaryTotal/PayableRoundingAmount"],
    total: "LegalMonetaryTotal/TaxInclusiveAmount",
    prepaid: "LegalMonetaryTotal/PrepaidAmount",
    balance_due: "LegalMonetaryTotal/PayableAmount",
    tax_rows: "TaxTotal/TaxSubtotal",
    row_percent: "TaxCategory/Percent",
    row_net: "TaxableAmount",
    row_tax: "TaxAmount",
    lines: "InvoiceLine|CreditNoteLine",
    line_name: "Item/Name or Item/Description",
    line_quantity: "InvoicedQuantity|CreditedQuantity",
    line_amount: "LineExtensionAmount",
    ..EMPTY
};

/// Factur-X, XRechnung's CII and every ZUGFeRD, whose versions differ in the starred parts.
pub const CII: Syntax = Syntax {
    invoice: "*[*SupplyChainTradeTransaction]",
    codes: type_codes!(
        "*ExchangedDocument/TypeCode",
        "*Transaction/*Settlement/ApplicableTradeTax/CategoryCode",
        ("*Transaction/*Settlement/ApplicableTradeTax/TypeCode=EXC|CUD|STT|LOC", Tax(OtherTax))
    ),
    number: "*ExchangedDocument/ID",
    preceding_invoice: "*Transaction/*Settlement/InvoiceReferencedDocument/IssuerAssignedID",
    date: "*ExchangedDocument/IssueDateTime",
    due_date: "*Transaction/*Settlement/SpecifiedTradePaymentTerms/DueDateDateTime",
    currency: "*Transaction/*Settlement/InvoiceCurrencyCode \
        or *Transaction/*Settlement/*Summation/GrandTotalAmount/@currencyID",
    accounts: "*Transaction/*Settlement/*PaymentMeans/PayeePartyCreditorFinancialAccount/IBANID",
    payment_reference: "*Transaction/*Settlement/PaymentReference",
    seller: "*Transaction/*Agreement/SellerTradeParty",
    buyer: "*Transaction/*Agreement/BuyerTradeParty",
    party_name: "Name or SpecifiedLegalOrganization/TradingBusinessName",
    party_trading_name: "SpecifiedLegalOrganization/TradingBusinessName",
    party_tax_ids: "SpecifiedTaxRegistration/ID",
    subtotal: "*Transaction/*Settlement/*Summation/TaxBasisTotalAmount",
    tax: "*Transaction/*Settlement/*Summation/TaxTotalAmount",
    tax_currency: "*Transaction/*Settlement/TaxCurrencyCode",
    adjustments: &["*Transaction/*Settlement/*Summation/RoundingAmount"],
    total: "*Transaction/*Settlement/*Summation/GrandTotalAmount",
    prepaid: "*Transaction/*Settlement/*Summation/TotalPrepaidAmount",
    balance_due: "*Transaction/*Settlement/*Summation/DuePayableAmount",
    tax_rows: "*Transaction/*Settlement/ApplicableTradeTax",
    row_percent: "*ApplicablePercent",
    row_net: "BasisAmount",
    row_tax: "CalculatedAmount",
    lines: "*Transaction/IncludedSupplyChainTradeLineItem",
    line_name: "SpecifiedTradeProduct/Name or SpecifiedTradeProduct/Description",
    line_quantity: "*Delivery/BilledQuantity",
    line_amount: "*Settlement/*Summation/LineTotalAmount",
    ..EMPTY
};
