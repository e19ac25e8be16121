use docket_core::bill::{Field, TaxLine};
use docket_reader::Preferences;
use jiff::civil::date;
use rust_decimal::dec;

use crate::support::*;

#[test]
fn a_german_invoice_gives_every_field() {
    let reading = read(GAS_BILL);
    assert_eq!(
        row(&reading),
        "invoice | Acme Gas GmbH | 0042 | 2026-03-04 | 119.00 EUR | tax 19.00"
    );
    let bill = &reading.bill;
    assert_eq!(bill.vendor_tax_id.as_deref(), Some("DE123456788"));
    assert_eq!(bill.iban.as_deref(), Some("DE89370400440532013000"));
    assert_eq!((bill.due_date, bill.subtotal), (Some(date(2026, 3, 18)), Some(dec!(100))));
    assert_eq!(bill.tax_by_rate, [TaxLine { percent: dec!(19), net: None, tax: dec!(19) }]);
    assert_eq!(bill.category.as_deref(), Some("Utilities"));
    let items = reading
        .line_items
        .iter()
        .map(|item| (item.description.as_str(), item.quantity, item.amount));
    assert_eq!(
        items.collect::<Vec<_>>(),
        [
            ("Erdgas Februar", Some(dec!(400)), Some(dec!(80))),
            ("Grundgebühr", Some(dec!(1)), Some(dec!(20)))
        ]
    );
    assert_eq!(reading.sources[&Field::Total], "text");
    assert!(!reading.sources.contains_key(&Field::Tip));
}

#[test]
fn the_users_categories_replace_the_built_in_ones() {
    let categories = "Travel: hotel\nHeizung: Erdgas, Öl; Other".parse().unwrap();
    let reading = read_with(GAS_BILL, &Preferences { categories, ..Preferences::default() });
    assert_eq!(reading.bill.category.as_deref(), Some("Heizung"));
}

#[test]
fn a_french_deposit_does_not_reduce_the_total() {
    let reading = read(
        "
Atelier Verdier SARL                        FACTURE N° F2026-118
8 rue des Lilas                             Date : 03/02/2026
69003 Lyon                                  Échéance : 05/03/2026
SIRET 123 456 789 00012
                                            Client : Boutique Exemple SAS

Désignation              Qté     P.U. HT      Total HT
Étagère sur mesure       2       600,00       1 200,00
Livre de montage         1        40,00          40,00

Taux      Base         TVA                 Total HT      1 240,00 €
20 %      1 200,00     240,00              Total TVA       242,20 €
5,5 %     40,00        2,20                Total TTC     1 482,20 €
                                           Acompte         500,00 €
                                           Net à payer     982,20 €
Indemnité forfaitaire pour frais de recouvrement : 40,00 €",
    );
    assert_eq!(
        row(&reading),
        "invoice | Atelier Verdier SARL | F2026-118 | 2026-02-03 | 1482.20 EUR | tax 242.20"
    );
    assert_eq!(reading.bill.balance_due, Some(dec!(982.20)));
    let rates: Vec<_> = reading.bill.tax_by_rate.iter().map(|row| (row.percent, row.tax)).collect();
    assert_eq!(rates, [(dec!(20), dec!(240)), (dec!(5.5), dec!(2.20))]);
}

#[test]
fn dutch_values_stand_under_their_labels() {
    let reading = read(
        "
Voorbeeld Studio B.V.
Keizersgracht 1
1015 CJ Amsterdam

Factuur
Factuurnummer      Factuurdatum      Vervaldatum
2026.0311          06-01-2026        05-02-2026

Omschrijving                         Bedrag
Onderhoud website                    € 250,-

Totaal excl. btw        Btw 21%        Te betalen
€ 250,00                € 52,50        € 302,50

Molenwerk B.V.         KvK 12345678
Dijkstraat 9           BTW NL001234567B01
3511 AB Utrecht        www.molenwerk.nl",
    );
    assert_eq!(
        row(&reading),
        "invoice | Molenwerk B.V. | 2026.0311 | 2026-01-06 | 302.50 EUR | tax 52.50"
    );
}

