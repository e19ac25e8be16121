//! The phrases that the reader knows, from the tables in `data/`.
//!
//! Phrases are compared without case, accents, spaces or punctuation, so "Sub-Total" and
//! "SUBTOTAL" are one entry.

use std::sync::LazyLock;

use docket_core::names::legal_forms;
use docket_core::text::rows;
use docket_core::typed::{CurrencySign, MONTH_NAMES};

use crate::countries;
pub use crate::countries::Clue;

/// Stands in for a country, since English hints at none.
const ENGLISH: &str = "";

/// Each language's table, and the country that the language hints at.
const LANGUAGES: [(&str, Option<&str>); 13] = [
    (include_str!("../../data/labels/common.txt"), None),
    (include_str!("../../data/labels/en.txt"), Some(ENGLISH)),
    (include_str!("../../data/labels/de.txt"), Some("DE")),
    (include_str!("../../data/labels/fr.txt"), Some("FR")),
    (include_str!("../../data/labels/nl.txt"), Some("NL")),
    (include_str!("../../data/labels/es.txt"), Some("ES")),
    (include_str!("../../data/labels/it.txt"), Some("IT")),
    (include_str!("../../data/labels/pt.txt"), Some("PT")),
    (include_str!("../../data/labels/pl.txt"), Some("PL")),
    (include_str!("../../data/labels/cs.txt"), Some("CZ")),
    (include_str!("../../data/labels/ms.txt"), None),
    (include_str!("../../data/labels/nordic.txt"), None),
    (include_str!("../../data/labels/others.txt"), None),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Term {
    Money(AmountLabel),
    Date(Dated),
    Reference(NumberLabel),
    Title(Title),
    Party(Party),
    /// An ISO code, or a sign that several currencies share.
    Currency(&'static str),
    /// A country's code, and how much the phrase says about it.
    Country(&'static str, Clue),
    Month(i8),
    Hint(Hint),
}

/// Words that label amounts. They combine: "total" + "excluding" + "VAT" is a subtotal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AmountLabel {
    Grand,
    Total,
    Amount,
    Due,
    Subtotal,
    Tax,
    Including,
    Excluding,
    /// "of which", "includes"
    Contained,
    Tip,
    Charge,
    Discount,
    Rounding,
    Cash,
    Paid,
    Prepaid,
    Change,
    /// Owed from earlier bills.
    Carried,
    Ignored,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dated {
    Issued,
    Plain,
    Paid,
    /// Of a delivery or an order, which is often the bill's date as well.
    Related,
    Due,
    Unrelated,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NumberLabel {
    Invoice,
    Receipt,
    CreditNote,
    Document,
    /// "no.", "#"
    Number,
    /// An invoice other than this one.
    Quoted,
    /// An invoice that this one replaces.
    Replaced,
    /// To be quoted with the payment.
    Payment,
    TaxId,
    LocalTaxId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Title {
    Invoice,
    Receipt,
    CreditNote,
    /// Either a credit or a replacement.
    Correction,
    Refund,
    Quote,
    Order,
    Statement,
    DeliveryNote,
    Reminder,
    Proforma,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Party {
    Seller,
    /// Who is to be paid, which may be a billing office.
    Payee,
    Buyer,
    /// "Name:", under either of the above.
    Name,
    /// "Welcome to", before the seller's name.
    Greeting,
    /// "Operated by", before the company behind a brand.
    Owner,
    LegalForm,
    /// "Restaurant", "Pharmacy"
    Trade,
    Street,
    /// Never the start of a name.
    Noise,
    /// Starts a line about a bank or a software maker.
    Bystander,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Till,
    TipSuggestion,
    SelfBilling,
    Currency,
    /// "your", before a tax id or an account.
    Yours,
    DirectDebit,
    /// "Attn", under the customer's name.
    Attention,
    /// Labels money that goes back to the customer.
    Refund,
    /// Introduces the same amounts in another currency.
    Conversion,
    /// Keeps its meaning at the end of a compound word.
    Ending,
    /// Between a company and its brand.
    TradingAs,
    /// "Kind regards"
    SignOff,
    /// So frequent that it shows a text to be in a known language.
    CommonWord,
    Declined,
    Approved,
    /// "if"
    Condition,
    /// "Payment terms", before a number of days.
    Terms,
    Days,
    /// Terms that run from the end of the month.
    MonthEnd,
    /// Kept back from a payment, and so no deposit.
    Withheld,
}

pub struct LexiconEntry {
    pub key: String,
    pub term: Term,
    /// The country whose language the phrase is in.
    pub language: Option<&'static str>,
}

/// Sorted by key.
static ENTRIES: LazyLock<Vec<LexiconEntry>> = LazyLock::new(|| {
    let mut entries = Vec::with_capacity(4096);
    let mut add = |phrase: &str, term, language| {
        let mut key = phrase.to_owned();
        key.retain(|c| c != ' ');
        if !key.is_empty() {
            entries.push(LexiconEntry { key, term, language });
        }
    };
    for (table, language) in LANGUAGES {
        for (heading, phrases) in rows(table) {
            if let Some(term) = term(heading) {
                phrases.split(',').for_each(|phrase| add(phrase, term, language));
            }
        }
    }
    for month in MONTH_NAMES.iter() {
        let country = countries::find(month.language).map(|country| country.code);
        let language = country.or((month.language == "English").then_some(ENGLISH));
        add(month.name, Term::Month(month.number), language);
    }
    for sign in CurrencySign::all() {
        sign.spellings().for_each(|spelling| add(spelling, Term::Currency(sign.name), None));
    }
    legal_forms().for_each(|form| add(form, Term::Party(Party::LegalForm), None));
    for country in countries::all() {
        for (clue, phrases) in country.clues {
            phrases
                .split(',')
                .for_each(|phrase| add(phrase, Term::Country(country.code, clue), None));
        }
    }
    // Stable, so that a new phrase does not reorder the meanings of another.
    entries.sort_by(|a, b| a.key.cmp(&b.key));
    entries
});

fn term(heading: &str) -> Option<Term> {
    Some(match heading {
        "grand total" => Term::Money(AmountLabel::Grand),
        "total" => Term::Money(AmountLabel::Total),
        "amount" => Term::Money(AmountLabel::Amount),
        "amount due" => Term::Money(AmountLabel::Due),
        "subtotal" => Term::Money(AmountLabel::Subtotal),
        "tax" => Term::Money(AmountLabel::Tax),
        "including" => Term::Money(AmountLabel::Including),
        "excluding" => Term::Money(AmountLabel::Excluding),
        "contained" => Term::Money(AmountLabel::Contained),
        "tip" => Term::Money(AmountLabel::Tip),
        "charge" => Term::Money(AmountLabel::Charge),
        "discount" => Term::Money(AmountLabel::Discount),
        "rounding" => Term::Money(AmountLabel::Rounding),
        "cash" => Term::Money(AmountLabel::Cash),
        "paid" => Term::Money(AmountLabel::Paid),
        "prepaid" => Term::Money(AmountLabel::Prepaid),
        "change" => Term::Money(AmountLabel::Change),
        "carried" => Term::Money(AmountLabel::Carried),
        "other amount" => Term::Money(AmountLabel::Ignored),
        "issue date" => Term::Date(Dated::Issued),
        "date" => Term::Date(Dated::Plain),
        "payment date" => Term::Date(Dated::Paid),
        "related date" => Term::Date(Dated::Related),
        "due date" => Term::Date(Dated::Due),
        "other date" => Term::Date(Dated::Unrelated),
        "invoice number" => Term::Reference(NumberLabel::Invoice),
        "receipt number" => Term::Reference(NumberLabel::Receipt),
        "credit note number" => Term::Reference(NumberLabel::CreditNote),
        "document number" => Term::Reference(NumberLabel::Document),
        "number" => Term::Reference(NumberLabel::Number),
        "quoted invoice" => Term::Reference(NumberLabel::Quoted),
        "tax id" => Term::Reference(NumberLabel::TaxId),
        "local tax id" => Term::Reference(NumberLabel::LocalTaxId),
        "invoice" => Term::Title(Title::Invoice),
        "receipt" => Term::Title(Title::Receipt),
        "credit note" => Term::Title(Title::CreditNote),
        "correction" => Term::Title(Title::Correction),
        "quote" => Term::Title(Title::Quote),
        "order" => Term::Title(Title::Order),
        "statement" => Term::Title(Title::Statement),
        "delivery note" => Term::Title(Title::DeliveryNote),
        "reminder" => Term::Title(Title::Reminder),
        "pro forma" => Term::Title(Title::Proforma),
        "seller" => Term::Party(Party::Seller),
        "payee" => Term::Party(Party::Payee),
        "buyer" => Term::Party(Party::Buyer),
        "name" => Term::Party(Party::Name),
        "greeting" => Term::Party(Party::Greeting),
        "trade" => Term::Party(Party::Trade),
        "street" => Term::Party(Party::Street),
        "noise" => Term::Party(Party::Noise),
        "bystander" => Term::Party(Party::Bystander),
        "till" => Term::Hint(Hint::Till),
        "tip suggestion" => Term::Hint(Hint::TipSuggestion),
        "self billing" => Term::Hint(Hint::SelfBilling),
        "currency" => Term::Hint(Hint::Currency),
        "ending" => Term::Hint(Hint::Ending),
        "attention" => Term::Hint(Hint::Attention),
        "refund" => Term::Hint(Hint::Refund),
        "conversion" => Term::Hint(Hint::Conversion),
        "yours" => Term::Hint(Hint::Yours),
        "direct debit" => Term::Hint(Hint::DirectDebit),
        "replaced invoice" => Term::Reference(NumberLabel::Replaced),
        "payment reference" => Term::Reference(NumberLabel::Payment),
        "refund title" => Term::Title(Title::Refund),
        "owner" => Term::Party(Party::Owner),
        "trading as" => Term::Hint(Hint::TradingAs),
        "sign off" => Term::Hint(Hint::SignOff),
        "common words" => Term::Hint(Hint::CommonWord),
        "declined" => Term::Hint(Hint::Declined),
        "approved" => Term::Hint(Hint::Approved),
        "condition" => Term::Hint(Hint::Condition),
        "terms" => Term::Hint(Hint::Terms),
        "days" => Term::Hint(Hint::Days),
        "month end" => Term::Hint(Hint::MonthEnd),
        "withheld" => Term::Hint(Hint::Withheld),
        _ => return None,
    })
}

/// The entries for `key`, and whether a longer phrase starts with it.
pub fn look_up(key: &str) -> (&'static [LexiconEntry], bool) {
    let from = &ENTRIES[ENTRIES.partition_point(|entry| entry.key.as_str() < key)..];
    let (equal, after) = from.split_at(from.iter().take_while(|entry| entry.key == key).count());
    (equal, after.first().is_some_and(|entry| entry.key.starts_with(key)))
}

/// The label of a total that `key` is one slip of OCR away from.
pub fn nearest_total(key: &str) -> Option<&'static LexiconEntry> {
    let lengths = key.len().saturating_sub(1).max(5)..=key.len() + 1;
    static TOTALS: LazyLock<Vec<&LexiconEntry>> = LazyLock::new(|| {
        let totals =
            [AmountLabel::Grand, AmountLabel::Total, AmountLabel::Subtotal, AmountLabel::Due]
                .map(Term::Money);
        ENTRIES.iter().filter(|entry| totals.contains(&entry.term)).collect()
    });
    // One slip leaves the start or the end as it was.
    let ends = |key: &str| (key.bytes().next(), key.bytes().next_back());
    let (first, last) = ends(key);
    TOTALS.iter().copied().find(|entry| {
        lengths.contains(&entry.key.len())
            && (ends(&entry.key).0 == first || ends(&entry.key).1 == last)
            && strsim::levenshtein(&entry.key, key) == 1
    })
}

/// The entries for the known ending of a compound word: "Taxirechnung", "Hauptstraße".
pub fn ending(word: &str) -> &'static [LexiconEntry] {
    static ENDINGS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        ENTRIES
            .iter()
            .filter(|entry| entry.term == Term::Hint(Hint::Ending))
            .map(|entry| entry.key.as_str())
            .collect()
    });
    let ending =
        ENDINGS.iter().find(|ending| word.len() > ending.len() + 2 && word.ends_with(**ending));
    ending.map_or(&[], |ending| look_up(ending).0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_every_table_is_understood() {
        for (table, _) in LANGUAGES {
            for row in table.lines().filter(|row| !row.is_empty() && !row.starts_with("//")) {
                assert!(term(row.split_once(':').unwrap().0).is_some(), "{row}");
            }
        }
    }

    #[test]
    fn every_phrase_is_written_as_it_is_compared() {
        for entry in ENTRIES.iter() {
            let is_sign = matches!(entry.term, Term::Currency(_)) || entry.key.contains('#');
            let is_letters = entry.key.bytes().all(|byte| byte.is_ascii_lowercase());
            assert!(is_sign || is_letters, "{}", entry.key);
        }
    }
}
