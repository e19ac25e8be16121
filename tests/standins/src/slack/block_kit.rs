//! Block Kit's limits. Each error says which was broken.

use std::collections::BTreeSet;

use serde_json::Value;

type Verdict = Result<(), String>;

/// Slack documents no figure. It has refused messages from about this many characters of text.
const MESSAGE_CHARS_MAX: usize = 11_300;

pub(super) fn check_message(text: &str, blocks: &[Value]) -> Verdict {
    at_most("characters of text", text.chars().count(), 40_000)?;
    at_most("characters in a message", blocks.iter().map(text_chars).sum(), MESSAGE_CHARS_MAX)?;
    quiet(text)?;
    check_blocks(blocks, 50)
}

pub(super) fn check_view(view: &Value, kind: &str) -> Verdict {
    require(view["type"] == kind, &format!("the view is not a {kind}"))?;
    at_most("bytes in a view", view.to_string().len(), 250_000)?;
    optional_string(view, "private_metadata", 3000)?;
    let blocks = list(&view["blocks"]);
    if kind == "modal" {
        plain(&view["title"], 24)?;
        for button in ["submit", "close"].into_iter().filter_map(|key| view.get(key)) {
            plain(button, 24)?;
        }
        let has_input = blocks.iter().any(|block| block["type"] == "input");
        require(!has_input || view.get("submit").is_some(), "a form has no submit button")?;
    }
    check_blocks(blocks, 100)
}

fn check_blocks(blocks: &[Value], blocks_max: usize) -> Verdict {
    at_most("blocks", blocks.len(), blocks_max)?;
    distinct(blocks, "block_id")?;
    blocks.iter().try_for_each(check_block)
}

fn check_block(block: &Value) -> Verdict {
    let elements = list(&block["elements"]);
    match block["type"].as_str().unwrap_or_default() {
        "divider" => Ok(()),
        "header" => plain(&block["text"], 150),
        "section" => {
            let fields = list(&block["fields"]);
            require(block.get("text").is_some() || !fields.is_empty(), "a section is empty")?;
            block.get("text").map_or(Ok(()), |object| text(object, 3000))?;
            block.get("accessory").map_or(Ok(()), check_element)?;
            at_most("fields", fields.len(), 10)?;
            fields.iter().try_for_each(|field| text(field, 2000))
        }
        "context" => {
            require((1..=10).contains(&elements.len()), "a context needs 1 to 10 elements")?;
            elements.iter().try_for_each(|element| text(element, 3000))
        }
        "actions" => {
            require((1..=25).contains(&elements.len()), "actions need 1 to 25 elements")?;
            distinct(elements, "action_id")?;
            elements.iter().try_for_each(check_element)
        }
        "input" => {
            plain(&block["label"], 2000)?;
            block.get("hint").map_or(Ok(()), |hint| plain(hint, 2000))?;
            check_element(&block["element"])
        }
        other => Err(format!("unknown block type {other:?}")),
    }
}

fn check_element(element: &Value) -> Verdict {
    element.get("placeholder").map_or(Ok(()), |placeholder| plain(placeholder, 150))?;
    match element["type"].as_str().unwrap_or_default() {
        "button" => {
            plain(&element["text"], 75)?;
            optional_string(element, "value", 2000)?;
            optional_string(element, "url", 3000)?;
            let limits = [("title", 100), ("text", 300), ("confirm", 30), ("deny", 30)];
            let check =
                |dialog: &Value| limits.iter().try_for_each(|(k, max)| text(&dialog[k], *max));
            element.get("confirm").map_or(Ok(()), check)
        }
        "plain_text_input" => {
            let chars_max = element["max_length"].as_u64().unwrap_or(3000) as usize;
            optional_string(element, "initial_value", chars_max)
        }
        "static_select" => {
            let options = list(&element["options"]);
            require((1..=100).contains(&options.len()), "a select needs 1 to 100 options")?;
            let is_offered = element.get("initial_option").is_none_or(|o| options.contains(o));
            require(is_offered, "the initial option is not among the options")?;
            options.iter().try_for_each(|option| {
                plain(&option["text"], 75).and(optional_string(option, "value", 150))
            })
        }
        "checkboxes" => {
            let options = list(&element["options"]);
            require((1..=10).contains(&options.len()), "checkboxes need 1 to 10 options")?;
            distinct(options, "value")?;
            options.iter().try_for_each(|option| {
                text(&option["text"], 75).and(optional_string(option, "value", 150))
            })
        }
        other => Err(format!("unknown element type {other:?}")),
    }
}

