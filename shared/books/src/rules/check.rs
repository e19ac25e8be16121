//! Putting one revision to the rules.

use docket_core::Fault;
use docket_core::bill::Bill;
use docket_core::decision::Action;
use docket_core::ids::RecordId;
use docket_core::journal::Journal;
use docket_core::ports::Queue;
use docket_core::reading::{Doubt, DoubtKind};
use docket_core::record::{Decided, Status};
use docket_core::typed::Month;
use docket_core::upload::Tie;

use super::approval::{ApprovalLimits, needs_approval};
use super::learned::HistoryFindings;
use super::matches::{self, Rival};
use super::pairing::{Pair, Withdrawal, inherit};
use super::status::{set_aside, status_at_once};
use super::{learned, statement};
use crate::calendar::Calendar;
use crate::event::DocumentEvent;
use crate::record::RecordState;
use crate::suppliers::ListedBill;
use crate::suppliers::accounts::AccountCheck;
use crate::suppliers::outline::Outline;
use crate::suppliers::register::{Register, SupplierKeys};

/// The current revision of one record, before the rules. Checking it again does no harm.
pub(crate) struct RevisionCheck<'a> {
    pub journal: &'a Journal,
    pub queue: &'a dyn Queue,
    pub limits: &'a ApprovalLimits,
    pub own_tax_id: Option<&'a str>,
    pub id: &'a RecordId,
    pub record: &'a RecordState,
}

