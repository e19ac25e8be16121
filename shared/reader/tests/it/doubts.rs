use docket_core::reading::DoubtKind;
use docket_reader::{Preferences, Text, rules};

use crate::support::*;

/// Says nothing about where it is from.
const STATELESS: &str = "
Orbit Tools Ltd
Invoice No: 55
Date: 03/04/2026
Subtotal      $100.00
Tax            $10.00
Total         $110.00
";

#[test]
fn with_no_evidence_the_date_order_and_the_dollar_are_doubts() {
    assert_eq!(
        row(&read(STATELESS)),
        "review: Several currencies are written \"$\", and the document does not say which this is. \
         It was read as USD. The date 03/04/2026 could be 4 March 2026 or 3 April 2026."
    );
}

#[test]
fn the_locale_settles_what_the_document_leaves_open() {
    let filed = |locale| row(&read_with(STATELESS, &in_locale(locale)));
    assert_eq!(
        filed("en-US"),
        "invoice | Orbit Tools Ltd | 55 | 2026-03-04 | 110.00 USD | tax 10.00"
    );
    assert_eq!(
        filed("en_AU.UTF-8"),
        "invoice | Orbit Tools Ltd | 55 | 2026-04-03 | 110.00 AUD | tax 10.00"
    );
}

#[test]
fn the_documents_own_evidence_beats_the_locale() {
    let page = format!("{STATELESS}Due date: 03/18/2026\nAll amounts in USD");
    let reading = read_with(&page, &in_locale("en-AU"));
    assert_eq!(
        row(&reading),
        "invoice | Orbit Tools Ltd | 55 | 2026-03-04 | 110.00 USD | tax 10.00"
    );
}

#[test]
fn parties_in_countries_with_different_customs_settle_nothing() {
    let page =
        format!("{STATELESS}9 Elm St, Austin, TX 78701\nBill to:\nExample GmbH\nBerlin, Germany");
    assert_eq!(
        row(&read(&page)),
        "review: The date 03/04/2026 could be 4 March 2026 or 3 April 2026."
    );
}

#[test]
fn sums_that_do_not_add_up_are_spelt_out() {
    assert_eq!(
        row(&read(&GAS_BILL.replace("119,00", "191,00"))),
        "review: The subtotal 100.00 and tax 19.00 make 119.00, but the total is 191.00."
    );
}

#[test]
fn a_net_amount_is_not_filed_when_the_total_is_missing() {
    let page =
        GAS_BILL.replace("Gesamtbetrag         119,00 €", "").replace("Nettobetrag", "Summe      ");
    assert_eq!(
        row(&read(&page)),
        "review: Tax was worked out on top of 100.00, but no total includes it."
    );
}

#[test]
fn a_balance_is_not_filed_as_the_total() {
    let page = "Orbit Tools Ltd\nInvoice No: 5\nDate: 1 May 2026\nDeposit paid    £50.00\nBalance due    £70.00";
    assert_eq!(
        row(&read(page)),
        "review: 70.00 is the balance due, which may not be this bill's own total."
    );
}

#[test]
fn a_lone_mark_before_three_digits_is_not_guessed_at() {
    let page = "Orbit Tools Ltd\nInvoice No: 5\nDate: 1 May 2026\nTotal    EUR 1.250";
    assert_eq!(doubts(&read(page)), [DoubtKind::Unconfirmed]);
}

#[test]
fn a_faint_total_needs_a_second_witness() {
    let page = "Corner Cafe\n1 High Street, London\nReceipt\n1 May 2026 09:00\nTotal     £8.40";
    let faint = |page: &str| {
        let mut text = photo(page, 0.0);
        let words = text.pages[0].words.iter_mut();
        words.filter(|word| word.text == "£8.40").take(1).for_each(|it| it.confidence = Some(0.6));
        doubts(&rules::read(&text, context(&Preferences::default())))
    };
    assert_eq!(faint(page), [DoubtKind::Unconfirmed]);
    assert_eq!(faint(&format!("{page}\nCard     £8.40")), []);
}

#[test]
fn a_misread_total_is_not_replaced_by_the_subtotal() {
    let page = "Corner Cafe\n1 High Street, London\n1 May 2026 09:00\nSoup     24.00\nTea      7.00\n\
                Subtotal     31.00\nTax      1.71\nTotal     832.71";
    let reading = read_photo(page);
    assert_eq!(doubts(&reading)[0], DoubtKind::Arithmetic);
    assert_ne!(reading.bill.total, reading.bill.subtotal);
}

#[test]
fn an_old_date_is_normal_and_a_future_one_is_not() {
    assert_eq!(doubts(&read(&GAS_BILL.replace("2026", "2009"))), []);
    assert_eq!(
        row(&read(&GAS_BILL.replace("2026", "2027"))),
        "review: The date, 4 March 2027, is in the future."
    );
}

#[test]
fn missing_fields_are_named() {
    assert_eq!(
        row(&read("Orbit Tools Ltd\nInvoice No: 5\nTotal     12.00")),
        "review: No date was found. No currency was found."
    );
}

