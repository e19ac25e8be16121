//! Bills as they reach a small firm's inbox: from shops, platforms and subscriptions.

use crate::support::{offered, read, read_photo, row};

const LETTERHEAD: &str = "Nimbus Hosting Ltd
4 Quay Street, Bristol BS1 4DJ
Tel 0117 496 0000    VAT No GB 123 4567 82
";

fn invoice(rest: &str) -> String {
    format!("{LETTERHEAD}\nInvoice\nInvoice number: A-17\nInvoice date: 14 March 2026\n\n{rest}")
}

#[test]
fn a_date_after_the_quoted_email_is_doubted() {
    let forwarded = |sent: &str| {
        let header = format!("From: Nimbus <pay@nimbus.example>\nDate: {sent}\nSubject: Invoice");
        row(&read(&format!("{header}\n\n{}", invoice("Hosting    £12.00\nTotal    £12.00"))))
    };
    assert!(forwarded("13 March 2026 23:10").starts_with("invoice | Nimbus Hosting Ltd"));
    assert_eq!(
        forwarded("14 February 2026 09:12"),
        "review: The date, 14 March 2026, is after the email was sent on 14 February 2026."
    );
}

#[test]
fn a_payment_services_copyright_line_is_not_filed_as_the_vendor() {
    let receipt = row(&read(
        "Harlow Bakery

Receipt
Receipt number: 4471
Date: March 14, 2026

Sourdough loaf        $9.00
Total                 $9.00
Visa 4242             $9.00

© 2026 Tendril Payments, Inc.
1455 Market Street, San Francisco, CA 94103",
    ));
    assert_eq!(
        receipt,
        "review: Tendril Payments, Inc. signs the page, but the bill may be from Harlow Bakery."
    );
}

#[test]
fn the_only_address_under_a_logo_may_be_the_customers() {
    let page = "                                        INVOICE

Larkin Design Ltd                       Invoice number: 2210
12 Mill Lane                            Invoice date: 14 March 2026
Leeds LS1 4AB

Window cleaning        £80.00
Total                  £80.00";
    assert_eq!(
        row(&read(page)),
        "review: The vendor looks like \"Larkin Design Ltd\", but that may be the customer."
    );
}

#[test]
fn a_tax_tables_last_row_is_no_further_rate() {
    for (net, tax, total) in [("25.00", "5.00", "30.00"), ("41.65", "8.33", "49.98")] {
        let bill = read(&invoice(&format!(
            "Cable            £{total}
Invoice total    £{total}

VAT rate    Item subtotal (excl. VAT)    VAT subtotal
20%         £{net}                       £{tax}
Total       £{net}                       £{tax}"
        )))
        .bill;
        assert_eq!((bill.tax.unwrap().to_string(), bill.tax_by_rate.len()), (tax.to_owned(), 1));
    }
}

#[test]
fn taxes_and_fees_are_no_tax_to_reclaim() {
    let tax = |label: &str| {
        read(&invoice(&format!("Fare    £100.00\n{label}    £20.00\nTotal    £120.00"))).bill.tax
    };
    assert_eq!(tax("VAT").unwrap().to_string(), "20.00");
    assert_eq!((tax("Taxes and fees"), tax("Taxes & Fees")), (None, None));
}

#[test]
fn an_included_tax_needs_no_printed_rate_if_it_is_a_whole_percentage() {
    let tax = |tax: &str| {
        read(&invoice(&format!("Plan    £11.99\nTotal    £11.99\nIncludes VAT of £{tax}"))).bill.tax
    };
    assert_eq!((tax("2.00").unwrap().to_string(), tax("2.04")), ("2.00".to_owned(), None));
}

#[test]
fn a_letter_that_names_a_sum_or_a_bill_is_not_ignored() {
    let letter = |news: &str| {
        row(&read(&format!(
            "Hello Sam,\n\nThank you for being with us for all of this year. {news} If you have any \
             questions, you can reply to this email and we will be glad to help you with them.\n\n\
             The team at Nimbus"
        )))
    };
    assert!(letter("We have moved to a new office.").starts_with("ignored"));
    assert!(letter("We took £14.99 from your card for the plan.").starts_with("review"));
    assert!(letter("Your bill is ready.").starts_with("review: It tells of a bill, but does not"));
}

