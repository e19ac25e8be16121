//! The national syntaxes of Mexico and Brazil.

use super::Meaning::{Credit, Doubtful, NoBill};
use super::{EMPTY, Syntax};

/// Versions 3.2 to 4.0.
pub const CFDI: Syntax = Syntax {
    invoice: "Comprobante[Emisor]",
    codes: &[
        ("@TipoDeComprobante=E|egreso", Credit),
        ("@TipoDeComprobante=P", NoBill("a confirmation of payment")),
        ("@TipoDeComprobante=T|traslado", NoBill("a delivery note")),
        ("Complemento/Nomina", NoBill("a payslip")),
        ("@TipoDeComprobante=N", NoBill("a payslip")),
    ],
    number: "@Folio or Complemento/TimbreFiscalDigital/@UUID",
    preceding_invoice: "CfdiRelacionados/CfdiRelacionado/@UUID",
    date: "@Fecha",
    currency: "@Moneda",
    seller: "Emisor",
    buyer: "Receptor",
    party_name: "@Nombre",
    party_tax_ids: "@Rfc",
    subtotal: "@SubTotal - @Descuento",
    tax: "Impuestos/@TotalImpuestosTrasladados",
    adjustments: &["Complemento/ImpuestosLocales/@TotaldeTraslados"],
    total: "@Total",
    withheld: "Impuestos/@TotalImpuestosRetenidos \
        + Complemento/ImpuestosLocales/@TotaldeRetenciones",
    tax_rows: "Impuestos/Traslados/Traslado[@Impuesto=002|IVA]",
    row_percent: "@TasaOCuota * '100' or @Tasa",
    row_net: "@Base",
    row_tax: "@Importe",
    lines: "Conceptos/Concepto",
    line_name: "@Descripcion",
    line_quantity: "@Cantidad",
    line_amount: "@Importe",
    ..EMPTY
};

/// NF-e and NFC-e. Their several taxes lie partly inside the prices, so there is no one tax total.
pub const NFE: Syntax = Syntax {
    invoice: "infNFe[ide]",
    codes: &[
        ("ide/finNFe=4|5", Credit),
        (
            "ide/finNFe=3|4|5",
            Doubtful("This is a return or an adjustment. It may concern a sale of yours."),
        ),
        ("ide/tpAmb=2", Doubtful("It is marked as a test.")),
        ("ide/tpNF=0", Doubtful("Its issuer received these goods, and did not sell them.")),
        (
            "../../protNFe/infProt/cStat!=100|150",
            Doubtful("The tax authority refused or cancelled it."),
        ),
    ],
    number: "ide/nNF",
    date: "ide/dhEmi|dEmi",
    due_date: "cobr/dup/dVenc",
    currency: "'BRL'",
    seller: "emit",
    buyer: "dest",
    party_name: "xNome",
    party_trading_name: "xFant",
    party_tax_ids: "CNPJ|CPF",
    total: "total/ICMSTot/vNF",
    lines: "det/prod",
    line_name: "xProd",
    line_quantity: "qCom",
    line_amount: "vProd",
    ..EMPTY
};
