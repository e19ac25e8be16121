//! Pages that must never be filed wrongly, or ignored, without a word.

use docket_core::bill::Field;
use docket_core::reading::{Area, DoubtKind};
use docket_reader::{Preferences, rules};
use jiff::civil::date;
use rust_decimal::dec;

use crate::support::*;

const CAFE: &str =
    "Corner Cafe\n1 High Street, London EC1A 1BB\n21 May 2026 09:00\nLunch        100.00
Subtotal     100.00\nVAT          19.00\nTotal        £119.00\nCard         £119.00\n";
const GAS_ROW: &str = "invoice | Acme Gas GmbH | 0042 | 2026-03-04 | 119.00 EUR | tax 19.00";

#[test]
fn each_ranked_field_has_its_candidates_and_where_they_are_printed() {
    let reading =
        read("Orbit Tools Ltd\nInvoice No: 5\nDate: 21 May 2026\nNet    £10.00\nTotal  £12.00");
    let totals = &reading.candidates[&Field::Total];
    assert_eq!(totals.iter().map(|it| it.value.as_str()).collect::<Vec<_>>(), ["12.00", "10.00"]);
    assert!(totals[0].chance > totals[1].chance && reading.confidence.is_some());
    let area = Area { page: 1, left: 388, top: 800, right: 723, bottom: 967 };
    assert_eq!(totals[0].area, Some(area));
    let best = |field| reading.candidates[&field][0].value.as_str();
    assert_eq!(
        [Field::Vendor, Field::Date, Field::Currency].map(best),
        ["Orbit Tools Ltd", "2026-05-21", "GBP"]
    );
}

#[test]
fn a_tax_that_no_sum_supports_is_left_blank() {
    assert_eq!(read_photo(CAFE).bill.tax, Some(dec!(19)));
    let misread = read_photo(&CAFE.replace("VAT          19", "VAT          9")).bill;
    assert_eq!((misread.total, misread.tax), (Some(dec!(119)), None));
}

#[test]
fn an_invoice_is_read_from_behind_a_cover_page_and_before_an_enclosure() {
    let note =
        "Parcel Post Ltd\nDelivery Note\nDate: 1 March 2026\nOne gas meter\nTotal    £5.00\n";
    let behind = read(&format!("{note}\u{c}{GAS_BILL}"));
    assert_eq!(row(&behind), GAS_ROW);
    assert_eq!(behind.candidates[&Field::Total][0].area.unwrap().page, 2);
    assert_eq!(row(&read(&format!("{GAS_BILL}\u{c}{note}"))), GAS_ROW);
}

#[test]
fn nothing_is_ignored_while_pages_are_unread() {
    let mut text = text("Orbit Tools Ltd\nDelivery Note\nDate: 1 May 2026\nOne drill in a box");
    let read = |text: &_| rules::read(text, context(&Preferences::default()));
    assert!(row(&read(&text)).starts_with("ignored"));
    text.pages_unread = 1;
    assert!(doubts(&read(&text)).contains(&DoubtKind::PagesUnread));
}

#[test]
fn a_page_in_an_unknown_language_goes_to_review() {
    for page in [
        "세금계산서\n한빛 인쇄 주식회사\n작성일자 2026년 3월 4일\n공급가액 100,000\n합계금액 110,000원",
        "Счёт на оплату\nООО Ромашка\nБумага для принтера\nВсего к оплате 1200 рублей",
        "Hóa đơn bán hàng\nCông ty Sao Mai\nGiấy in hai thùng\nTổng cộng một trăm nghìn đồng",
        "Zuhqilhog Orjlvwlfv Owg\nLqyrlfh qxpehu\nGdwh ri lvvxh\nWrwdo gxh qrz",
    ] {
        assert!(row(&read(page)).starts_with("review"), "{page}");
    }
}

#[test]
fn a_failed_payment_is_no_cost_but_a_warning_of_one_changes_nothing() {
    let with = |note: &str| doubts(&read(&format!("{GAS_BILL}\n{note}")));
    assert_eq!(with("Your payment failed. We tried the card ending 4242."), [DoubtKind::NotACost]);
    assert_eq!(with("If your card is declined, we will write to you."), []);
    assert_eq!(with("DECLINED\nVisa\nAPPROVED"), []);
}

