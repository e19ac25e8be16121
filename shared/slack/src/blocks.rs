//! Building Block Kit within its limits, with nobody's text able to become markup.

use std::fmt;

use docket_core::text::clip;
use docket_core::upload::{Person, Route};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

const SECTION_CHARS_MAX: usize = 3000;
const FIELD_CHARS_MAX: usize = 2000;
const FIELDS_MAX: usize = 10;
const HEADER_CHARS_MAX: usize = 150;
const URL_CHARS_MAX: usize = 1000;

/// `chat.update` refuses more than 4,000.
const FALLBACK_CHARS_MAX: usize = 3900;

/// Slack has turned away messages with little more than this in their blocks.
const MESSAGE_CHARS_MAX: usize = 11_000;
const MESSAGE_BLOCKS_MAX: usize = 50;

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Clips by the room that the text takes once escaped, which is what Slack counts.
pub fn shortened(text: &str, chars_max: usize) -> String {
    let widths = text.chars().map(|c| if "&<>".contains(c) { "&amp;".len() } else { 1 });
    let running = widths.scan(0, |used, width| Some(*used + width).inspect(|sum| *used = *sum));
    clip(text, running.take_while(|used| *used <= chars_max).count())
}

/// Cuts between tags and entities, never inside one.
fn clip_markup(markup: &str, chars_max: usize) -> String {
    let mut clipped = clip(markup, chars_max);
    if clipped != markup {
        for (opening, closing) in [('<', '>'), ('&', ';')] {
            if let Some(at) = clipped.rfind(opening).filter(|at| !clipped[*at..].contains(closing))
            {
                clipped.replace_range(at.., "…");
            }
        }
    }
    clipped
}

/// A run of text, kept both as mrkdwn and as the plain words that notifications show. Every way
/// to add to it escapes what it is given.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RichText {
    markup: String,
    plain: String,
}

impl RichText {
    pub fn new(text: impl fmt::Display) -> Self {
        Self::default().text(text)
    }

    #[must_use]
    pub fn text(self, text: impl fmt::Display) -> Self {
        self.styled("", text)
    }

    #[must_use]
    pub fn bold(self, text: impl fmt::Display) -> Self {
        self.styled("*", text)
    }

    #[must_use]
    pub fn code(self, text: impl fmt::Display) -> Self {
        self.styled("`", text)
    }

    /// Anything but an ordinary web address leaves just the label.
    #[must_use]
    pub fn link(self, url: Option<&str>, label: impl fmt::Display) -> Self {
        let is_usable = |url: &&str| {
            (url.starts_with("https://") || url.starts_with("http://"))
                && url.len() <= URL_CHARS_MAX
                && !url.contains(|c: char| c.is_whitespace() || "<>|".contains(c))
        };
        let label = Self::new(label);
        let Some(url) = url.filter(is_usable).map(escape) else { return self.then(label) };
        self.then(Self {
            markup: format!("<{url}|{}>", label.markup),
            plain: format!("{} ({url})", label.plain),
        })
    }

    /// By name where it is known, since a mention would notify them.
    #[must_use]
    pub fn person(self, person: &Person) -> Self {
        let is_user = person.route == Route::Slack
            && person.id.starts_with(['U', 'W'])
            && person.id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if person.name.is_some() || !is_user {
            return self.text(person);
        }
        let mention = format!("<@{}>", person.id);
        self.then(Self { markup: mention.clone(), plain: mention })
    }

    /// Slack shows it in each reader's own time zone.
    #[must_use]
    pub fn time(self, at: Timestamp) -> Self {
        let utc = at.to_zoned_datetime(TimeZone::UTC);
        let plain = format!("{} {:02}:{:02} UTC", utc.date(), utc.hour(), utc.minute());
        let markup = format!("<!date^{}^{{date_short}} at {{time}}|{plain}>", at.as_second());
        self.then(Self { markup, plain })
    }

    #[must_use]
    pub fn then(mut self, other: Self) -> Self {
        self.markup += &other.markup;
        self.plain += &other.plain;
        self
    }

    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        parts.into_iter().reduce(|all, part| all.text(separator).then(part)).unwrap_or_default()
    }

    fn styled(mut self, mark: &str, text: impl fmt::Display) -> Self {
        let text = escape(&text.to_string());
        // Mrkdwn has no escape for its own marks, so "SQ *CAFE" gets a look-alike.
        let inert = text.replace('*', "∗").replace('`', "ˋ").replace('~', "∼");
        self.markup.extend([mark, &inert, mark]);
        self.plain += &text;
        self
    }

    /// `verbatim` stops Slack from linking whatever looks like an address or a name.
    fn object(&self, chars_max: usize) -> Value {
        let markup = if self.markup.is_empty() { " " } else { &self.markup };
        json!({ "type": "mrkdwn", "text": clip_markup(markup, chars_max), "verbatim": true })
    }
}

