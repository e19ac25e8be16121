//! What a function tells CloudWatch. Both logs and metrics are lines of JSON on standard output.

use std::io::Write;
use std::sync::Arc;

use docket_core::ports::{Clock, DuplicateLayer, Metric, Metrics};
use serde_json::{Value, json};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Each line carries the fields of the spans around it, such as the delivery and the record.
pub fn log_as_json() {
    // There is no setting for more: at debug level, the SDK logs whole requests.
    let filter = Targets::new()
        .with_default(Level::WARN)
        .with_targets([("docket", Level::INFO), ("lambda_runtime", Level::INFO)]);
    let lines = tracing_subscriber::fmt::layer().json().flatten_event(true);
    tracing_subscriber::registry().with(lines.with_current_span(false)).with(filter).init();
    // A panic's message can quote the text that caused it, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(location = panic.location().map(ToString::to_string), "panicked");
    }));
}

/// Metrics in CloudWatch's embedded format, which costs no call.
pub struct EmbeddedMetrics {
    stack: String,
    clock: Arc<dyn Clock>,
}

impl EmbeddedMetrics {
    pub fn new(stack: &str, clock: Arc<dyn Clock>) -> Self {
        Self { stack: stack.to_owned(), clock }
    }

    fn line(&self, metric: &Metric) -> Value {
        let count = |name, value| (name, "Count", value);
        let values = match *metric {
            Metric::Delivered { outcome, latency } => {
                use docket_core::summary::Outcome::*;
                let name = match outcome {
                    Filed => "Filed",
                    Duplicate => "Duplicate",
                    Review => "Review",
                    Ignored => "Ignored",
                    Refused => "Refused",
                    Failed => "Failed",
                };
                vec![count(name, 1), ("Latency", "Milliseconds", latency.as_millis().max(0) as u64)]
            }
            Metric::Duplicate(DuplicateLayer::Cache) => vec![count("StoppedByCache", 1)],
            Metric::Duplicate(DuplicateLayer::Delivery) => vec![count("StoppedByDelivery", 1)],
            Metric::Duplicate(DuplicateLayer::Content) => vec![count("StoppedByContent", 1)],
            Metric::Duplicate(DuplicateLayer::Artefact) => vec![count("StoppedByArtefact", 1)],
            Metric::Duplicate(DuplicateLayer::Bill) => vec![count("StoppedByBill", 1)],
            Metric::Failed => vec![count("OutOfAttempts", 1)],
            Metric::ModelTokens { input, output } => {
                vec![count("ModelInputTokens", input), count("ModelOutputTokens", output)]
            }
            Metric::DeadLetter => vec![count("DeadLetters", 1)],
            Metric::Swept { resumed } => vec![count("Sweeps", 1), count("Resumed", resumed)],
        };
        let declared: Vec<_> =
            values.iter().map(|(name, unit, _)| json!({"Name": name, "Unit": unit})).collect();
        let mut line = json!({
            "_aws": {
                "Timestamp": self.clock.now().as_millisecond(),
                "CloudWatchMetrics": [
                    {"Namespace": "Docket", "Dimensions": [["Stack"]], "Metrics": declared}
                ],
            },
            "Stack": self.stack,
        });
        for (name, _, value) in values {
            line[name] = value.into();
        }
        line
    }
}

impl Metrics for EmbeddedMetrics {
    fn record(&self, metric: Metric) {
        // A lost count is no reason to fail a job.
        let _ = writeln!(std::io::stdout().lock(), "{}", self.line(&metric));
    }
}

#[cfg(test)]
mod tests {
    use docket_core::summary::Outcome;
    use docket_testkit::ManualClock;
    use jiff::SignedDuration;

    use super::*;

    #[test]
    fn a_metric_is_one_object_with_its_values_at_the_root() {
        let clock = Arc::new(ManualClock::default());
        let latency = SignedDuration::from_millis(1250);
        let line = EmbeddedMetrics::new("books", clock.clone())
            .line(&Metric::Delivered { outcome: Outcome::Filed, latency });
        let directive = json!({
            "Namespace": "Docket",
            "Dimensions": [["Stack"]],
            "Metrics": [{"Name": "Filed", "Unit": "Count"}, {"Name": "Latency", "Unit": "Milliseconds"}],
        });
        let header =
            json!({"Timestamp": clock.now().as_millisecond(), "CloudWatchMetrics": [directive]});
        assert_eq!(line, json!({"_aws": header, "Stack": "books", "Filed": 1, "Latency": 1250}));
    }
}
