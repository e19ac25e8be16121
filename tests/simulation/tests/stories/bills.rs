//! The bill defence, and what the books remember about vendors.

use docket_core::correction::Correction;
use docket_core::decision::Action;
use docket_core::reading::DoubtKind;
use docket_simulation::office::Setup;
use docket_simulation::papers::Paper;
use jiff::civil::{date, time};

use crate::story::{Story, category, correct, gas, number, vendor};

#[test]
fn of_a_photo_and_a_pdf_that_arrive_together_one_is_filed() {
    // The more lists they join, the likelier that each is first on one.
    let pdf = gas().with(|bill| bill.vendor_tax_id = Some("DE136695976".into()));
    let copies = [pdf.photographed(), pdf];
    for seed in 0..60 {
        let story = Story::with(Setup { seed, ..Setup::default() });
        story.drop_in(&copies[0]);
        story.upload(&copies[1]);
        let mut statuses = copies.each_ref().map(|it| story.status(it));
        statuses.sort_unstable();
        assert_eq!(statuses, ["filed", "review"], "seed {seed}");
    }
}

#[test]
fn an_invoice_and_its_payment_receipt_are_booked_once_with_both_files_kept() {
    let story = Story::begin();
    let receipt = Paper::receipt("ACME GAS GmbH", "119.00").with(|bill| {
        (bill.number, bill.quoted_invoice, bill.date) =
            (Some("R-9".into()), Some("#42".into()), Some(date(2026, 3, 20)));
    });
    story.upload(&gas());
    story.upload(&receipt);
    assert_eq!(story.status(&receipt), "same_bill");
    assert_eq!((story.files("filed/").len(), story.booked_cents()), (2, 11900));
}

#[test]
fn two_coffees_a_subscription_and_another_shops_equal_total_are_all_filed() {
    let story = Story::begin();
    let coffee = |hour| {
        Paper::receipt("Bean There", "3.50").with(|bill| bill.time = Some(time(hour, 5, 0, 0)))
    };
    let month = |month: i8| {
        Paper::invoice("Cloud Nine", &format!("C-{month}"), "9.00")
            .with(|bill| bill.date = Some(date(2026, month, 1)))
    };
    for paper in [coffee(8), coffee(15), month(2), month(3), Paper::receipt("Corner Press", "3.50")]
    {
        story.upload(&paper);
        assert_eq!(story.status(&paper), "filed");
    }
}

#[test]
fn replacing_voids_the_earlier_bill() {
    let story = Story::begin();
    let reissued = Paper::invoice("Acme Gas", "0042", "109.00");
    let earlier = story.upload(&gas());
    story.upload(&reissued);
    story.decide(&reissued, Action::Replace { earlier: gas().record() });
    assert!(story.reply(&earlier).contains("Voided"));
    assert_eq!(
        (story.files("filed/").len(), story.files("voided/").len(), story.booked_cents()),
        (1, 1, 10900)
    );
}

#[test]
fn file_anyway_holds_through_later_corrections_of_either_bill() {
    let story = Story::begin();
    story.upload(&gas());
    story.upload(&gas().photographed());
    story.decide(&gas().photographed(), Action::Approve);
    for paper in [gas(), gas().photographed()] {
        story.decide(&paper, vendor("Acme Gas Ltd"));
        assert_eq!(story.status(&paper), "filed");
    }
}

#[test]
fn a_correction_that_reveals_a_duplicate_goes_to_review_and_a_voided_bill_matches_nothing() {
    let story = Story::begin();
    let misread = Paper::invoice("Acme Gas", "9942", "119.00");
    story.upload(&misread);
    story.upload(&gas());
    story.decide(&misread, number("0042"));
    assert_eq!(
        (story.doubts(&misread), story.booked_cents()),
        (vec![DoubtKind::NearDuplicate], 11900)
    );

    story.decide(&misread, Action::Reject);
    story.decide(&gas(), Action::Void);
    story.upload(&gas().photographed());
    assert_eq!((story.status(&gas().photographed()), story.booked_cents()), ("filed", 11900));
}

#[test]
fn a_new_bank_account_is_doubted_until_a_bill_that_stands_is_approved_with_it() {
    let story = Story::begin();
    let bill = |number: &str, iban: &str| {
        let paper = Paper::invoice("Acme Gas", number, "10.00").paid_into(iban);
        story.upload(&paper);
        paper
    };
    assert_eq!(story.status(&bill("1", "DE-OLD")), "filed");
    let changed = bill("2", "DE-NEW");
    assert_eq!(story.doubts(&changed), [DoubtKind::NewBankDetails]);
    story.decide(&changed, Action::Approve);
    let third = bill("3", "DE-NEW");
    assert_eq!((story.status(&changed), story.status(&third)), ("filed", "filed"));
    story.decide(&changed, Action::Void);
    story.decide(&third, Action::Void);
    assert_eq!(story.status(&bill("4", "DE-NEW")), "review");
}