#[test]
fn a_spanish_invoice_names_its_month() {
    let reading = read(
        "
Suministros Olmo S.L.                 FACTURA
CIF B12345674                         Nº de factura: A-77
Calle Mayor 3, 28013 Madrid           Fecha: 5 de abril de 2026

Cliente:
Ejemplo Digital S.A.

Concepto                              Importe
Papel y tóner                         1.000,00
Base imponible                        1.000,00
IVA (21%)                               210,00
TOTAL FACTURA                         1.210,00 €",
    );
    assert_eq!(
        row(&reading),
        "invoice | Suministros Olmo S.L. | A-77 | 2026-04-05 | 1210.00 EUR | tax 210.00"
    );
}

#[test]
fn italian_withholding_is_not_taken_off_the_total() {
    let reading = read(
        "
Studio Tecnico Aurora S.r.l.
Via Verdi 10, 20121 Milano
P.IVA 01234567897
                                Spett.le
                                Esempio S.p.A.
Fattura n. 15/2026 del 02/03/2026

Consulenza                           2.000,00
Imponibile                           2.000,00
IVA 22%                                440,00
Totale fattura                     € 2.440,00
Ritenuta d'acconto 20%                -400,00
Netto a pagare                     € 2.040,00",
    );
    assert_eq!(
        row(&reading),
        "invoice | Studio Tecnico Aurora S.r.l. | 15/2026 | 2026-03-02 | 2440.00 EUR | tax 440.00"
    );
}

#[test]
fn an_old_debt_is_not_part_of_the_total() {
    let reading = read(
        "
Harbor Print LLC                               INVOICE
40 Pier Ave
Portland, OR 97201                   Invoice #:     1187
                                     Date:          03/04/2026
Bill To:                             Terms:         Net 30
Example Corp.
                                     Subtotal           $1,200.00
                                     Discount (10%)     ($120.00)
                                     Shipping              $25.00
                                     Sales Tax             $86.40
                                     Total              $1,191.40
                                     Previous Balance     $300.00
                                     Balance Due        $1,491.40
Remit to:
Lockbox Services",
    );
    assert_eq!(
        offered(reading.clone()),
        "invoice | Harbor Print LLC | 1187 | 2026-03-04 | 1191.40 USD | tax 86.40"
    );
}

#[test]
fn a_receipt_quotes_the_invoice_that_it_settles() {
    let reading = read(
        "
Receipt
Invoice number   7C1D-0009
Receipt number   2291-4410
Date paid        May 2, 2026
Payment method   Visa - 4242

Lumen Cloud, Inc.                    Bill to
500 Market Street                    Example GmbH
San Francisco, California 94105      10115 Berlin
United States                        Germany

$20.00 paid on May 2, 2026
Team plan                    1      $20.00       $20.00
May 2 - Jun 2, 2026
                             Subtotal            $20.00
                             Total               $20.00
                             Amount paid         $20.00",
    );
    assert_eq!(
        row(&reading),
        "receipt | Lumen Cloud, Inc. | 2291-4410 | 2026-05-02 | 20.00 USD | tax -"
    );
    assert_eq!(reading.bill.quoted_invoice.as_deref(), Some("7C1D-0009"));
}

#[test]
fn credit_from_an_account_leaves_the_total_as_it_was() {
    let reading = read(
        "
Invoice
Invoice number   AB12-0002
Date of issue    June 1, 2026
Date due         June 15, 2026
Quill Software Ltd              Bill to
1 King Street                   Example Ltd
London EC2V 8AU
£18.00 due June 15, 2026
Seats                 4     £10.00     £40.00
          Subtotal                     £40.00
          Total excluding tax          £40.00
          VAT (20% on £40.00)           £8.00
          Total                        £48.00
          Applied balance             -£30.00
          Amount due                   £18.00",
    );
    assert_eq!(
        row(&reading),
        "invoice | Quill Software Ltd | AB12-0002 | 2026-06-01 | 48.00 GBP | tax 8.00"
    );
}

