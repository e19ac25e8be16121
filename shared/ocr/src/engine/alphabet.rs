//! The characters that the recogniser's outputs stand for.

use std::path::Path;

use rten::Model;

use super::EngineError;

/// Indexed by output class: CTC's blank, then the model's characters, then a space.
pub fn of(model: &Model, config: &Path) -> Result<Vec<String>, EngineError> {
    let characters = match model.metadata().get("character") {
        Some(list) => list.lines().map(str::to_owned).collect(),
        None => from_config(&std::fs::read_to_string(config).map_err(|cause| {
            EngineError::Load { path: config.to_owned(), cause: cause.to_string() }
        })?),
    };
    let characters = characters.iter().map(|entry| entry.chars().map(narrowed).collect());
    Ok([String::new()].into_iter().chain(characters).chain([" ".to_owned()]).collect())
}

/// The `character_dict` list of the publisher's YAML file. Only the position of an entry with an
/// escape matters: those are unprintable or emoji.
fn from_config(yaml: &str) -> Vec<String> {
    let lines = yaml.lines().map(|line| line.trim_start_matches(' '));
    let list = lines.skip_while(|line| *line != "character_dict:").skip(1);
    let unquote = |entry: &str| {
        let inside = |quote| entry.strip_prefix(quote)?.strip_suffix(quote);
        match (inside('\''), inside('"')) {
            (Some(text), _) => text.replace("''", "'"),
            (_, Some(text)) if text.starts_with('\\') => char::REPLACEMENT_CHARACTER.into(),
            (_, text) => text.unwrap_or(entry).to_owned(),
        }
    };
    list.map_while(|line| line.strip_prefix("- ")).map(unquote).collect()
}

/// The model also reads Chinese, and sometimes picks the full-width twin of a Latin sign.
fn narrowed(character: char) -> char {
    match character {
        '！'..='～' => char::from_u32(u32::from(character) - 0xfee0).unwrap_or(character),
        '￥' => '¥',
        '￡' => '£',
        '\u{3000}' => ' ',
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_of_the_publishers_list_keeps_its_place() {
        let yaml = "PostProcess:\n  name: CTCLabelDecode\n  character_dict:\n  - '!'\n  - ''''\n  \
                    - '\"'\n  - \"\\U0001F600\"\n  - \u{3000}\n  - \\\n  - €\nPreProcess:\n  - x\n";
        assert_eq!(from_config(yaml), ["!", "'", "\"", "\u{fffd}", "\u{3000}", "\\", "€"]);
    }

    #[test]
    fn full_width_signs_become_the_ones_that_bills_use() {
        assert_eq!("＄１２．５０：".chars().map(narrowed).collect::<String>(), "$12.50:");
    }
}
