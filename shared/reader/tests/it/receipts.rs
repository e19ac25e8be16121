use docket_core::bill::Field;
use docket_reader::{Preferences, rules};
use jiff::civil::time;
use rust_decimal::dec;

use crate::support::*;

const DINER: &str = "
      Blue Heron Diner
      210 Lake Street
      Madison, WI 53703
Server: 12          03/04/26
Table 7              7:42 PM
1 Walleye              24.00
2 Lemonade              7.00
Subtotal               31.00
Tax                     1.71
Total                  32.71
";
const DINER_ROW: &str = "receipt | Blue Heron Diner | - | 2026-03-04 | 32.71 USD | tax 1.71";

#[test]
fn an_address_settles_the_date_order_and_the_currency() {
    let reading = read_photo(DINER);
    assert_eq!(row(&reading), DINER_ROW);
    assert_eq!(reading.bill.time, Some(time(19, 42, 0, 0)));
    assert_eq!(reading.bill.category.as_deref(), Some("Meals"));
    assert_eq!(reading.sources[&Field::Date], "ocr");
}

#[test]
fn a_tilted_photo_reads_like_a_straight_one() {
    for slope in [-0.2, -0.08, 0.08, 0.2] {
        assert_eq!(
            row(&rules::read(&photo(DINER, slope), context(&Preferences::default()))),
            DINER_ROW
        );
    }
}

#[test]
fn amounts_that_slipped_a_line_on_curled_paper_find_their_labels() {
    for drop in [-10.0, 10.0] {
        let mut text = photo(DINER, 0.0);
        for word in text.pages[0].words.iter_mut().filter(|word| word.text.contains('.')) {
            (word.top, word.bottom) = (word.top + drop, word.bottom + drop);
        }
        assert_eq!(row(&rules::read(&text, context(&Preferences::default()))), DINER_ROW, "{drop}");
    }
}

#[test]
fn small_slips_of_ocr_are_undone() {
    for (clean, slipped) in [
        ("Total  ", "T0TAL  "),
        ("Total  ", "Totai  "),
        ("32.71", "32. 71"),
        ("32.71", "32 71"),
        ("32.71", "32,71"),
        ("31.00", "31.OO"),
        ("Subtotal", "ubtotal "),
        ("03/04/26", "03/04/267:42"),
    ] {
        assert_eq!(row(&read_photo(&DINER.replace(clean, slipped))), DINER_ROW, "{slipped}");
    }
}

#[test]
fn suggested_tips_are_not_totals() {
    for suggestions in [
        "Suggested gratuity\n18%    5.58    Total 38.29\n20%    6.20    Total 38.91",
        "[ ] 18% Tip $5.58 Total $38.29\n[ ] 20% Tip $6.20 Total $38.91",
        "         Tip      Total\n18%     5.58      38.29\n20%     6.20      38.91",
        "Gratuity 20%    6.20\nTotal with 20%    38.91",
        "18% Gratuity = $5.58\n20% Gratuity = $6.20",
    ] {
        assert_eq!(
            offered(read_photo(&format!("{DINER}{suggestions}"))),
            DINER_ROW,
            "{suggestions}"
        );
    }
}

#[test]
fn a_tip_that_was_paid_is_part_of_the_total() {
    let reading =
        read_photo(&format!("{DINER}Tip                     6.00\nTotal                  38.71"));
    assert_eq!(row(&reading), DINER_ROW.replace("32.71", "38.71"));
    assert_eq!(reading.bill.tip, Some(dec!(6)));
}

#[test]
fn what_was_handed_over_is_not_the_total() {
    for payment in [
        "Cash       40.00\nChange      7.29",
        "Total Paid       40.00\nChange      7.29",
        "Total Tendered       40.00\nChange Due     -7.29",
        "Cash       40.00",
        "Visa       20.00\nVisa       12.71\nBalance Due     0.00",
        "Gift Card       10.00\nBalance Due     22.71",
    ] {
        assert_eq!(row(&read_photo(&format!("{DINER}{payment}"))), DINER_ROW, "{payment}");
    }
}

#[test]
fn a_total_that_lost_its_label_is_found_by_arithmetic() {
    let page = DINER.replace("Total                  32.71", "Dine In                32.71");
    assert_eq!(row(&read_photo(&page)), DINER_ROW);
}

