//! Who may do what. Reviewers see and decide everything. Anyone else sends documents, and sees and
//! mends only their own.

use docket_core::decision::{Cause, Denial, Verb};
use docket_core::ports::Member;
use docket_core::reading::{Doubt, DoubtKind};
use docket_core::record::{Record, Status};
use docket_core::upload::Person;

use super::Books;

/// What a way in has established about whoever is asking.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caller {
    /// They can open the books' folder or stack, so nothing could be kept from them.
    Operator(Person),
    /// Someone in Slack, as Slack describes them.
    Member { person: Person, is_admin: bool, is_outsider: bool },
    /// The holder of an API key.
    Key { person: Person, reads_all: bool, decides: bool },
}

impl From<Member> for Caller {
    fn from(Member { person, is_admin, is_outsider }: Member) -> Self {
        Self::Member { person, is_admin, is_outsider }
    }
}

/// A person with their rights. Only [`Books::actor`] makes one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Actor {
    person: Person,
    rights: Rights,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Rights {
    Reviewer,
    Sender,
    /// Changes nothing.
    Reader {
        of_all: bool,
    },
}

impl Books {
    pub fn actor(&self, caller: Caller) -> Result<Actor, Denial> {
        let (person, rights) = match caller {
            Caller::Member { is_outsider: true, .. } => {
                let reason = "Only people from the organisation that runs Docket can do that.";
                return Err(Cause::Forbidden.because(reason));
            }
            Caller::Member { person, is_admin, .. } => {
                let is_reviewer = match self.settings().reviewers.as_slice() {
                    [] => is_admin,
                    listed => listed.iter().any(|id| person.is(&Person::slack(id))),
                };
                (person, if is_reviewer { Rights::Reviewer } else { Rights::Sender })
            }
            Caller::Operator(person) | Caller::Key { person, decides: true, .. } => {
                (person, Rights::Reviewer)
            }
            Caller::Key { person, reads_all, .. } => (person, Rights::Reader { of_all: reads_all }),
        };
        Ok(Actor { person, rights })
    }

    /// For what Docket does unasked, such as the digest.
    pub fn docket_itself(&self) -> Actor {
        Actor { person: Person::docket(), rights: Rights::Reviewer }
    }
}

impl Actor {
    pub fn person(&self) -> &Person {
        &self.person
    }

    pub fn is_reviewer(&self) -> bool {
        self.rights == Rights::Reviewer
    }

    pub fn ensure_reviewer(&self) -> Result<(), Denial> {
        let reason = "Only Docket's reviewers can do that. Ask one, or ask to become one.";
        self.is_reviewer().then_some(()).ok_or_else(|| Cause::Forbidden.because(reason))
    }

    /// For what is about the whole books, such as the bank and the suppliers.
    pub fn ensure_sees_all(&self) -> Result<(), Denial> {
        if self.sees_all() { Ok(()) } else { self.ensure_reviewer() }
    }

    pub fn sees_all(&self) -> bool {
        matches!(self.rights, Rights::Reviewer | Rights::Reader { of_all: true })
    }

    pub(super) fn sees_what_is_from(&self, sender: &Person) -> bool {
        self.sees_all() || self.person.is(sender)
    }

    /// The record as this person may see it, with only the actions that are theirs to take.
    pub(super) fn view(&self, record: Record) -> Option<Record> {
        self.sees_what_is_from(&record.origin.submitter).then(|| self.censor(record))
    }

    /// [`Self::view`] for someone who is known to hold the record's file.
    pub(super) fn censor(&self, mut record: Record) -> Record {
        record.actions =
            record.actions.iter().copied().filter(|it| self.may(*it, &record)).collect();
        if self.sees_all() { record } else { record.without_other_records() }
    }

    pub(super) fn may(&self, verb: Verb, record: &Record) -> bool {
        match self.rights {
            Rights::Reviewer => true,
            Rights::Sender if self.person.is(&record.origin.submitter) => match verb {
                Verb::Correct | Verb::Reject | Verb::Retry => true,
                // Splitting a filed bill would take it out of the books.
                Verb::Split | Verb::Join => record.status != Status::Filed,
                // That is no more than confirming each of those fields.
                Verb::Approve => record.status.doubts().iter().all(is_about_the_reading),
                Verb::Void | Verb::Reopen | Verb::SameBill | Verb::Replace => false,
            },
            Rights::Sender | Rights::Reader { .. } => false,
        }
    }

    pub(super) fn may_retry_what_is_from(&self, sender: &Person) -> bool {
        self.is_reviewer() || self.rights == Rights::Sender && self.person.is(sender)
    }
}

fn is_about_the_reading(doubt: &Doubt) -> bool {
    doubt.field.is_some()
        && !matches!(
            doubt.kind,
            DoubtKind::NewBankDetails | DoubtKind::NotACost | DoubtKind::Unusual
        )
}
