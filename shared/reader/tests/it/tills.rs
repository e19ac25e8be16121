//! Receipts whose labels alone would mislead.

use crate::support::*;

#[test]
fn what_a_machine_accepted_is_not_the_total() {
    let page = "
Quayside Parking Ltd
2 Dock Road, Hull HU1 2AB
Receipt
14/03/2026 11:41
Parking ticket       £4.00
Fee incl. VAT        £4.00
Inserted total       £10.00
Change               £6.00
VAT 20%              £0.67
";
    assert_eq!(
        row(&read_photo(page)),
        "receipt | Quayside Parking Ltd | - | 2026-03-14 | 4.00 GBP | tax 0.67"
    );
}

#[test]
fn a_payment_that_is_the_sum_of_the_items_stands_for_the_total() {
    let page = "
CORNER NOODLE MART
18 Main Street
Ames, IA 50010
Chk 45
03/14/2026 07:33PM
1 Dumplings          8.00
VISA                 8.56
FOOD                 8.00
TAX                  0.56
PAYMENT              8.56
";
    assert_eq!(
        row(&read_photo(page)),
        "receipt | CORNER NOODLE MART | - | 2026-03-14 | 8.56 USD | tax 0.56"
    );
}

#[test]
fn a_misread_total_is_offered_as_what_was_paid() {
    let page = "
Blue Olive
18 Main Street
Ames, IA 50010
03/14/2026 07:33PM
Subtotal             12.00
Tax                  0.90
Total                48.06
Card                 48.00
";
    let mut text = photo(page, 0.0);
    text.pages[0].words.iter_mut().for_each(|word| word.confidence = Some(0.8));
    let reading = docket_reader::rules::read(&text, context(&Default::default()));
    let totals = &reading.candidates[&docket_core::bill::Field::Total];
    assert!(totals.iter().any(|total| total.value == "48.00"), "{totals:?}");
    assert!(row(&reading).starts_with("review"));
}

#[test]
fn a_receipt_ends_with_an_offer_and_its_date() {
    let page = "
VALUE MART
18 Main Street, Ames, IA 50010
SOAP                 4.00
SUBTOTAL             4.00
TAX 7%               0.28
TOTAL                4.28
DEBIT TEND           24.28
CASH BACK            20.00
CHANGE DUE           20.00
03/14/26
Survey closes 03/21/26 11:59 PM
";
    assert_eq!(
        offered(read_photo(page)),
        "receipt | VALUE MART | - | 2026-03-14 | 4.28 USD | tax 0.28"
    );
}

#[test]
fn an_illegible_cash_line_is_found_by_the_change() {
    let page = "
KEDAI MAJU SDN BHD
12 Jalan Besar, 81200 Johor Bahru
Date: 05/03/2018 10:12
Rice                 20.00
Tota1 Sales          20.00
Total Pymt           50.00
Change               30.00
";
    assert_eq!(
        row(&read_photo(page)),
        "receipt | KEDAI MAJU SDN BHD | - | 2018-03-05 | 20.00 MYR | tax -"
    );
}

#[test]
fn a_return_at_the_till_is_negative() {
    let page = "
VALUE MART
18 Main Street, Ames, IA 50010
03/14/26 10:12
RETURN
LAMP                 20.00-
SUBTOTAL             20.00-
TAX                  1.40-
TOTAL                21.40-
VISA CREDIT          21.40-
";
    assert_eq!(
        row(&read_photo(page)),
        "credit_note | VALUE MART | - | 2026-03-14 | -21.40 USD | tax -1.40"
    );
}

#[test]
fn a_deposit_returned_reduces_a_german_receipt() {
    let page = "
Frischmarkt Weber
Hauptstr. 4
10115 Berlin
Milch                1,19 B
Bier                 14,99 A
Leergut              -3,10 A
SUMME EUR            13,08
Geg. BAR EUR         20,00
Rückgeld BAR EUR     6,92
Steuer %    Netto    Steuer    Brutto
A= 19,0%    9,99     1,90      11,89
B= 7,0%     1,11     0,08      1,19
Gesamtbetrag  11,10  1,98      13,08
TSE-Start: 2026-03-14T10:12:01
14.03.2026  10:12  Bon-Nr.:4410
";
    assert_eq!(
        row(&read_photo(page)),
        "receipt | Frischmarkt Weber | 4410 | 2026-03-14 | 13.08 EUR | tax 1.98"
    );
}

#[test]
fn a_choice_of_tips_with_no_words_is_not_added() {
    let page = "Harbour Grill\n18 Main Street, Ames, IA 50010\n03/14/2026 19:33\nSoup     20.00
Fish     30.00\nSub Total     50.00\nTax     4.00\nTotal     54.00\nTip not included
15%     8.10\n18%     9.72\n20%     10.80";
    assert_eq!(
        row(&read_photo(page)),
        "receipt | Harbour Grill | - | 2026-03-14 | 54.00 USD | tax 4.00"
    );
}