#[test]
fn state_and_local_taxes_are_added() {
    let page = DINER.replace(
        "Tax                     1.71",
        "State Tax               1.55\nLocal Tax               0.16",
    );
    assert_eq!(row(&read_photo(&page)), DINER_ROW);
}

#[test]
fn a_survey_deadline_is_not_the_date() {
    assert_eq!(
        row(&read_photo(&format!("{DINER}Take our survey!\nOffer expires 04/03/26"))),
        DINER_ROW
    );
}

const HARDWARE_SHOP: &str = "
KEDAI BESI CONTOH
SDN BHD (123456-X)
NO 5, JALAN MAWAR 2,
47100 PUCHONG, SELANGOR
TAX INVOICE
Invoice No : CS 00412
Date : 05/06/2018 10:15
PAINT BRUSH      2    6.10    12.20 SR
Total Excl. GST               12.20
GST 6%                         0.73
Total Incl. GST               12.93
Rounding Adj                   0.02
TOTAL                      RM 12.95
CASH                       RM 20.00
CHANGE                      RM 7.05
GST Summary    Amount(RM)   Tax(RM)
SR 6%          12.20         0.73
Total          12.20         0.73
";

#[test]
fn a_rounded_total_beats_the_ones_before_it_and_the_tax_summary() {
    let expected =
        "receipt | KEDAI BESI CONTOH SDN BHD | CS 00412 | 2018-06-05 | 12.95 MYR | tax 0.73";
    assert_eq!(row(&read_photo(HARDWARE_SHOP)), expected);
    for label in ["Rounding    ", "Nett        ", "Net Total   ", "Amount Due  "] {
        assert_eq!(
            row(&read_photo(&HARDWARE_SHOP.replace("TOTAL       ", label))),
            expected,
            "{label}"
        );
    }
    let unprinted = HARDWARE_SHOP.replace("TOTAL                      RM 12.95\n", "");
    assert_eq!(
        row(&read_photo(&unprinted)),
        "review: 12.93 is rounded further down, but the result could not be read."
    );
}

#[test]
fn a_discount_after_the_first_total_gives_a_new_one() {
    let reading = read_photo(
        "
BUKU CONTOH ENTERPRISE
LOT 9, JALAN BESAR, KUALA LUMPUR
12/01/18 14:02   Cashier: 3
NOTEBOOK                 30.00
Total                    30.00
Discount 10%             -3.00
Total                    27.00
Cash                     50.00
Change                   23.00
Total Savings             3.00",
    );
    assert_eq!(
        row(&reading),
        "receipt | BUKU CONTOH ENTERPRISE | - | 2018-01-12 | 27.00 MYR | tax -"
    );
}

#[test]
fn totals_by_tax_rate_are_parts_of_the_total() {
    let reading = read_photo(
        "
SYARIKAT CONTOH
Taman Daya, 81100 Johor Bahru
Date : 25/01/2018
Total 0% supplies:                 5.00
Total 6% supplies (excl. GST):     9.43
Total 6% supplies (Inc. GST):     10.00
Total GST                          0.57
Total Payable:                    15.00
Cash                              15.00",
    );
    assert_eq!(offered(reading), "receipt | SYARIKAT CONTOH | - | 2018-01-25 | 15.00 MYR | tax -");
}

#[test]
fn a_german_till_lists_two_rates_without_percent_signs() {
    let reading = read_photo(
        "
Frischmarkt Sonne
Hauptstr. 18
04109 Leipzig
                      EUR
Brot                 3,21 B
Spülmittel           2,38 A
Pfandrückgabe       -0,25 A
zu zahlen            5,34
Bar                 10,00
Rückgeld            -4,66
MwSt    Netto   Steuer   Brutto
A       1,79    0,34     2,13
B       3,00    0,21     3,21
Summe   4,79    0,55     5,34
07.08.26 18:01   Bon-Nr. 4410",
    );
    assert_eq!(
        row(&reading),
        "receipt | Frischmarkt Sonne | 4410 | 2026-08-07 | 5.34 EUR | tax 0.55"
    );
    let rates: Vec<_> = reading.bill.tax_by_rate.iter().map(|row| row.percent).collect();
    assert_eq!(rates, [dec!(19), dec!(7)]);
}

