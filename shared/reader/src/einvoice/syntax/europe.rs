//! The national syntaxes of Italy, Spain, Poland, Austria, Finland and Czechia.

use super::Meaning::{Credit, Deposit, Doubtful, NoBill, SelfBilled, SignedCredit};
use super::{EMPTY, Syntax};

pub const FATTURA_PA: Syntax = Syntax {
    invoice: "FatturaElettronicaBody",
    codes: &[
        ("DatiGenerali/*Documento/TipoDocumento=TD04|TD08", Credit),
        ("DatiGenerali/*Documento/TipoDocumento=TD02|TD03", Deposit),
        (
            "DatiGenerali/*Documento/TipoDocumento=TD16|TD17|TD18|TD19|TD20|TD21|TD22|TD23|TD27|TD28|TD29",
            Doubtful(
                "The buyer wrote this to account for VAT. The seller's own invoice may be booked already.",
            ),
        ),
        ("../*Header/SoggettoEmittente=CC", SelfBilled),
    ],
    number: "DatiGenerali/*Documento/Numero",
    preceding_invoice: "DatiGenerali/DatiFattureCollegate/IdDocumento",
    date: "DatiGenerali/*Documento/Data",
    due_date: "DatiPagamento/DettaglioPagamento/DataScadenzaPagamento",
    currency: "DatiGenerali/*Documento/Divisa",
    accounts: "DatiPagamento/DettaglioPagamento/IBAN",
    payment_reference: "DatiPagamento/DettaglioPagamento/CodicePagamento",
    seller: "../*Header/CedentePrestatore/DatiAnagrafici",
    buyer: "../*Header/CessionarioCommittente/DatiAnagrafici",
    party_name: "Anagrafica/Denominazione or Anagrafica/Nome + Anagrafica/Cognome",
    party_tax_ids: "IdFiscaleIVA/IdPaese + IdFiscaleIVA/IdCodice",
    subtotal: "sum:DatiBeniServizi/DatiRiepilogo/ImponibileImporto",
    tax: "sum:DatiBeniServizi/DatiRiepilogo/Imposta",
    adjustments: &[
        "DatiGenerali/*Documento/Arrotondamento",
        "DatiGenerali/*Documento/DatiBollo/ImportoBollo",
        "sum:DatiGenerali/*Documento/ScontoMaggiorazione[Tipo=MG]/Importo \
            - sum:DatiGenerali/*Documento/ScontoMaggiorazione[Tipo=SC]/Importo",
    ],
    // Stating the total is optional.
    total: "DatiGenerali/*Documento/ImportoTotaleDocumento \
        or sum:DatiBeniServizi/DatiRiepilogo/ImponibileImporto|Imposta \
        + DatiGenerali/*Documento/Arrotondamento",
    withheld: "sum:DatiGenerali/*Documento/DatiRitenuta/ImportoRitenuta",
    balance_due: "sum:DatiPagamento/DettaglioPagamento/ImportoPagamento",
    tax_rows: "DatiBeniServizi/DatiRiepilogo",
    row_percent: "AliquotaIVA",
    row_net: "ImponibileImporto",
    row_tax: "Imposta",
    lines: "DatiBeniServizi/DettaglioLinee",
    line_name: "Descrizione",
    line_quantity: "Quantita",
    line_amount: "PrezzoTotale",
    ..EMPTY
};

/// FatturaPA's simplified invoice, whose amounts include their tax.
pub const FATTURA_SEMPLIFICATA: Syntax = Syntax {
    invoice: "FatturaElettronicaBody[DatiBeniServizi/Importo]",
    preceding_invoice: "DatiGenerali/DatiFatturaRettificata/NumeroFR",
    seller: "../*Header/CedentePrestatore",
    buyer: "../*Header/CessionarioCommittente/AltriDatiIdentificativi",
    party_name: "Denominazione or Nome + Cognome",
    tax: "sum:DatiBeniServizi/DatiIVA/Imposta",
    total: "sum:DatiBeniServizi/Importo",
    lines: "DatiBeniServizi",
    line_amount: "Importo",
    ..FATTURA_PA
};

