//! Everything that is printed goes through here, so that a closed pipe is no panic and no
//! document can send the terminal a control code.

pub mod file;

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use comfy_table::{Attribute, Cell, ContentArrangement, Table, presets};
use console::{Term, measure_text_width, style};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

static LOST_OUTPUT: OnceLock<io::Error> = OnceLock::new();

/// A result, on standard output.
pub fn line(text: impl Display) {
    raw(&format!("{}\n", harmless(&text.to_string())));
}

/// A sentence, which a terminal would otherwise break in the middle of a word or an amount.
pub fn prose(text: &str) {
    match Term::stdout().size_checked() {
        Some((_, columns)) => line(wrapped(text, columns.into())),
        None => line(text),
    }
}

pub fn json(value: &impl Serialize) {
    match serde_json::to_string(value) {
        Ok(json) => raw(&(escaped(&json) + "\n")),
        Err(error) => drop(LOST_OUTPUT.set(error.into())),
    }
}

/// Its cells must come from [`cell`].
pub fn table(table: &Table) {
    raw(&(table.trim_fmt() + "\n"));
}

/// For the person, on standard error.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", harmless(&text.to_string()));
}

pub fn error(text: impl Display) {
    let label = style("error:").for_stderr().red().bold();
    let _ = writeln!(io::stderr(), "{label} {}", harmless(&text.to_string()));
}

/// The work goes on when output fails: `docket file * | head -1` must still file everything.
fn raw(text: &str) {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => drop(LOST_OUTPUT.set(error)),
        _ => {}
    }
}

/// Fails if any output could not be written, unless its reader had left.
pub fn finish() -> anyhow::Result<()> {
    match LOST_OUTPUT.get() {
        Some(error) => anyhow::bail!("The work was done, but its output was lost: {error}."),
        None => Ok(()),
    }
}

/// Fits the terminal, if there is one. With no header, it is a plain list of names and values.
pub fn new_table(header: &[&str]) -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
    if !console::colors_enabled() {
        table.force_no_tty();
        if let Some((_, columns)) = Term::stdout().size_checked() {
            table.set_width(columns);
        }
    }
    if !header.is_empty() {
        table.set_header(header.iter().map(|name| cell(name).add_attribute(Attribute::Bold)));
    }
    table
}

pub fn cell(text: impl Display) -> Cell {
    Cell::new(harmless(&text.to_string()).replace('\n', " "))
}

/// Drawn on standard error, and only if that is a terminal.
pub fn progress(verb: &'static str, count: usize) -> ProgressBar {
    let look = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
    let bar = ProgressBar::new(count as u64).with_message(verb);
    bar.set_style(look.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.tick();
    bar
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn wrapped(text: &str, columns: usize) -> String {
    let (mut lines, mut used) = (String::new(), 0);
    for word in text.split(' ') {
        let width = measure_text_width(word);
        let (gap, start) = match used {
            0 => ("", 0),
            _ if used + 1 + width > columns => ("\n  ", 2),
            _ => (" ", used + 1),
        };
        lines.extend([gap, word]);
        used = start + width;
    }
    lines
}

fn steers_terminal(c: char) -> bool {
    c.is_control() && c != '\n' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn harmless(text: &str) -> String {
    text.replace('\t', " ").replace(steers_terminal, "\u{fffd}")
}

/// JSON escapes only the ASCII controls by itself.
fn escaped(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        match steers_terminal(c) {
            true => text += &format!("\\u{:04x}", u32::from(c)),
            false => text.push(c),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "Café\u{1b}[2J\u{9b}31m\r\u{202e}";

    #[test]
    fn text_keeps_its_accents_and_loses_its_control_codes() {
        assert_eq!(harmless(HOSTILE), "Café\u{fffd}[2J\u{fffd}31m\u{fffd}\u{fffd}");
    }

    #[test]
    fn a_long_sentence_breaks_between_words() {
        assert_eq!(wrapped("The total is 283.00 €", 16), "The total is\n  283.00 €");
    }

    #[test]
    fn json_keeps_its_meaning_without_a_raw_control_code() {
        let json = escaped(&serde_json::to_string(HOSTILE).unwrap());
        assert!(!json.contains(steers_terminal));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), HOSTILE);
    }
}