#[test]
fn a_corrected_name_and_category_apply_to_later_bills_until_the_rules_are_removed() {
    let story = Story::begin();
    let read_as = |number| {
        let paper = Paper::invoice("ACMEGAS 0231", number, "10.00");
        story.upload(&paper);
        let bill = story.record(&paper).bill;
        (paper, bill.vendor.unwrap(), bill.category)
    };
    let (vendor, category) = (Some("Acme Gas".to_owned()), Some(Some("Utilities".to_owned())));
    let changes = Correction { vendor, category, ..Correction::default() };
    story.decide(&read_as("1").0, correct(changes));
    let (_, vendor, category) = read_as("2");
    assert_eq!((vendor.as_str(), category.as_deref()), ("Acme Gas", Some("Utilities")));

    story.ask(|books, actor| async move {
        for rule in books.rules(&actor).await.unwrap() {
            assert!(books.forget_rule(&actor, &rule.vendor).await.unwrap());
        }
    });
    let (paper, vendor, _) = read_as("3");
    assert_eq!(vendor, "ACMEGAS 0231");
    assert_eq!(story.record(&paper).notes.iter().filter(|note| note.contains("rule")).count(), 0);
}

fn paid_into(number: &str, iban: &str) -> Paper {
    Paper::invoice("Northwind Ltd", number, "10.00").paid_into(iban)
}

#[test]
fn a_learned_rename_hides_neither_a_duplicate_nor_a_new_account_nor_a_category() {
    let story = Story::begin();
    let (first, second) = (paid_into("101", "DE-OLD"), paid_into("102", "DE-OLD"));
    story.upload(&first);
    story.upload(&second);
    story.decide(&first, category("Rent"));
    story.decide(&first, vendor("City Lofts"));

    story.upload(&second.photographed());
    assert_eq!(story.doubts(&second.photographed()), [DoubtKind::NearDuplicate]);
    let changed = paid_into("103", "DE-NEW");
    story.upload(&changed);
    assert_eq!(story.doubts(&changed), [DoubtKind::NewBankDetails]);
    assert_eq!(story.record(&changed).bill.category.as_deref(), Some("Rent"));
    story.decide(&changed, vendor("Someone New"));
    assert_eq!(story.doubts(&changed), [DoubtKind::NewBankDetails]);
}

#[test]
fn a_receipt_with_its_own_number_still_matches_the_invoice_that_it_pays() {
    let story = Story::begin();
    let receipt =
        Paper::receipt("Acme Gas Europe", "119.00").with(|bill| bill.number = Some("R-9".into()));
    story.upload(&gas());
    story.upload(&receipt);
    assert_eq!(story.doubts(&receipt), [DoubtKind::NearDuplicate]);
}

#[test]
fn a_reopened_bill_is_shown_the_copy_that_was_filed_in_its_absence() {
    let story = Story::begin();
    story.upload(&gas());
    story.upload(&gas().photographed());
    story.decide(&gas(), Action::Void);
    story.decide(&gas().photographed(), Action::Approve);
    story.decide(&gas(), Action::Reopen);
    assert_eq!(story.doubts(&gas()), [DoubtKind::Reopened, DoubtKind::NearDuplicate]);
}

#[test]
fn the_account_of_a_voided_first_bill_is_doubted() {
    let story = Story::begin();
    story.upload(&paid_into("1", "DE-FAKE"));
    story.decide(&paid_into("1", "DE-FAKE"), Action::Void);
    story.upload(&paid_into("2", "DE-FAKE"));
    assert_eq!(story.doubts(&paid_into("2", "DE-FAKE")), [DoubtKind::NewBankDetails]);
}

#[test]
fn replacing_a_bill_accepts_the_new_account_that_was_shown() {
    let story = Story::begin();
    let (earlier, reissued) = (paid_into("1", "DE-OLD"), paid_into("1", "DE-NEW"));
    story.upload(&earlier);
    story.upload(&reissued);
    story.decide(&reissued, Action::Replace { earlier: earlier.record() });
    assert_eq!((story.status(&earlier), story.status(&reissued)), ("voided", "filed"));
}

#[test]
fn verify_points_out_a_kept_copy_whose_bill_was_voided() {
    let story = Story::begin();
    story.upload(&gas());
    story.upload(&gas().photographed());
    story.decide(&gas().photographed(), Action::SameBill { of: gas().record() });
    story.decide(&gas(), Action::Void);
    assert!(story.verify(false).findings[0].text.contains("Reopen it to book it"));
}

#[test]
fn voiding_one_bill_leaves_the_bank_check_on_and_the_account_known() {
    let story = Story::begin();
    for number in ["101", "202"] {
        story.upload(&paid_into(number, "DE-OLD"));
    }
    story.decide(&paid_into("101", "DE-OLD"), Action::Void);
    let (forged, genuine) = (paid_into("303", "DE-FAKE"), paid_into("404", "DE-OLD"));
    story.upload(&forged);
    story.upload(&genuine);
    assert_eq!(story.doubts(&forged), [DoubtKind::NewBankDetails]);
    assert_eq!(story.status(&genuine), "filed");
}

#[test]
fn a_vendor_whose_only_bill_was_voided_still_has_a_history() {
    let story = Story::begin();
    story.upload(&paid_into("101", "DE-OLD"));
    story.decide(&paid_into("101", "DE-OLD"), Action::Void);
    story.upload(&paid_into("202", "DE-FAKE"));
    assert_eq!(story.doubts(&paid_into("202", "DE-FAKE")), [DoubtKind::NewBankDetails]);
}