pub fn plain_text(text: &str, chars_max: usize) -> Value {
    json!({ "type": "plain_text", "text": clip(text, chars_max), "emoji": false })
}

/// A message or a view being laid out.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Post {
    blocks: Vec<Value>,
    lines: Vec<String>,
}

impl Post {
    /// One paragraph of plain words.
    pub fn saying(text: impl fmt::Display) -> Self {
        Self::default().section(RichText::new(text))
    }

    #[must_use]
    pub fn header(mut self, title: &str) -> Self {
        self.lines.push(escape(title));
        self.blocks.push(json!({ "type": "header", "text": plain_text(title, HEADER_CHARS_MAX) }));
        self
    }

    #[must_use]
    pub fn section(mut self, text: RichText) -> Self {
        self.blocks.push(json!({ "type": "section", "text": text.object(SECTION_CHARS_MAX) }));
        self.lines.push(text.plain);
        self
    }

    /// One to a line, in as many sections as they need.
    #[must_use]
    pub fn lines(mut self, lines: impl IntoIterator<Item = RichText>) -> Self {
        let mut section: Vec<RichText> = Vec::new();
        for line in lines {
            let bytes: usize = section.iter().chain([&line]).map(|l| l.markup.len() + 1).sum();
            if bytes > SECTION_CHARS_MAX && !section.is_empty() {
                self = self.section(RichText::join(std::mem::take(&mut section), "\n"));
            }
            section.push(line);
        }
        if section.is_empty() { self } else { self.section(RichText::join(section, "\n")) }
    }

    /// Labelled values in two columns.
    #[must_use]
    pub fn fields(mut self, fields: &[(&str, String)]) -> Self {
        for chunk in fields.chunks(FIELDS_MAX) {
            let field = |(label, value): &(&str, String)| {
                RichText::default().bold(label).text("\n").text(value).object(FIELD_CHARS_MAX)
            };
            let fields: Vec<_> = chunk.iter().map(field).collect();
            self.blocks.push(json!({ "type": "section", "fields": fields }));
        }
        self
    }

    /// Small print.
    #[must_use]
    pub fn context(mut self, text: RichText) -> Self {
        self.blocks
            .push(json!({ "type": "context", "elements": [text.object(SECTION_CHARS_MAX)] }));
        self.lines.push(text.plain);
        self
    }

    #[must_use]
    pub fn buttons(mut self, buttons: Vec<Value>) -> Self {
        if !buttons.is_empty() {
            self.blocks.push(json!({ "type": "actions", "elements": buttons }));
        }
        self
    }

    #[must_use]
    pub fn divider(mut self) -> Self {
        self.blocks.push(json!({ "type": "divider" }));
        self
    }

    #[must_use]
    pub fn then(mut self, other: Self) -> Self {
        self.blocks.extend(other.blocks);
        self.lines.extend(other.lines);
        self
    }

    /// Whether Slack will take it as a message, with room left for a closing line.
    pub fn fits_a_message(&self) -> bool {
        let chars: usize = self.blocks.iter().map(|block| block.to_string().chars().count()).sum();
        self.blocks.len() < MESSAGE_BLOCKS_MAX && chars <= MESSAGE_CHARS_MAX
    }

    pub fn blocks(&self) -> &[Value] {
        &self.blocks
    }

    /// For notifications, screen readers and search.
    pub fn text(&self) -> String {
        clip_markup(&self.lines.join("\n"), FALLBACK_CHARS_MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_never_leaves_half_a_tag_or_entity() {
        assert_eq!(clip_markup("ab <https://a.example|site>", 12), "ab …");
        assert_eq!(clip_markup("ab &lt;!channel&gt;", 6), "ab …");
        assert_eq!(clip_markup("ab &lt;", 7), "ab &lt;");
    }

    #[test]
    fn a_link_cannot_smuggle_markup() {
        for url in ["https://a.example/><!channel", "https://a.example/|b", "!channel", "data:x"] {
            assert_eq!(RichText::default().link(Some(url), "a<b").markup, "a&lt;b");
        }
    }
}
