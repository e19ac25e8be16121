//! The rules of the books for one vendor, as plainly as they can be put.

use std::collections::BTreeSet;

use docket_core::decision::Verb;

/// A bill is its place in [`Model::bills`].
#[derive(Debug, Clone, Copy)]
pub enum Move {
    Approve,
    SetTotal(i64),
    SetNumber(&'static str),
    Reject,
    Void,
    Reopen,
    SameBill(usize),
    Replace(usize),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Standing {
    #[default]
    Filed,
    Review {
        matches: BTreeSet<usize>,
        has_new_account: bool,
    },
    Rejected,
    Voided,
    SameBill(usize),
}

#[derive(Debug, Clone, Default)]
pub struct Bill {
    pub number: &'static str,
    pub cents: i64,
    pub account: Option<&'static str>,
    pub has_doubtful_total: bool,
    pub standing: Standing,
    /// What a person was shown and approved, since the bill was last reopened.
    cleared_of: BTreeSet<usize>,
    has_approved_account: bool,
    was_booked: bool,
}

#[derive(Debug, Default)]
pub struct Model {
    pub bills: Vec<Bill>,
}

impl Bill {
    pub fn new(
        number: &'static str,
        cents: i64,
        account: Option<&'static str>,
        has_doubtful_total: bool,
    ) -> Self {
        Self {
            number,
            cents,
            account,
            has_doubtful_total,
            standing: Standing::Rejected,
            ..Self::default()
        }
    }

    pub fn is_booked(&self) -> bool {
        self.standing == Standing::Filed
    }

    fn is_live(&self) -> bool {
        matches!(self.standing, Standing::Filed | Standing::Review { .. })
    }

    pub fn status(&self) -> &'static str {
        match self.standing {
            Standing::Filed => "filed",
            Standing::Review { .. } => "review",
            Standing::Rejected => "rejected",
            Standing::Voided => "voided",
            Standing::SameBill(_) => "same_bill",
        }
    }

    pub fn matches(&self) -> BTreeSet<usize> {
        match &self.standing {
            Standing::Review { matches, .. } => matches.clone(),
            _ => BTreeSet::new(),
        }
    }

    pub fn verbs(&self) -> Vec<Verb> {
        use Verb::{Approve, Correct, Reject, Reopen, Replace, SameBill, Void};
        match self.standing {
            Standing::Filed => vec![Correct, Void],
            Standing::Review { .. } if self.matches().is_empty() => vec![Approve, Correct, Reject],
            Standing::Review { .. } => vec![SameBill, Replace, Approve, Correct, Reject],
            _ => vec![Reopen],
        }
    }
}

impl Model {
    pub fn upload(&mut self, bill: Bill) {
        self.bills.push(bill);
        self.weigh(self.bills.len() - 1, Bill::is_live, false);
    }

    /// False if the move is refused.
    pub fn decide(&mut self, it: usize, change: Move) -> bool {
        let bill = self.bills[it].clone();
        let is_in_review = matches!(bill.standing, Standing::Review { .. });
        match change {
            Move::Approve if is_in_review => self.approve(it, bill.matches()),
            Move::SetTotal(cents) if is_in_review || bill.is_booked() && cents != bill.cents => {
                (self.bills[it].cents, self.bills[it].has_doubtful_total) = (cents, false);
                self.weigh(it, Bill::is_booked, false);
            }
            Move::SetNumber(new) if is_in_review || bill.is_booked() && new != bill.number => {
                self.bills[it].number = new;
                self.weigh(it, Bill::is_booked, false);
            }
            Move::Reject if is_in_review => self.bills[it].standing = Standing::Rejected,
            Move::Void if bill.is_booked() => self.bills[it].standing = Standing::Voided,
            Move::Reopen if !bill.is_live() => {
                (self.bills[it].cleared_of, self.bills[it].has_approved_account) =
                    Default::default();
                self.weigh(it, Bill::is_live, true);
            }
            Move::SameBill(other) if self.still_matches(it, other) => {
                self.bills[it].standing = Standing::SameBill(self.standing_for(other));
            }
            Move::Replace(other)
                if self.still_matches(it, other) && self.bills[other].is_live() =>
            {
                let cleared_before = bill.cleared_of.clone();
                self.approve(it, [other].into());
                self.bills[it].cleared_of = cleared_before;
                if self.bills[it].is_booked() {
                    let other = &mut self.bills[other];
                    other.standing =
                        if other.is_booked() { Standing::Voided } else { Standing::Rejected };
                }
            }
            _ => return false,
        }
        true
    }

    fn approve(&mut self, it: usize, cleared_of: BTreeSet<usize>) {
        let bill = &mut self.bills[it];
        if let Standing::Review { has_new_account, .. } = bill.standing {
            bill.cleared_of.extend(cleared_of);
            bill.has_approved_account |= has_new_account;
        }
        bill.has_doubtful_total = false;
        self.weigh(it, Bill::is_booked, false);
    }

    /// `outranks` says which copies this bill must wait for.
    fn weigh(&mut self, it: usize, outranks: fn(&Bill) -> bool, is_reopened: bool) {
        let (bill, others) =
            (&self.bills[it], self.bills.iter().enumerate().filter(|(at, _)| *at != it));
        let is_cleared = |at: &usize, other: &Bill| {
            bill.cleared_of.contains(at) || bill.is_booked() && other.cleared_of.contains(&it)
        };
        let copies = others.clone().filter(|(at, other)| {
            other.number == bill.number && outranks(other) && !is_cleared(at, other)
        });
        let matches: BTreeSet<_> = copies.map(|(at, _)| at).collect();
        let is_known =
            self.bills.iter().any(|other| other.is_booked() && other.account == bill.account);
        let has_new_account = bill.account.is_some()
            && self.bills.iter().any(|other| other.was_booked)
            && !is_known
            && !bill.has_approved_account;

        let bill = &mut self.bills[it];
        let is_doubted =
            is_reopened || has_new_account || bill.has_doubtful_total || !matches.is_empty();
        bill.standing = if is_doubted {
            Standing::Review { matches, has_new_account }
        } else {
            Standing::Filed
        };
        bill.was_booked |= !is_doubted;
    }

    fn standing_for(&self, it: usize) -> usize {
        match self.bills[it].standing {
            Standing::SameBill(of) => self.standing_for(of),
            _ => it,
        }
    }

    fn still_matches(&self, it: usize, other: usize) -> bool {
        let standing = self.standing_for(other);
        self.bills[it].matches().contains(&other)
            && standing != it
            && self.bills[standing].is_live()
            && self.bills[standing].number == self.bills[it].number
    }
}
