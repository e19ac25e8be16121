//! Credits, refunds, payments and conversions, none of which may pass for the total.

use crate::support::*;

#[test]
fn a_british_credit_note_shows_what_is_left_of_the_credit() {
    let page = "
CREDIT NOTE                    Date                     Thorn Print Ltd
                               11 Mar 2026              3 Dock Road
Oak Joinery Ltd                                         Hull HU1 2AB
4 Mill Lane                    Credit Note Number       UNITED KINGDOM
Ely CB7 4AA                    CN-0031

                               VAT Number
                               GB123456782

Description          Quantity     Unit Price     VAT      Amount GBP
Misprinted flyers    1.00         50.00          20%      50.00
                                  Subtotal                50.00
                                  TOTAL VAT 20%           10.00
                                  TOTAL GBP               60.00
                                  Less Credit to Invoice(s)   60.00
                                  REMAINING CREDIT        0.00

Company Registration No: 01234567. Registered Office: 3 Dock Road, Hull HU1 2AB
";
    assert_eq!(
        offered(read(page)),
        "credit_note | Thorn Print Ltd | CN-0031 | 2026-03-11 | -60.00 GBP | tax -10.00"
    );
}

#[test]
fn a_german_annual_bill_is_not_reduced_by_its_instalments() {
    let page = "
Stadtwerke Auental GmbH · Am Werk 1 · 34117 Kassel

Muster Design UG
Lindenallee 12
10115 Berlin

Jahresverbrauchsabrechnung
Rechnungsnummer 900412          Rechnungsdatum 15.01.2026

                                Netto         USt.        Brutto
Strom                           1.000,00 €    190,00 €    1.190,00 €
abzüglich geleistete Abschläge  -907,56 €     -172,44 €   -1.080,00 €
Zu zahlender Betrag                                       110,00 €
Ihr neuer Abschlag ab 01.02.2026                          99,00 €
";
    assert_eq!(
        row(&read(page)),
        "invoice | Stadtwerke Auental GmbH | 900412 | 2026-01-15 | 1190.00 EUR | tax 190.00"
    );
}

#[test]
fn an_invoice_is_converted_only_for_its_tax() {
    let page = "
Lumen Software Ltd
5 Quay Street, Dublin 2, Ireland
Invoice number: LS-5521
Invoice date: 4 March 2026

Bill to
Oak Joinery Ltd
Ely CB7 4AA

Licence                        $100.00
Subtotal in USD                $100.00
VAT (20%)                      $20.00
Total in USD                   $120.00

For tax purposes only, at an exchange rate of 0.79
Subtotal in GBP                £79.00
VAT (20%)                      £15.80
Total in GBP                   £94.80
";
    assert_eq!(
        row(&read(page)),
        "invoice | Lumen Software Ltd | LS-5521 | 2026-03-04 | 120.00 USD | tax 20.00"
    );
}

#[test]
fn a_french_credit_note_is_to_be_deducted() {
    let page = "
Papeterie Roux SAS
4 rue Neuve, 33000 Bordeaux

AVOIR N° AV-0019
Date : 10/03/2026
Relatif à la facture F-0412 du 02/02/2026

Retour classeurs                  50,00 €
Total HT                          50,00 €
TVA 20 %                          10,00 €
Net à déduire                     60,00 €
";
    assert_eq!(
        row(&read(page)),
        "credit_note | Papeterie Roux SAS | AV-0019 | 2026-03-10 | -60.00 EUR | tax -10.00"
    );
}

#[test]
fn a_refund_is_negative() {
    let page = "
Quillbox, Inc.
88 Market St, San Francisco, CA 94105

Refund
Receipt number   3310-2291
Date issued      March 9, 2026

Team plan                          $36.00
Total refunded                     $36.00
";
    assert_eq!(
        row(&read(page)),
        "credit_note | Quillbox, Inc. | 3310-2291 | 2026-03-09 | -36.00 USD | tax -"
    );
}

#[test]
fn a_statement_that_charges_tax_is_not_ignored() {
    let page = "
Alder Training Ltd                  Project Statement
Date: 14 March 2026

Workshop                 £1,000.00
Subtotal                 £1,000.00
VAT                      20%
Total                    £1,200.00
";
    assert_eq!(
        offered(read(page)),
        "invoice | Alder Training Ltd | - | 2026-03-14 | 1200.00 GBP | tax 200.00"
    );
}

#[test]
fn an_unknown_deduction_that_dwarfs_the_total_is_a_doubt() {
    let page = "
Fenland Supply Ltd
Invoice number: 4471
Invoice date: 4 March 2026

Subtotal                 £1,000.00
VAT 20%                  £200.00
Less monthly plan        £1,080.00
Amount due               £120.00
";
    assert_eq!(
        row(&read(page)),
        "review: 120.00 is the balance due, which may not be this bill's own total."
    );
}

#[test]
fn a_german_invoice_offers_a_discount_in_a_table() {
    let page = "
Werkzeug Hahn GmbH · Ring 4 · 50667 Köln

Muster Design GmbH
Lindenallee 12
10115 Berlin

Rechnung 7712
Kunden-Nr.     Auftrag vom     Lieferdatum     Datum
1042           20.02.2026      27.02.2026      04.03.2026

Warenwert      Fracht      Netto       MwSt 19%      Endbetrag
90,00          10,00       100,00      19,00         119,00 EUR

Zahlbetrag bis 11.03.2026 mit 2% Skonto      116,62 EUR
Zahlbetrag bis 03.04.2026 ohne Abzug         119,00 EUR
";
    assert_eq!(
        offered(read(page)),
        "invoice | Werkzeug Hahn GmbH | 7712 | 2026-03-04 | 119.00 EUR | tax 19.00"
    );
}

#[test]
fn a_gift_card_pays_part_of_an_order() {
    let page = "
Brightway Goods Inc.
18 Main Street, Ames, IA 50010
Receipt #4410
Date: March 2, 2026

Subtotal:                       $100.00
Tax:                            $7.00
Total:                          $107.00
Gift Card Amount:               -$25.00
Grand Total:                    $82.00
";
    assert_eq!(
        row(&read(page)),
        "receipt | Brightway Goods Inc. | 4410 | 2026-03-02 | 107.00 USD | tax 7.00"
    );
}
