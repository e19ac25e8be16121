//! Deciding where the current revision stands. Every path to filing goes through `check`.

use docket_core::Fault;
use docket_core::bill::Bill;
use docket_core::decision::Action;
use docket_core::document::{Decided, Document, DocumentEvent, Standing};
use docket_core::ids::RecordId;
use docket_core::journal::Lease;
use docket_core::ports::{DuplicateLayer, Metric};
use docket_core::reading::{Doubt, DoubtKind, Reading};

use super::analyse::{doubts_of, set_aside};
use crate::approval::needs_approval;
use crate::{Pipeline, bill_keys, vendors};

/// The current revision of a document, while it is validated.
struct Candidate<'a> {
    record: &'a RecordId,
    document: &'a Document,
    bill: Bill,
}

impl Pipeline {
    pub(super) async fn validate(&self, lease: &mut Lease<Document>) -> Result<(), Fault> {
        let document = lease.facts();
        let (Some(reading), Some(revision)) = (&document.reading, document.revisions.last()) else {
            return Err(Fault::misconfigured(
                "The document has no reading. Run `docket verify --repair`.",
            ));
        };
        let mut candidate = Candidate { record: lease.id(), document, bill: revision.bill.clone() };
        let standing = match &revision.decided {
            None => self.standing_as_read(&mut candidate, reading).await?,
            Some(decided) => self.standing_as_decided(&candidate, decided).await?,
        };
        let bill = (candidate.bill != revision.bill).then(|| Box::new(candidate.bill));
        let revision = document.current_revision();
        lease.record([DocumentEvent::Validated { revision, standing, bill }]).await
    }

    async fn standing_as_read(
        &self,
        candidate: &mut Candidate<'_>,
        reading: &Reading,
    ) -> Result<Standing, Fault> {
        if let Some(standing) = set_aside(reading) {
            return Ok(standing);
        }
        vendors::apply_rules(self.journal(), &mut candidate.bill).await?;
        self.check(candidate, doubts_of(reading)).await
    }

    async fn standing_as_decided(
        &self,
        candidate: &Candidate<'_>,
        decided: &Decided,
    ) -> Result<Standing, Fault> {
        match &decided.action {
            Action::Approve => self.check(candidate, Vec::new()).await,
            Action::Correct { .. } => {
                vendors::learn(self.journal(), candidate.document, decided).await?;
                self.check(candidate, Vec::new()).await
            }
            Action::Replace { earlier } => {
                self.desk.withdraw_replaced(earlier, decided).await?;
                self.check(candidate, Vec::new()).await
            }
            Action::Reopen => {
                let text = "It was reopened. Check what was read, then approve, edit or reject it.";
                self.check(candidate, vec![Doubt::new(DoubtKind::Reopened, text)]).await
            }
            Action::SameBill { of }
                if !self.journal().load::<Document>(of).await?.facts.claims_its_bill() =>
            {
                let text = format!("{of} has left the books, so it cannot stand for this bill.");
                self.check(candidate, vec![Doubt::new(DoubtKind::Reopened, text)]).await
            }
            Action::SameBill { of } => {
                self.withdraw(candidate, Standing::SameBill { of: of.clone() }).await
            }
            Action::Reject => self.withdraw(candidate, Standing::Rejected).await,
            Action::Void => self.withdraw(candidate, Standing::Voided).await,
        }
    }

    /// Adds the doubts that only the books can raise.
    async fn check(
        &self,
        candidate: &Candidate<'_>,
        mut doubts: Vec<Doubt>,
    ) -> Result<Standing, Fault> {
        let Candidate { record, document, bill } = candidate;
        let matches = bill_keys::enlist(self.journal(), record, document, bill).await?;
        if !matches.is_empty() {
            self.services.metrics.record(Metric::Duplicate(DuplicateLayer::Bill));
        }
        doubts.extend(matches);
        if self.needs_second_person(candidate) {
            doubts.push(needs_approval());
        }
        // Last, because only a bill that is being filed makes its account known.
        doubts.extend(
            vendors::check_account(self.journal(), record, document, bill, doubts.is_empty())
                .await?,
        );
        Ok(Standing::given(doubts))
    }

    async fn withdraw(
        &self,
        candidate: &Candidate<'_>,
        standing: Standing,
    ) -> Result<Standing, Fault> {
        let Candidate { record, document, bill } = candidate;
        bill_keys::withdraw(self.journal(), record, document).await?;
        vendors::distrust_account(self.journal(), record, document, bill).await?;
        Ok(standing)
    }

    fn needs_second_person(&self, Candidate { document, bill, .. }: &Candidate<'_>) -> bool {
        let decided = document.revisions.last().and_then(|revision| revision.decided.as_ref());
        let by_another = decided
            .is_some_and(|decided| decided.action.files() && !document.was_sent_by(&decided.by));
        let already_approved = document.previous_revision().is_some_and(|previous| {
            previous.standing == Some(Standing::Filed)
                && previous.bill.money() == bill.money()
                && previous.bill.iban == bill.iban
        });
        self.policy.approval_limits.exceeded_by(bill) && !by_another && !already_approved
    }
}
