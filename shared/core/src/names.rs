//! Whether two readings name the same vendor or number, allowing for spelling and OCR.

use crate::text::comparable_words;

/// Stored keys leave out the forms before the bar, so that list never changes. Add others after it.
const LEGAL_FORMS: &str = "ab ag aps as bhd bv co company corp corporation ek eurl gbr gmbh inc \
    incorporated kg limited llc llp ltd nv ohg oy plc pty sa sarl sas sdn sl spa srl ug | \
    asa berhad bvba doo eg ev kft kgaa lda lp ltda mbh ou oyj pbc plt private pte pvt sasu sau sb \
    sdnbhd se sia slu snc sprl spzoo srls sro uab vof wll";

/// Close enough to be one name with a slip of OCR in it.
const SAME_SIMILARITY_MIN: f64 = 0.88;
/// Close enough to be one name with several slips.
const POSSIBLE_SIMILARITY_MIN: f64 = 0.7;
/// A shorter name is found inside other names by chance.
const NAME_CHARS_MIN: usize = 4;

/// How far two names agree, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Different,
    /// They share a word, as a trading name and a legal name often do, or are spelt much alike.
    Possible,
    /// One is the other, given more fully: "Acme" and "Acme Holdings".
    Fuller,
    Same,
}

/// In lower case, without spaces or punctuation.
pub fn legal_forms() -> impl Iterator<Item = &'static str> {
    LEGAL_FORMS.split(' ').filter(|form| *form != "|")
}

/// The words that stored keys are made of.
fn telling_words(all: Vec<String>) -> Vec<String> {
    let forms = LEGAL_FORMS.split(' ').take_while(|form| *form != "|").chain(["and", "the"]);
    let is_telling = |word: &&String| forms.clone().all(|form| form != *word);
    let telling: Vec<_> = all.iter().filter(is_telling).cloned().collect();
    if telling.is_empty() { all } else { telling }
}

/// The name's words, without the legal forms at its end. "Sp. z o.o." takes three words.
fn bare_words(name: &str) -> Vec<String> {
    let mut words = comparable_words(name);
    let is_form = |words: &[String]| {
        let joined = words.concat();
        legal_forms().any(|form| form == joined)
    };
    while let Some(start) =
        (words.len().saturating_sub(3).max(1)..words.len()).find(|start| is_form(&words[*start..]))
    {
        words.truncate(start);
    }
    words
}

/// The name without case, accents, spaces or its legal form. It is never stored.
pub fn bare_name(name: &str) -> String {
    bare_words(name).concat()
}

/// The same for "Acme Gas GmbH" and "ACME-GAS". `None` for a name with no letters or digits.
pub fn vendor_key(vendor: &str) -> Option<String> {
    Some(telling_words(comparable_words(vendor)).concat()).filter(|key| !key.is_empty())
}

pub fn likeness(one: &str, other: &str) -> Likeness {
    let mut words = [one, other].map(|name| telling_words(bare_words(name)));
    words.sort_by_key(|words| words.concat().len());
    let [short, long] = words.each_ref().map(|words| words.concat());
    let similarity = strsim::normalized_levenshtein(&short, &long);
    let is_nested = long.contains(&short);
    if similarity >= SAME_SIMILARITY_MIN {
        Likeness::Same
    } else if is_nested && (short.len() >= NAME_CHARS_MIN || words[1].first() == Some(&short)) {
        Likeness::Fuller
    } else if is_nested
        || similarity >= POSSIBLE_SIMILARITY_MIN
        || words[0].iter().any(|word| word.len() > 2 && words[1].contains(word))
    {
        Likeness::Possible
    } else {
        Likeness::Different
    }
}

/// Whether two readings name the same company, perhaps one of them more fully.
pub fn same_company(one: &str, other: &str) -> bool {
    likeness(one, other) >= Likeness::Fuller
}

pub fn vendors_clearly_differ(one: &str, other: &str) -> bool {
    likeness(one, other) == Likeness::Different
}

/// Ignores punctuation, leading zeros, and the letters that OCR takes for 0 and 1.
pub fn number_key(number: &str) -> Option<String> {
    let squashed = comparable_words(number).concat().replace('o', "0").replace(['i', 'l'], "1");
    Some(squashed.trim_start_matches('0').to_owned()).filter(|key| !key.is_empty())
}

/// Also overlooks the zeros that pad any part: "INV-2026-0042" is "INV 2026/42".
pub fn same_number(one: &str, other: &str) -> bool {
    let unpadded = |number: &str| {
        let words = comparable_words(number);
        let runs = words.iter().flat_map(|word| {
            word.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        });
        runs.flat_map(|run| run.iter().skip_while(|byte| **byte == b'0').chain(b" "))
            .copied()
            .collect::<Vec<_>>()
    };
    number_key(one).is_some()
        && (number_key(one) == number_key(other) || unpadded(one) == unpadded(other))
}

/// "0042" and "INV-0042" do not: one reader may have kept a prefix that the other dropped.
pub fn numbers_clearly_differ(one: &str, other: &str) -> bool {
    let extends = |long: &str, short: &str| {
        let (long, short) = (comparable_words(long).concat(), comparable_words(short).concat());
        long.strip_suffix(&short)
            .is_some_and(|prefix| !prefix.ends_with(|c: char| c.is_ascii_digit()))
    };
    number_key(one) != number_key(other)
        && !same_number(one, other)
        && !extends(one, other)
        && !extends(other, one)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_keep_their_encoding() {
        assert_eq!(vendor_key("The Müller-Gas GmbH & Co. KG").unwrap(), "mullergas");
        assert_eq!(vendor_key("Lim and Tan Pte Ltd").unwrap(), "limtanpte");
        assert_eq!(vendor_key("AB").unwrap(), "ab");
        assert_eq!(number_key("INV-2026/OO42").unwrap(), "1nv20260042");
        assert_eq!(number_key("# 0042").unwrap(), "42");
        assert_eq!((vendor_key("***"), number_key("000")), (None, None));
    }

    #[test]
    fn names_agree_by_degrees() {
        for (one, other, expected) in [
            ("Acme Gas", "ACME Gas Ltd", Likeness::Same),
            ("Marks and Spencer plc", "Marks & Spencer", Likeness::Same),
            ("Żabka Sp. z o.o.", "ZABKA", Likeness::Same),
            ("Acme", "Acme Holdings", Likeness::Fuller),
            ("DHL", "DHL Express", Likeness::Fuller),
            ("Art", "Smart Parts", Likeness::Possible),
            ("Starbucks", "5tarbuck", Likeness::Possible),
            ("Acme Gas Pte Ltd", "Blue Cab Pte Ltd", Likeness::Different),
        ] {
            assert_eq!([likeness(one, other), likeness(other, one)], [expected; 2], "{one}");
        }
    }

    #[test]
    fn a_dropped_prefix_is_not_another_number() {
        assert!(!numbers_clearly_differ("INV-0042", "0042"));
        assert!(!numbers_clearly_differ("R-1O7", "r107"));
        assert!(numbers_clearly_differ("1042", "42"));
        assert!(numbers_clearly_differ("INV-0042", "INV-0043"));
    }
}
