use docket_bank::{Answers, UnreadStatement};
use jiff::ToSpan;
use jiff::civil::date;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use rust_decimal::Decimal;

use crate::formats::{CAMT, MT940, OFX};
use crate::tables::LAYOUTS;
use crate::{THREE, outcome};

const SPLINTERS: [&str; 20] = [
    "",
    "\n",
    "\"",
    ",",
    ";",
    "<",
    ">",
    "/",
    ":",
    "?",
    "é",
    "€",
    "\0",
    "-",
    "0",
    "999999999999999",
    "0.0000000000000000000000000001",
    ":61:",
    "<STMTTRN>",
    "2026-01-05",
];

#[test]
fn a_file_for_programs_that_is_cut_anywhere_gives_all_or_nothing() {
    for file in [OFX, MT940, CAMT] {
        for end in 0..file.len() {
            let cut = &file.as_bytes()[..end];
            if docket_bank::read(cut, Answers::default()).is_ok() {
                assert_eq!(outcome(cut), THREE, "{}", &file[..end]);
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_gives_transactions_or_a_short_sentence(
        file in prop_oneof![select(&LAYOUTS[..]), select(&[OFX, MT940, CAMT][..])],
        edits in prop::collection::vec((any::<Index>(), 0..6_usize, select(&SPLINTERS[..])), 1..6),
    ) {
        let mut file = file.as_bytes().to_vec();
        for (at, length, splinter) in edits {
            let at = at.index(file.len());
            file.splice(at..file.len().min(at + length), splinter.bytes());
        }
        if let Err(unread) = docket_bank::read(&file, Answers::default()) {
            let sentence = unread.to_string();
            prop_assert!(sentence.ends_with(['.', '?']) && sentence.len() < 700, "{sentence}");
        }
    }

    #[test]
    fn an_accounts_table_is_read_rightly_or_asked_about(
        rows in prop::collection::vec((0..9_i32, -500_000..200_000_i64), 3..12),
        dates in select(&["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%-m/%-d/%y", "%d %b %Y", "%Y%m%d"][..]),
        (separator, mark) in select(&[(",", "."), (";", ","), ("\t", "."), (";", ".")][..]),
        (has_headings, is_split, is_newest_first) in any::<(bool, bool, bool)>(),
    ) {
        let (mut day, mut balance) = (date(2026, 1, 1), Decimal::new(123_456, 2));
        let mut entries = Vec::new();
        for (days, cents) in rows {
            let amount = Decimal::new(cents, 2);
            (day, balance) = (day + days.days(), balance + amount);
            let money = match (is_split, cents < 0) {
                (false, _) => format!("{amount}|{balance}"),
                (true, true) => format!("{}||{balance}", -amount),
                (true, false) => format!("|{amount}|{balance}"),
            };
            entries.push((format!("{}|Shop|{}\n", day.strftime(dates), money.replace('.', mark)), (day, amount)));
        }
        if is_newest_first {
            entries.reverse();
        }
        let headings = if is_split { "Date|Text|Paid out|Paid in|Balance\n" } else { "Date|Text|Amount|Balance\n" };
        let (lines, expected): (String, Vec<_>) = entries.into_iter().unzip();
        let file = [if has_headings { headings } else { "" }, &lines].concat().replace('|', separator);
        match docket_bank::read(file.as_bytes(), Answers::default()) {
            Ok(it) => prop_assert_eq!(it.transactions.iter().map(|it| (it.date, it.amount)).collect::<Vec<_>>(), expected, "{}", file),
            Err(unread) => prop_assert!(matches!(unread, UnreadStatement::Open { .. }), "{unread}\n{file}"),
        }
    }
}
