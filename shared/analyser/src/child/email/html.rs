//! The text that a person sees in an HTML email, with each table row on a line.

use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::{Handle, NodeData, RcDom};
use simplecss::{AttributeOperator, Declaration, DeclarationTokenizer, PseudoClass, StyleSheet};

const UNSEEN: &str = "head script style template title s strike del";
const BLOCKS: &str = "address article aside blockquote caption center dd div dl dt footer form h1 h2 \
                      h3 h4 h5 h6 header hr li main ol p pre section table tr ul";

/// Leaves out what is hidden, such as the preview line, and what is struck through.
pub fn visible_text(html: &str) -> String {
    let dom = html5ever::parse_document(RcDom::default(), Default::default()).one(html);
    let mut css = String::new();
    gather_css(&dom.document, &mut css);
    let mut sheet = StyleSheet::parse(&css);
    sheet
        .rules
        .retain(|rule| rule.declarations.iter().any(|it| hides(it, true) || it.name == "display"));
    let mut text = String::new();
    write(&dom.document, &sheet, Inherited::default(), &mut text);
    text
}

fn gather_css(node: &Handle, css: &mut String) {
    for child in node.children.borrow().iter() {
        match &child.data {
            NodeData::Text { contents } if name(node) == "style" => {
                css.push_str(&contents.borrow())
            }
            _ => gather_css(child, css),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Inherited {
    /// Layouts set a size of 0 on a row and a real one on each cell in it.
    is_too_small: bool,
    keeps_spaces: bool,
}

fn write(node: &Handle, sheet: &StyleSheet, mut inherited: Inherited, text: &mut String) {
    if let NodeData::Text { contents } = &node.data {
        for c in contents.borrow().chars().filter(|_| !inherited.is_too_small) {
            match c {
                c if inherited.keeps_spaces || !c.is_ascii_whitespace() => text.push(c),
                _ if text.is_empty() || text.ends_with([' ', '\n']) => {}
                _ => text.push(' '),
            }
        }
        return;
    }
    let (name, inline) = (name(node), attribute(node, "style").unwrap_or_default().to_lowercase());
    let rules = sheet.rules.iter().filter(|rule| rule.selector.matches(&Element(node.clone())));
    let mut style: Vec<Declaration> =
        rules.flat_map(|rule| rule.declarations.iter().copied()).collect();
    style.extend(DeclarationTokenizer::from(inline.as_str()));
    style.sort_by_key(|declaration| declaration.important);
    let last = |name: &str| style.iter().rfind(|declaration| declaration.name == name);
    let is_clipped = last("overflow").is_some_and(|it| it.value == "hidden");
    if is_among(name, UNSEEN)
        || attribute(node, "hidden").is_some()
        || style.iter().filter_map(|it| last(it.name)).any(|it| hides(it, is_clipped))
    {
        return;
    }
    if let Some(size) = last("font-size") {
        inherited.is_too_small = is_zero(size.value) || size.value == "1px";
    }
    inherited.keeps_spaces |= name == "pre";

    let end_line = |text: &mut String| {
        if is_among(name, BLOCKS) && !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
    };
    end_line(text);
    let children = node.children.borrow();
    match name {
        "br" => text.push('\n'),
        "tr" => {
            let cells = children.iter().map(|cell| {
                let mut text = String::new();
                write(cell, sheet, inherited, &mut text);
                text.trim().to_owned()
            });
            text.push_str(&row(&cells.filter(|cell| !cell.is_empty()).collect::<Vec<_>>()));
        }
        _ => children.iter().for_each(|child| write(child, sheet, inherited, text)),
    }
    end_line(text);
}

/// An item's price stays beside its first line. Columns of several lines follow each other.
fn row(cells: &[String]) -> String {
    if cells.iter().filter(|cell| cell.contains('\n')).count() > 1 {
        return cells.join("\n");
    }
    let lines = cells.iter().map(|cell| cell.split_once('\n').unwrap_or((cell, "")));
    let (first, rest): (Vec<&str>, String) = lines.unzip();
    format!("{}\n{rest}", first.join("\t"))
}

fn hides(declaration: &Declaration, is_clipped: bool) -> bool {
    match (declaration.name, declaration.value) {
        ("display", "none") | ("visibility", "hidden") => true,
        ("opacity", value) => is_zero(value),
        ("height" | "max-height" | "max-width", value) => is_clipped && is_zero(value),
        ("text-decoration" | "text-decoration-line", value) => value.contains("line-through"),
        _ => false,
    }
}

fn is_zero(length: &str) -> bool {
    length.trim_end_matches(char::is_alphabetic).parse() == Ok(0.0)
}

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

fn name(node: &Handle) -> &str {
    if let NodeData::Element { name, .. } = &node.data { &name.local } else { "" }
}

fn attribute(node: &Handle, name: &str) -> Option<String> {
    let NodeData::Element { attrs, .. } = &node.data else { return None };
    attrs.borrow().iter().find(|it| &*it.name.local == name).map(|it| it.value.to_string())
}

/// Mail programs ignore selectors of siblings and states, so these never match.
struct Element(Handle);

impl simplecss::Element for Element {
    fn parent_element(&self) -> Option<Self> {
        let parent = self.0.parent.take();
        self.0.parent.set(parent.clone());
        parent?.upgrade().map(Self)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        None
    }

    fn has_local_name(&self, wanted: &str) -> bool {
        name(&self.0) == wanted
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator) -> bool {
        attribute(&self.0, name).is_some_and(|value| operator.matches(&value))
    }

    fn pseudo_class_matches(&self, _: PseudoClass) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::visible_text;

    #[test]
    fn what_a_person_cannot_see_or_sees_struck_out_is_left_out() {
        for unseen in [
            "<s>9</s>",
            "<del>9</del>",
            "<span style='TEXT-DECORATION: line-through'>9</span>",
            "<span style='color:#fff; display: none !important'>9</span>",
            "<span style='max-height:0px;overflow:hidden'>9</span>",
            "<span style='font-size:0'>9</span>",
            "<span hidden>9</span>",
            "<span class='small was'>9</span>",
            "<!-- 9 > 8 -->",
        ] {
            let css = "<style>p .was {text-decoration:line-through} @media print {p {display:none}}</style>";
            assert_eq!(
                visible_text(&format!("{css}<p title='a>b'>Total {unseen}5")),
                "Total 5\n",
                "{unseen}"
            );
        }
    }

    #[test]
    fn a_label_stays_beside_its_amount_however_the_cells_are_wrapped() {
        let html = "<div style='font-size:0'><table style='font-size:14px'><tr><td><table>
            <tr><td>Plan<br>March</td> <td></td> <td><p>&pound;5</p>
            <tr><td><div>Total</div><td><b>&pound;</b>5</table></table></div>";
        assert_eq!(visible_text(html), "Plan\t£5\nMarch\nTotal\t£5\n");
    }
}
