//! Getting a delivery's bytes into the store, under their hash.

use docket_core::Fault;
use docket_core::delivery::{Delivery, DeliveryEvent};
use docket_core::journal::Lease;
use docket_core::media::Original;
use docket_core::ports::{Chat, Fetched, Part, Progress, UploadDetails};
use docket_core::text::one_line;
use docket_core::upload::{NAME_CHARS_MAX, Source, Upload};
use jiff::SignedDuration;

use crate::Pipeline;
use crate::originals::{load_original, stow};

/// Emails forwarded inside emails are opened this deep, which also bounds a crafted one.
const NESTING_MAX: usize = 3;

impl Pipeline {
    pub(super) async fn download(&self, lease: &mut Lease<Delivery>) -> Result<(), Fault> {
        let Delivery { upload: Some(upload), arrival: None, failure: None, .. } = lease.facts()
        else {
            return Ok(());
        };
        lease.ensure_time()?;
        let mut details = UploadDetails::default();
        if let Some(message) = &upload.message {
            self.chat()?.show(message, Progress::Started).await;
            details = self.chat()?.details(message, &upload.submitter).await?;
        }

        let event = match self.obtain(upload).await? {
            Obtained::Document { original, name } => DeliveryEvent::Downloaded {
                original,
                name: name.map(|name| one_line(&name, NAME_CHARS_MAX)),
                permalink: details.permalink,
                submitter_name: details.submitter_name,
            },
            Obtained::Parts(parts) => self.admit_parts(upload, parts).await?,
            Obtained::Refused { reason } => DeliveryEvent::Refused { reason },
        };
        lease.record([event]).await
    }

    /// A process without Slack's token leaves Slack's work to one that has it.
    pub(super) fn chat(&self) -> Result<&dyn Chat, Fault> {
        let message = "This upload came from Slack. Run `docket serve` with DOCKET_SLACK_BOT_TOKEN set to finish it.";
        self.services
            .chat
            .as_deref()
            .ok_or_else(|| Fault::busy(message, SignedDuration::from_mins(1)))
    }

    async fn obtain(&self, upload: &Upload) -> Result<Obtained, Fault> {
        let store = self.services.store.as_ref();
        let (source, name) = match &upload.source {
            Source::Slack(file) => match self.chat()?.fetch(file).await? {
                Fetched::File { bytes, name } => (stow(store, bytes).await?, name),
                Fetched::Parts(parts) => return Ok(Obtained::Parts(parts)),
                Fetched::Refused { reason } => return Ok(Obtained::Refused { reason }),
            },
            Source::Staged { store_key } => match store.get(store_key).await? {
                Some(bytes) => (stow(store, bytes).await?, None),
                None => (upload.source.clone(), None),
            },
            Source::Stored(_) | Source::Refused { .. } => (upload.source.clone(), None),
        };
        Ok(match source {
            Source::Stored(original) => match self.attachments(upload, &original).await? {
                parts if parts.is_empty() => Obtained::Document { original, name },
                parts => Obtained::Parts(parts),
            },
            Source::Refused { reason } => Obtained::Refused { reason },
            Source::Slack(_) | Source::Staged { .. } => Obtained::Refused {
                reason: "The file never reached the upload address. Send it again.".into(),
            },
        })
    }

    /// With none, the file is itself the document, and the reader reports whatever is wrong with it.
    async fn attachments(&self, upload: &Upload, original: &Original) -> Result<Vec<Part>, Fault> {
        if !original.media.is_container() || upload.key.nesting() >= NESTING_MAX {
            return Ok(Vec::new());
        }
        let email = load_original(self.services.store.as_ref(), original).await?;
        let attachments = self.services.reader.attachments(email).await?;
        let mut parts = Vec::new();
        for attachment in attachments {
            let source = stow(self.services.store.as_ref(), attachment.bytes).await?;
            parts.push(Part { name: attachment.name, source });
        }
        Ok(parts)
    }

    async fn admit_parts(&self, email: &Upload, parts: Vec<Part>) -> Result<DeliveryEvent, Fault> {
        let mut keys = Vec::new();
        for (index, Part { name, source }) in parts.into_iter().enumerate() {
            let name = one_line(&name, NAME_CHARS_MAX);
            let part = Upload { key: email.key.part(index), name, source, ..email.clone() };
            self.desk.admit(&part).await?;
            keys.push(part.key);
        }
        Ok(DeliveryEvent::Unpacked { parts: keys })
    }
}

enum Obtained {
    Document { original: Original, name: Option<String> },
    Parts(Vec<Part>),
    Refused { reason: String },
}
