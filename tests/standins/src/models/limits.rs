//! Checks that the providers share.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

pub fn require(holds: bool, violation: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(violation.to_owned()) }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The size of a base64 JPEG, which is the only format that these stand-ins look into.
pub fn picture(base64: &str, bytes_max: usize, side_max: u32) -> Result<(u32, u32), String> {
    let jpeg = STANDARD.decode(base64).map_err(|_| "image: invalid base64")?;
    require(jpeg.len() <= bytes_max, "image exceeds the maximum size")?;
    let mut rest = jpeg.strip_prefix(b"\xff\xd8").ok_or("image does not match its media type")?;
    let number = |high, low| u32::from(u16::from_be_bytes([high, low]));
    while let [0xff, marker, high, low, _, h1, h2, w1, w2, ..] = *rest {
        if matches!(marker, 0xc0..=0xc2) {
            let (width, height) = (number(w1, w2), number(h1, h2));
            require(width.max(height) <= side_max, "image dimensions exceed the maximum")?;
            return Ok((width, height));
        }
        rest = rest.get(2 + number(high, low) as usize..).unwrap_or_default();
    }
    Err("image could not be processed".to_owned())
}

/// The schema and all those within it.
fn subschemas(schema: &Value) -> Vec<&Value> {
    let properties = schema["properties"].as_object().into_iter().flat_map(|map| map.values());
    let children = properties.chain(schema.get("items")).chain(items(&schema["anyOf"]));
    children.flat_map(subschemas).chain([schema]).collect()
}

/// The subset of JSON Schema that structured output accepts.
pub fn strict_schema(schema: &Value, optional_max: usize) -> Result<(), String> {
    const UNSUPPORTED: [&str; 7] =
        ["oneOf", "minimum", "maximum", "minLength", "maxLength", "maxItems", "$ref"];
    require(schema["type"] == "object", "schema: the root must be an object")?;
    let (mut optional, mut unions) = (0, 0);
    for part in subschemas(schema) {
        require(UNSUPPORTED.iter().all(|key| part.get(key).is_none()), "schema: unsupported key")?;
        unions += usize::from(part["type"].is_array() || part.get("anyOf").is_some());
        if let Some(properties) = part["properties"].as_object() {
            require(part["additionalProperties"] == false, "schema: additionalProperties")?;
            let required = items(&part["required"]);
            optional += properties.keys().filter(|name| !required.contains(&json!(name))).count();
        }
    }
    require(optional <= optional_max, "schema: too many optional properties")?;
    require(unions <= 16, "schema: too many properties with union types")
}

/// As constrained decoding would, gives every property of the schema and no other.
pub fn filled_in(answer: Value, schema: &Value) -> Value {
    let value = |(name, property): (&String, &Value)| {
        let empty = match text(&property["type"]) {
            "array" => json!([]),
            "boolean" => json!(false),
            _ => json!(""),
        };
        (name.clone(), answer.get(name).cloned().unwrap_or(empty))
    };
    schema["properties"].as_object().into_iter().flatten().map(value).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_schema_of_nullable_fields_is_rejected() {
        let schema = |width: usize| {
            let field = |index| (format!("f{index}"), json!({"type": ["string", "null"]}));
            let properties: Value = (0..width).map(field).collect();
            json!({"type": "object", "properties": properties, "additionalProperties": false})
        };
        assert_eq!(strict_schema(&schema(16), 24), Ok(()));
        assert!(strict_schema(&schema(17), 24).unwrap_err().contains("union"));
        assert!(strict_schema(&schema(1), 0).unwrap_err().contains("optional"));
    }
}