/// A credit is a corrective invoice with negative amounts.
pub const FACTURAE: Syntax = Syntax {
    invoice: "Invoice[InvoiceIssueData]",
    codes: &[
        ("InvoiceHeader/InvoiceDocumentType=AF", SelfBilled),
        ("../../FileHeader/InvoiceIssuerType=RE", SelfBilled),
    ],
    number: "InvoiceHeader/InvoiceNumber",
    preceding_invoice: "InvoiceHeader/Corrective/InvoiceNumber",
    date: "InvoiceIssueData/IssueDate",
    due_date: "PaymentDetails/Installment/InstallmentDueDate",
    currency: "InvoiceIssueData/InvoiceCurrencyCode",
    accounts: "PaymentDetails/Installment/AccountToBeCredited/IBAN",
    payment_reference: "PaymentDetails/Installment/PaymentReconciliationReference",
    seller: "../../Parties/SellerParty",
    buyer: "../../Parties/BuyerParty",
    party_name: "LegalEntity/CorporateName \
        or Individual/Name + Individual/FirstSurname + Individual/SecondSurname",
    party_trading_name: "LegalEntity/TradeName",
    party_tax_ids: "TaxIdentification/TaxIdentificationNumber",
    subtotal: "InvoiceTotals/TotalGrossAmountBeforeTaxes",
    tax: "InvoiceTotals/TotalTaxOutputs",
    total: "InvoiceTotals/InvoiceTotal",
    withheld: "InvoiceTotals/TotalTaxesWithheld",
    prepaid: "InvoiceTotals/TotalPaymentsOnAccount",
    balance_due: "InvoiceTotals/TotalExecutableAmount",
    tax_rows: "TaxesOutputs/Tax",
    row_percent: "TaxRate",
    row_net: "TaxableBase/TotalAmount",
    row_tax: "TaxAmount/TotalAmount",
    lines: "Items/InvoiceLine",
    line_name: "ItemDescription",
    line_quantity: "Quantity",
    line_amount: "GrossAmount",
    ..EMPTY
};

/// FA (1) to FA (3). A corrective invoice states the signed difference, and a final one what is
/// left after the advances.
pub const KSEF: Syntax = Syntax {
    invoice: "Faktura[Fa]",
    codes: &[("Fa/Adnotacje/P_17=1", SelfBilled)],
    number: "Fa/P_2",
    preceding_invoice: "Fa/DaneFaKorygowanej/NrFaKorygowanej",
    date: "Fa/P_1",
    due_date: "Fa/Platnosc/TerminPlatnosci/Termin or Fa/Platnosc/TerminyPlatnosci/TerminPlatnosci",
    currency: "Fa/KodWaluty",
    // A Polish account number is its IBAN without the country.
    accounts: "Fa/Platnosc/RachunekBankowy/NrRB* or 'PL' + Fa/Platnosc/RachunekBankowy/NrRB*",
    seller: "Podmiot1/DaneIdentyfikacyjne",
    buyer: "Podmiot2/DaneIdentyfikacyjne",
    party_name: "Nazwa|PelnaNazwa or ImiePierwsze + Nazwisko",
    party_trading_name: "NazwaHandlowa",
    party_tax_ids: "'PL' + NIP",
    subtotal: "sum:Fa/P_13_*",
    tax: "sum:Fa/P_14_1|P_14_2|P_14_3|P_14_4|P_14_5",
    total: "Fa/P_15",
    balance_due: "Fa/Rozliczenie/DoZaplaty",
    tax_rows: "Fa/P_14_1|P_14_2|P_14_3|P_14_4",
    row_net: "<",
    row_tax: ".",
    lines: "Fa/FaWiersz",
    line_name: "P_7",
    line_quantity: "P_8B",
    line_amount: "P_11 or P_11A",
    ..EMPTY
};

