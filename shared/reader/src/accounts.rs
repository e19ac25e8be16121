//! Bank accounts in the one spelling by which the books compare them.

use docket_core::bill::{Bill, Field};
use docket_core::reading::{Doubt, DoubtKind};

const OTHER_ACCOUNTS_MAX: usize = 8;

/// A bank's code of six digits is a sort code, and one of nine a routing number.
pub fn local(bank: &str, number: &str) -> Option<String> {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    match (bank.len(), number.len()) {
        _ if !is_digits(bank) || !is_digits(number) => None,
        (6, 7 | 8) => {
            let pairs = [&bank[..2], &bank[2..4], &bank[4..]].join("-");
            Some(format!("sort code {pairs}, account {number:0>8}"))
        }
        (9, 4..=17) => Some(format!("routing number {bank}, account {number}")),
        _ => None,
    }
}

/// Gives the bill each account once. The first IBAN is its own.
pub fn set(bill: &mut Bill, ibans: Vec<String>, locals: Vec<String>) {
    let is_in_an_iban = |local: &String| {
        let digits = local.replace(|c: char| !c.is_ascii_digit(), "");
        ibans.iter().any(|iban| iban.ends_with(&digits))
    };
    bill.iban = ibans.first().cloned();
    bill.other_accounts.clear();
    for account in ibans.iter().chain(locals.iter().filter(|local| !is_in_an_iban(local))) {
        let has_room = bill.other_accounts.len() < OTHER_ACCOUNTS_MAX;
        if has_room && bill.accounts().all(|known| known != account) {
            bill.other_accounts.push(account.clone());
        }
    }
}

/// An IBAN that fails its checksum may hide a change of account.
pub fn unsound(iban: &str) -> Doubt {
    let text = format!(
        "The bank account {iban} is not a valid IBAN. \
         Confirm it with the vendor, on a number you already have."
    );
    Doubt::new(DoubtKind::NewBankDetails, text).about(Field::Iban)
}

/// The same, where OCR is the likelier cause.
pub fn misread(iban: &str) -> Doubt {
    let text = format!(
        "The bank account was read as {iban}, which is not a valid IBAN. \
         Compare the paper's with the one that you have for this vendor."
    );
    Doubt { text, ..unsound(iban) }
}
