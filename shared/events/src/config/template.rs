//! Templates, on MiniJinja. Data is escaped for where it lands: a URL, a JSON body or plain text.

use std::collections::BTreeMap;

use docket_core::Fault;
use minijinja::value::{Serde, ValueKind};
use minijinja::{Environment, ErrorKind, UndefinedBehavior};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use url::Url;

const VARIABLES: [&str; 9] =
    ["event", "id", "timestamp", "source", "message", "title", "level", "link", "data"];

/// Enough to loop over the largest event, and spent in well under a second.
const FUEL: u64 = 2_000_000;

const URL_ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The variables of one event.
pub struct TemplateVariables(minijinja::Value);

impl TemplateVariables {
    pub fn new(variables: &Value, data: &RawValue) -> Self {
        let variables = variables.as_object().into_iter().flatten();
        let mut all: BTreeMap<_, minijinja::Value> =
            variables.map(|(name, it)| (name.clone(), Serde(it).into())).collect();
        all.insert("data".to_owned(), exact(data));
        Self(all.into())
    }
}

/// Keeps every digit of an integer. One of more than 128 bits becomes text.
fn exact(json: &RawValue) -> minijinja::Value {
    let text = json.get();
    if let Ok(fields) = serde_json::from_str::<BTreeMap<String, &RawValue>>(text) {
        return BTreeMap::from_iter(fields.into_iter().map(|(name, it)| (name, exact(it)))).into();
    }
    if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(text) {
        return Vec::from_iter(items.into_iter().map(exact)).into();
    }
    let value: Value = serde_json::from_str(text).unwrap_or_default();
    match value.is_f64() && !text.contains(['.', 'e', 'E']) {
        true => text.parse::<i128>().map_or_else(|_| text.into(), Into::into),
        false => Serde(&value).into(),
    }
}

/// Printing a field that is missing is an error, and a null prints as nothing.
fn environment<'a>(escape: fn(String) -> Result<String, minijinja::Error>) -> Environment<'a> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_fuel(Some(FUEL));
    environment.set_formatter(move |output, _, value| {
        let text = match value.kind() {
            ValueKind::None | ValueKind::Undefined => String::new(),
            ValueKind::Bool => value.is_true().to_string(),
            _ => value.to_string(),
        };
        Ok(output.write_str(&escape(text)?)?)
    });
    environment
}

fn check(source: &str) -> Result<(), String> {
    let environment = environment(Ok);
    let template = environment.template_from_str(source).map_err(|error| {
        format!("The template is not valid: {}.", error.detail().unwrap_or("syntax error"))
    })?;
    let is_known = |name: &String| {
        VARIABLES.contains(&name.as_str()) || environment.globals().any(|(known, _)| known == name)
    };
    match template.undeclared_variables(false).into_iter().filter(|name| !is_known(name)).min() {
        Some(name) => Err(format!(
            "The template uses `{name}`, which does not exist. Did you mean `data.{name}`? \
             The variables are {}.",
            VARIABLES.join(", ")
        )),
        None => Ok(()),
    }
}

/// Quotes the template and never the data, since the message is journalled and logged.
fn fault(source: &str, error: &minijinja::Error) -> Fault {
    let place = error.range().and_then(|range| source.get(range));
    let place = place.map(|it| format!(" at `{it}`")).unwrap_or_default();
    Fault::misconfigured(match error.kind() {
        ErrorKind::UndefinedError => format!(
            "The event lacks a field that the template uses{place}. \
             Add `| default(\"\")` to it, or a `when` to the workflow."
        ),
        ErrorKind::BadEscape => "A value in the URL is `.` or `..`, which would change its path. \
                                 Pass it in `json` instead."
            .to_owned(),
        kind => format!("The template failed{place} ({kind}). Mend it in the config file."),
    })
}

#[derive(Debug)]
pub struct TextTemplate(String);

impl TextTemplate {
    pub fn parse(source: &str) -> Result<Self, String> {
        check(source).map(|()| Self(source.to_owned()))
    }

    pub fn render(&self, context: &TemplateVariables) -> Result<String, Fault> {
        environment(Ok).render_str(&self.0, &context.0).map_err(|error| fault(&self.0, &error))
    }
}

/// A URL whose scheme, host and port are fixed, and whose values are percent-encoded.
#[derive(Debug)]
pub struct UrlTemplate {
    source: String,
    origin: url::Origin,
}

pub fn fixed_url(text: &str) -> Result<Url, String> {
    if text.contains("{{") {
        return Err("A channel's URL cannot be a template. Use a workflow's `call` step.".into());
    }
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("The URL must be whole, such as \"https://example.com/hooks\".")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("Put credentials in an `Authorization` header, not before the host.".into());
    }
    Ok(url)
}

impl UrlTemplate {
    pub fn parse(source: &str) -> Result<Self, String> {
        let source = source.trim();
        let fixed = source.split('{').next().unwrap_or_default();
        let host_ends = fixed.split_once("://").is_some_and(|(_, rest)| {
            rest.find(['/', '?']).is_some_and(|host_length| host_length > 0)
        });
        if fixed.len() < source.len() && !host_ends {
            return Err("Event data cannot choose the host. \
                        Write out the scheme, the host and a `/` before the first `{{`."
                .into());
        }
        let origin = fixed_url(fixed)?.origin();
        check(source).map(|()| Self { source: source.to_owned(), origin })
    }

