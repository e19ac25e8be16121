//! Transactions that need no document, and who holds which card.

use docket_core::decision::Cause;
use docket_core::ids::{TransactionId, UserId};
use docket_core::journal::{Query, State};
use docket_core::text::one_line;
use docket_core::typed::Period;

use super::bank::conflict;
use super::statements::account_name;
use super::{Actor, Books, Error, TransactionView};
use crate::bank::accounts::{Bank, BankEvent, DismissalRule, RULES_MAX, rule_words};
use crate::bank::transaction::{Dismissal, Transaction, TransactionEvent};

const REASON_CHARS_MAX: usize = 200;

impl Books {
    /// Says that it needs no document or, with no `reason`, that it does after all.
    pub async fn dismiss_transaction(
        &self,
        actor: &Actor,
        id: &TransactionId,
        reason: Option<&str>,
    ) -> Result<TransactionView, Error> {
        let by = || actor.person().clone();
        let dismiss = |facts: &Transaction| match reason.map(|it| one_line(it, REASON_CHARS_MAX)) {
            Some(_) if facts.rest().is_zero() => conflict("It is matched. Unmatch it first."),
            Some(reason) => Ok(vec![TransactionEvent::Dismissed {
                dismissal: Dismissal { reason, by: by(), rule: None },
            }]),
            None if facts.dismissal.is_none() => conflict("It is not dismissed."),
            None => Ok(vec![TransactionEvent::Restored { by: Some(by()) }]),
        };
        let view = self.change_transaction(actor, id, dismiss).await?;
        if reason.is_none() {
            self.want_matching(Period::around(view.date, 0, 0)).await?;
        }
        Ok(view)
    }

    /// Dismisses each transaction with these words that no bill explains, now and later. With no
    /// `reason` the rule is removed, and what it dismissed needs a document again.
    pub async fn set_dismissal_rule(
        &self,
        actor: &Actor,
        words: &str,
        reason: Option<&str>,
    ) -> Result<(), Error> {
        actor.ensure_reviewer()?;
        let (words, by) = (rule_words(&one_line(words, REASON_CHARS_MAX)), actor.person().clone());
        let decide = |State { facts, .. }: &State<Bank>| match reason
            .map(|it| one_line(it, REASON_CHARS_MAX))
        {
            Some(_) if words.len() < 3 => {
                (Vec::new(), Err(Cause::Invalid.because("A rule needs three letters or more.")))
            }
            Some(_) if facts.rules.len() >= RULES_MAX => {
                (Vec::new(), conflict(format!("There can be {RULES_MAX} rules. Remove one.")))
            }
            Some(reason) => (
                vec![BankEvent::RuleAdded {
                    rule: DismissalRule { words: words.clone(), reason, by: by.clone() },
                }],
                Ok(()),
            ),
            None if facts.rules.iter().all(|it| it.words != words) => {
                (Vec::new(), conflict("There is no such rule."))
            }
            None => (vec![BankEvent::RuleRemoved { words: words.clone(), by: by.clone() }], Ok(())),
        };
        self.journal().update(&Bank::id(), decide).await?.1?;
        if reason.is_none() {
            let is_its = |it: &State<Transaction>| {
                it.facts.dismissal.as_ref().is_some_and(|it| it.rule.as_ref() == Some(&words))
            };
            for (id, _) in self
                .journal()
                .list_all::<Transaction>(Query::all::<Transaction>())
                .await?
                .into_iter()
                .filter(|it| is_its(&it.1))
            {
                self.journal()
                    .append_if(&id, |state| {
                        is_its(state).then_some(TransactionEvent::Restored { by: None })
                    })
                    .await?;
            }
        }
        Ok(self.want_matching(Period::ALL).await?)
    }

    /// Its accounts and its rules.
    pub async fn bank(&self, actor: &Actor) -> Result<Bank, Error> {
        actor.ensure_sees_all()?;
        Ok(Bank::load(self.journal()).await?)
    }

    pub async fn set_holder(
        &self,
        actor: &Actor,
        account: &str,
        holder: Option<UserId>,
    ) -> Result<(), Error> {
        actor.ensure_reviewer()?;
        let account = account_name(account)?;
        let set = |state: &State<Bank>| {
            let event = BankEvent::HolderSet {
                account: account.clone(),
                holder: holder.clone(),
                by: actor.person().clone(),
            };
            state.facts.accounts.contains_key(&account).then_some(event)
        };
        let unknown = || {
            Cause::Unknown
                .because(format!("No statement has been imported for the account {account}."))
        };
        Ok(self.journal().append_if(&Bank::id(), set).await?.1.then_some(()).ok_or_else(unknown)?)
    }
}