#[test]
fn the_totals_of_sections_and_in_other_currencies_are_passed_over() {
    let reading = read(
        "
Nimbus Web Services, Inc. Invoice
Invoice Number:                         880211
Invoice Date:                           August 3 , 2026
TOTAL AMOUNT DUE ON August 3 , 2026     $14.11
This invoice is for the billing period July 1 - July 31 , 2026
Summary
Service Charges                         $14.11
  Charges                               $14.11
  Credits                               $0.00
  Tax *                                 $0.00
Total for this invoice                  $14.11
Total in EUR at 0.9100                  €12.84
Detail
Compute                                 $11.87
Storage total                           $2.24
Nimbus Web Services, Inc., 400 Pine Ave, Seattle, WA 98109",
    );
    assert_eq!(
        row(&reading),
        "invoice | Nimbus Web Services, Inc. | 880211 | 2026-08-03 | 14.11 USD | tax 0.00"
    );
}

#[test]
fn a_swiss_total_is_rounded_to_five_cents() {
    let reading = read(
        "
Bergwerk Informatik AG, Seestrasse 2, 8002 Zürich
Zürich, 9. Februar 2026
Rechnung Nr. 5531
Support                        1'234.00
Zwischentotal                  1'234.00
MWST 8.1%                         99.95
Total CHF                      1'333.95",
    );
    assert_eq!(
        row(&reading),
        "invoice | Bergwerk Informatik AG | 5531 | 2026-02-09 | 1333.95 CHF | tax 99.95"
    );
}

#[test]
fn rounding_the_amount_to_pay_leaves_the_total() {
    let reading = read(
        "
Funkwerk GmbH, Postfach 1, 53227 Bonn
Rechnungsnummer     12 3456 7890
Datum               06.06.2026
Netto               100,02
Steuerbetrag         19,00
Bruttosumme         119,02
Rundungsbetrag       -0,02
Zahlbetrag          119,00 €",
    );
    assert_eq!(
        row(&reading),
        "invoice | Funkwerk GmbH | 12 3456 7890 | 2026-06-06 | 119.02 EUR | tax 19.00"
    );
}

#[test]
fn an_indian_invoice_has_lakhs_and_two_halves_of_tax() {
    let reading = read(
        "
TAX INVOICE
Lotus Components Pvt. Ltd.
12 MG Road, Pune, Maharashtra          Invoice No: LC/26/091
GSTIN: 27AAAAA0000A1Z5                 Date: 07/08/2026
Taxable Value                          1,00,000.40
CGST @ 9%                                 9,000.04
SGST @ 9%                                 9,000.04
Round Off                                    -0.48
Grand Total                         Rs. 1,18,000.00",
    );
    assert_eq!(
        row(&reading),
        "invoice | Lotus Components Pvt. Ltd. | LC/26/091 | 2026-08-07 | 118000.00 INR | tax 18000.08"
    );
}

#[test]
fn yen_have_no_cents() {
    let reading = read(
        "
Sakura Parts Co., Ltd.
1-2 Ginza, Tokyo, Japan
Invoice No. 310
Date: 2026/04/01
Subtotal          ¥12,000
Tax 10%            ¥1,200
Total             ¥13,200",
    );
    assert_eq!(
        row(&reading),
        "invoice | Sakura Parts Co., Ltd. | 310 | 2026-04-01 | 13200 JPY | tax 1200"
    );
}

#[test]
fn a_credit_note_is_negative_once_however_it_is_printed() {
    let unsigned = GAS_BILL.replace("Rechnung\n", "Gutschrift\n");
    let signed = unsigned
        .replace(" 100,00", "-100,00")
        .replace(" 19,00", "-19,00")
        .replace(" 119,00", "-119,00");
    for page in [unsigned, signed] {
        assert_eq!(
            row(&read(&page)),
            "credit_note | Acme Gas GmbH | 0042 | 2026-03-04 | -119.00 EUR | tax -19.00"
        );
    }
}

#[test]
fn a_credit_note_keeps_its_own_number_and_date() {
    let reading = read(
        "
Quill Software Ltd                 CREDIT NOTE
1 King Street, London EC2V 8AU
Original invoice: INV-88 dated 01/02/2026
Credit note no: CN-7
Date: 09/02/2026
Subtotal         £10.00
VAT 20%           £2.00
Total credit     £12.00",
    );
    assert_eq!(
        row(&reading),
        "credit_note | Quill Software Ltd | CN-7 | 2026-02-09 | -12.00 GBP | tax -2.00"
    );
    assert_eq!(reading.bill.quoted_invoice.as_deref(), Some("INV-88"));
}