fn text(object: &Value, chars_max: usize) -> Verdict {
    require(object.get("text").is_some(), "a text object has no text")?;
    optional_string(object, "text", chars_max)?;
    match object["type"].as_str() {
        Some("plain_text") => Ok(()),
        Some("mrkdwn") => quiet(object["text"].as_str().unwrap_or_default()),
        _ => Err("a text object has no type".to_owned()),
    }
}

/// Slack would accept these, and wake everyone. From Docket it can only be somebody's raw text.
fn quiet(markup: &str) -> Verdict {
    let shouts = ["<!channel", "<!here", "<!everyone", "<!subteam"];
    require(!shouts.iter().any(|shout| markup.contains(shout)), "a message notifies everyone")
}

fn plain(object: &Value, chars_max: usize) -> Verdict {
    require(object["type"] == "plain_text", "only plain_text is allowed here")?;
    text(object, chars_max)
}

fn optional_string(object: &Value, key: &str, chars_max: usize) -> Verdict {
    let Some(value) = object.get(key) else { return Ok(()) };
    let chars = value.as_str().unwrap_or_default().chars().count();
    require(chars > 0, &format!("{key} is empty or not a string"))?;
    at_most(&format!("characters in {key}"), chars, chars_max)
}

fn distinct(items: &[Value], key: &str) -> Verdict {
    let mut seen = BTreeSet::new();
    items.iter().try_for_each(|item| {
        optional_string(item, key, 255)?;
        require(item[key].as_str().is_none_or(|id| seen.insert(id)), &format!("a repeated {key}"))
    })
}

fn text_chars(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(text_chars).sum(),
        Value::Object(fields) => {
            let own = ["text", "value"].into_iter().filter_map(|key| fields.get(key)?.as_str());
            own.map(|text| text.chars().count()).chain(fields.values().map(text_chars)).sum()
        }
        _ => 0,
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn at_most(what: &str, count: usize, max: usize) -> Verdict {
    if count <= max { Ok(()) } else { Err(format!("{count} {what}, over {max}")) }
}

fn require(holds: bool, otherwise: &str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn section(text: &str) -> Value {
        json!({ "type": "section", "text": { "type": "mrkdwn", "text": text } })
    }

    fn button(id: &str, value: &str) -> Value {
        let text = json!({ "type": "plain_text", "text": "Go" });
        json!({ "type": "button", "action_id": id, "text": text, "value": value })
    }

    #[test]
    fn each_limit_admits_its_maximum_and_no_more() {
        let actions =
            |elements: Vec<Value>| vec![json!({ "type": "actions", "elements": elements })];
        let boxes = |count: usize| {
            let text = json!({ "type": "plain_text", "text": "Right" });
            let options = (0..count).map(|at| json!({ "text": text, "value": at.to_string() }));
            actions(vec![json!({ "type": "checkboxes", "options": options.collect::<Value>() })])
        };
        let pairs = [
            (boxes(10), boxes(11)),
            (boxes(1), boxes(0)),
            (vec![section(&"é".repeat(3000))], vec![section(&"é".repeat(3001))]),
            (vec![section("a")], vec![section("")]),
            (vec![section("a"); 50], vec![section("a"); 51]),
            (vec![section(&"a".repeat(3000)); 3], vec![section(&"a".repeat(3000)); 4]),
            (vec![section("&lt;!channel&gt;")], vec![section("<!channel>")]),
            (
                actions(vec![button("a", &"v".repeat(2000))]),
                actions(vec![button("a", &"v".repeat(2001))]),
            ),
            (
                actions(vec![button("a", "v"), button("b", "v")]),
                actions(vec![button("a", "v"), button("a", "v")]),
            ),
        ];
        for (allowed, refused) in pairs {
            assert_eq!(check_message("text", &allowed), Ok(()));
            assert!(check_message("text", &refused).is_err(), "{refused:?}");
        }
    }
}