#[test]
fn an_accounts_balance_is_not_the_bills_total() {
    let bill = read(&invoice("Paper    £40.00\nTotal    £40.00\n\nAccount balance    £310.00"));
    assert!(row(&bill).contains("| 40.00 GBP |"), "{}", row(&bill));
}

#[test]
fn a_period_that_gives_its_year_once_is_not_the_date() {
    for period in ["Feb 21 - Mar 21, 2026", "21 Feb to 21 Mar 2026", "Feb 21 – Mar 21, 2026"] {
        let page = format!(
            "{LETTERHEAD}\nReceipt\nPaid February 21, 2026\n\n{period}\nPlan    £9.00\nTotal    £9.00"
        );
        assert!(row(&read(&page)).contains("| 2026-02-21 |"), "{period}: {}", row(&read(&page)));
    }
}

#[test]
fn whole_pounds_in_thousands_are_sure_in_text_and_not_in_a_photo() {
    let page = invoice("Design work    £1,400\nTotal    £1,400");
    assert!(row(&read(&page)).contains("| 1400.00 GBP |"), "{}", row(&read(&page)));
    assert!(row(&read_photo(&page)).contains("may be a decimal point"));
}

#[test]
fn two_labels_side_by_side_are_no_name() {
    let page =
        "Receipt\n\nORDER ID\nMQ4471\nDate: 14 March 2026\n\nStorage    £2.99\nTotal    £2.99";
    assert!(!offered(read(page)).contains("| ORDER ID |"), "{}", offered(read(page)));
}

#[test]
fn a_reminder_that_looks_like_a_bill_is_not_filed() {
    let page = "Druckerei Alder GmbH · Ring 4 · 53111 Bonn
Bonn, 14.07.2026

Zahlungserinnerung

Rechnung      vom           fällig am       offen
RE-204        02.06.2026    16.06.2026      487,90 €
Gesamt                                      487,90 €";
    assert!(row(&read(page)).contains("a payment reminder"), "{}", row(&read(page)));
}

#[test]
fn a_payment_slip_is_addressed_to_the_vendor() {
    let page = "
TAX INVOICE                 Invoice Date         Rowan Bookkeeping Limited
                            30 Apr 2026          5 Park Square
Quill Studio Ltd            Invoice Number       Leeds LS1 2NE
14 Albion Street            INV-0931
Leeds LS1 6HD

Bookkeeping                                      £240.00
Total                                            £240.00

PAYMENT ADVICE
To: Rowan Bookkeeping Limited
5 Park Square, Leeds";
    assert_eq!(read(page).bill.vendor.unwrap(), "Rowan Bookkeeping Limited");
}

#[test]
fn a_quantity_of_ten_is_no_rate_of_tax() {
    let bill = read(&invoice(
        "Item            Qty    Price    Net       VAT %
Paper bags      10     4.04     40.40     20
Ground coffee   2      50.00    100.00    5

Rate    Net       VAT
20%     40.40     8.08
5%      100.00    5.00
Total to pay      £153.48",
    ))
    .bill;
    assert_eq!((bill.tax.unwrap().to_string(), bill.tax_by_rate.len()), ("13.08".to_owned(), 2));
}

#[test]
fn a_tourist_tax_does_not_take_the_place_of_vat() {
    let page = "Albergo Olmo S.r.l.\nRicevuta n. 18\nData: 20/05/2026
Pernottamento            236,00
Imposta di soggiorno     10,00
Aliquota    Imponibile    IVA
10%         214,55        21,45
TOTALE EURO              246,00";
    assert_eq!(read(page).bill.tax.unwrap().to_string(), "21.45");
}

#[test]
fn a_return_ticket_is_no_refund() {
    let ticket = invoice("Return: within one month\nAnytime Return    £47.30\nTotal    £47.30");
    assert!(row(&read(&ticket)).contains("| 47.30 GBP |"), "{}", row(&read(&ticket)));
    for journey in
        ["Return: within one month", "Anytime Return", "Return 12 Nov 2026", "Return    18:05"]
    {
        let ticket = row(&read(&format!(
            "{LETTERHEAD}\nReceipt\nDate: 14 March 2026\n{journey}\nFare    £47.30\nTotal    £47.30"
        )));
        assert!(ticket.contains("| 47.30 GBP |"), "{journey}: {ticket}");
    }
}

