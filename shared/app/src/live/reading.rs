//! The reader, with the model and the OCR that the settings name.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use bytes::Bytes;
use docket_analyser::{Analyser, find_ocr_models};
use docket_bank::{Answers, Statement, UnreadStatement};
use docket_books::settings::values;
use docket_books::{Settings, StatementReader};
use docket_core::Fault;
use docket_core::journal::Journal;
use docket_core::ports::{
    Attachment, ExposeSecret, Http, ReadRequest, Reader, Rework, SecretName, SecretString, Secrets,
};
use docket_core::reading::Reading;
use docket_models::{
    DAILY_CALLS_DEFAULT, DailyCap, ModelEndpoint, ModelName, ModelService, Vision,
};
use docket_reader::Preferences;
use jiff::tz::TimeZone;

use crate::ports::Ports;
use crate::system::SystemClock;

#[derive(Clone)]
pub(super) struct ReaderSettings {
    preferences: Preferences,
    pub model: Option<ModelName>,
    model_url: Option<String>,
    calls_a_day: u32,
    time_zone: TimeZone,
    pub ocr_models: Option<PathBuf>,
}

pub fn model_of(settings: &Settings) -> Result<Option<ModelName>, Fault> {
    settings.parse_unless_off("model")
}

impl ReaderSettings {
    pub fn of(settings: &Settings) -> Result<Self, Fault> {
        Ok(Self {
            preferences: Preferences {
                locale: settings.parse("locale")?,
                own_names: settings.parse("own-company")?.unwrap_or_default(),
                categories: settings.parse("categories")?.unwrap_or_default(),
            },
            model: model_of(settings)?,
            model_url: settings.text("model-url").map(str::to_owned),
            calls_a_day: settings
                .read("model-daily-cap", values::count)?
                .unwrap_or(DAILY_CALLS_DEFAULT),
            time_zone: settings.time_zone.clone(),
            ocr_models: settings.text("ocr-models").map(PathBuf::from),
        })
    }

    pub fn reader(self, access: ModelAccess) -> Arc<dyn Reader> {
        Arc::new(KeyedReader { settings: self, access, current: Mutex::default() })
    }
}

/// How a vision model is reached.
#[derive(Clone)]
pub struct ModelAccess {
    pub secrets: Arc<dyn Secrets>,
    pub http: Arc<dyn Http>,
    /// Counts calls against the daily cap. `docket read` stores nothing, so it has none.
    pub journal: Option<Journal>,
    #[cfg(feature = "bedrock")]
    pub aws: Option<aws_config::SdkConfig>,
}

impl ModelAccess {
    pub fn without_books(secrets: Arc<dyn Secrets>, http: Arc<dyn Http>) -> Self {
        Self {
            secrets,
            http,
            journal: None,
            #[cfg(feature = "bedrock")]
            aws: None,
        }
    }

    pub fn of(ports: &Ports) -> Self {
        Self {
            secrets: ports.secrets.clone(),
            http: ports.http.clone(),
            journal: Some(ports.journal.clone()),
            #[cfg(feature = "bedrock")]
            aws: ports.aws.clone(),
        }
    }

    /// `None` if the settings name no model.
    fn vision(
        &self,
        settings: &ReaderSettings,
        key: Option<SecretString>,
    ) -> Result<Option<Vision>, Fault> {
        let invalid = |error| Fault::misconfigured(format!("DOCKET_MODEL: {error}."));
        let Some(name) = settings.model.clone() else { return Ok(None) };
        let endpoint = ModelEndpoint { url: settings.model_url.clone(), key };
        let vision = match name.service {
            #[cfg(feature = "bedrock")]
            ModelService::Bedrock if let Some(aws) = &self.aws => {
                Vision::on_bedrock(name, &endpoint, aws)
            }
            _ => Vision::over_http(name, &endpoint, self.http.clone()).map_err(invalid)?,
        };
        let Some(journal) = self.journal.clone() else { return Ok(Some(vision)) };
        let cap = DailyCap::new(journal, settings.calls_a_day, settings.time_zone.clone());
        Ok(Some(vision.with_daily_cap(cap)))
    }
}

/// Follows the model's key, which a stack rotates without a deploy.
struct KeyedReader {
    settings: ReaderSettings,
    access: ModelAccess,
    current: Mutex<Option<(Option<SecretString>, Arc<Analyser>)>>,
}

pub fn reader(settings: &Settings, access: ModelAccess) -> Result<Arc<dyn Reader>, Fault> {
    Ok(ReaderSettings::of(settings)?.reader(access))
}

impl KeyedReader {
    async fn analyser(&self) -> Result<Arc<Analyser>, Fault> {
        let needs_key =
            self.settings.model.as_ref().is_some_and(|it| it.service != ModelService::Bedrock);
        let key = match needs_key {
            true => self.access.secrets.get(SecretName::ModelKey).await?,
            false => None,
        };
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, analyser)) = current.as_ref().filter(|(used, _)| text(used) == text(&key)) {
            return Ok(analyser.clone());
        }
        let analyser = Analyser::new(self.settings.preferences.clone(), Arc::new(SystemClock))
            .with_ocr(find_ocr_models(self.settings.ocr_models.clone()))
            .with_model(self.access.vision(&self.settings, key.clone())?);
        Ok(current.insert((key, Arc::new(analyser))).1.clone())
    }
}

fn text(key: &Option<SecretString>) -> Option<&str> {
    key.as_ref().map(ExposeSecret::expose_secret)
}

#[async_trait]
impl Reader for KeyedReader {
    async fn read(&self, request: ReadRequest) -> Result<Reading, Fault> {
        self.analyser().await?.read(request).await
    }

    async fn attachments(&self, email: Bytes) -> Result<Vec<Attachment>, Fault> {
        self.analyser().await?.attachments(email).await
    }

    async fn rework(
        &self,
        files: Vec<Bytes>,
        how: Rework,
    ) -> Result<Result<Vec<Bytes>, String>, Fault> {
        self.analyser().await?.rework(files, how).await
    }
}

struct Statements(Analyser);

pub fn statements() -> Arc<dyn StatementReader> {
    Arc::new(Statements(Analyser::new(Preferences::default(), Arc::new(SystemClock))))
}

#[async_trait]
impl StatementReader for Statements {
    async fn statement(
        &self,
        file: Bytes,
        answers: Answers,
    ) -> Result<Result<Statement, UnreadStatement>, Fault> {
        self.0.statement(file, answers).await
    }
}