impl RevisionCheck<'_> {
    /// The entry that gives the revision its status.
    pub async fn run(&self) -> Result<DocumentEvent, Fault> {
        let Self { journal, record, own_tax_id, .. } = *self;
        let (Some(reading), Some(revision)) = (&record.reading, record.revisions.last()) else {
            return Err(Fault::misconfigured("It has no reading. Run `docket verify --repair`."));
        };
        let (mut bill, mut notes) = (revision.bill.clone(), Vec::new());
        let tie = record.origin.as_ref().and_then(|origin| origin.tie.as_ref());
        let status = match (&revision.decided, set_aside(reading), tie) {
            (Some(decided), ..) => {
                notes = learned::learn(journal, record, decided, own_tax_id).await?;
                self.status_as_decided(&bill, decided).await?
            }
            (None, Some(refused @ Status::Refused { .. }), _) => refused,
            (None, _, Some(Tie::AttachedTo(of))) => {
                // A delivery note has no date of its own, and belongs in its bill's export.
                if bill.date.is_none() {
                    let (_, main) = matches::standing_for(journal, of).await?;
                    bill.date = main.revisions.last().and_then(|it| it.bill.day());
                }
                Status::SameBill { of: of.clone() }
            }
            (None, Some(Status::Ignored { reason }), _) => {
                let (register, keys) = (&mut Register::new(journal), self.keys(&bill));
                notes.extend(statement::lacking(register, self.id, &keys, reading).await?);
                Status::Ignored {
                    reason: [reason].iter().chain(&notes).cloned().collect::<Vec<_>>().join(" "),
                }
            }
            (None, ..) => {
                let findings;
                (notes, findings) =
                    learned::apply(journal, self.id, reading, &mut bill, own_tax_id).await?;
                self.weigh(&bill, findings).await?
            }
        };
        if status == Status::Filed {
            for other in record.displacing() {
                inherit(journal, other, self.id, &mut bill).await?;
            }
            notes.extend(self.enter_in_calendar(&mut bill).await?);
        }
        let bill = (bill != revision.bill).then(|| Box::new(bill));
        Ok(DocumentEvent::Validated { revision: record.current_revision(), status, bill, notes })
    }

    fn keys(&self, bill: &Bill) -> SupplierKeys {
        SupplierKeys::of(bill, self.record.reading.as_ref(), self.own_tax_id)
    }

    async fn status_as_decided(&self, bill: &Bill, decided: &Decided) -> Result<Status, Fault> {
        let why = match &decided.action {
            Action::Reopen => {
                "It was reopened. Check what was read, then approve, edit or reject it.".into()
            }
            Action::SameBill { of } => {
                match matches::still_matches(self.journal, self.record, of).await? {
                    Ok((of, _)) => return Ok(Status::SameBill { of }),
                    Err(why) => why,
                }
            }
            Action::Replace { earlier: other } | Action::TakePlace { of: other } => {
                // Both halves or neither: the other leaves the books only once nothing stands in
                // this one's way, and from then on nothing can.
                let withdrawal = self.withdrawal(other, decided);
                if !withdrawal.is_done().await?
                    && let status @ Status::Review { .. } =
                        self.weigh(bill, HistoryFindings::default()).await?
                {
                    return Ok(status);
                }
                let mut result = Ok(());
                for other in self.record.displacing() {
                    if result.is_ok() {
                        result = self.withdrawal(other, decided).run().await?;
                    }
                }
                match result {
                    Ok(()) => return Ok(Status::Filed),
                    Err(why) => why,
                }
            }
            action => {
                return match status_at_once(action) {
                    Some(status) => Ok(status),
                    None => self.weigh(bill, HistoryFindings::default()).await,
                };
            }
        };
        let doubt = Some(Doubt::new(DoubtKind::Reopened, why));
        self.weigh(bill, HistoryFindings { doubt, ..HistoryFindings::default() }).await
    }

    fn withdrawal<'a>(&'a self, other: &'a RecordId, decided: &'a Decided) -> Withdrawal<'a> {
        let Self { journal, queue, id, record, .. } = *self;
        Withdrawal { journal, queue, id, record, other, decided }
    }

    /// Adds to the reading's open doubts those that only the books can raise.
    async fn weigh(&self, bill: &Bill, findings: HistoryFindings) -> Result<Status, Fault> {
        let Self { journal, id, record, .. } = *self;
        let (register, keys) = (&mut Register::new(journal), &self.keys(bill));
        let (revision, outline) = (record.current_revision(), Outline::of(bill));
        register.list(keys, &ListedBill { record: id.clone(), revision, outline }).await?;
        let siblings = register.siblings(keys, id).await?;
        let rivals = matches::rivals(journal, id, record, bill, keys, &siblings).await?;

        let HistoryFindings { doubt, confirmed } = findings;
        let stands = |it: &Doubt| {
            !it.yields_to_history() || it.field.is_none_or(|field| !confirmed.contains(&field))
        };
        let mut doubts = Vec::from_iter(doubt);
        doubts.extend(record.open_doubts().into_iter().filter(stands));
        // The other may be the very bill that vouches for this one, and could not on a second attempt.
        let is_safe = |pair: &Pair| confirmed.is_empty() || matches!(pair, Pair::Supports(_));
        let pair = Pair::of(record, bill, &rivals).filter(|it| doubts.is_empty() && is_safe(it));
        if let Some(Pair::Supports(of)) = pair {
            return Ok(Status::SameBill { of: of.id.clone() });
        }
        let as_doubts =
            |rivals: &[Rival]| rivals.iter().map(|it| it.doubt(bill)).collect::<Vec<_>>();
        doubts.extend(as_doubts(if pair.is_none() { &rivals } else { &[] }));
        let mut unusual = register.unusual(bill, &siblings).await?;
        unusual.extend(matches::credits_what_left(journal, bill, &siblings).await?);
        doubts.extend(record.unanswered(unusual));
        doubts.extend(self.limits.needs_second_person(record, bill).then(needs_approval));
        // Last, because only a bill that is being filed makes its account known.
        let accounts = AccountCheck { id, record, bill, keys };
        // A supplier's first bill stays the first if only its own receipt, with no account, came earlier.
        let is_first = matches!((pair, &siblings[..]), (Some(Pair::Displaces(other)), [only])
            if only.record == other.id
                && other.document.record.bill().is_some_and(|it| it.accounts().next().is_none()));
        if is_first && doubts.is_empty() && !accounts.has_known_ones(register).await? {
            accounts.note(register).await?;
        } else {
            doubts.extend(accounts.run(register, doubts.is_empty()).await?);
        }
        if let Some(Pair::Displaces(other)) = pair {
            let decided = Pair::decision(journal, id, other)?;
            if !doubts.is_empty() || self.withdrawal(&other.id, &decided).run().await?.is_err() {
                doubts.extend(as_doubts(&rivals));
            }
        }
        if doubts.is_empty() {
            register.establish(keys, bill).await?;
        }
        Ok(Status::given(doubts))
    }

    /// Moves a bill of a closed period to the first open day, and says so.
    async fn enter_in_calendar(&self, bill: &mut Bill) -> Result<Option<String>, Fault> {
        let calendar = Calendar::join(self.journal, self.id).await?;
        let booked = self.record.booked().and_then(|(_, it)| it.bill.day());
        // A close waits for a correction that was accepted before it, which so keeps its month.
        let stays = booked.map(Month::of) == bill.day().map(Month::of);
        let Some(day) = bill.day().filter(|day| calendar.is_closed(*day) && !stays) else {
            return Ok(None);
        };
        let open = calendar.open_day(day);
        bill.booked_on = Some(open);
        Ok(Some(format!("{} is closed, so it is booked on {open}.", Month::of(day).name())))
    }
}