    pub fn render(&self, context: &TemplateVariables) -> Result<Url, Fault> {
        let environment = environment(|text| match text.as_str() {
            // URL parsers resolve these even when they are percent-encoded.
            "." | ".." => Err(ErrorKind::BadEscape.into()),
            text => Ok(utf8_percent_encode(text, URL_ESCAPED).to_string()),
        });
        let text = environment.render_str(&self.source, &context.0);
        let url = Url::parse(&text.map_err(|error| fault(&self.source, &error))?).ok();
        url.filter(|url| url.origin() == self.origin).ok_or_else(|| {
            Fault::misconfigured("The URL did not come out on its host. Mend its template.")
        })
    }
}

/// A body given as structure, so that no value can break out of its string.
#[derive(Debug)]
pub enum JsonTemplate {
    Fixed(Value),
    Text(TextTemplate),
    /// A string that is one `{{ expression }}` and nothing else. Its value keeps its type.
    Expression(String),
    Array(Vec<Self>),
    Object(BTreeMap<String, Self>),
}

impl JsonTemplate {
    pub fn parse(value: &toml::Value) -> Result<Self, String> {
        Ok(match value {
            toml::Value::String(source) => {
                let text = TextTemplate::parse(source)?;
                let inner = source.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
                let is_expression = |inner: &&str| {
                    !inner.contains("{{") && environment(Ok).compile_expression(inner).is_ok()
                };
                inner
                    .filter(is_expression)
                    .map_or(Self::Text(text), |it| Self::Expression(it.into()))
            }
            toml::Value::Integer(number) => Self::Fixed((*number).into()),
            toml::Value::Float(number) => Self::Fixed((*number).into()),
            toml::Value::Boolean(flag) => Self::Fixed((*flag).into()),
            toml::Value::Datetime(time) => Self::Fixed(time.to_string().into()),
            toml::Value::Array(items) => {
                Self::Array(items.iter().map(Self::parse).collect::<Result<_, _>>()?)
            }
            toml::Value::Table(fields) => {
                let fields = fields.iter().map(|(name, it)| Ok((name.clone(), Self::parse(it)?)));
                Self::Object(fields.collect::<Result<_, String>>()?)
            }
        })
    }

    pub fn render(&self, context: &TemplateVariables) -> Result<Box<RawValue>, Fault> {
        let json = match self {
            Self::Fixed(value) => to_raw_value(value),
            Self::Text(template) => to_raw_value(&template.render(context)?),
            Self::Expression(source) => return evaluate(source, context),
            Self::Array(items) => {
                let items = items.iter().map(|item| item.render(context));
                to_raw_value(&items.collect::<Result<Vec<_>, _>>()?)
            }
            Self::Object(fields) => {
                let fields = fields.iter().map(|(name, it)| Ok((name, it.render(context)?)));
                to_raw_value(&fields.collect::<Result<BTreeMap<_, _>, Fault>>()?)
            }
        };
        json.map_err(|_| fault("", &ErrorKind::BadSerialization.into()))
    }
}

fn evaluate(source: &str, context: &TemplateVariables) -> Result<Box<RawValue>, Fault> {
    let environment = environment(Ok);
    let value = environment.compile_expression(source).and_then(|it| it.eval(&context.0));
    let value = value.map_err(|error| fault(source, &error))?;
    if value.is_undefined() {
        return Err(Fault::misconfigured(format!(
            "The event lacks `{}`. Add `| default(none)` to it, or a `when` to the workflow.",
            source.trim()
        )));
    }
    to_raw_value(&value).map_err(|_| fault(source, &ErrorKind::BadSerialization.into()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with_data(data: Value) -> TemplateVariables {
        TemplateVariables::new(&json!({}), &to_raw_value(&data).unwrap())
    }

    #[test]
    fn data_in_a_url_stays_within_its_segment() {
        let template = UrlTemplate::parse("https://books.example/bills/{{ data | safe }}").unwrap();
        let url = template.render(&with_data(json!("../a?b=c#@d.example"))).unwrap();
        assert_eq!(url.as_str(), "https://books.example/bills/..%2Fa%3Fb%3Dc%23%40d.example");
        let refusal = template.render(&with_data(json!(".."))).unwrap_err();
        assert!(refusal.message.contains("would change its path"), "{refusal}");
    }

    #[test]
    fn no_template_may_stand_in_a_host() {
        for source in [
            "{{ data }}",
            "https://{{ data }}/a",
            "https://books.example{{ data }}",
            "https://books.example:{{ data }}/",
            "https:///{{ data }}",
            "https://books.example{% if data %}.other.example{% endif %}/",
        ] {
            assert!(UrlTemplate::parse(source).unwrap_err().contains("cannot choose the host"));
        }
    }

    #[test]
    fn data_in_a_body_keeps_its_type_and_stays_in_its_string() {
        let source = r#"
            note = "From {{ data.vendor }}"
            lines = "{{ data.lines }}"
            pair = "{{ data.lines.0 }}-{{ data.lines.1 }}"
            fixed = [1, true]
        "#;
        let template = JsonTemplate::parse(&toml::Value::Table(source.parse().unwrap())).unwrap();
        let data = json!({"vendor": "A\", \"paid\": {{ 1 }}", "lines": [1, 2]});
        assert_eq!(
            json!(template.render(&with_data(data)).unwrap()),
            json!({
                "note": "From A\", \"paid\": {{ 1 }}", "lines": [1, 2], "pair": "1-2",
                "fixed": [1, true],
            })
        );
    }

    #[test]
    fn a_null_prints_as_nothing_and_a_missing_field_is_named() {
        let template = TextTemplate::parse("[{{ data.vendor }}]").unwrap();
        assert_eq!(template.render(&with_data(json!({"vendor": null}))).unwrap(), "[]");
        let fault = template.render(&with_data(json!({}))).unwrap_err();
        assert!(fault.message.contains("vendor"), "{fault}");
    }
}
