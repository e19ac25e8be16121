//! One record taking another's place in the books: by a person's word, or unaided where a receipt
//! quotes its invoice.

use docket_core::Fault;
use docket_core::bill::Bill;
use docket_core::decision::Action;
use docket_core::ids::{RecordId, RequestId};
use docket_core::journal::{Journal, State};
use docket_core::ports::Queue;
use docket_core::record::{Decided, Status};
use docket_core::upload::Person;
use docket_jobs::wake;
use jiff::SignedDuration;

use super::matches::{Rival, has_changed, is_better_evidence, may_be_one_cost};
use super::status::decision_events;
use crate::calendar::Calendar;
use crate::document::Document;
use crate::event::DocumentEvent;
use crate::record::{REPLACES_IT, RecordState};
use crate::suppliers::outline::Outline;

/// An invoice and its receipt, whose number, supplier and amount agree.
#[derive(Clone, Copy)]
pub enum Pair<'a> {
    /// The other is the one to book.
    Supports(&'a Rival),
    Displaces(&'a Rival),
}

impl<'a> Pair<'a> {
    /// Only for a new reading, so that a pair which a person has parted stays apart.
    pub fn of(record: &RecordState, bill: &Bill, rivals: &'a [Rival]) -> Option<Self> {
        let [rival] = rivals else { return None };
        let other = &rival.document.record;
        let (theirs, is_new) = (other.bill()?, record.revisions.last()?.decided.is_none());
        let outlines = [bill, theirs].map(Outline::of);
        let is_sure =
            outlines[0].surely_settles(&outlines[1]) || outlines[1].surely_settles(&outlines[0]);
        if !(is_new && is_sure && rival.is_of_the_supplier) {
            return None;
        }
        match is_better_evidence(bill, theirs) {
            // What a person has said of the other, such as who paid it, is theirs to carry over.
            true => (other.revisions.len() == 1
                && other.status().is_none_or(|it| *it == Status::Filed))
            .then_some(Self::Displaces(rival)),
            // Were the other rejected, this paper would vanish with it.
            false => other
                .status()
                .map_or(other.open_doubts().is_empty(), |it| *it == Status::Filed)
                .then_some(Self::Supports(rival)),
        }
    }

    /// Docket's own decision that `id` takes the other's place. It waits until that has a status,
    /// which never waits for this one: the lesser paper does not displace.
    pub fn decision(journal: &Journal, id: &RecordId, other: &Rival) -> Result<Decided, Fault> {
        let record = &other.document.record;
        if record.status().is_none() && record.failure.is_none() {
            let wait = SignedDuration::from_millis(200);
            return Err(Fault::busy(
                "Its receipt arrived at the same time, and is being checked.",
                wait,
            ));
        }
        Ok(Decided {
            request: RequestId::new(format!("pair/{id}")),
            by: Person::docket(),
            action: Action::TakePlace { of: other.id.clone() },
            at: journal.now(),
            reason: None,
            as_sender: false,
        })
    }
}

/// Gives a bill what people had said of the record whose place it takes: who paid, for what, and how
/// much. The bank's transactions are matched to it afresh.
pub async fn inherit(
    journal: &Journal,
    from: &RecordId,
    id: &RecordId,
    bill: &mut Bill,
) -> Result<(), Fault> {
    let other = journal.load::<Document>(from).await?.facts.record;
    let Some(theirs) = other.bill().filter(|theirs| theirs.currency == bill.currency) else {
        return Ok(());
    };
    bill.payer = bill.payer.take().or(theirs.payer.clone());
    bill.project = bill.project.take().or(theirs.project.clone());
    for payment in other.every_payment().into_iter().filter(|it| !it.is_banked()) {
        let pay = |state: &State<Document>| {
            let (proof, payment) = (payment.proof.clone(), Some(payment.clone()));
            state.facts.record.payment_by(&proof).is_none().then_some(DocumentEvent::Paid {
                proof,
                serial: 0,
                payment,
            })
        };
        journal.append_if(id, pay).await?;
    }
    Ok(())
}

/// The other record's half of a decision to replace it, or to take its place.
pub struct Withdrawal<'a> {
    pub journal: &'a Journal,
    pub queue: &'a dyn Queue,
    pub id: &'a RecordId,
    pub record: &'a RecordState,
    pub other: &'a RecordId,
    pub decided: &'a Decided,
}

impl Withdrawal<'_> {
    pub async fn is_done(&self) -> Result<bool, Fault> {
        Ok(self.has_left(&self.journal.load::<Document>(self.other).await?.facts.record))
    }

    fn has_left(&self, other: &RecordState) -> bool {
        matches!(other.answer_to(&self.decided.request), Some(Ok(_)))
    }

    /// The error says why the other must stay.
    pub async fn run(&self) -> Result<Result<(), String>, Fault> {
        let calendar = Calendar::load(self.journal).await?;
        let seen = self.journal.load::<Document>(self.other).await?;
        let is_alike = may_be_one_cost(self.journal, self.record, &seen.facts.record).await?;
        let revision = seen.facts.record.current_revision();
        let withdraw = |State { facts: Document { record: other, .. }, .. }: &State<Document>| {
            let claims = matches!(other.status(), Some(Status::Filed | Status::Review { .. }));
            match calendar.lock_on(other) {
                _ if self.has_left(other) => (Vec::new(), Ok(())),
                Some(lock) => {
                    (Vec::new(), Err(format!("{} cannot leave the books. {lock}", self.other)))
                }
                None if is_alike && claims && other.current_revision() == revision => {
                    (self.events(other), Ok(()))
                }
                None => (Vec::new(), Err(has_changed(self.other))),
            }
        };
        let (state, result) = self.journal.update_from(self.other, seen, withdraw).await?;
        wake(self.queue, self.other, &state).await?;
        Ok(result)
    }

    fn events(&self, other: &RecordState) -> Vec<DocumentEvent> {
        let (id, is_kept) = (self.id, matches!(self.decided.action, Action::TakePlace { .. }));
        let (action, reason) = match other.status() {
            _ if is_kept => {
                (Action::SameBill { of: id.clone() }, format!("{id} is the better evidence."))
            }
            Some(Status::Filed) => (Action::Void, format!("{id} {REPLACES_IT}")),
            _ => (Action::Reject, format!("{id} {REPLACES_IT}")),
        };
        let decided = Decided { action, reason: Some(reason), ..self.decided.clone() };
        let mut events = decision_events(other, decided, other.bill().cloned().unwrap_or_default());
        events.extend(is_kept.then(|| DocumentEvent::Validated {
            revision: other.current_revision() + 1,
            status: Status::SameBill { of: id.clone() },
            bill: None,
            notes: Vec::new(),
        }));
        events
    }
}
