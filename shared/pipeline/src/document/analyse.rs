//! Reading a document, once.

use docket_core::document::{Document, DocumentEvent, Standing, Status};
use docket_core::journal::Lease;
use docket_core::ports::{Metric, ReadRequest, Reader};
use docket_core::reading::{Doubt, DoubtKind, LINE_ITEMS_MAX, Reading, Verdict};
use docket_core::{Fault, FaultKind};
use jiff::SignedDuration;

use crate::Pipeline;
use crate::approval::{ApprovalLimits, needs_approval};
use crate::originals::load_original;

/// A reading that is cut off is paid for and lost, so none starts with less time than this.
const READING_TIME: SignedDuration = SignedDuration::from_secs(20);

impl Pipeline {
    pub(super) async fn analyse(&self, lease: &mut Lease<Document>) -> Result<(), Fault> {
        let original = lease
            .facts()
            .original
            .ok_or_else(|| Fault::misconfigured("The document has no original."))?;
        let (deadline, now) = (lease.deadline(), lease.now());
        deadline.ensure(now, READING_TIME)?;
        let bytes = load_original(self.services.store.as_ref(), &original).await?;
        let today = now.to_zoned_datetime(self.policy.time_zone.clone()).date();

        let request = ReadRequest { bytes, media: original.media, today, deadline };
        let mut reading = match self.services.reader.read(request).await {
            // Once may be the machine's doing, such as a neighbour's memory. Twice is the file's.
            Err(fault) if fault.kind == FaultKind::Crashed && lease.work().attempts > 1 => {
                Reading::unreadable(fault.message)
            }
            reading => reading?,
        };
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

/// Reads a file and says what would happen to it in empty books. Stores nothing.
pub async fn assess(
    reader: &dyn Reader,
    request: ReadRequest,
    limits: &ApprovalLimits,
) -> Result<(Reading, Status), Fault> {
    let reading = match reader.read(request).await {
        Err(fault) if fault.kind == FaultKind::Crashed => Reading::unreadable(fault.message),
        reading => reading?,
    };
    let standing = set_aside(&reading).unwrap_or_else(|| {
        let mut doubts = doubts_of(&reading);
        doubts.extend(limits.exceeded_by(&reading.bill).then(needs_approval));
        Standing::given(doubts)
    });
    Ok((reading, standing.into()))
}

pub(super) fn set_aside(reading: &Reading) -> Option<Standing> {
    match &reading.verdict {
        Verdict::Bill => None,
        Verdict::NotABill { reason } => Some(Standing::Ignored { reason: reason.clone() }),
        Verdict::Refused { reason } => Some(Standing::Refused { reason: reason.clone() }),
    }
}

/// Whatever a reader says, nothing is filed without the fields that a ledger row needs.
pub(super) fn doubts_of(reading: &Reading) -> Vec<Doubt> {
    let missing = reading.bill.missing_essentials();
    if reading.doubts.is_empty() && !missing.is_empty() {
        return vec![Doubt::new(
            DoubtKind::Missing,
            format!("Not found on the page: {}.", missing.join(", ")),
        )];
    }
    reading.doubts.clone()
}
