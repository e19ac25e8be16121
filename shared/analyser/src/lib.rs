//! Turns any file into a checked reading.
//!
//! Every parser runs in a child process, so a file that crashes, hangs or exhausts one takes no
//! other document with it. The child is the host program itself, which must therefore call
//! [`run_child_if_asked`] before anything else in `main`. It holds no secret: its environment is
//! empty, and the model is called from the parent.
//!
//! OCR needs this crate's `ocr` feature, and Bedrock the `bedrock` feature of `docket-models`.

mod child;
mod consult;
mod parsers;
mod protocol;
mod remarks;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use docket_bank::{Answers, Statement, UnreadStatement};
use docket_core::job::EFFECT_TIME;
use docket_core::ports::{Attachment, Clock, ReadRequest, Reader, Rework};
use docket_core::reading::Reading;
use docket_core::{Fault, FaultKind};
use docket_models::{Exhibit, Vision};
pub use docket_reader::Preferences;

pub use self::child::{run_child_if_asked, text_of};
use self::consult::Consultation;
pub use self::parsers::Confinement;
use self::parsers::Parsers;
use self::protocol::{ChildReport, ChildTask, Order};

pub struct Analyser {
    preferences: Arc<Preferences>,
    clock: Arc<dyn Clock>,
    ocr_models: Option<PathBuf>,
    vision: Option<Vision>,
    parsers: Parsers,
}

/// The OCR models to use: those in the `configured` folder (`DOCKET_OCR_MODELS`), or else those
/// that `docket models fetch` saved, or else those beside the executable. `none` turns OCR off.
pub fn find_ocr_models(configured: Option<PathBuf>) -> Option<PathBuf> {
    match configured.filter(|folder| !folder.as_os_str().is_empty()) {
        Some(folder) if folder.as_os_str() == "none" => None,
        Some(folder) => Some(folder),
        None => docket_ocr::folder::installed(),
    }
}

impl Analyser {
    /// Reads e-invoices, text PDFs and emails. Starts nothing until the first file.
    pub fn new(preferences: Preferences, clock: Arc<dyn Clock>) -> Self {
        let parsers = Parsers::new(Confinement::default());
        Self { preferences: Arc::new(preferences), clock, ocr_models: None, vision: None, parsers }
    }

    /// See [`find_ocr_models`]. The models are loaded when a document first needs them.
    #[must_use]
    pub fn with_ocr(self, ocr_models: Option<PathBuf>) -> Self {
        Self { ocr_models, ..self }
    }

    #[must_use]
    pub fn with_model(self, vision: Option<Vision>) -> Self {
        Self { vision, ..self }
    }

    #[must_use]
    pub fn with_confinement(self, confinement: Confinement) -> Self {
        Self { parsers: Parsers::new(confinement), ..self }
    }

    /// Reads a bank statement. Whatever is wrong with the file is in the inner result, even that
    /// it killed its parser.
    pub async fn statement(
        &self,
        file: Bytes,
        answers: Answers,
    ) -> Result<Result<Statement, UnreadStatement>, Fault> {
        match self
            .parsers
            .run(&ChildTask::ReadStatement(answers), vec![file], || jiff::SignedDuration::MAX)
            .await
        {
            Ok((ChildReport::Statement(statement), _)) => Ok(statement),
            Ok((report, _)) => Err(report.into_fault()),
            Err(fault) if fault.kind == FaultKind::Crashed => Ok(Err(UnreadStatement::refused(
                format!("{fault} Export the statement again, as CSV."),
            ))),
            Err(fault) => Err(fault),
        }
    }
}

#[async_trait]
impl Reader for Analyser {
    async fn read(&self, request: ReadRequest) -> Result<Reading, Fault> {
        let ReadRequest { bytes, media, today, deadline } = request;
        let task = ChildTask::Read(Box::new(Order {
            media,
            today,
            preferences: Preferences::clone(&self.preferences),
            ocr_models: self.ocr_models.clone(),
            picture_limits: self.vision.as_ref().map(Vision::picture_limits),
        }));
        let time_left = || deadline.remaining(self.clock.now()) - EFFECT_TIME;
        match (self.parsers.run(&task, vec![bytes], time_left).await?, &self.vision) {
            ((ChildReport::Read(reading), _), _) => Ok(*reading),
            ((ChildReport::ForModel(findings), pages), Some(vision)) => {
                let exhibit = findings.body.clone().map_or(Exhibit::Pages(pages), Exhibit::Text);
                let (preferences, clock) = (self.preferences.clone(), self.clock.as_ref());
                let consultation = Consultation { vision, preferences, clock, today, deadline };
                let remarks = findings.remarks.clone();
                let mut reading = consultation.read(*findings, &exhibit).await?;
                remarks.add_to(&mut reading);
                Ok(reading)
            }
            ((report, _), _) => Err(report.into_fault()),
        }
    }

    async fn rework(
        &self,
        files: Vec<Bytes>,
        how: Rework,
    ) -> Result<Result<Vec<Bytes>, String>, Fault> {
        let task = ChildTask::Rework { how, ocr_models: self.ocr_models.clone() };
        match self.parsers.run(&task, files, || jiff::SignedDuration::MAX).await {
            Ok((ChildReport::Reworked(outcome), files)) => Ok(outcome.map(|()| files)),
            Ok((report, _)) => Err(report.into_fault()),
            Err(fault) if fault.kind == FaultKind::Crashed => Ok(Err(fault.to_string())),
            Err(fault) => Err(fault),
        }
    }

    async fn attachments(&self, container: Bytes) -> Result<Vec<Attachment>, Fault> {
        let unpack = async |opens_attachments| {
            let task = ChildTask::Unpack { opens_attachments };
            self.parsers.run(&task, vec![container.clone()], || jiff::SignedDuration::MAX).await
        };
        let unpacked = match unpack(true).await {
            // An attachment that crashes its parser must not take the others with it.
            Err(fault) if fault.kind == FaultKind::Crashed => unpack(false).await,
            unpacked => unpacked,
        };
        match unpacked {
            Ok((ChildReport::Unpacked { parts }, files)) => {
                let parts = parts.into_iter().zip(files);
                Ok(parts
                    .map(|((name, doubts), bytes)| Attachment { name, bytes, doubts })
                    .collect())
            }
            Ok((report, _)) => Err(report.into_fault()),
            // The whole is then the document, and reading it sends it to review with the reason.
            Err(fault) if fault.kind == FaultKind::Crashed => Ok(Vec::new()),
            Err(fault) => Err(fault),
        }
    }
}