#[test]
fn a_charge_that_an_account_shows_with_a_minus_is_not_filed_as_a_credit() {
    let bill = row(&read(&invoice(
        "Total charged to your account    -£120.00
Subtotal    £100.00\nVAT 20%    £20.00\nTotal electricity charges    £120.00",
    )));
    assert!(bill.starts_with("review: The total is printed with a minus and without"), "{bill}");
}

#[test]
fn a_copyright_notice_is_no_part_of_a_name() {
    for notice in ["Copyright © 2026", "© 1999-2026", "Copyright © 1999–2026"] {
        let page =
            format!("Receipt\nDate: 14 March 2026\nTotal    £2.99\n\n{notice} Orchard Cloud Ltd.");
        assert_eq!(read(&page).bill.vendor.unwrap(), "Orchard Cloud Ltd.");
    }
}

#[test]
fn a_tax_that_the_totals_label_mentions_is_kept() {
    for total in [
        "Total (Includes £24.00 VAT)    £144.00",
        "Total    £144.00\nincl. £24.00 VAT",
        "VAT:    £24.00\nTotal (inc-VAT):    £144.00",
    ] {
        let bill = row(&read(&invoice(&format!("Hosting    £144.00\n{total}"))));
        assert!(bill.ends_with("| 144.00 GBP | tax 24.00"), "{total}: {bill}");
    }
}

#[test]
fn a_number_is_read_whole_and_from_its_own_column() {
    let number =
        |heading: &str| read(&format!("{heading}\n\nPlan    £9.00\nTotal    £9.00")).bill.number;
    for (heading, expected) in [
        ("Invoice number    K 441 203 557-1", "K 441 203 557-1"),
        ("Invoice Number    BA1 1AA\nINV-2281", "INV-2281"),
        ("Invoice Number    12 Mill Lane\nINV-2281", "INV-2281"),
        ("Invoice Number    2281\n12 Mill Lane", "2281"),
        ("AVOIR\nN° AV-2026-031", "AV-2026-031"),
        ("Rechnung\n\nNummer      Datum\n2026-188    14.03.2026", "2026-188"),
    ] {
        assert_eq!(number(heading).as_deref(), Some(expected), "{heading}");
    }
    assert_eq!(number("Invoice\n\nNo.    Date          Work\n1      14.03.2026    Survey"), None);
}

#[test]
fn a_correction_with_a_negative_total_is_a_credit_note() {
    let page = "Druckerei Alder GmbH · Ring 4 · 53111 Bonn\n\nRechnungskorrektur\nDatum: 14.07.2026
Netto    -100,00 €\nMwSt. 19 %    -19,00 €\nGesamtbetrag    -119,00 €";
    assert!(offered(read(page)).starts_with("credit_note |"), "{}", offered(read(page)));
}

#[test]
fn the_words_that_introduce_a_seller_are_no_part_of_its_name() {
    let page = "Factura\nFecha: 14/03/2026\nTotal    48,40 €\n\nEmitida por Luz Norte Energía S.A.";
    assert_eq!(read(page).bill.vendor.unwrap(), "Luz Norte Energía S.A.");
}

#[test]
fn an_accounts_other_figures_are_no_rival_to_the_total() {
    for other in ["Amount due on previous statement", "Your estimated annual cost"] {
        let bill = row(&read(&invoice(&format!(
            "{other}    £310.00\n\nPower    £40.00\nTotal    £40.00"
        ))));
        assert!(bill.contains("| 40.00 GBP |"), "{other}: {bill}");
    }
}

#[test]
fn an_unknown_heading_over_the_seller_is_not_its_name() {
    for heading in ["Verkauf durch", "Angeboten von", "Geliefert durch"] {
        let page = format!(
            "Zahlungsbeleg

Käufer                      {heading}
Weigel Feinkost GmbH        Funkwerk Handels GmbH
Ring 12                     Siemensring 12, 47877 Willich
34117 Kassel                USt-IdNr. DE123456788

Bezahlt am 10.11.2026
Gesamtbetrag    158,81 €"
        );
        assert_eq!(read(&page).bill.vendor.unwrap(), "Funkwerk Handels GmbH", "{heading}");
    }
}

#[test]
fn the_top_half_of_a_bill_is_not_filed() {
    let half = row(&read(&invoice("Paper    £10.00")));
    assert!(half.starts_with("review: Nothing calls 10.00 the total"), "{half}");
}
