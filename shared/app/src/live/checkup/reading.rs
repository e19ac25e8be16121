//! The model and the OCR are each given a picture of a receipt, the way any upload would be.

use bytes::Bytes;
use docket_analyser::find_ocr_models;
use docket_core::Fault;
use docket_core::job::Deadline;
use docket_core::media::Media;
use docket_core::ports::ReadRequest;
use docket_core::reading::Reading;
use jiff::civil::date;

use super::{Check, Doctor};
use crate::live::reading::{ModelAccess, ReaderSettings};

const RECEIPT: &[u8] = include_bytes!("receipt.png");
const RECEIPT_TOTAL: &str = "12.50 EUR";

impl Doctor {
    pub(super) async fn check_model(&self, settings: &ReaderSettings, deadline: Deadline) -> Check {
        let Some(model) = &settings.model else {
            return Check::skipped("model", "No vision model is set.");
        };
        let mut without_ocr = settings.clone();
        without_ocr.ocr_models = Some("none".into());
        match self.read_receipt(&without_ocr, deadline).await {
            Ok(reading) if has_total(&reading) => {
                Check::ok("model", format!("{model} read a test receipt."))
            }
            Ok(reading) => Check::problem(
                "model",
                format!("{model} did not read a test receipt. {}", doubts(&reading)).trim_end(),
                "Choose a model that takes pictures.",
            ),
            Err(fault) => Check::failed("model", &fault, "Check the model's name, URL and key."),
        }
    }

    pub(super) async fn check_ocr(&self, settings: &ReaderSettings, deadline: Deadline) -> Check {
        let install = match self.ports.is_folder {
            true => {
                "Run `docket models fetch`, or point DOCKET_OCR_MODELS at det.onnx and rec.onnx."
            }
            false => "Build the stack with the OCR models and deploy it again: see docs/deploy.md.",
        };
        let configured = settings.ocr_models.clone();
        let Some(folder) = find_ocr_models(configured.clone()) else {
            return match (configured, &settings.model) {
                (Some(_), _) => Check::skipped("ocr", "OCR is turned off."),
                (None, Some(_)) => Check::skipped("ocr", "No OCR models. The model reads photos."),
                (None, None) => Check::warning(
                    "ocr",
                    "There are no OCR models, so photos and scans wait for someone to type them in.",
                    install,
                ),
            };
        };
        let mut without_model = settings.clone();
        without_model.model = None;
        let models = format!("The models in {}", folder.display());
        match self.read_receipt(&without_model, deadline).await {
            Ok(reading) if has_total(&reading) => {
                Check::ok("ocr", format!("{models} read a test receipt."))
            }
            Ok(reading) => Check::problem(
                "ocr",
                format!("{models} did not read a test receipt. {}", doubts(&reading)).trim_end(),
                install,
            ),
            Err(fault) => Check::failed("ocr", &fault, install),
        }
    }

    async fn read_receipt(
        &self,
        settings: &ReaderSettings,
        deadline: Deadline,
    ) -> Result<Reading, Fault> {
        let (bytes, today) = (Bytes::from_static(RECEIPT), date(2026, 3, 5));
        let request = ReadRequest { bytes, media: Media::Png, today, deadline };
        // With no journal there is no daily cap, so a busy day does not look like a broken model.
        let access = ModelAccess { journal: None, ..ModelAccess::of(&self.ports) };
        settings.clone().reader(access).read(request).await
    }
}

fn has_total(reading: &Reading) -> bool {
    reading.bill.money().is_some_and(|money| money.to_string() == RECEIPT_TOTAL)
}

fn doubts(reading: &Reading) -> &str {
    reading.doubts.first().map_or("", |doubt| &doubt.text)
}