/// Versions 3 to 6. Version 5 took the rows out of `Tax/VAT` and renamed their fields.
pub const EB_INTERFACE: Syntax = Syntax {
    invoice: "Invoice[Biller]",
    codes: &[
        ("@DocumentType=CreditMemo|SubsequentCredit", Credit),
        ("@DocumentType=SelfBilling", SelfBilled),
    ],
    number: "InvoiceNumber",
    preceding_invoice: "CancelledOriginalDocument|RelatedDocument/InvoiceNumber",
    date: "InvoiceDate",
    due_date: "PaymentConditions/DueDate",
    currency: "@InvoiceCurrency",
    accounts: "PaymentMethod/*/BeneficiaryAccount/IBAN or PaymentMethod/BeneficiaryAccount/IBAN",
    payment_reference: "PaymentMethod/*/PaymentReference or PaymentMethod/PaymentReference",
    seller: "Biller",
    buyer: "InvoiceRecipient",
    party_name: "Address/Name",
    party_trading_name: "Address/TradingName",
    party_tax_ids: "VATIdentificationNumber[.!=00000000]",
    // The rows' bases count an amount twice if two taxes fall on it.
    subtotal: "sum:Tax/TaxItem/TaxableAmount or sum:Tax/VAT/*Item/TaxedAmount \
        or sum:Details/ItemList/ListLineItem/LineItemAmount \
        + sum:*SurchargeDetails/Surcharge/Amount - sum:*SurchargeDetails/Reduction/Amount",
    adjustments: &["RoundingAmount", "sum:Tax/OtherTax/TaxAmount|Amount"],
    total: "TotalGrossAmount",
    prepaid: "PrepaidAmount",
    balance_due: "PayableAmount",
    tax_rows: "Tax/TaxItem or Tax/VAT/*Item",
    row_percent: "TaxPercent|TaxRate|VATRate",
    row_net: "TaxableAmount|TaxedAmount",
    row_tax: "TaxAmount|Amount or TaxableAmount * TaxPercent * '0.01'",
    lines: "Details/ItemList/ListLineItem",
    line_name: "Description",
    line_quantity: "Quantity",
    line_amount: "LineItemAmount",
    ..EMPTY
};

pub const FINVOICE: Syntax = Syntax {
    invoice: "Finvoice[InvoiceDetails]",
    decimal_mark: ',',
    codes: &[
        ("InvoiceDetails/InvoiceTypeCode=INV02", SignedCredit),
        ("InvoiceDetails/InvoiceTypeCode=INV07", SelfBilled),
        ("InvoiceDetails/InvoiceTypeCode=INV06", NoBill("a pro forma invoice")),
        ("InvoiceDetails/InvoiceTypeCode=ORD01|ORC01", NoBill("an order")),
        ("InvoiceDetails/InvoiceTypeCode=QUO01|REQ01", NoBill("a quote")),
        ("InvoiceDetails/InvoiceTypeCode=DEV01|DEN01", NoBill("a delivery note")),
        ("InvoiceDetails/InvoiceTypeCode=PRI01", NoBill("a price list")),
        ("InvoiceDetails/InvoiceTypeCode=INF01", NoBill("a notice")),
        ("InvoiceDetails/InvoiceTypeCode=TES01", Doubtful("It is marked as a test.")),
        (
            "InvoiceDetails/InvoiceTypeCode=INV05|INV08",
            Doubtful("This is a reminder. The invoice that it chases may be booked already."),
        ),
        ("InvoiceDetails/OriginCode=Cancel", Doubtful("This cancels an invoice.")),
    ],
    number: "InvoiceDetails/InvoiceNumber",
    preceding_invoice: "InvoiceDetails/OriginalInvoiceNumber",
    date: "InvoiceDetails/InvoiceDate",
    due_date: "InvoiceDetails/PaymentTermsDetails/InvoiceDueDate or EpiDetails/*/EpiDateOptionDate",
    currency: "InvoiceDetails/InvoiceTotalVatIncludedAmount/@AmountCurrencyIdentifier",
    accounts: "EpiDetails/*/*/EpiAccountID or SellerInformationDetails/*/SellerAccountID",
    payment_reference: "EpiDetails/*/EpiRemittanceInfoIdentifier",
    seller: "SellerPartyDetails",
    buyer: "BuyerPartyDetails",
    party_name: "*OrganisationName",
    party_trading_name: "*TradingName",
    party_tax_ids: "*OrganisationTaxCode",
    subtotal: "InvoiceDetails/InvoiceTotalVatExcludedAmount",
    tax: "InvoiceDetails/InvoiceTotalVatAmount",
    adjustments: &["InvoiceDetails/InvoiceTotalRoundoffAmount"],
    total: "InvoiceDetails/InvoiceTotalVatIncludedAmount",
    prepaid: "InvoiceDetails/InvoicePaidAmount",
    balance_due: "EpiDetails/*/EpiInstructedAmount",
    tax_rows: "InvoiceDetails/VatSpecificationDetails",
    row_percent: "VatRatePercent",
    row_net: "VatBaseAmount",
    row_tax: "VatRateAmount",
    lines: "InvoiceRow",
    line_name: "ArticleName",
    line_quantity: "InvoicedQuantity or DeliveredQuantity",
    line_amount: "RowVatExcludedAmount",
    ..EMPTY
};

