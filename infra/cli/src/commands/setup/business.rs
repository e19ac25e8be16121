//! Asking who the business is. Reading and tax depend on the answers.

use docket_books::{Error, Settings};

use crate::output;
use crate::site::Site;

/// Each setting, its question, and what goes wrong without it.
const QUESTIONS: [(&str, &str, &str); 3] = [
    ("own-company", "Your company's name", "a bill to someone else can pass for yours"),
    ("locale", "Your country, such as GB or US", "more dates and currencies are doubted"),
    ("own-tax-id", "Your VAT or GST number, if any", "no tax counts as reclaimable"),
];

pub fn unanswered(settings: &Settings) -> Vec<(&'static str, &'static str, &'static str)> {
    QUESTIONS.into_iter().filter(|(name, ..)| settings.text(name).is_none()).collect()
}

pub async fn ask(site: &Site) -> anyhow::Result<()> {
    for (name, question, _) in unanswered(site.settings()) {
        loop {
            let prompt = format!("{question} (Enter skips it)");
            let input = dialoguer::Input::<String>::new().with_prompt(prompt).allow_empty(true);
            let answer = input.interact_text()?;
            if answer.trim().is_empty() {
                break;
            }
            let check = docket_app::check_settings;
            match site.books.set_setting(&site.actor, name, Some(&answer), check).await {
                Ok(_) => break,
                Err(Error::Denied(denial)) => output::note(denial.reason),
                Err(Error::Fault(fault)) => return Err(fault.into()),
            }
        }
    }
    Ok(())
}
