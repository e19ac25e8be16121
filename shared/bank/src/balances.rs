//! Checks transactions against the balances that a file states.

use rust_decimal::Decimal;

use crate::{Balances, FilePosition, StatedTransaction};

/// A change to an account, a balance that the file states after it, or both.
#[derive(Clone, Copy)]
pub struct Movement {
    pub place: FilePosition,
    pub amount: Decimal,
    pub balance: Option<Decimal>,
}

/// How many stated balances follow from the one before.
#[derive(Clone, Copy, Default)]
pub struct BalanceCheck {
    pub hits: usize,
    pub misses: usize,
    pub verdict: Balances,
}

impl BalanceCheck {
    pub fn of(steps: impl Iterator<Item = Movement>) -> Self {
        let (mut check, mut running, mut has_moved) = (Self::default(), None, false);
        for Movement { place, amount, balance } in steps {
            running = running.map(|balance: Decimal| balance + amount);
            has_moved |= !amount.is_zero();
            let Some(stated) = balance else { continue };
            match running {
                Some(computed) if computed != stated => {
                    let verdict = Balances::Disputed { place, stated, computed };
                    check = check.and(Self { hits: 0, misses: 1, verdict });
                }
                // Two equal balances with nothing between them prove no sign.
                Some(_) => {
                    check = check.and(Self {
                        hits: has_moved.into(),
                        misses: 0,
                        verdict: Balances::Agreed,
                    })
                }
                None => {}
            }
            (running, has_moved) = (Some(stated), false);
        }
        check
    }

    /// For rows that may run from the oldest or from the newest.
    pub fn either_way(steps: &[Movement]) -> Self {
        let (forward, backward) =
            (Self::of(steps.iter().copied()), Self::of(steps.iter().rev().copied()));
        if backward.hits > forward.hits { backward } else { forward }
    }

    #[must_use]
    pub fn and(self, other: Self) -> Self {
        let verdict = self.verdict.and(other.verdict);
        Self { hits: self.hits + other.hits, misses: self.misses + other.misses, verdict }
    }

    /// A gap or two in an excerpt does not spoil the proof.
    pub fn is_proof(self) -> bool {
        self.hits > self.misses
    }
}

impl Balances {
    #[must_use]
    pub(crate) fn and(self, later: Self) -> Self {
        match (self, later) {
            (Self::Disputed { .. }, _) | (_, Self::Unchecked) => self,
            _ => later,
        }
    }
}

/// Checks one account's period. Where it adds up, each transaction gets its running balance. Some
/// banks mark a reversal with the direction of what it undoes, which only the balances can show.
pub fn settle_period(
    transactions: &mut [StatedTransaction],
    opening: Option<Decimal>,
    closing: Option<Decimal>,
    place: FilePosition,
) -> Balances {
    let (Some(mut balance), Some(stated)) = (opening, closing) else { return Balances::Unchecked };
    let computed = balance + transactions.iter().map(|it| it.amount).sum::<Decimal>();
    let reversed: Decimal =
        transactions.iter().filter(|it| it.is_reversal).map(|it| it.amount).sum();
    if computed != stated && computed - reversed - reversed != stated {
        return Balances::Disputed { place, stated, computed };
    }
    for transaction in transactions {
        if computed != stated && transaction.is_reversal {
            transaction.amount = -transaction.amount;
            transaction.details.iter_mut().for_each(|detail| detail.amount = -detail.amount);
        }
        balance += transaction.amount;
        transaction.balance = Some(balance);
    }
    Balances::Agreed
}