#[test]
fn a_total_on_the_last_page_beats_the_sums_carried_to_it() {
    let head = "Holzbau Eiche GmbH · Am Hang 1 · 79098 Freiburg\nRechnung Nr. 77 vom 02.06.2026\n";
    let reading = read(&format!(
        "{head}Balken       400,00\nZwischensumme     400,00\n\u{c}{head}Übertrag     400,00\nMontage      600,00\n\
         Summe netto      1.000,00\nUSt. 19%      190,00\nSumme EUR     1.190,00"
    ));
    assert_eq!(
        row(&reading),
        "invoice | Holzbau Eiche GmbH | 77 | 2026-06-02 | 1190.00 EUR | tax 190.00"
    );
}

#[test]
fn a_hotel_bill_that_is_settled_still_has_its_total() {
    let reading = read(
        "
Hotel Seeblick
Uferweg 3, 78462 Konstanz
Rechnung                          Rechnungs-Nr.:   9921
Anreise:   10.05.2026             Datum:           12.05.2026
Abreise:   12.05.2026
Datum        Beschreibung         Belastung     Zahlung
10.05.2026   Übernachtung         107,00
11.05.2026   Übernachtung         107,00
12.05.2026   Mastercard                         214,00
             Gesamt               214,00        214,00
             Offener Betrag       0,00 EUR
MwSt.        Netto       Steuer     Brutto
7 %          200,00      14,00      214,00",
    );
    assert_eq!(
        row(&reading),
        "invoice | Hotel Seeblick | 9921 | 2026-05-12 | 214.00 EUR | tax 14.00"
    );
}

#[test]
fn labels_in_two_languages_are_one_label() {
    let reading = read(
        "
Nordlicht Logistik GmbH, Kai 7, 20457 Hamburg
Rechnung / Invoice
Rechnungsnr. / Invoice no.:      R-2026-5
Datum / Date:                    01.07.2026
Nettosumme / Net total           500,00 EUR
MwSt. / VAT 19%                   95,00 EUR
Gesamtbetrag / Total amount      595,00 EUR",
    );
    assert_eq!(
        row(&reading),
        "invoice | Nordlicht Logistik GmbH | R-2026-5 | 2026-07-01 | 595.00 EUR | tax 95.00"
    );
}

#[test]
fn a_shop_gives_prices_with_tax_and_says_how_much_is_in_them() {
    let reading = read(
        "
Rechnung
Verkauft von Kabelkiste GmbH
Bestelldatum 28.01.2026
Rechnungsdatum/Lieferdatum      30.01.2026
Rechnungsnummer                 DE6-1234
USB-Kabel         2      9,99 €       19,98 €
Versandkosten                          3,99 €
Gesamtpreis                           23,97 €
inkl. 19% USt.                         3,83 €",
    );
    assert_eq!(
        row(&reading),
        "invoice | Kabelkiste GmbH | DE6-1234 | 2026-01-30 | 23.97 EUR | tax 3.83"
    );
}

#[test]
fn a_freelancer_is_the_vendor_though_only_the_customer_is_a_company() {
    let reading = read(
        "
Fernleaf Illustration
14 Mill Lane, Leeds LS1 4AB
hello@fernleaf.example

INVOICE 031
12th March 2026

To: Example Holdings Ltd
Cover artwork            £450
Total due                £450",
    );
    assert_eq!(
        row(&reading),
        "invoice | Fernleaf Illustration | 031 | 2026-03-12 | 450.00 GBP | tax -"
    );
}

#[test]
fn the_account_that_is_debited_is_not_the_vendors() {
    let page =
        GAS_BILL.replace("USt-IdNr.: DE123456788 ", "Der Betrag wird von Ihrem Konto abgebucht:");
    assert_eq!(read(&page).bill.iban, None);
}

#[test]
fn an_invoice_that_refers_to_an_order_is_still_an_invoice() {
    let reading = read(
        "
Harbor Print LLC
40 Pier Ave, Portland, OR 97201
Purchase Order: 5512
Quote #: 88
Invoice Number: 1190
Invoice Date: Jan 5, 2026
Amount Due (USD)      $75.00",
    );
    assert_eq!(row(&reading), "invoice | Harbor Print LLC | 1190 | 2026-01-05 | 75.00 USD | tax -");
}
