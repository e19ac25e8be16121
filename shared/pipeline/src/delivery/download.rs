//! Getting a delivery's bytes into the store, under their hash.

use docket_books::originals::{load_original, store_original};
use docket_books::{Delivery, DeliveryEvent};
use docket_core::Fault;
use docket_core::journal::Lease;
use docket_core::media::{Media, Original};
use docket_core::ports::{Chat, Fetched, Part, Progress, UploadDetails};
use docket_core::reading::Doubt;
use docket_core::text::one_line;
use docket_core::upload::{NAME_CHARS_MAX, Source, TWO_FILES_STAGED, Upload};
use jiff::SignedDuration;

use crate::containers;
use crate::pipeline::Pipeline;

impl Pipeline {
    pub(super) async fn download(&self, lease: &mut Lease<Delivery>) -> Result<(), Fault> {
        let Delivery { upload: Some(upload), payload: None, failure: None, .. } = lease.facts()
        else {
            return Ok(());
        };
        lease.ensure_time()?;
        let mut details = UploadDetails::default();
        if let Some(message) = &upload.message {
            self.chat()?.show(message, Progress::Started).await.ok();
            // A name and a link are worth a second try, and never worth holding up a bill for long.
            details = match self.chat()?.details(message, &upload.submitter).await {
                Err(fault) if lease.work().fault.is_none() => return Err(fault),
                details => details.unwrap_or_default(),
            };
        }

        let event = match self.obtain(upload).await? {
            Obtained::Document { original, name } => DeliveryEvent::Downloaded {
                original,
                name: name.map(|name| one_line(&name, NAME_CHARS_MAX)),
                permalink: details.permalink,
                submitter_name: details.submitter_name,
            },
            Obtained::Parts(parts) => self.admit_parts(upload, parts).await?,
            Obtained::Members(parts) => {
                self.admit_parts(&Upload { is_archived: true, ..upload.clone() }, parts).await?
            }
            Obtained::Refused { reason } => DeliveryEvent::Refused { reason },
        };
        lease.record([event]).await
    }

    /// A process without Slack's token leaves Slack's work to one that has it.
    pub(crate) fn chat(&self) -> Result<&dyn Chat, Fault> {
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
                Fetched::File { bytes, name } => (store_original(store, bytes).await?, name),
                Fetched::Parts(parts) => {
                    return Ok(Obtained::Parts(
                        parts.into_iter().map(|it| (it, Vec::new())).collect(),
                    ));
                }
                Fetched::Refused { reason } => return Ok(Obtained::Refused { reason }),
            },
            Source::Staged { store_key } => match store.get(store_key).await? {
                // Asked after the download, so that no put can come between the two unnoticed.
                Some(_) if store.was_replaced(store_key).await? => {
                    return Ok(Obtained::Refused { reason: TWO_FILES_STAGED.into() });
                }
                Some(bytes) => (store_original(store, bytes).await?, None),
                None => (upload.source.clone(), None),
            },
            Source::Stored(_) | Source::Refused { .. } => (upload.source.clone(), None),
        };
        Ok(match source {
            Source::Stored(original) => match self.attachments(upload, &original).await? {
                parts if parts.is_empty() => Obtained::Document { original, name },
                parts if original.media == Media::Zip => Obtained::Members(parts),
                parts => Obtained::Parts(parts),
            },
            Source::Refused { reason } => Obtained::Refused { reason },
            Source::Slack(_) | Source::Staged { .. } => Obtained::Refused {
                reason: "The file never reached the upload address. Send it again.".into(),
            },
        })
    }

    async fn attachments(&self, upload: &Upload, original: &Original) -> Result<Parts, Fault> {
        let (store, mut parts) = (self.services.store.as_ref(), Vec::new());
        if containers::can_be_opened(original.media, upload.nesting) {
            let bytes = load_original(store, original, &[]).await?;
            for file in
                containers::open(self.services.reader.as_ref(), bytes, &upload.doubts).await?
            {
                let source = store_original(store, file.bytes).await?;
                parts.push((Part { name: file.name, source }, file.doubts));
            }
        }
        Ok(parts)
    }

    async fn admit_parts(&self, container: &Upload, parts: Parts) -> Result<DeliveryEvent, Fault> {
        let mut keys = Vec::new();
        for (index, (Part { name, source }, doubts)) in parts.into_iter().enumerate() {
            let (key, name) = (container.key.part(index), one_line(&name, NAME_CHARS_MAX));
            let nesting = container.nesting + 1;
            let part = Upload { key, name, source, nesting, doubts, ..container.clone() };
            self.books().admit(&part).await?;
            keys.push(part.key);
        }
        Ok(DeliveryEvent::Unpacked { parts: keys })
    }
}

type Parts = Vec<(Part, Vec<Doubt>)>;

enum Obtained {
    Document {
        original: Original,
        name: Option<String>,
    },
    Parts(Parts),
    /// Of a zip.
    Members(Parts),
    Refused {
        reason: String,
    },
}
