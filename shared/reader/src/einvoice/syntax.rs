//! Where each syntax keeps each field. Paths are those of [`super::xml::select`].

/// Where a field has several paths, the first with a value wins.
pub struct Syntax {
    pub type_code: &'static str,
    pub number: &'static str,
    pub date: &'static str,
    pub seller: &'static str,
    pub seller_names: &'static [&'static str],
    pub seller_tax_ids: &'static str,
    pub lines: &'static str,
    pub line_name: &'static [&'static str],
    pub line_quantity: &'static str,
    pub line_amount: &'static str,
    /// The element that the remaining paths start from, if it is not the root.
    pub settlement: Option<&'static str>,
    pub currency: &'static str,
    pub due_date: &'static [&'static str],
    pub quoted_invoice: &'static str,
    pub accounts: &'static str,
    pub subtotal: &'static str,
    pub tax: &'static str,
    pub total: &'static str,
    pub rounding: &'static str,
    pub balance_due: &'static str,
    pub tax_rows: &'static str,
    pub row_percent: &'static str,
    pub row_net: &'static str,
    pub row_tax: &'static str,
}

pub const UBL: Syntax = Syntax {
    type_code: "InvoiceTypeCode|CreditNoteTypeCode",
    number: "ID",
    date: "IssueDate",
    seller: "AccountingSupplierParty/Party",
    seller_names: &[
        "PartyLegalEntity/RegistrationName",
        "PartyName/Name",
        "PartyTaxScheme/RegistrationName",
    ],
    seller_tax_ids: "PartyTaxScheme/CompanyID",
    lines: "InvoiceLine|CreditNoteLine",
    line_name: &["Item/Name", "Item/Description"],
    line_quantity: "InvoicedQuantity|CreditedQuantity",
    line_amount: "LineExtensionAmount",
    settlement: None,
    currency: "DocumentCurrencyCode",
    due_date: &["DueDate", "PaymentMeans/PaymentDueDate"],
    quoted_invoice: "BillingReference/InvoiceDocumentReference/ID",
    accounts: "PaymentMeans/PayeeFinancialAccount/ID",
    subtotal: "LegalMonetaryTotal/TaxExclusiveAmount",
    tax: "TaxTotal/TaxAmount",
    total: "LegalMonetaryTotal/TaxInclusiveAmount",
    rounding: "LegalMonetaryTotal/PayableRoundingAmount",
    balance_due: "LegalMonetaryTotal/PayableAmount",
    tax_rows: "TaxTotal/TaxSubtotal",
    row_percent: "TaxCategory/Percent",
    row_net: "TaxableAmount",
    row_tax: "TaxAmount",
};

/// Factur-X, ZUGFeRD 2 and XRechnung's CII.
pub const CII: Syntax = Syntax {
    type_code: "ExchangedDocument/TypeCode",
    number: "ExchangedDocument/ID",
    date: "ExchangedDocument/IssueDateTime/DateTimeString|DateTime",
    seller: "SupplyChainTradeTransaction/ApplicableHeaderTradeAgreement/SellerTradeParty",
    seller_names: &["Name", "SpecifiedLegalOrganization/TradingBusinessName"],
    seller_tax_ids: "SpecifiedTaxRegistration/ID",
    lines: "SupplyChainTradeTransaction/IncludedSupplyChainTradeLineItem",
    line_name: &["SpecifiedTradeProduct/Name", "SpecifiedTradeProduct/Description"],
    line_quantity: "SpecifiedLineTradeDelivery/BilledQuantity",
    line_amount: "SpecifiedLineTradeSettlement/SpecifiedTradeSettlementLineMonetarySummation/LineTotalAmount",
    settlement: Some("SupplyChainTradeTransaction/ApplicableHeaderTradeSettlement"),
    currency: "InvoiceCurrencyCode",
    due_date: &["SpecifiedTradePaymentTerms/DueDateDateTime/DateTimeString"],
    quoted_invoice: "InvoiceReferencedDocument/IssuerAssignedID",
    accounts: "SpecifiedTradeSettlementPaymentMeans/PayeePartyCreditorFinancialAccount/IBANID",
    subtotal: "SpecifiedTradeSettlementHeaderMonetarySummation/TaxBasisTotalAmount",
    tax: "SpecifiedTradeSettlementHeaderMonetarySummation/TaxTotalAmount",
    total: "SpecifiedTradeSettlementHeaderMonetarySummation/GrandTotalAmount",
    rounding: "SpecifiedTradeSettlementHeaderMonetarySummation/RoundingAmount",
    balance_due: "SpecifiedTradeSettlementHeaderMonetarySummation/DuePayableAmount",
    tax_rows: "ApplicableTradeTax",
    row_percent: "RateApplicablePercent|ApplicablePercent",
    row_net: "BasisAmount",
    row_tax: "CalculatedAmount",
};

pub const ZUGFERD_1: Syntax = Syntax {
    type_code: "HeaderExchangedDocument/TypeCode",
    number: "HeaderExchangedDocument/ID",
    date: "HeaderExchangedDocument/IssueDateTime/DateTimeString",
    seller: "SpecifiedSupplyChainTradeTransaction/ApplicableSupplyChainTradeAgreement/SellerTradeParty",
    lines: "SpecifiedSupplyChainTradeTransaction/IncludedSupplyChainTradeLineItem",
    line_quantity: "SpecifiedSupplyChainTradeDelivery/BilledQuantity",
    line_amount: "SpecifiedSupplyChainTradeSettlement/SpecifiedTradeSettlementMonetarySummation/LineTotalAmount",
    settlement: Some("SpecifiedSupplyChainTradeTransaction/ApplicableSupplyChainTradeSettlement"),
    subtotal: "SpecifiedTradeSettlementMonetarySummation/TaxBasisTotalAmount",
    tax: "SpecifiedTradeSettlementMonetarySummation/TaxTotalAmount",
    total: "SpecifiedTradeSettlementMonetarySummation/GrandTotalAmount",
    balance_due: "SpecifiedTradeSettlementMonetarySummation/DuePayableAmount",
    ..CII
};

/// Drafts of ZUGFeRD 1 put a date's digits straight into its element.
pub const ZUGFERD_DRAFT: Syntax = Syntax {
    date: "HeaderExchangedDocument/IssueDateTime",
    due_date: &["SpecifiedTradePaymentTerms/DueDateDateTime"],
    ..ZUGFERD_1
};