#[test]
fn other_countries_tills_are_read_by_their_own_customs() {
    for (page, expected) in [
        (
            "Bar Girasole\nVia Roma 4, Firenze\nDOCUMENTO COMMERCIALE\nCaffe      2,20\nTOTALE COMPLESSIVO    2,20\ndi cui IVA     0,20\nPagamento contante    5,00\nResto     2,80\n03-02-2026 08:15",
            "receipt | Bar Girasole | - | 2026-02-03 | 2.20 EUR | tax -",
        ),
        (
            "Kafé Linden\nStorgatan 2, Uppsala\nKvitto\n26-02-03 12:10\nLunch      112,00\nTotalt     112,00 kr\nVarav moms 12%     12,00\nKort     112,00",
            "receipt | Kafé Linden | - | 2026-02-03 | 112.00 SEK | tax 12.00",
        ),
        (
            "Maple Corner Cafe\n88 Queen St, Toronto ON M5H 2M8\nFeb 3, 2026 9:05 AM\nBagel      $10.00\nSubtotal    $10.00\nHST 13%     $1.30\nTotal     $11.30",
            "receipt | Maple Corner Cafe | - | 2026-02-03 | 11.30 CAD | tax 1.30",
        ),
        (
            "Wattle Bakery\nABN 12 345 678 901\n5 George St, Sydney NSW 2000\n03/02/2026 10:30\nPies      $22.00\nTOTAL     $22.00\nEFTPOS    $22.00\nTotal includes GST of    $2.00",
            "receipt | Wattle Bakery | - | 2026-02-03 | 22.00 AUD | tax -",
        ),
        (
            "Sklep Pod Lipą\nul. Długa 5, Kraków\n2026-02-03\nPARAGON FISKALNY\nWoda      12,30 A\nSPRZEDAŻ OPODATKOWANA A    12,30\nPTU A 23%     2,30\nSUMA PTU      2,30\nSUMA PLN     12,30",
            "receipt | Sklep Pod Lipą | - | 2026-02-03 | 12.30 PLN | tax 2.30",
        ),
        (
            "Kis Bolt Kft.\n1051 Budapest\nNYUGTA\nKenyér     990\nSajt     1500\nÖSSZESEN:     2 490 Ft\nBANKKÁRTYA     2 490 Ft\n2026.02.03.  10:15",
            "receipt | Kis Bolt Kft. | - | 2026-02-03 | 2490.00 HUF | tax -",
        ),
        (
            "The Copper Kettle\n3 High Street, Bath BA1 1AA\nTable 4    03/02/2026 13:00\nSoup       12.00\nSubtotal     12.00\nService charge 12.5%     1.50\nTotal     £13.50\nVAT @ 20% included     2.00",
            "receipt | The Copper Kettle | - | 2026-02-03 | 13.50 GBP | tax 2.00",
        ),
    ] {
        assert_eq!(row(&read_photo(page)), expected);
    }
}

#[test]
fn a_dish_named_after_a_place_does_not_move_the_restaurant() {
    let page = DINER
        .replace("Blue Heron Diner", "Taste of India")
        .replace("1 Walleye      ", "1 Singapore Mee");
    assert_eq!(row(&read_photo(&page)), DINER_ROW.replace("Blue Heron Diner", "Taste of India"));
}

#[test]
fn dinars_have_three_decimal_places() {
    let till = |place: &str, sign: &str| {
        offered(read(&format!(
            "Pearl Coast Cafe W.L.L.\n{place}\nRECEIPT\nDate: 22/02/2026\n\
             Sandwich        12.500\nSub Total       12.500\nVAT 10%          1.250\n\
             Total {sign:3}       13.750\nCard            13.750"
        )))
    };
    assert!(till("Road 2803", "BD").ends_with("13.750 BHD | tax 1.250"));
    let omani = till("Sultanate of Oman", "");
    assert!(omani.ends_with("13.750 OMR | tax 1.250"), "{omani}");
    assert!(!till("Jakarta", "Rp").contains("13.75"));
}

#[test]
fn a_thai_till_counts_buddhist_years() {
    for date in ["14/03/69", "14/03/2569", "14/03/26"] {
        let page = format!(
            "Baan Rim Khlong Co., Ltd.\n88 Sukhumvit Road, Bangkok 10110\nRECEIPT\nDate {date}\n\
             Green curry     428.00\nTotal (THB)     428.00\nCash            428.00"
        );
        assert!(row(&read(&page)).contains("| 2026-03-14 | 428.00 THB"), "{date}");
    }
}
