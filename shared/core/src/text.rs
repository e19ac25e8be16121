//! Bounds for text that people and documents supply.

/// At most `chars_max` characters, ending in an ellipsis if any were cut.
pub fn clip(text: &str, chars_max: usize) -> String {
    if text.chars().nth(chars_max).is_none() {
        return text.to_owned();
    }
    text.chars().take(chars_max.saturating_sub(1)).chain(['…']).collect()
}

/// One clipped line with single spaces, free of control characters and of the invisible marks
/// that reorder text.
pub fn one_line(text: &str, chars_max: usize) -> String {
    let visible: String = text.chars().filter(|c| !is_invisible(*c)).collect();
    let words = visible.split(|c: char| c.is_whitespace() || c.is_control());
    clip(&words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "), chars_max)
}

/// The entries of a typed list, each as one line. Blank ones are left out.
pub fn items<'a>(text: &'a str, separators: &'a [char]) -> impl Iterator<Item = String> + 'a {
    const ITEM_CHARS_MAX: usize = 200;
    let items = text.split(separators).map(|item| one_line(item, ITEM_CHARS_MAX));
    items.filter(|item| !item.is_empty())
}

/// Whether it holds a control character, a tab, a line break or a mark that reorders text.
pub fn has_controls(text: &str) -> bool {
    text.contains(|c: char| c.is_control() || is_invisible(c))
}

/// Makes text that [`has_controls`] one line, and leaves any other exactly as it is.
pub fn remove_controls(text: &mut String) {
    if has_controls(text) {
        *text = one_line(text, usize::MAX);
    }
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// Lowercase ASCII words, so that "Müller & Söhne" and "MULLER SOHNE" compare equal.
pub fn comparable_words(text: &str) -> Vec<String> {
    let ascii = deunicode::deunicode(text).to_lowercase().replace(['.', '\''], "");
    let words = ascii.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Lowercase ASCII letters and digits.
pub fn fold(text: &str) -> String {
    let mut folded = if text.is_ascii() { text.to_owned() } else { deunicode::deunicode(text) };
    folded.retain(|c| c.is_ascii_alphanumeric());
    folded.make_ascii_lowercase();
    folded
}

/// The one of `names` that `typed` is, or is a slip for.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const SIMILARITY_MIN: f64 = 0.75;
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
    let similarity = |name: &str| strsim::normalized_damerau_levenshtein(&fold(typed), &fold(name));
    let numbered_alike = names.into_iter().filter(|name| digits(name) == digits(typed));
    let best =
        numbered_alike.map(|name| (similarity(name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|(similarity, _)| *similarity >= SIMILARITY_MIN).map(|(_, name)| name)
}

/// The rows of a built-in table, written `heading: entries`. A comment starts with `//`.
pub fn rows(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    table.lines().filter(|row| !row.starts_with("//")).filter_map(|row| row.split_once(':'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_counts_characters_not_bytes() {
        assert_eq!(clip("äöüß", 4), "äöüß");
        assert_eq!(clip("äöüßé", 4), "äöü…");
    }

    #[test]
    fn a_line_loses_breaks_controls_and_direction_marks() {
        assert_eq!(one_line(" Acme\r\n\0Gas\u{202e}fdp ", 40), "Acme Gasfdp");
    }

    #[test]
    fn accents_case_and_punctuation_do_not_count_in_a_comparison() {
        assert_eq!(comparable_words("Müller & Söhne S.A."), ["muller", "sohne", "sa"]);
    }
}
