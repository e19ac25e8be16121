//! Whether money out is negative, in a table that gives only signs. Accounts write it so, but many
//! cards write purchases as positive, since they add to a debt.

use rust_decimal::Decimal;

use super::amounts::{AmountColumns, Amounts};
use super::columns::ColumnRole;
use crate::words::CellWords;
use crate::{Question, SpendingSign};

/// Enough rows to hear the words of.
const ROWS_HEARD_MAX: usize = 500;

pub fn spending(
    table: &AmountColumns,
    amounts: &Amounts,
    answer: Option<SpendingSign>,
) -> Result<SpendingSign, Question> {
    let moved: Vec<usize> = table.booked().filter(|at| !amounts.values[*at].is_zero()).collect();
    let Some(&first) = moved.first().filter(|_| !amounts.is_directed) else {
        return Ok(SpendingSign::Negative);
    };
    answer.or_else(|| inferred(table, amounts, &moved)).ok_or_else(|| Question::Spending {
        place: table.entries[first].row.place,
        value: amounts.values[first].to_string(),
    })
}

fn inferred(table: &AmountColumns, amounts: &Amounts, moved: &[usize]) -> Option<SpendingSign> {
    let is_negative = |at: usize| amounts.values[at] < Decimal::ZERO;
    let (mut for_negative, mut for_positive, mut is_repaid, mut is_paid_off) = (0, 0, false, false);
    let texts = table.columns.ranked(ColumnRole::Counterparty..=ColumnRole::Text);
    for &at in moved.iter().take(ROWS_HEARD_MAX) {
        let words: Vec<CellWords> =
            texts.iter().map(|it| CellWords::of(table.entries[at].row.get(*it))).collect();
        let says = |list| words.iter().any(|words| words.have(list));
        let is_repayment = says("card repayment");
        is_repaid |= is_repayment && is_negative(at);
        is_paid_off |= is_negative(at) && says("payment");
        let is_in = is_repayment || says("income");
        if is_in || says("spending") {
            *if is_in != is_negative(at) { &mut for_negative } else { &mut for_positive } += 1;
        }
    }
    let (says_negative, says_positive) =
        (for_negative > 2 * for_positive, for_positive > 2 * for_negative);
    let negatives = moved.iter().filter(|at| is_negative(**at)).count();
    let is_mostly_negative = negatives * 2 > moved.len();
    let is_card = table.columns.headings.iter().any(|heading| CellWords::of(heading).have("card"));
    // A card has no value dates and pays to no IBAN.
    let is_account = !is_card
        && [ColumnRole::CounterpartyAccount, ColumnRole::ValueDate].iter().any(|role| {
            table.columns.all(*role).any(|column| {
                *role != ColumnRole::ValueDate
                    || CellWords::of(table.columns.heading(column)).have_in_compound("value date")
            })
        });
    let is_proved = amounts.check.is_proof() && amounts.balance_column.is_some();
    // Two unsigned columns: which of them is money out?
    let is_pair = amounts.columns.len() == 2
        && amounts
            .columns
            .iter()
            .all(|it| table.figures.values(*it).iter().all(Decimal::is_sign_positive));

    if is_proved && amounts.is_against_balances {
        // Either the amounts count spending, or the balance counts a debt.
        let is_positive = says_positive || (!says_negative && !is_mostly_negative && !is_card);
        return if is_positive {
            Some(SpendingSign::Positive)
        } else {
            says_negative.then_some(SpendingSign::Negative)
        };
    }
    if says_positive {
        let is_sure = !is_mostly_negative && (is_repaid || is_pair || (is_card && negatives > 0));
        return is_sure.then_some(SpendingSign::Positive);
    }
    // A card is repaid or refunded now and then, and its rows say so.
    let is_often_negative =
        negatives * 3 >= moved.len() && for_positive == 0 && !is_card && !is_paid_off;
    let is_like_an_account = (is_proved && !is_card)
        || (is_account && negatives > 0)
        || ((is_mostly_negative || is_often_negative) && !is_pair);
    // With no minus anywhere, a few deposits say nothing of the other rows.
    let is_told = says_negative && (negatives > 0 || for_negative == moved.len());
    (is_told || is_like_an_account).then_some(SpendingSign::Negative)
}