pub const ISDOC: Syntax = Syntax {
    invoice: "Invoice[LocalCurrencyCode]",
    codes: &[
        ("DocumentType=2|6", SignedCredit),
        (
            "DocumentType=4",
            Doubtful("This asks for an advance and is no tax document. An invoice will follow it."),
        ),
    ],
    number: "ID",
    preceding_invoice: "OriginalDocumentReferences/*/ID or TaxedDeposits/*/ID",
    date: "IssueDate",
    due_date: "PaymentMeans/Payment/Details/PaymentDueDate",
    currency: "LocalCurrencyCode",
    accounts: "PaymentMeans/Payment/Details/IBAN",
    payment_reference: "PaymentMeans/Payment/Details/VariableSymbol",
    seller: "AccountingSupplierParty/Party",
    buyer: "AccountingCustomerParty/Party",
    party_name: "PartyName/Name",
    party_tax_ids: "PartyTaxScheme/CompanyID",
    subtotal: "LegalMonetaryTotal/TaxExclusiveAmount",
    tax: "sum:TaxTotal/TaxSubTotal/TaxAmount",
    adjustments: &["LegalMonetaryTotal/PayableRoundingAmount"],
    total: "LegalMonetaryTotal/TaxInclusiveAmount",
    prepaid: "sum:LegalMonetaryTotal/AlreadyClaimedTaxInclusiveAmount|PaidDepositsAmount",
    balance_due: "LegalMonetaryTotal/PayableAmount",
    tax_rows: "TaxTotal/TaxSubTotal",
    row_percent: "TaxCategory/Percent",
    row_net: "TaxableAmount",
    row_tax: "TaxAmount",
    lines: "InvoiceLines/InvoiceLine",
    line_name: "Item/Description",
    line_quantity: "InvoicedQuantity",
    line_amount: "LineExtensionAmount",
    ..EMPTY
};

/// An invoice in a foreign currency states every amount twice.
pub const ISDOC_FOREIGN: Syntax = Syntax {
    invoice: "Invoice[ForeignCurrencyCode!=]",
    currency: "ForeignCurrencyCode",
    subtotal: "LegalMonetaryTotal/TaxExclusiveAmountCurr",
    tax: "sum:TaxTotal/TaxSubTotal/TaxAmountCurr",
    adjustments: &["LegalMonetaryTotal/PayableRoundingAmountCurr"],
    total: "LegalMonetaryTotal/TaxInclusiveAmountCurr",
    prepaid: "sum:LegalMonetaryTotal/AlreadyClaimedTaxInclusiveAmountCurr|PaidDepositsAmountCurr",
    balance_due: "LegalMonetaryTotal/PayableAmountCurr",
    row_net: "TaxableAmountCurr",
    row_tax: "TaxAmountCurr",
    line_amount: "LineExtensionAmountCurr",
    ..ISDOC
};
