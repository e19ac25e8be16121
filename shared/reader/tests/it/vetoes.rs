//! Pages that rank well, and have a fact on them that speaks against filing.

use docket_core::reading::Verdict;
use docket_reader::Preferences;

use crate::support::*;

const GRILL: &str = "Harbor Grill LLC\n120 Main Street\nPortland, OR 97204\nReceipt #4821
Date: 11/14/2025 7:42 PM\nSalmon     32.00\nSteak     48.00\nSubtotal     80.00\nSales Tax     6.40
Total     86.40\n";
const LETTERHEAD: &str = "Brightwell Supplies Ltd\n14 Mill Lane, Leeds LS1 4AB\n";
const CHAIRS: &str = "INVOICE\nInvoice number: 92\nInvoice date: 14 November 2025
Office chairs     £500.00\nSubtotal     £500.00\nVAT 20%     £100.00\nTotal     £600.00\n";

fn assert_review(page: &str, saying: &str) {
    let row = row(&read(page));
    assert!(row.starts_with("review") && row.contains(saying), "{page}\n{row}");
}

#[test]
fn a_tip_that_was_paid_is_in_the_total_or_in_a_doubt() {
    const CHOICE: &str = "Suggested tip:\n18%     14.40\n20%     16.00\n";
    assert!(row(&read(&format!("{GRILL}{CHOICE}"))).contains("| 86.40 USD"));
    for end in [
        "Gratuity 18%     14.40\nTip 5%     4.00\nVisa     104.80".to_owned(),
        "Gratuity 18%     14.40\nTip 5%     4.00".to_owned(),
        format!("{CHOICE}Tip (20%)     16.00\nVisa     102.40"),
        format!("{CHOICE}Tip (20%)     16.00"),
        "Tip\n[ ] 15%     12.00\n[X] 18%     14.40\n[ ] 20%     16.00".to_owned(),
        "Visa     100.00".to_owned(),
    ] {
        let row = row(&read(&format!("{GRILL}{end}")));
        assert!(!row.contains("| 86.40 USD"), "{end}: {row}");
    }
}

#[test]
fn a_cost_that_failed_was_refunded_or_is_still_to_come_is_doubted() {
    assert!(row(&read(&format!("{LETTERHEAD}{CHAIRS}"))).starts_with("invoice | Brightwell"));
    for (end, saying) in [
        ("We could not charge your card.", "declined"),
        ("This order was refunded in full.", "refunded"),
        ("Refund to Visa     -£120.00", "120.00 was refunded"),
    ] {
        assert_review(&format!("{LETTERHEAD}{CHAIRS}{end}"), saying);
    }
    let notice = "Date: 14 November 2025\nYour plan will renew next month.\nTotal     £120.00";
    assert_review(&format!("{LETTERHEAD}{notice}"), "still to come");
    assert!(
        row(&read(&format!("{LETTERHEAD}{CHAIRS}It will renew in May."))).starts_with("invoice")
    );
}

#[test]
fn a_letter_that_asks_for_money_is_not_ignored() {
    let letter = |middle: &str| {
        read(&format!("Hi Sam,\nIt was good to see you and the garden. {middle}\nThanks, Tom"))
            .verdict
    };
    assert!(matches!(letter("We will be back at 10 for the rest."), Verdict::NotABill { .. }));
    assert_eq!(letter("The hedge comes to 120 pounds."), Verdict::Bill);
    assert_eq!(letter("For the hedge you owe me 120 quid."), Verdict::Bill);
}

#[test]
fn a_slogan_a_customer_or_an_item_does_not_stand_in_for_a_logo() {
    for top in [
        "Quality You Can Trust\n14 Mill Lane, Leeds LS1 4AB",
        "Oakfield Design Ltd\n3 High Street\nYork YO1 7HH",
    ] {
        assert_review(&format!("{top}\n{CHAIRS}www.brightwell.com"), "brightwell");
    }
    assert!(row(&read(&format!("{LETTERHEAD}{CHAIRS}www.brightwell.com"))).starts_with("invoice"));
    assert_review(&format!("{CHAIRS}www.bestofficechairs.com"), "vendor");
    assert_review(&format!("Furniture\n{CHAIRS}www.smithfurniture.com"), "vendor");
}

#[test]
fn a_forwarder_a_payment_service_or_a_factor_is_not_filed_as_the_vendor() {
    let header = |from: &str, subject: &str| {
        format!("From: {from}\nSubject: {subject}\nDate: 15 December 2025 10:00\n\n")
    };
    let forward = header("Sam Lee <sam@brightwell.co.uk>", "Fwd: chairs");
    assert_review(&format!("{forward}{LETTERHEAD}{CHAIRS}"), "forwarded");
    assert_review(&format!("{LETTERHEAD}You paid £600.00 to Oak Works\n{CHAIRS}"), "oak works");
    let factored = format!(
        "Oak Works\n3 High Street, York YO1 7HH\n{CHAIRS}Payable to: North Factors Ltd\n9 Quay Road, Hull HU1 1AA"
    );
    assert!(!row(&read(&factored)).contains("| North Factors"), "{}", row(&read(&factored)));
}

#[test]
fn the_users_own_name_under_the_amounts_may_be_a_sale() {
    let own = Preferences {
        own_names: "Fernhill Studio GmbH".parse().unwrap(),
        ..Preferences::default()
    };
    let body =
        "Rechnung Nr. 882\nRechnungsdatum 14.11.2025\nNetto     100,00 €\nMwSt 19%     19,00 €
Gesamtbetrag     119,00 €\n";
    let (other, ours) = (
        "Rechnung\nKunde AG\nRing 1, 50667 Köln\n",
        "Fernhill Studio GmbH\nHafenstraße 4, 20457 Hamburg\n",
    );
    assert!(row(&read_with(&format!("{other}{body}{ours}"), &own)).contains("may be a sale"));
    assert!(row(&read_with(&format!("{other}\n{ours}{body}"), &own)).contains("| Kunde AG |"));
}

#[test]
fn the_terms_speak_against_an_order_of_day_and_month_however_they_are_put() {
    let bill = |terms: &str| {
        let dates = format!("Invoice date: 02/05/2026\nDue date: 04/06/2026\n{terms}");
        format!("{LETTERHEAD}{}", CHAIRS.replace("Invoice date: 14 November 2025", &dates))
    };
    for terms in ["Terms: Net 60", "Payment within 61 days"] {
        assert_review(&bill(terms), "5 February 2026");
    }
    assert!(row(&read(&bill("Returns within 60 days"))).contains("| 2026-05-02 |"));
}

#[test]
fn a_self_billed_invoice_or_an_assigned_one_waits() {
    assert_review(&format!("{LETTERHEAD}Self-billing\n{CHAIRS}"), "self-billed");
    let assigned = format!(
        "Oak Works\n3 High Street, York YO1 7HH\n{CHAIRS}Please pay our factor\nNorth Finance Ltd
9 Quay Road, Hull HU1 1AA\nVAT No GB 123 4567 82"
    );
    assert!(!row(&read(&assigned)).contains("| North Finance"), "{}", row(&read(&assigned)));
}
