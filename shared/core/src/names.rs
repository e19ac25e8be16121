//! Whether two readings name the same vendor or number, allowing for spelling and OCR.

use crate::text::comparable_words;

const LEGAL_FORMS: [&str; 36] = [
    "ab",
    "ag",
    "and",
    "aps",
    "as",
    "bhd",
    "bv",
    "co",
    "company",
    "corp",
    "corporation",
    "ek",
    "eurl",
    "gbr",
    "gmbh",
    "inc",
    "incorporated",
    "kg",
    "limited",
    "llc",
    "llp",
    "ltd",
    "nv",
    "ohg",
    "oy",
    "plc",
    "pty",
    "sa",
    "sarl",
    "sas",
    "sdn",
    "sl",
    "spa",
    "srl",
    "the",
    "ug",
];

/// Above this, two names are one name with a slip or two.
const SIMILARITY_MIN: f64 = 0.7;

fn name_words(vendor: &str) -> Vec<String> {
    let all = comparable_words(vendor);
    let telling: Vec<_> =
        all.iter().filter(|word| !LEGAL_FORMS.contains(&word.as_str())).cloned().collect();
    if telling.is_empty() { all } else { telling }
}

/// The same for "Acme Gas GmbH" and "ACME-GAS". `None` for a name with no letters or digits.
pub fn vendor_key(vendor: &str) -> Option<String> {
    Some(name_words(vendor).concat()).filter(|key| !key.is_empty())
}

/// Errs towards "no": a trading name and a legal name often share only a word.
pub fn vendors_clearly_differ(one: &str, other: &str) -> bool {
    let (one, other) = (name_words(one), name_words(other));
    let share_a_word = one.iter().any(|word| word.len() > 2 && other.contains(word));
    let (one, other) = (one.concat(), other.concat());
    let nested = one.contains(&other) || other.contains(&one);
    !share_a_word && !nested && strsim::normalized_levenshtein(&one, &other) < SIMILARITY_MIN
}

/// Ignores punctuation, leading zeros, and the letters that OCR takes for 0 and 1.
pub fn number_key(number: &str) -> Option<String> {
    let squashed = comparable_words(number).concat().replace('o', "0").replace(['i', 'l'], "1");
    Some(squashed.trim_start_matches('0').to_owned()).filter(|key| !key.is_empty())
}

/// "0042" and "INV-0042" do not: one reader may have kept a prefix that the other dropped.
pub fn numbers_clearly_differ(one: &str, other: &str) -> bool {
    let extends = |long: &str, short: &str| {
        let (long, short) = (comparable_words(long).concat(), comparable_words(short).concat());
        long.strip_suffix(&short)
            .is_some_and(|prefix| !prefix.ends_with(|c: char| c.is_ascii_digit()))
    };
    number_key(one) != number_key(other) && !extends(one, other) && !extends(other, one)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_keep_their_encoding() {
        assert_eq!(vendor_key("The Müller-Gas GmbH & Co. KG").unwrap(), "mullergas");
        assert_eq!(vendor_key("AB").unwrap(), "ab");
        assert_eq!(number_key("INV-2026/OO42").unwrap(), "1nv20260042");
        assert_eq!(number_key("# 0042").unwrap(), "42");
        assert_eq!((vendor_key("***"), number_key("000")), (None, None));
    }

    #[test]
    fn a_slip_or_a_longer_name_is_not_another_vendor() {
        for (one, other) in
            [("Acme Gas", "ACME Gas Ltd"), ("Starbucks", "5tarbuck"), ("Acme", "Acme Holdings")]
        {
            assert!(!vendors_clearly_differ(one, other), "{one} / {other}");
        }
        assert!(vendors_clearly_differ("Acme Gas Ltd", "Blue Cab Ltd"));
    }

    #[test]
    fn a_dropped_prefix_is_not_another_number() {
        assert!(!numbers_clearly_differ("INV-0042", "0042"));
        assert!(!numbers_clearly_differ("R-1O7", "r107"));
        assert!(numbers_clearly_differ("1042", "42"));
        assert!(numbers_clearly_differ("INV-0042", "INV-0043"));
    }
}