#[test]
fn a_due_date_is_never_filed_as_the_date() {
    let page = "Orbit Tools Ltd\nInvoice No: 5\nDue date: 1 May 2026\nTotal    £12.00";
    assert_eq!(doubts(&read(page)), [DoubtKind::Unconfirmed]);
}

#[test]
fn two_bills_in_one_file_go_to_review_but_a_copy_does_not() {
    let two = format!("{GAS_BILL}\u{c}{}", GAS_BILL.replace("0042", "0043"));
    assert_eq!(doubts(&read(&two)), [DoubtKind::SeveralBills]);
    assert_eq!(doubts(&read(&format!("{GAS_BILL}\u{c}{GAS_BILL}"))), []);
}

#[test]
fn two_receipts_in_one_photo_go_to_review() {
    let receipt = |total: &str| {
        format!(
            "Corner Cafe\n1 High Street, London\n1 May 2026 09:00\nTotal     £{total}\nCard     £{total}\n"
        )
    };
    assert_ne!(doubts(&read_photo(&(receipt("8.40") + &receipt("3.10")))), []);
}

#[test]
fn unread_pages_are_a_doubt() {
    let text = Text { pages_unread: 2, ..text(GAS_BILL) };
    assert_eq!(
        row(&rules::read(&text, context(&Preferences::default()))),
        "review: 2 pages were not read."
    );
}

#[test]
fn the_users_own_company_is_never_the_vendor() {
    let own =
        |names: &str| Preferences { own_names: names.parse().unwrap(), ..Preferences::default() };
    let unmarked = "Muster Design UG\nLindenallee 12\n10115 Berlin\n\nRechnung Nr. 9 vom 02.03.2026\nSumme    10,00 €\n\nAcme Gas GmbH";
    let reading = read_with(unmarked, &own("Other Ltd; muster design"));
    assert_eq!(reading.candidates[&docket_core::bill::Field::Vendor][0].value, "Acme Gas GmbH");

    let sent_by_the_user = read_with(GAS_BILL, &own("ACME Gas"));
    assert_eq!(sent_by_the_user.bill.vendor, None);
    assert!(row(&sent_by_the_user).contains("your own company"));
}

#[test]
fn quotes_orders_and_statements_are_not_booked() {
    for (title, what) in [
        ("QUOTATION", "a quote"),
        ("Angebot Nr. 12", "a quote"),
        ("Devis", "a quote"),
        ("Purchase Order", "an order"),
        ("Auftragsbestätigung", "an order"),
        ("Statement of Account", "a statement"),
        ("Pro Forma Invoice", "a pro forma invoice"),
    ] {
        let page = format!(
            "Orbit Tools Ltd\n{title}\nDate: 1 May 2026\nDrill      £100.00\nTotal     £100.00"
        );
        assert_eq!(row(&read(&page)), format!("ignored: This is {what}, not a bill."));
    }
}

#[test]
fn a_statement_that_lists_invoices_is_not_one() {
    let page = "Orbit Tools Ltd\nSTATEMENT\nDate: 31 May 2026\nDate        Details          Amount\n\
                2 May 2026     Invoice No. 51     £10.00\n9 May 2026     Invoice No. 52     £20.00\nBalance due     £30.00";
    assert_eq!(row(&read(page)), "ignored: This is a statement, not a bill.");
}

#[test]
fn an_article_is_ignored_though_it_mentions_money() {
    let page = "Notes on bees\n3 May 2026\nA hive costs about $200.00 and lasts for many years if it is kept dry.\n\
                In total there are some twenty thousand species.";
    let page = page.to_owned() + &"\nThey fly to the flowers and back all of the day.".repeat(40);
    assert!(row(&read(&page)).starts_with("ignored: Nothing in it looks like a bill"));
}

#[test]
fn an_unknown_locale_is_refused_with_an_example() {
    let error = "German".parse::<docket_core::typed::Locale>().unwrap_err();
    assert!(error.to_string().contains("like GB, US or en-US"));
}

#[test]
fn an_old_date_that_is_one_slip_from_a_recent_one_is_doubted() {
    let slip = |date: &str| {
        let page = format!(
            "Copper Kettle Ltd\n4 Mill Lane, Bath BA1 2AB\nRECEIPT\n{date} 12:41\n\
             Coffee    £3.00\nCake    £3.60\nTOTAL    £6.60\nCASH    £10.00\nCHANGE    £3.40\n"
        );
        row(&read_photo(&page))
    };
    assert!(slip("25/11/2020").contains("but may be 25 November 2026"), "{}", slip("25/11/2020"));
    assert!(slip("12/01/2026").contains("1 December 2026"), "{}", slip("12/01/2026"));
    for sound in ["25/11/2026", "25/11/2024", "25/06/2020"] {
        assert!(slip(sound).starts_with("receipt"), "{}", slip(sound));
    }
}

#[test]
fn an_invoice_that_gives_only_its_day_of_payment_is_doubted() {
    let reading = read(
        "Avon Print Co Ltd\nBath BA1 2AB\nINVOICE\nInvoice number: 0057\n\
         Payment date: 12 October 2026\nSubtotal    £100.00\nVAT 20%    £20.00\nTotal    £120.00\n\
         Paid on 12 October 2026\n",
    );
    assert!(row(&reading).contains("is the day of payment"), "{}", row(&reading));
}
