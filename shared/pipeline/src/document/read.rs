//! Reading a document, once.

use docket_books::originals::load_original;
use docket_books::{Delivery, Document, DocumentEvent};
use docket_core::journal::Lease;
use docket_core::ports::{Metric, ReadRequest};
use docket_core::reading::{LINE_ITEMS_MAX, Reading};
use docket_core::{Fault, FaultKind};
use jiff::SignedDuration;

use crate::pipeline::Pipeline;

/// A reading that is cut off is paid for and lost, so none starts with less time than this.
const READING_TIME: SignedDuration = SignedDuration::from_secs(20);

impl Pipeline {
    pub(super) async fn read(&self, lease: &mut Lease<Document>) -> Result<(), Fault> {
        let record = &lease.facts().record;
        let Some((original, origin)) = record.original.zip(record.origin.as_ref()) else {
            return Err(Fault::misconfigured("The document has no original."));
        };
        let upload = self.journal().load::<Delivery>(&origin.delivery).await?.facts.upload;
        let (deadline, now) = (lease.deadline(), lease.now());
        deadline.ensure(now, READING_TIME)?;
        let bytes = load_original(self.services.store.as_ref(), &original, &[]).await?;
        let today = self.books().today();

        let request = ReadRequest { bytes, media: original.media, today, deadline };
        let mut reading = match self.services.reader.read(request).await {
            // Once may be the machine's doing, such as a neighbour's memory. Twice is the file's.
            Err(fault) if fault.kind == FaultKind::Crashed && lease.work().attempts > 1 => {
                Reading::unreadable(fault.message)
            }
            reading => reading?,
        };
        reading.doubts.extend(upload.into_iter().flat_map(|upload| upload.doubts));
        reading.line_items.truncate(LINE_ITEMS_MAX);
        for call in &reading.model_calls {
            self.services.metrics.record(Metric::ModelTokens {
                input: call.input_tokens,
                output: call.output_tokens,
            });
        }
        lease.record([DocumentEvent::Analysed { reading: Box::new(reading) }]).await
    }
}
