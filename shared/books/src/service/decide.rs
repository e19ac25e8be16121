//! Taking a person's decision, and putting it to the rules.

use docket_core::Fault;
use docket_core::bill::{Bill, Field};
use docket_core::correction::{Correction, FieldErrors, TypedCorrection};
use docket_core::decision::{Action, Answer, Cause, DecisionRequest, Denial, REASON_CHARS_MAX};
use docket_core::ids::RecordId;
use docket_core::job::Deadline;
use docket_core::journal::{Acquisition, Lease, State};
use docket_core::reading::Relation;
use docket_core::record::{Decided, Record};
use docket_core::text::one_line;
use docket_core::typed::Mistyped;
use jiff::SignedDuration;

use super::{Actor, Books, Error};
use crate::calendar::Calendar;
use crate::document::{Document, DocumentStep};
use crate::event::DocumentEvent;
use crate::record::RecordState;
use crate::rules::{RevisionCheck, decision_events, matches};
use crate::settings::Settings;

/// A check is a few calls to the journal. Should its process die, a worker takes over after this.
const CHECK_TIME: SignedDuration = SignedDuration::from_secs(20);

impl Books {
    /// Reads typed text as the books' locale and time zone have it, and checks the result.
    pub async fn correction(
        &self,
        actor: &Actor,
        record: &Record,
        typed: &TypedCorrection,
    ) -> Result<Result<Correction, FieldErrors>, Fault> {
        let Settings { locale, home_currency, .. } = *self.settings();
        let mut changes = match typed.parse(&record.bill, self.today(), locale, home_currency) {
            Ok(changes) => changes,
            errors => return Ok(errors),
        };
        if let Some(Some(payer)) = &mut changes.payer
            && payer.eq_ignore_ascii_case("me")
        {
            *payer = actor.person().to_string();
        }
        let is_as_typed = typed.confirmed.contains(&Field::Category);
        if let Some(Some(category)) = changes.category.as_mut().filter(|_| !is_as_typed) {
            match self.known_category(category).await? {
                Ok(known) => *category = known,
                Err(Mistyped(advice)) => return Ok(Err([(Field::Category, advice)].into())),
            }
        }
        Ok(Ok(changes))
    }

    /// [`Self::decide`] for one of many records, which the person has not looked at one by one.
    pub async fn decide_in_bulk(
        &self,
        actor: &Actor,
        request: &DecisionRequest,
    ) -> Result<u32, Error> {
        let seen = self.record_at(actor, &request.record, request.revision).await?;
        if request.action.files() && seen.is_some_and(|it| it.status.needs_its_own_look()) {
            let reason = "It may repeat another bill, or has a new sender or new bank details. Open it, and decide it by itself.";
            return Err(Cause::Forbidden.because(reason).into());
        }
        self.decide(actor, request).await
    }

    /// Returns the revision that the decision made. A repeat of the request gets the first answer.
    ///
    /// The revision has its status on return, unless a worker holds the record just now. That
    /// worker then checks it. Destinations and replies follow through the queue.
    pub async fn decide(&self, actor: &Actor, request: &DecisionRequest) -> Result<u32, Error> {
        let (journal, id) = (self.journal(), &request.record);
        let seen = journal.load::<Document>(id).await?.facts;
        let record = seen.view().ok_or_else(|| no_record(id))?;
        if seen.record.answer_to(&request.id).is_none()
            && !actor.may(request.action.verb(), &record)
        {
            actor.ensure_reviewer()?;
        }
        if request.reason.as_ref().is_some_and(|it| it.chars().nth(REASON_CHARS_MAX).is_some()) {
            let reason = format!("A reason can have {REASON_CHARS_MAX} characters at most.");
            return Err(Cause::Invalid.because(reason).into());
        }
        let calendar = Calendar::load(journal).await?;
        let (mut request, mut outdated_match) = (request.clone(), None);
        if let Some(other) = request.action.other().cloned() {
            match matches::still_matches(journal, &seen.record, &other).await? {
                // Only a record that the person was shown may be withdrawn.
                Ok((standing, _)) if standing != other => {
                    outdated_match = request.action.files().then(|| matches::has_changed(&other));
                }
                Ok((_, standing)) => {
                    let lock = calendar.lock_on(&standing);
                    let is_one_paper = matches!(
                        record.status.relation_to(&other),
                        Some(Relation::Copy | Relation::Receipt)
                    );
                    let is_better = is_one_paper
                        && standing
                            .bill()
                            .is_some_and(|it| matches::is_better_evidence(&record.bill, it));
                    if matches!(request.action, Action::SameBill { .. })
                        && is_better
                        && lock.is_none()
                    {
                        request.action = Action::TakePlace { of: other.clone() };
                    }
                    outdated_match = lock
                        .filter(|_| request.action.files())
                        .map(|lock| format!("{other} cannot leave the books. {lock}"));
                }
                Err(why) => outdated_match = Some(why),
            }
        }
        let mut answer = Err(no_record(id));
        let opening = |state: &State<Document>| {
            let events;
            let obstacle = calendar.lock_on(&state.facts.record).or(outdated_match.clone());
            (events, answer) = self.answer(actor, &request, &state.facts, &obstacle);
            events
        };
        let deadline = Deadline(journal.now() + CHECK_TIME);
        let state = match journal.open_and_acquire(id, deadline, opening).await? {
            Acquisition::Won(mut lease) => {
                let checked = self.check_if_due(&mut lease).await;
                let state = lease.state().clone();
                // Whatever is left is a worker's to do.
                lease.finish(checked).await.ok();
                state
            }
            Acquisition::Later { state, .. } | Acquisition::Finished(state) => state,
        };
        self.wake(id, &state).await?;
        Ok(answer?)
    }

