//! The Swiss QR-bill and the EPC QR code, which tell a banking app whom to pay and how much.

use docket_core::bill::{Bill, FIELD_CHARS_MAX, Field};
use docket_core::money::{AMOUNT_MAX, Currency, in_minor_units};
use docket_core::names::{Likeness, likeness, vendors_clearly_differ};
use docket_core::reading::{Doubt, DoubtKind, Reading, Verdict};
use docket_core::text::one_line;
use iban::{Iban, IbanLike};
use jiff::civil::Date;
use rust_decimal::{Decimal, dec};
use serde::{Deserialize, Serialize};

use super::shows_iban;
use crate::Text;
use crate::validate::spell;

const SOURCE: &str = "qr";
/// Swiss francs are paid to the nearest five centimes.
const ROUNDING_MAX: Decimal = dec!(0.025);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PaymentCode {
    pub payee: Option<String>,
    pub iban: String,
    /// The page shows the same account in print.
    pub is_iban_printed: bool,
    pub currency: Currency,
    pub amount: Option<Decimal>,
    pub reference: Option<String>,
    pub number: Option<String>,
    pub date: Option<Date>,
}

impl PaymentCode {
    /// `None` for any other code, such as a link. `text` is that of the file that holds it.
    pub fn parse(code: &str, text: &Text) -> Option<Self> {
        let lines: Vec<_> = code.lines().map(|line| one_line(line, FIELD_CHARS_MAX)).collect();
        let line = |at: usize| lines.get(at).map(String::as_str).filter(|line| !line.is_empty());
        let (iban, currency, amount, reference, billing) = match line(0)? {
            "SPC" => (line(3)?, line(19)?, line(18), line(28), line(31)),
            "BCD" => {
                let money = line(7).map_or(Some(("EUR", "")), |money| money.split_at_checked(3))?;
                (line(6)?, money.0, Some(money.1), line(9).or(line(10)), None)
            }
            _ => return None,
        };
        let iban = iban.replace(' ', "").parse::<Iban>().ok()?.electronic_str().to_owned();
        let currency = currency.parse().ok()?;
        let amount = amount.filter(|it| it.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.')));
        let amount = amount.and_then(|amount| amount.parse::<Decimal>().ok());
        let amount = amount.filter(|amount| !amount.is_zero() && *amount <= AMOUNT_MAX);
        let date = |digits: String| format!("20{}", digits.get(..6)?).parse().ok();
        Some(Self {
            payee: line(5).filter(|it| !it.contains(char::REPLACEMENT_CHARACTER)).map(Into::into),
            is_iban_printed: shows_iban(text, &iban),
            iban,
            currency,
            amount: amount.map(|amount| in_minor_units(amount, Some(currency))),
            reference: reference.map(Into::into),
            number: billing.and_then(|billing| billing_field(billing, "10")),
            date: billing.and_then(|billing| billing_field(billing, "11")).and_then(date),
        })
    }
}

/// From Swico's `//S1/10/number/11/date`, in which a value's own slash is written `\/`.
fn billing_field(billing: &str, tag: &str) -> Option<String> {
    let fields = billing.strip_prefix("//S1/")?.replace("\\/", "\n");
    let fields: Vec<_> = fields.split('/').collect();
    let pair = fields.chunks_exact(2).find(|pair| pair[0] == tag && !pair[1].is_empty())?;
    Some(pair[1].replace('\n', "/"))
}

/// Fills the reading's gaps from a file's codes, and doubts what they contradict.
pub fn check_with_codes(reading: &mut Reading, codes: &[PaymentCode]) {
    // A bill may offer a code for each currency, or for each instalment.
    let bill = &reading.bill;
    let best = codes.iter().min_by_key(|code| {
        (Some(code.currency) != bill.currency, !code.amount.is_some_and(|it| is_owed(it, bill)))
    });
    let Some(code) = best else { return };
    let alike = codes.iter().filter(|other| other.currency == code.currency);
    let amounts: Vec<Decimal> = alike.filter_map(|code| code.amount).collect();
    match &reading.verdict {
        Verdict::Bill => {}
        Verdict::NotABill { reason } if code.amount.is_some() => {
            let text = format!("{reason} But its QR code asks for a payment.");
            reading.doubts.push(Doubt::new(DoubtKind::Ambiguous, text));
            reading.verdict = Verdict::Bill;
        }
        Verdict::NotABill { .. } | Verdict::Refused { .. } => return,
    }
    // Two witnesses that fail differently agree.
    let names = reading.bill.vendor.as_ref().zip(code.payee.as_ref());
    if names.is_some_and(|(read, payee)| likeness(read, payee) == Likeness::Same) {
        reading.doubts.retain(|it| !(it.yields_to_history() && it.field == Some(Field::Vendor)));
    }
    let is_vendor_doubted = reading.doubts.iter().any(|doubt| doubt.field == Some(Field::Vendor));
    for (field, said) in contradictions(&reading.bill, code, &amounts).into_iter().flatten() {
        let text = format!("The payment's QR code says {said}.");
        reading.doubts.push(Doubt::new(DoubtKind::Contradicted, text).about(field));
    }

    let bill = &mut reading.bill;
    // The money goes where the code says, so that is the account to compare with earlier bills'.
    bill.iban.take_if(|iban| *iban != code.iban);
    // The doubt stays, but the reviewer starts from the likelier name.
    bill.vendor.take_if(|_| is_vendor_doubted && code.payee.is_some());
    let filled = [
        (Field::Vendor, fill(&mut bill.vendor, code.payee.clone())),
        (Field::Iban, fill(&mut bill.iban, Some(code.iban.clone()))),
        (Field::Currency, fill(&mut bill.currency, Some(code.currency))),
        (Field::Total, fill(&mut bill.total, code.amount.filter(|_| amounts.len() == 1))),
        (Field::PaymentReference, fill(&mut bill.payment_reference, code.reference.clone())),
        (Field::Number, fill(&mut bill.number, code.number.clone())),
        (Field::Date, fill(&mut bill.date, code.date)),
    ];
    for (field, _) in filled.into_iter().filter(|(_, is_filled)| *is_filled) {
        reading.sources.insert(field, SOURCE.to_owned());
        reading
            .doubts
            .retain(|doubt| (doubt.kind, doubt.field) != (DoubtKind::Missing, Some(field)));
    }
}

fn fill<T>(field: &mut Option<T>, value: Option<T>) -> bool {
    let is_filled = field.is_none() && value.is_some();
    *field = field.take().or(value);
    is_filled
}

fn is_owed(amount: Decimal, bill: &Bill) -> bool {
    let after_deposit = bill.total.zip(bill.prepaid).map(|(total, prepaid)| total - prepaid);
    let owed = [bill.total, bill.balance_due, after_deposit];
    owed.into_iter().flatten().any(|owed| (owed - amount).abs() <= ROUNDING_MAX)
}

fn contradictions(
    bill: &Bill,
    code: &PaymentCode,
    amounts: &[Decimal],
) -> [Option<(Field, String)>; 5] {
    let are_instalments = is_owed(amounts.iter().sum(), bill);
    let amount = code.amount.zip(bill.total).filter(|it| !is_owed(it.0, bill) && !are_instalments);
    let currency = bill.currency.filter(|currency| *currency != code.currency);
    let names: Vec<_> = bill.vendor.iter().chain(&bill.trading_name).collect();
    let payee = code.payee.as_ref().zip(names.first());
    let payee = payee.filter(|it| names.iter().all(|name| vendors_clearly_differ(it.0, name)));
    let iban = bill.iban.as_ref().filter(|iban| **iban != code.iban && !code.is_iban_printed);
    let date = code.date.zip(bill.date).filter(|(coded, read)| coded != read);
    [
        amount.map(|(coded, total)| (Field::Total, format!("{coded}, but the total is {total}"))),
        currency.map(|read| (Field::Currency, format!("{}, not {read}", code.currency))),
        payee.map(|(payee, vendor)| (Field::Vendor, format!("to pay {payee}, not {vendor}"))),
        iban.map(|read| (Field::Iban, format!("to pay into {}, not {read}", code.iban))),
        date.map(|(coded, read)| (Field::Date, format!("{}, not {}", spell(coded), spell(read)))),
    ]
}