#[test]
fn lines_for_a_handwritten_tip_put_the_total_in_doubt() {
    let reading = read_photo(&format!("{CAFE}Tip ________\nTotal ________"));
    assert_eq!(
        row(&reading),
        "review: A tip may have been written in below 119.00, and could not be read."
    );
}

#[test]
fn a_bill_for_nothing_has_a_total_of_nought() {
    let page = "Orbit Tools Ltd\n2 Dock Road, Hull HU1 2AB\nInvoice\nInvoice No: 5\nInvoice date: 21 May 2026
Plan         £10.00\nSubtotal     £10.00\nDiscount     -£10.00\nTotal        £0.00";
    assert_eq!(row(&read(page)), "invoice | Orbit Tools Ltd | 5 | 2026-05-21 | 0.00 GBP | tax -");
}

#[test]
fn a_name_that_wraps_is_read_whole() {
    for (printed, name) in [
        ("The\nCopper Kettle", "The Copper Kettle"),
        ("Harbour Stationery\nSdn Bhd", "Harbour Stationery Sdn Bhd"),
        ("Bolt &\nBracket", "Bolt & Bracket"),
    ] {
        assert_eq!(read_photo(&CAFE.replace("Corner Cafe", printed)).bill.vendor.unwrap(), name);
    }
}

#[test]
fn without_a_printed_name_no_slogan_street_or_till_maker_is_filed() {
    for header in ["Thank you for visiting", "Fresh food is our passion", "Mill Lane"] {
        let page = CAFE.replace("Corner Cafe", header) + "Powered by Tillwise";
        assert!(row(&read_photo(&page)).starts_with("review"), "{header}");
    }
}

#[test]
fn a_company_is_the_vendor_and_its_brand_the_trading_name() {
    let bill = read(&CAFE.replace("Corner Cafe", "Larch Foods Ltd t/a Corner Cafe")).bill;
    assert_eq!(
        (bill.vendor.unwrap(), bill.trading_name.unwrap()),
        ("Larch Foods Ltd".into(), "Corner Cafe".into())
    );
}

#[test]
fn a_forwarders_signature_is_not_filed_as_the_vendor() {
    let note = "Please book this.\nKind regards\nRobin Vale\nQuill Studio Ltd\n3 Dock Road, Bristol BS1 6XY\nTel 0117 496 0000\n\n";
    assert_eq!(read(&format!("{note}{GAS_BILL}")).bill.vendor.unwrap(), "Acme Gas GmbH");
}

#[test]
fn a_till_whose_date_is_only_recent_in_the_other_order_is_doubted() {
    let page = photo(&CAFE.replace("21 May 2026", "11/03/2026"), 0.0);
    let preferences = Preferences::default();
    let read_on = |today| {
        rules::read(&page, docket_reader::ReadingContext { preferences: &preferences, today })
    };
    assert_eq!(doubts(&read_on(date(2026, 3, 12))), []);
    assert_eq!(doubts(&read_on(date(2026, 11, 4))), [DoubtKind::Unconfirmed]);
}

#[test]
fn the_euro_is_not_assumed_before_a_country_had_it() {
    let currency = |year: &str| {
        let page = format!(
            "Konoba More\nIlica 4, Zagreb\nOIB 12345678901\n21.05.{year} 12:00\nUkupno    90,00\nGotovina    90,00"
        );
        read_photo(&page).bill.currency.map(|it| it.code())
    };
    assert_eq!(currency("2024"), Some("EUR"));
    assert_ne!(currency("2019"), Some("EUR"));
}

#[test]
fn a_weak_hint_of_a_country_does_not_settle_the_currency() {
    let reading = read_photo(
        "Milano\nRestaurant\n24 New Bazar Road\n28/11/2016 16:29\nTotal    990.00\nCash     990.00",
    );
    assert!(reading.doubts.iter().any(|doubt| doubt.field == Some(Field::Currency)));
}

