//! Where a file of several pages is cut.

use docket_core::reading::Piece;

use crate::support::*;

fn bill(vendor: &str, number: &str, day: u8, net: u32) -> String {
    let (tax, total) = (net / 5, net + net / 5);
    format!(
        "{vendor}\nBath BA1 2AB\nINVOICE\nInvoice number: {number}\nDate: {day} October 2026\n\
         Work    £{net}.00\nSubtotal    £{net}.00\nVAT 20%    £{tax}.00\nTotal    £{total}.00\n"
    )
}

fn cut(pages: &[&str]) -> (Vec<Piece>, bool) {
    let reading = read(&pages.join("\u{c}"));
    assert!(reading.pieces.is_empty() || row(&reading).contains("Split it"));
    (reading.pieces, reading.splits_surely)
}

fn pieces(pages: &[&[u16]]) -> Vec<Piece> {
    pages.iter().map(|pages| Piece::Pages(pages.to_vec())).collect()
}

#[test]
fn terms_and_blank_backs_stay_with_their_bill() {
    let (one, other) =
        (bill("Avon Print Ltd", "A-101", 3, 100), bill("Mendip Hire Ltd", "M-7", 9, 250));
    let terms = "Terms of sale\nGoods remain ours until they are paid for in full.";
    assert_eq!(cut(&[&one, terms, "", &other]), (pieces(&[&[1, 2, 3], &[4]]), true));
}

#[test]
fn one_suppliers_equal_bills_are_parted() {
    let months =
        [bill("Avon Print Ltd", "A-101", 3, 100), bill("Avon Print Ltd", "A-102", 30, 100)];
    assert_eq!(cut(&[&months[0], &months[1]]), (pieces(&[&[1], &[2]]), true));
}

#[test]
fn a_long_bill_and_a_bill_with_its_copy_stay_whole() {
    let one = bill("Avon Print Ltd", "A-101", 3, 100);
    let detail = "Page 2 of 2\nCalls on 1 October 2026    £40.00\nTotal    £40.00";
    assert_eq!(cut(&[&format!("{one}Page 1 of 2"), detail]), (Vec::new(), false));
    assert_eq!(cut(&[&one, &one]), (Vec::new(), false));
}

#[test]
fn a_bill_that_passes_another_on_is_only_offered() {
    let passed_on = bill("Mendip Hire Ltd", "M-7", 2, 100);
    let whole = bill("Avon Print Ltd", "A-101", 3, 500)
        .replace("Work    £500.00", "Work    £380.00\nPaid to Mendip Hire Ltd    £120.00");
    assert_eq!(cut(&[&whole, &passed_on]), (pieces(&[&[1], &[2]]), false));
}
