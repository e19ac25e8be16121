//! Telling which of a statement's transactions the books have already.
//!
//! Equals, of one account, day and amount, are numbered by rank. Each row of a statement claims one
//! rank, and no two rows of one statement claim the same. So an overlap adds nothing, and two equal
//! purchases stay two.

use docket_core::Fault;
use docket_core::ids::TransactionId;
use docket_core::journal::{Journal, State};

use super::matching::names::{share_a_word, telling_words};
use super::transaction::{ImportId, StatementLine, Transaction, TransactionEvent, Turn};

type ByRank = Vec<(TransactionId, State<Transaction>)>;

/// How surely a row is a transaction that is known, from least to most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Sameness {
    SameDay,
    Alike,
    SameText,
    SameBankId,
    SameBalance,
}

/// `None` if something shows that they are two purchases, as where files part in mid-day.
fn sameness(known: &StatementLine, row: &StatementLine) -> Option<Sameness> {
    let (ours, theirs) = (telling_words(&known.text()), telling_words(&row.text()));
    // A statement of the whole day has every transaction of it, whatever it calls them.
    let is_whole = known.is_day_whole || row.is_day_whole;
    let is_alike = ours.is_empty() || theirs.is_empty() || share_a_word(&known.text(), &row.text());
    match known.balance.zip(row.balance).map(|(one, other)| (one - other).abs()) {
        Some(step) if step.is_zero() => Some(Sameness::SameBalance),
        Some(step) if step == row.amount.abs() && !is_whole => None,
        _ if known.bank_id.is_some() && known.bank_id == row.bank_id => Some(Sameness::SameBankId),
        _ if ours == theirs => Some(Sameness::SameText),
        _ if is_alike => Some(Sameness::Alike),
        _ => is_whole.then_some(Sameness::SameDay),
    }
}

pub async fn ranked(journal: &Journal, like: &StatementLine) -> Result<ByRank, Fault> {
    let mut known = Vec::new();
    loop {
        let id = like.id(known.len() + 1);
        match journal.load::<Transaction>(&id).await? {
            state if state.exists() => known.push((id, state)),
            _ => return Ok(known),
        }
    }
}

/// For each of the equal `rows`, the place in `known` of the transaction that it is.
fn pair(known: &ByRank, rows: &[StatementLine], import: &ImportId) -> Vec<Option<usize>> {
    let claimed = |row: &StatementLine| {
        known.iter().position(|(_, it)| it.facts.imports.get(import) == Some(&row.row))
    };
    let mut places: Vec<_> = rows.iter().map(claimed).collect();
    let mut pairs = Vec::new();
    for (at, row) in rows.iter().enumerate().filter(|(at, _)| places[*at].is_none()) {
        let live =
            known.iter().enumerate().filter_map(|(place, (_, it))| Some((place, it.facts.live()?)));
        pairs.extend(live.filter_map(|(place, line)| {
            Some((std::cmp::Reverse(sameness(line, row)?), at, place))
        }));
    }
    pairs.sort();
    for (_, at, place) in pairs {
        if places[at].is_none() && !places.contains(&Some(place)) {
            places[at] = Some(place);
        }
    }
    places
}

/// Enters one statement's equal rows. Returns how many no other statement shows.
pub(crate) async fn add(
    journal: &Journal,
    turn @ Turn { import, number }: Turn<'_>,
    rows: &[StatementLine],
) -> Result<usize, Fault> {
    'again: loop {
        let known = ranked(journal, &rows[0]).await?;
        if known.iter().any(|(_, it)| it.facts.has_passed(turn)) {
            return Ok(0);
        }
        let places = pair(&known, rows, import);
        let mut vacant =
            (0..).filter(|place| known.get(*place).is_none_or(|(_, it)| it.facts.live().is_none()));
        let mut added = 0;
        for (row, place) in rows.iter().zip(places) {
            let place = place.or_else(|| vacant.next()).unwrap_or_default();
            let (id, seen) =
                known.get(place).cloned().unwrap_or_else(|| (row.id(place + 1), State::default()));
            let imports = seen.facts.imports.clone();
            let claim = |State { facts, .. }: &State<Transaction>| match facts.imports.get(import) {
                _ if facts.has_passed(turn) => (Vec::new(), false),
                Some(claimed) => (Vec::new(), *claimed == row.row),
                // Another statement came between, so the pairs may be others now.
                None if facts.imports != imports => (Vec::new(), false),
                None => (
                    vec![TransactionEvent::Imported {
                        import: import.clone(),
                        turn: number,
                        line: Box::new(row.clone()),
                    }],
                    true,
                ),
            };
            match journal.update_from(&id, seen, claim).await? {
                (state, true) => added += usize::from(state.facts.imports.len() == 1),
                (_, false) => continue 'again,
            }
        }
        return Ok(added);
    }
}

/// Takes one statement's word off its equal rows. Returns those that are gone with it.
pub(crate) async fn withdraw(
    journal: &Journal,
    turn @ Turn { import, number }: Turn<'_>,
    like: &StatementLine,
) -> Result<ByRank, Fault> {
    let mut gone = Vec::new();
    for (id, seen) in ranked(journal, like).await? {
        let withdraw = |state: &State<Transaction>| {
            let withdrawn = TransactionEvent::Withdrawn { import: import.clone(), turn: number };
            let is_ours = state.facts.imports.contains_key(import) && !state.facts.has_passed(turn);
            (Vec::from_iter(is_ours.then_some(withdrawn)), is_ours)
        };
        let (state, was_ours) = journal.update_from(&id, seen, withdraw).await?;
        gone.extend((was_ours && state.facts.live().is_none()).then_some((id, state)));
    }
    Ok(gone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_worker_that_wakes_after_a_later_request_changes_nothing() {
        let (journal, import) = (docket_testkit::memory_journal().0, ImportId::new("i1"));
        let row = serde_json::json!({
            "account": "main", "row": 1, "date": "2026-01-09", "amount": "-49", "currency": "EUR",
            "description": "NIMBUS", "particulars": "", "is_day_whole": false, "is_reversal": false,
        });
        let rows: [StatementLine; 1] = [serde_json::from_value(row).unwrap()];
        // Odd turns import, and even ones undo.
        for (number, is_there) in [(1, true), (2, false), (1, false), (3, true), (2, true)] {
            let turn = Turn { import: &import, number };
            match number % 2 {
                1 => _ = add(&journal, turn, &rows).await.unwrap(),
                _ => drop(withdraw(&journal, turn, &rows[0]).await.unwrap()),
            }
            let [(_, state)] = &ranked(&journal, &rows[0]).await.unwrap()[..] else { panic!() };
            assert_eq!(state.facts.live().is_some(), is_there, "turn {number}");
        }
    }
}
