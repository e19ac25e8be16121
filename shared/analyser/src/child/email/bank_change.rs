//! A covering email's word that bills are now to be paid elsewhere: the commonest invoice fraud.

use docket_core::reading::{Doubt, DoubtKind};
use docket_core::text::{comparable_words, one_line};
use iban::Iban;

/// In English, German, French, Spanish, Italian, Dutch and Portuguese, without accents.
const ACCOUNT: &str = "bank, banks, banking, iban, sort code, routing, remittance, payment details, \
    payment instructions, wire instructions, account details, account number, bankverbindung, \
    kontoverbindung, bankdaten, bankkonto, kontonummer, kontodaten, bancaire, bancaires, banque, \
    rib, bancaria, bancarios, banco, numero de cuenta, bancarie, bancario, banca, rekeningnummer, \
    bankrekening, bankrekeningnummer, bankgegevens";
const CHANGE: &str = "new, change, changed, changes, changing, updated, amended, revised, switched, \
    moved, different, neu, neue, neuen, neues, geandert, geanderte, geaendert, anderung, nouveau, \
    nouvel, nouvelle, nouvelles, changement, modifie, modifiees, nueva, nuevo, nuevos, cambio, \
    cambiado, nuovo, nuove, cambiato, cambiate, variazione, nieuw, nieuwe, gewijzigd, gewijzigde, \
    nova, novo, novos, alterados, alteracao";
/// These start a warning against such emails, or speak of the reader's own account.
const NOT_NEWS: &str = "if, never, not, no, wont, havent, any, beware, should, nie, niemals, nicht, \
    keine, falls, sollten, jamais, pas, si, nunca, mai, non, nooit, niet, geen, nao, your bank, \
    your payment, your account, your new, ihre bankverbindung, ihre bankdaten, vos coordonnees";

/// "Our bank details have recently been changed"
const WORDS_APART_MAX: usize = 6;
const QUOTE_CHARS_MAX: usize = 160;

const ADVICE: &str = "Before paying, ask the supplier on a number that you already had.";

pub fn announced(text: &str) -> Option<Doubt> {
    let text = text.replace("\r\n", "\n");
    let mut sentences = text.split("\n\n").flat_map(|part| part.split_inclusive(['.', '!', '?']));
    let sentence = one_line(sentences.find(|sentence| announces(sentence))?, QUOTE_CHARS_MAX);
    let text = format!("Its email speaks of new bank details: \"{sentence}\" {ADVICE}");
    Some(Doubt::new(DoubtKind::NewBankDetails, text))
}

/// The valid IBANs in a text, however they are spaced.
pub fn accounts_in(text: &str) -> Vec<String> {
    const GROUPS_MAX: usize = 9;
    let words: Vec<&str> =
        text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let starts = (0..words.len()).filter(|at| {
        matches!(words[*at].as_bytes(), [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', ..])
    });
    let account = |start: usize| {
        let mut joined =
            (1..=GROUPS_MAX).filter_map(|count| words.get(start..start + count)).map(<[_]>::concat);
        joined.find(|it| it.parse::<Iban>().is_ok())
    };
    starts.filter_map(account).collect()
}

pub fn differing(in_text: &[String], on_bill: &str) -> Option<Doubt> {
    let other = in_text.first().filter(|_| in_text.iter().all(|it| it != on_bill))?;
    let text = format!("Its email gives the account {other}, and the bill {on_bill}. {ADVICE}");
    Some(Doubt::new(DoubtKind::NewBankDetails, text))
}

fn announces(sentence: &str) -> bool {
    let words = comparable_words(sentence);
    let starts = |phrases: &str, at: usize| {
        phrases.split(", ").any(|phrase| {
            (at..)
                .zip(phrase.split(' '))
                .all(|(at, word)| words.get(at).is_some_and(|it| it == word))
        })
    };
    let is_new = |at: usize| starts(CHANGE, at) && !starts("new york, new zealand, new south", at);
    (0..words.len()).filter(|at| starts(ACCOUNT, *at)).any(|account| {
        (account.saturating_sub(WORDS_APART_MAX)..=account + WORDS_APART_MAX).any(|change| {
            let lead_up =
                account.min(change).saturating_sub(2 * WORDS_APART_MAX)..account.max(change);
            is_new(change) && !lead_up.into_iter().any(|at| starts(NOT_NEWS, at))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::announced;

    #[test]
    fn news_of_an_account_is_told_from_a_warning_against_such_news() {
        for news in [
            "Hello,\n\nOur bank details have\nchanged. Thanks",
            "Please pay to our new IBAN, and not to the old one",
            "We have switched banks",
            "Bitte beachten Sie unsere geänderte Bankverbindung.",
            "Veuillez noter nos nouvelles coordonnées bancaires",
        ] {
            assert!(announced(news).is_some(), "{news}");
        }
        for other in [
            "We will never tell you of a change to our bank details by email.",
            "If you get an email saying that our bank details have changed, call us.",
            "Our bank details have not changed.",
            "Your payment details were updated.",
            "Your new invoice is attached. Our bank details are on it.",
            "Pay to Bank of New Zealand",
        ] {
            assert_eq!(announced(other), None, "{other}");
        }
    }
}
