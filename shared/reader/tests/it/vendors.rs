//! Who issued the bill, where no heading says so.

use docket_core::bill::Field;

use crate::support::*;

fn assert_offered_for_review(page: &str, vendor: &str) {
    let reading = read(page);
    assert_eq!(reading.doubts[0].field, Some(Field::Vendor), "{}", row(&reading));
    let names = &reading.candidates[&Field::Vendor];
    assert!(names.iter().any(|name| name.value.contains(vendor)), "{names:?}");
}

#[test]
fn a_dutch_letter_has_the_customer_first() {
    let page = "
Studio Jansen B.V.                               Drukkerij Vermeer
T.a.v. de administratie                          Havenkade 8
Kerkstraat 14                                    3011 AB Rotterdam
3511 LK Utrecht                                  KvK 24123456
                                                 BTW NL123456782B01
Factuur 2026-0188
Factuurdatum: 06-03-2026

Omschrijving                 Aantal       Bedrag
Visitekaartjes               500          € 80,00
Totaal excl. btw                          € 80,00
21% btw over € 80,00                      € 16,80
Totaal incl. btw                          € 96,80
";
    assert_eq!(
        offered(read(page)),
        "invoice | Drukkerij Vermeer | 2026-0188 | 2026-03-06 | 96.80 EUR | tax 16.80"
    );
}

#[test]
fn a_receipt_by_email_names_its_sender_in_the_heading() {
    let page = "
Your receipt from Quillbox, Inc.
Receipt #2210-4471

AMOUNT PAID         DATE PAID            PAYMENT METHOD
$36.00              Mar 8, 2026          Visa - 4242

SUMMARY
Team plan x 3                            $36.00
Amount charged                           $36.00

Questions? Contact us at help@quillbox.io or call +1 415-555-0142.
";
    assert_eq!(
        row(&read(page)),
        "receipt | Quillbox, Inc. | 2210-4471 | 2026-03-08 | 36.00 USD | tax -"
    );
}

#[test]
fn a_logo_leaves_the_vendor_to_the_small_print() {
    let page = "
INVOICE
Maple Design LLC                          Invoice #     1042
418 Walnut St                             Date          March 4, 2026
Ames, IA 50010                            Terms         Net 30

Description                    Amount
Window cleaning                $240.00
Total                          $240.00

Please make checks payable to Clearview Cleaning
";
    assert_offered_for_review(page, "Clearview Cleaning");
}

#[test]
fn a_copyright_line_names_the_vendor() {
    let page = "
Receipt
Order number: 88213
Date: March 4, 2026

Billed to
Dana Cole
Ames, IA 50010

Pro plan, yearly               $96.00
Total                          $96.00

© 2026 Inkwell Labs, Inc. All rights reserved.
";
    assert_eq!(
        row(&read(page)),
        "receipt | Inkwell Labs, Inc. | - | 2026-03-04 | 96.00 USD | tax -"
    );
}

#[test]
fn a_german_hotel_bill_has_a_column_of_dates() {
    let page = "
Muster Design GmbH                       Hotel Seeblick
Lindenallee 12                           Uferweg 2
10115 Berlin                             78462 Konstanz
                                         Tel. +49 7531 12345
Rechnung Nr. 55120
Anreise: 02.03.2026     Abreise: 04.03.2026     Datum: 04.03.2026

02.03.2026     Übernachtung           107,00
03.03.2026     Übernachtung           107,00
04.03.2026     Mastercard             -214,00
Gesamt EUR                            214,00
Offener Saldo                         0,00
MwSt 7%        Netto 200,00      MwSt 14,00
";
    assert_eq!(
        row(&read(page)),
        "invoice | Hotel Seeblick | 55120 | 2026-03-04 | 214.00 EUR | tax 14.00"
    );
}

#[test]
fn a_kind_of_restaurant_is_not_all_of_its_name() {
    let page = "
Greek Restaurant
Blue Olive
18 Main Street
Ames, IA 50010
03/14/2026 07:33PM
Salad                8.00
Total                8.00
Cash                 8.00
";
    assert!(read_photo(page).bill.vendor.unwrap().ends_with("Blue Olive"));
}

#[test]
fn the_address_in_the_footer_tells_two_parties_apart() {
    let page = "
Invoice 1037
February 17, 2026

Fabrik Corporation                       Tannhof DE
Station Road 21                          Hofstraße 12
48436 Rheine                             20097 Hamburg

Chair                    100.00
Subtotal                 100.00
19% VAT                  19.00
Total € Incl. VAT        119.00

info@tannhof.com
";
    assert_eq!(
        offered(read(page)),
        "invoice | Tannhof DE | 1037 | 2026-02-17 | 119.00 EUR | tax 19.00"
    );
}

#[test]
fn the_vendor_is_only_in_the_greeting_and_the_footer() {
    let page = "
Muster Design GmbH
Lindenallee 12
10115 Berlin

Rechnung Nr. 2026-14                    Köln, 4. März 2026

Beratung                 100,00 €
Umsatzsteuer 19 %        19,00 €
Gesamtbetrag             119,00 €

Mit freundlichen Grüßen
Klara Berg

Berg Beratung            Sparkasse Köln              USt-IdNr. DE123456788
Ring 4                   IBAN DE89 3704 0044 0532 0130 00
50667 Köln               Tel. 0221 12345
";
    assert_offered_for_review(page, "Berg");
}

#[test]
fn a_french_customer_stands_on_the_right() {
    let page = "
Menuiserie Blanc
8 rue Haute
33000 Bordeaux
SIRET 380 000 111 00012
                                        ATELIER MOREL SARL
                                        12 rue des Lilas
                                        69003 Lyon
Facture n° 118
Bordeaux, le 4 mars 2026
Total HT                 100,00 €
TVA 20 %                 20,00 €
Total TTC                120,00 €
";
    assert_eq!(
        offered(read(page)),
        "invoice | Menuiserie Blanc | 118 | 2026-03-04 | 120.00 EUR | tax 20.00"
    );
}

#[test]
fn a_sole_trader_bills_a_company() {
    let page = "
Dana Cole Photography
418 Walnut St
Ames, IA 50010

Northwind Traders Inc
9 Pine Street
Austin, TX 78701

Invoice 31
March 4, 2026
Portraits                $400.00
Total                    $400.00
";
    assert_eq!(
        offered(read(page)),
        "invoice | Dana Cole Photography | 31 | 2026-03-04 | 400.00 USD | tax -"
    );
}

#[test]
fn a_name_that_ocr_guessed_at_is_a_doubt() {
    let page = "Bluc Olivc\n18 Main Street, Ames, IA 50010\n03/14/2026 19:33\nTotal    8.00\nCash     8.00";
    let mut text = photo(page, 0.0);
    text.pages[0].words[..2].iter_mut().for_each(|word| word.confidence = Some(0.6));
    let reading = docket_reader::rules::read(&text, context(&Default::default()));
    assert_eq!(
        row(&reading),
        "review: The vendor looks like \"Bluc Olivc\", but it is hard to read."
    );
}

#[test]
fn a_web_address_is_no_rival_to_the_name_that_it_is_made_of() {
    let page = "415 Bistro Kitchen\n415bistro.com\n18 Main Street, Ames, IA 50010
03/14/2026 19:33\nTotal    8.00\nCash     8.00";
    let names = read_photo(page).candidates.remove(&docket_core::bill::Field::Vendor).unwrap();
    assert_eq!(names[0].value, "415 Bistro Kitchen");
    assert!(names.iter().all(|it| !it.value.starts_with("415bistro")), "{names:?}");
}
