//! The rules of the books, which give each revision its status.
//!
//! Every path to a booking goes through [`Check::weigh`]. A new rule is a function that returns
//! doubts, called from there. A rule that spans records joins a stream before it looks at the others.

mod approval;
pub(crate) mod bill_keys;
pub(crate) mod vendors;

use docket_core::Fault;
use docket_core::bill::Bill;
use docket_core::decision::Action;
use docket_core::ids::RecordId;
use docket_core::journal::{Journal, State};
use docket_core::ports::Queue;
use docket_core::reading::{Doubt, DoubtKind, Reading, Verdict};
use docket_core::record::{Decided, Status};
use docket_jobs::wake;

pub use self::approval::ApprovalLimits;
use self::approval::needs_approval;
use crate::document::Document;
use crate::event::DocumentEvent;
use crate::record::{RecordState, doubts_as_read};

/// What a reading would come to in empty books.
pub fn status_as_read(reading: &Reading, limits: &ApprovalLimits) -> Status {
    set_aside(reading).unwrap_or_else(|| {
        let approval = limits.exceeded_by(&reading.bill).then(needs_approval);
        Status::given(doubts_as_read(reading).into_iter().chain(approval).collect())
    })
}

fn set_aside(reading: &Reading) -> Option<Status> {
    match &reading.verdict {
        Verdict::Bill => None,
        Verdict::NotABill { reason } => Some(Status::Ignored { reason: reason.clone() }),
        Verdict::Refused { reason } => Some(Status::Refused { reason: reason.clone() }),
    }
}

/// Leaving the books is open to no doubt, so these actions have their status at once.
pub(crate) fn status_at_once(action: &Action) -> Option<Status> {
    match action {
        Action::Reject => Some(Status::Rejected),
        Action::Void => Some(Status::Voided),
        _ => None,
    }
}

/// The current revision of one record, before the rules. Checking it again does no harm.
pub(crate) struct Check<'a> {
    pub journal: &'a Journal,
    pub queue: &'a dyn Queue,
    pub limits: &'a ApprovalLimits,
    pub id: &'a RecordId,
    pub record: &'a RecordState,
}

impl Check<'_> {
    /// The entry that gives the revision its status.
    pub async fn run(&self) -> Result<DocumentEvent, Fault> {
        let (Some(reading), Some(revision)) = (&self.record.reading, self.record.revisions.last())
        else {
            return Err(Fault::misconfigured("It has no reading. Run `docket verify --repair`."));
        };
        let mut bill = revision.bill.clone();
        let status = match (&revision.decided, set_aside(reading)) {
            (Some(decided), _) => self.status_as_decided(&bill, decided).await?,
            (None, Some(status)) => status,
            (None, None) => {
                vendors::apply_rules(self.journal, &mut bill).await?;
                self.weigh(&bill, None).await?
            }
        };
        let bill = (bill != revision.bill).then(|| Box::new(bill));
        Ok(DocumentEvent::Validated { revision: self.record.current_revision(), status, bill })
    }

    async fn status_as_decided(&self, bill: &Bill, decided: &Decided) -> Result<Status, Fault> {
        let back_in_review = |text: String| Some(Doubt::new(DoubtKind::Reopened, text));
        let doubt = match &decided.action {
            Action::Reject | Action::Void | Action::Approve => None,
            Action::Correct { .. } => {
                vendors::learn(self.journal, self.record, decided).await?;
                None
            }
            Action::Reopen => back_in_review(
                "It was reopened. Check what was read, then approve, edit or reject it.".into(),
            ),
            Action::SameBill { of } => {
                match bill_keys::still_matches(self.journal, self.record, of).await? {
                    Ok(of) => return Ok(Status::SameBill { of }),
                    Err(why) => back_in_review(why),
                }
            }
            Action::Replace { earlier } => match self.replace(bill, earlier, decided).await? {
                Ok(status) => return Ok(status),
                Err(why) => back_in_review(why),
            },
        };
        match status_at_once(&decided.action) {
            Some(status) => Ok(status),
            None => self.weigh(bill, doubt).await,
        }
    }

    /// Adds to the reading's open doubts those that only the books can raise.
    async fn weigh(&self, bill: &Bill, doubt: Option<Doubt>) -> Result<Status, Fault> {
        let Self { journal, id, record, .. } = *self;
        let mut doubts: Vec<_> = doubt.into_iter().chain(record.open_doubts()).collect();
        doubts.extend(bill_keys::near_duplicates(journal, id, record, bill).await?);
        doubts.extend(self.limits.needs_second_person(record, bill).then(needs_approval));
        // Last, because only a bill that is being filed makes its account known.
        doubts.extend(vendors::check_account(journal, id, record, bill, doubts.is_empty()).await?);
        Ok(Status::given(doubts))
    }

    /// Both halves or neither: the earlier record leaves the books only once nothing stands in this
    /// one's way, and from then on nothing can. The error says why the earlier one must stay.
    async fn replace(
        &self,
        bill: &Bill,
        earlier: &RecordId,
        decided: &Decided,
    ) -> Result<Result<Status, String>, Fault> {
        let seen = self.journal.load::<Document>(earlier).await?;
        let is_withdrawn =
            |other: &RecordState| matches!(other.answer_to(&decided.request), Some(Ok(_)));
        if !is_withdrawn(&seen.facts.record)
            && let status @ Status::Review { .. } = self.weigh(bill, None).await?
        {
            return Ok(Ok(status));
        }
        let withdraw = |State { facts: Document { record: other, .. }, .. }: &State<Document>| {
            let action = match other.status() {
                _ if is_withdrawn(other) => return (Vec::new(), true),
                _ if !bill_keys::may_be_one_bill(self.record, other) => return (Vec::new(), false),
                Some(Status::Filed) => Action::Void,
                Some(Status::Review { .. }) => Action::Reject,
                _ => return (Vec::new(), false),
            };
            let reason = Some(format!("{} replaces it.", self.id));
            let bill = other.revisions.last().map(|it| it.bill.clone()).unwrap_or_default();
            (decision_events(other, Decided { action, reason, ..decided.clone() }, bill), true)
        };
        let (state, is_done) = self.journal.update_from(earlier, seen, withdraw).await?;
        wake(self.queue, earlier, &state).await?;
        Ok(if is_done { Ok(Status::Filed) } else { Err(bill_keys::has_changed(earlier)) })
    }
}

/// The entries that start the revision after the record's current one.
pub(crate) fn decision_events(
    record: &RecordState,
    decided: Decided,
    bill: Bill,
) -> Vec<DocumentEvent> {
    let Decided { request, by, action, reason, as_sender, .. } = decided;
    let revision = record.current_revision() + 1;
    let checked = status_at_once(&action).map(|status| DocumentEvent::Validated {
        revision,
        status,
        bill: None,
    });
    let bill = Box::new(bill);
    let decided = DocumentEvent::Decided { request, by, action, bill, reason, as_sender };
    [decided].into_iter().chain(checked).collect()
}
