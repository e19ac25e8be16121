//! Every setting. A test holds `docs/configuration.md` to this list.

use docket_core::ports::SecretName;
use docket_core::text::one_line;

#[derive(Debug, PartialEq, Eq)]
pub struct Setting {
    /// The variable's name without `DOCKET_`, as in `own-company`.
    pub name: &'static str,
    /// Otherwise it belongs to one process: it names a path there, or a host that is sent secrets.
    pub can_be_journalled: bool,
    /// In the manual's words.
    pub default: Option<&'static str>,
}

const fn of_the_books(name: &'static str) -> Setting {
    Setting { name, can_be_journalled: true, default: None }
}

const fn of_a_process(name: &'static str) -> Setting {
    Setting { name, can_be_journalled: false, default: None }
}

pub(crate) const INTAKE_CHANNELS: &str = "intake-channels";

pub const SETTINGS: &[Setting] = &[
    of_the_books("own-company"),
    of_the_books("own-tax-id"),
    of_the_books("home-currency").or("the locale's"),
    of_the_books("year-start").or("January"),
    of_the_books("locale"),
    of_the_books("time-zone").or("UTC"),
    of_the_books("categories").or("built in"),
    of_the_books("approval-limit"),
    of_the_books("reviewers").or("Slack's admins and owners"),
    of_the_books(INTAKE_CHANNELS).or("the first to deliver a file"),
    of_the_books("digest-channel"),
    of_the_books("digest-hour").or("9"),
    of_the_books("model").or("none"),
    of_the_books("model-daily-cap").or("500"),
    of_the_books("drive-folder"),
    of_the_books("sheet"),
    of_the_books("audit-tab").or("no"),
    of_the_books("mail-senders"),
    of_the_books("mail-channel"),
    of_the_books("mail-daily-cap").or("200"),
    of_a_process("mailbox"),
    of_a_process("rates-url"),
    of_a_process("console-url"),
    of_a_process("model-url"),
    of_a_process("slack-api-url").or("https://slack.com/api"),
    of_a_process("google-api-url"),
    of_a_process("ocr-models"),
    of_a_process("cache-size"),
];

pub fn variable_of(name: &str) -> String {
    format!("DOCKET_{}", name.to_uppercase().replace('-', "_"))
}

impl Setting {
    const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    /// Also takes the variable's name. The error says what to do instead.
    pub(crate) fn to_journal(typed: &str) -> Result<&'static Self, String> {
        let name = typed.trim().to_lowercase().replace('_', "-");
        let name = name.trim_start_matches("docket-");
        match SETTINGS.iter().find(|setting| setting.name == name) {
            Some(setting) if setting.can_be_journalled => Ok(setting),
            Some(_) => Err(format!(
                "The books do not keep {name}. Set {} where Docket runs.",
                variable_of(name)
            )),
            None if SecretName::ALL.iter().any(|secret| secret.as_str() == name) => Err(format!(
                "{name} is a secret, and the journal never holds one. Run `docket setup`, or set {}.",
                variable_of(name)
            )),
            None => {
                let known = SETTINGS.iter().filter(|it| it.can_be_journalled).map(|it| it.name);
                let (name, known) = (one_line(name, 60), known.collect::<Vec<_>>().join(", "));
                Err(format!("There is no setting \"{name}\". There are: {known}."))
            }
        }
    }
}