    /// The entries to append, and the answer that they stand for.
    fn answer(
        &self,
        actor: &Actor,
        request: &DecisionRequest,
        document: &Document,
        obstacle: &Option<String>,
    ) -> (Vec<DocumentEvent>, Answer) {
        let (record, by) = (&document.record, actor.person().clone());
        if let Some(first) = record.answer_to(&request.id) {
            return (Vec::new(), first);
        }
        let (id, action) = (request.id.clone(), request.action.clone());
        match self.judge(actor, request, document, obstacle) {
            Ok(bill) => {
                let reason = request.reason.as_ref().map(|it| one_line(it, REASON_CHARS_MAX));
                let (reason, at) = (reason.filter(|it| !it.is_empty()), self.journal().now());
                let as_sender = !actor.is_reviewer();
                let decided = Decided { request: id, by, action, at, reason, as_sender };
                (decision_events(record, decided, bill), Ok(record.current_revision() + 1))
            }
            // A request that only came too early may be sent again, so it leaves no answer behind.
            Err(denial) if is_early(record, request) => (Vec::new(), Err(denial)),
            Err(denial) => {
                let refused = DocumentEvent::DecisionRefused {
                    request: id,
                    by,
                    action,
                    denial: denial.clone(),
                };
                (vec![refused], Err(denial))
            }
        }
    }

    fn judge(
        &self,
        actor: &Actor,
        request: &DecisionRequest,
        document: &Document,
        obstacle: &Option<String>,
    ) -> Result<Bill, Denial> {
        let (record, action) = (&document.record, &request.action);
        let bill = record.judge(request, self.today())?;
        if !document.view().is_some_and(|view| actor.may(action.verb(), &view)) {
            actor.ensure_reviewer()?;
        }
        // Otherwise a sender could have a bill filed by taking a suspect account off it, or void
        // one by correcting it into review and rejecting it.
        let reviewers_word = |it: &Bill| {
            (
                it.iban.clone(),
                it.treatments.clone(),
                it.home_total.filter(|_| bill.home_total.is_some()),
            )
        };
        if record.bill().is_some_and(|current| reviewers_word(current) != reviewers_word(&bill))
            || *action == Action::Reject && record.placed_at().is_some()
        {
            actor.ensure_reviewer()?;
        }
        if let Some(reason) = obstacle {
            return Err(Cause::Conflict.because(reason));
        }
        // The sender may still correct it. It then stays in review.
        let approves =
            matches!(action, Action::Approve | Action::Replace { .. } | Action::TakePlace { .. });
        if approves
            && self.settings().approval_limits.exceeded_by(&bill)
            && record.was_sent_by(actor.person())
        {
            return Err(Cause::Forbidden.because(
                "It is above the approval limit, so someone other than its sender must approve it.",
            ));
        }
        Ok(bill)
    }

    /// Gives the current revision its status, if it has none.
    pub async fn check_if_due(&self, lease: &mut Lease<Document>) -> Result<(), Fault> {
        if lease.facts().next_step(lease.now(), &[]) != Some(DocumentStep::Check) {
            return Ok(());
        }
        let check = RevisionCheck {
            journal: self.journal(),
            queue: self.ports.queue.as_ref(),
            limits: &self.settings().approval_limits,
            own_tax_id: self.settings().own_tax_id.as_deref(),
            id: lease.id(),
            record: &lease.facts().record,
        };
        let validated = check.run().await?;
        lease.record([validated]).await
    }
}

fn is_early(record: &RecordState, request: &DecisionRequest) -> bool {
    let current = record.current_revision();
    request.revision > current || request.revision == current && record.status().is_none()
}

pub(super) fn no_record(id: &RecordId) -> Denial {
    Cause::Unknown.because(format!("There is no record {id}."))
}
