//! Seeded fuzzing through the public entry points.

use docket_core::reading::{Reading, Verdict};
use docket_reader::{Page, Preferences, Text, Word, rules};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use rust_decimal::dec;

use crate::einvoices::{CII, UBL, read_xml};
use crate::support::*;

const PIECES: [&str; 30] = [
    "Total",
    "Subtotal",
    "VAT",
    "Cash",
    "Change",
    "Tip",
    "Invoice",
    "No",
    "Date",
    "Bill to",
    "GmbH",
    "IBAN",
    "March",
    "€",
    "$",
    "%",
    "-",
    "(",
    ")",
    ":",
    ",",
    ".",
    "/",
    "#",
    "é",
    "円",
    " ",
    "    ",
    "\n",
    "999999999999999",
];

fn bill_like_noise() -> impl Strategy<Value = String> {
    let piece = prop_oneof![3 => proptest::sample::select(&PIECES[..]).prop_map(str::to_owned), 2 => "[0-9]{1,4}([.,][0-9]{2})? ?", 1 => "\\PC"];
    vec(piece, 0..120).prop_map(|pieces| pieces.concat())
}

fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn is_filed(reading: &Reading) -> bool {
    reading.verdict == Verdict::Bill && reading.doubts.is_empty()
}

fn word_at([left, top, right, bottom, slope]: [f32; 5]) -> Word {
    Word { text: "Total".to_owned(), left, top, right, bottom, slope, confidence: None }
}

const MARKUP: &str = r#"(<|>|</|/>|<!--|-->|<!\[CDATA\[|\]\]>|<\?|'|"|&|Invoice|a|é| ){0,40}"#;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn noise_is_never_filed_with_an_essential_missing(noise in bill_like_noise()) {
        for reading in [read(&noise), read_photo(&noise)] {
            prop_assert!(!is_filed(&reading) || reading.bill.missing_essentials().is_empty());
        }
    }

    #[test]
    fn impossible_positions_do_not_invent_a_total(boxes in vec(any::<[f32; 5]>(), 5..40)) {
        let page = Page { words: boxes.into_iter().map(word_at).collect(), ..Page::default() };
        let text = Text { pages: vec![page], pages_unread: 0 };
        prop_assert_eq!(rules::read(&text, context(&Preferences::default())).bill.total, None);
    }

    #[test]
    fn one_wrong_digit_never_gets_a_wrong_total_filed(at: Index, digit in "[0-9]") {
        let digits: Vec<_> = GAS_BILL.match_indices(|c: char| c.is_ascii_digit()).collect();
        let (mut page, at) = (GAS_BILL.to_owned(), at.get(&digits).0);
        page.replace_range(at..=at, &digit);
        let reading = read_photo(&page);
        prop_assert!(!is_filed(&reading) || reading.bill.total == Some(dec!(119)), "{}", page);
    }

    #[test]
    fn one_wrong_byte_moves_a_filed_total_by_a_cent_at_most(is_ubl: bool, at: Index, byte: u8) {
        let mut bytes = if is_ubl { UBL } else { CII }.as_bytes().to_vec();
        *at.get_mut(&mut bytes) = byte;
        let reading = read_xml(bytes);
        if is_filed(&reading) {
            prop_assert!((reading.bill.total.unwrap() - dec!(119)).abs() <= dec!(0.01));
        }
    }

    #[test]
    fn xml_cut_anywhere_is_refused(at in 1..UBL.trim_end().len()) {
        prop_assert!(row(&read_xml(&UBL.as_bytes()[..at])).starts_with("refused"));
    }

    #[test]
    fn random_markup_is_never_filed(markup in MARKUP) {
        prop_assert!(!is_filed(&read_xml(markup)));
    }
}
