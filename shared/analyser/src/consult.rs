//! Asking the model, and having its answer checked.

use std::sync::Arc;

use docket_core::job::{Deadline, EFFECT_TIME};
use docket_core::ports::Clock;
use docket_core::reading::{Doubt, DoubtKind, Reading, Verdict};
use docket_core::{Fault, FaultKind};
use docket_models::{Declined, Exhibit, Extraction, ModelQuery, ModelReply, Prompt, Vision};
use docket_reader::model::{self, ModelAnswer};
use docket_reader::{Preferences, ReadingContext, doubt_pieces};
use jiff::SignedDuration;
use jiff::civil::Date;

use crate::protocol::Findings;

const CALL_TIME_MAX: SignedDuration = SignedDuration::from_secs(180);

/// With less of the job left, an answer might be paid for and never saved.
const TIME_NEEDED: SignedDuration = SignedDuration::from_secs(90);

pub struct Consultation<'a> {
    pub vision: &'a Vision,
    pub preferences: Arc<Preferences>,
    pub clock: &'a dyn Clock,
    pub today: Date,
    pub deadline: Deadline,
}

impl Consultation<'_> {
    pub async fn read(self, findings: Findings, exhibit: &Exhibit) -> Result<Reading, Fault> {
        let Findings { text, by_rules, pages_unseen, .. } = findings;
        if !model::is_needed(&by_rules, &text) {
            return Ok(by_rules);
        }
        let answer = |Extraction { bill, line_items, several_bills }| {
            let model = self.vision.name().to_string();
            ModelAnswer { model, bill, line_items, several_bills, pages_unseen }
        };

        self.deadline.ensure(self.clock.now(), TIME_NEEDED)?;
        let reply = self.ask(Prompt::First, exhibit, !text.has_words()).await?;
        let mut model_calls = vec![reply.call];
        let first = match reply.extraction {
            Ok(extraction) => answer(extraction),
            Err(declined) => {
                let reading = without_model(by_rules, text.has_words(), declined);
                return Ok(Reading { model_calls, ..reading });
            }
        };

        let mut second = None;
        if model::needs_second_answer(&first, &text) {
            let reply = self.ask(Prompt::Second, exhibit, false).await?;
            model_calls.push(reply.call);
            second = reply.extraction.ok().map(answer);
        }

        // The child has already run the rules over this text and survived.
        let Self { preferences, today, .. } = self;
        let check = move || {
            let context = ReadingContext { preferences: &preferences, today };
            let checked = model::check(&first, second.as_ref(), &text, context);
            let mut reading = Reading { model_calls, pieces: by_rules.pieces, ..checked };
            doubt_pieces(&mut reading);
            reading
        };
        tokio::task::spawn_blocking(check)
            .await
            .map_err(|_| Fault::new(FaultKind::Crashed, "Checking the model's answer crashed."))
    }

    async fn ask(
        &self,
        prompt: Prompt,
        exhibit: &Exhibit,
        may_ask_again: bool,
    ) -> Result<ModelReply, Fault> {
        let timeout = CALL_TIME_MAX.min(self.deadline.remaining(self.clock.now()) - EFFECT_TIME);
        // This costs an attempt: a model that is always too slow must not be paid for ever.
        if !timeout.is_positive() {
            return Err(Fault::outage("The model was too slow to read the document twice."));
        }
        let categories: Vec<_> = self.preferences.categories.names().map(str::to_owned).collect();
        let question =
            ModelQuery { prompt, exhibit, categories: &categories, may_ask_again, timeout };
        self.vision.ask(question).await
    }
}

/// A person decides, starting from whatever the rules found.
fn without_model(mut by_rules: Reading, has_words: bool, declined: Declined) -> Reading {
    if !has_words {
        return Reading::unreadable(format!("{declined} Enter the bill's details."));
    }
    if by_rules.verdict == Verdict::Bill {
        let text = format!("{declined} These details come from the page's text alone.");
        by_rules.doubts.push(Doubt::new(DoubtKind::Unconfirmed, text));
    }
    by_rules
}