#[test]
fn a_payment_reference_is_kept() {
    let reading = read(&format!("{GAS_BILL}\nVerwendungszweck: RF18 5390 0754 7034"));
    assert_eq!(reading.bill.payment_reference.unwrap(), "RF18 5390 0754 7034");
}

const SERVICES: &str = "Bell Print Ltd\n12 Mill Road, Leeds LS1 4AB\nVAT No GB 123 4567 82
Invoice\nInvoice no: 20417\nInvoice date: 14 May 2026\nServices      £500.00
Subtotal      £500.00\nVAT 20%       £100.00\n";

#[test]
fn a_total_that_the_lines_around_it_contradict_is_doubted() {
    let read_to = |end: &str| read(&format!("{SERVICES}{end}"));
    for end in
        ["Total     £600.00", "Total     £600.00\nLess deposit     £200.00\nAmount due     £400.00"]
    {
        assert_eq!((read_to(end).bill.total, doubts(&read_to(end))), (Some(dec!(600)), vec![]));
    }
    for (end, cost) in [
        ("Less deposit paid     -£200.00\nTotal     £400.00", dec!(600)),
        ("Less CIS 20%     -£80.00\nTotal due     £520.00", dec!(600)),
        ("Less retention 5%     -£25.00\nTotal     £575.00", dec!(600)),
        ("Total     £600.00\nDelivery (no VAT)     £15.00\nAmount payable     £615.00", dec!(615)),
        ("Total     £600.00\nGoodwill discount     -£60.00\nAmount due     £540.00", dec!(540)),
    ] {
        let reading = read_to(end);
        let says_it = reading.doubts.iter().any(|it| it.text.contains(&cost.to_string()));
        assert!(reading.bill.total == Some(cost) || says_it, "{end}: {reading:?}");
    }

    let refund = SERVICES.replace("\nInvoice\nInvoice no", "\nRefund receipt\nReceipt no");
    let reading = read(&format!("{refund}Total     £600.00\nAmount refunded     £24.00"));
    assert!(reading.doubts.iter().any(|it| it.text.contains("24.00 was refunded")), "{reading:?}");
}

#[test]
fn a_total_in_dollars_is_not_filed_in_the_pounds_of_its_tax_box() {
    let reading = read(&format!(
        "{}Total     $600.00\nFor VAT purposes only, at 0.80\nNet     £400.00\nVAT 20%     £80.00\nTotal     £480.00",
        SERVICES.replace('£', "$")
    ));
    assert!(row(&reading).contains("600.00 USD") || !reading.doubts.is_empty(), "{reading:?}");
}

#[test]
fn a_page_that_says_it_is_no_cost_is_doubted_unless_that_is_a_condition() {
    let is_doubted = |notice: &str| {
        doubts(&read(&format!("{SERVICES}Total     £600.00\n{notice}")))
            .contains(&DoubtKind::NotACost)
    };
    assert!(is_doubted("Status: VOID - this invoice has been cancelled"));
    assert!(is_doubted("This is a pro forma and not a tax invoice."));
    assert!(is_doubted("Your plan will renew soon. You have not been charged yet."));
    assert!(is_doubted("You received a payment from Sam Green"));
    assert!(!is_doubted("If you have not been charged, please pay by transfer."));
}

#[test]
fn a_date_is_doubted_if_only_the_other_order_fits_the_terms() {
    let bill = |due: &str| {
        row(&read(&format!(
            "Moulin Bleu SARL\n4 rue des Lilas\n69100 Villeurbanne\nFrance\n+33 4 50 00 11 22\n
Invoice FA-8\nInvoice date     04/02/2026\nDue date     {due}\nBalance at 30 days\n
Oil     100.00 €\nVAT 20%     20.00 €\nTotal     120.00 €"
        )))
    };
    assert!(bill("06/03/2026").contains("| 2026-02-04 |"), "{}", bill("06/03/2026"));
    assert!(bill("05/02/2026").contains("may be 2 April 2026"), "{}", bill("05/02/2026"));
}
