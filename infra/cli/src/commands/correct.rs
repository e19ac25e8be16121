//! `docket correct`

use std::process::ExitCode;

use anyhow::Context as _;
use docket_core::bill::Bill;
use docket_core::decision::{Action, Correction};
use docket_core::typed::{self, Locale, Mistyped};
use iban::IbanLike as _;
use jiff::civil::Date;

use super::decide::{self, decide};
use crate::context::Context;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    decision: decide::Args,
    #[command(flatten)]
    fields: Fields,
}

#[derive(clap::Args, Default)]
struct Fields {
    /// The vendor's name, which also applies to their later bills
    #[arg(long, allow_hyphen_values = true)]
    vendor: Option<String>,
    /// invoice, receipt or credit_note
    #[arg(long)]
    kind: Option<String>,
    /// The bill's number, or '' for none
    #[arg(long, allow_hyphen_values = true)]
    number: Option<String>,
    /// Such as 2026-03-04 or '4 March 2026'
    #[arg(long)]
    date: Option<String>,
    /// When it must be paid, or '' for never
    #[arg(long, alias = "due", value_name = "DATE")]
    due_date: Option<String>,
    /// Such as EUR
    #[arg(long)]
    currency: Option<String>,
    /// With tax, such as 1190.00 or '1.190,00 €'
    #[arg(long, allow_hyphen_values = true, value_name = "AMOUNT")]
    total: Option<String>,
    /// All tax together, or '' for none
    #[arg(long, allow_hyphen_values = true, value_name = "AMOUNT")]
    tax: Option<String>,
    /// The category, which also applies to the vendor's later bills
    #[arg(long)]
    category: Option<String>,
    /// The vendor's account, or '' for none
    #[arg(long)]
    iban: Option<String>,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    decide(context, &args.decision, |books, record| {
        let changes = args.fields.correction(&record.bill, books.today(), books.settings.locale)?;
        let advice = "Say what to change, such as --total 119.00. See `docket help correct`.";
        anyhow::ensure!(changes != Correction::default(), advice);
        Ok(Action::Correct { changes: Box::new(changes) })
    })
    .await
}

impl Fields {
    fn correction(&self, old: &Bill, today: Date, locale: Locale) -> anyhow::Result<Correction> {
        let date = read("date", &self.date, |text| typed::date(text, today, locale))?;
        let issued = date.or(old.date).unwrap_or(today);
        let named = read("currency", &self.currency, |text| typed::currency(text, locale))?;
        let total = read("total", &self.total, |text| match named {
            Some(_) => Ok((typed::amount(text, named, locale)?, named)),
            None => typed::money(text, old.currency, locale),
        })?;
        let currency = named.or(total.and_then(|(_, currency)| currency));
        let text = |text: &str| Ok(text.to_owned());
        let vendor = |name: &str| match name.trim() {
            "" => Err(Mistyped("A bill needs a vendor. Give a name.".to_owned())),
            name => text(name),
        };
        let changes = Correction {
            kind: read("kind", &self.kind, typed::kind)?,
            vendor: read("vendor", &self.vendor, vendor)?,
            date,
            currency,
            total: total.map(|(amount, _)| amount),
            number: clearable("number", &self.number, text)?,
            due_date: clearable("due-date", &self.due_date, |text| {
                typed::due_date(text, issued, today, locale)
            })?,
            tax: clearable("tax", &self.tax, |text| {
                typed::amount(text, currency.or(old.currency), locale)
            })?,
            category: clearable("category", &self.category, text)?,
            iban: clearable("iban", &self.iban, iban)?,
        };
        check_tax(&changes, old)?;
        Ok(changes)
    }
}

/// A filed account becomes the vendor's known one, so a slip must not get that far.
fn iban(text: &str) -> Result<String, Mistyped> {
    let compact: String = text.chars().filter(char::is_ascii_alphanumeric).collect();
    let checked = compact.to_uppercase().parse::<iban::BaseIban>();
    let advice = "That IBAN fails its check digits. Look for a typing slip.";
    checked.map(|iban| iban.electronic_str().to_owned()).map_err(|_| Mistyped(advice.to_owned()))
}

fn check_tax(changes: &Correction, old: &Bill) -> anyhow::Result<()> {
    if let (Some(total), Some(tax)) = (changes.total.or(old.total), changes.tax.unwrap_or(old.tax))
    {
        anyhow::ensure!(
            tax.abs() <= total.abs(),
            "The tax, {tax}, is more than the total, {total}, which includes it. \
             Correct --tax or --total, or clear the tax with --tax ''."
        );
    }
    Ok(())
}

fn read<T>(
    flag: &str,
    text: &Option<String>,
    parse: impl Fn(&str) -> Result<T, Mistyped>,
) -> anyhow::Result<Option<T>> {
    text.as_deref().map(parse).transpose().with_context(|| format!("--{flag}"))
}

fn clearable<T>(
    flag: &str,
    text: &Option<String>,
    parse: impl Fn(&str) -> Result<T, Mistyped>,
) -> anyhow::Result<Option<Option<T>>> {
    read(flag, text, |text| (!text.trim().is_empty()).then(|| parse(text)).transpose())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn correction(fields: Fields) -> anyhow::Result<Correction> {
        let old = Bill { currency: "USD".parse().ok(), ..Bill::default() };
        fields.correction(&old, jiff::civil::date(2026, 4, 1), Locale::default())
    }

    #[test]
    fn a_total_brings_its_currency_and_an_empty_value_clears() {
        let (total, number) = (Some("1.190,00 €".into()), Some(String::new()));
        let changes = correction(Fields { total, number, ..Fields::default() }).unwrap();
        let (currency, total) = ("EUR".parse().ok(), "1190".parse().ok());
        assert_eq!(
            changes,
            Correction { currency, total, number: Some(None), ..Correction::default() }
        );
    }

    #[test]
    fn an_iban_must_pass_its_check_digits() {
        let typed =
            |iban: &str| correction(Fields { iban: Some(iban.into()), ..Fields::default() });
        let sound = typed("de89-3704-0044-0532-0130-00").unwrap();
        assert_eq!(sound.iban, Some(Some("DE89370400440532013000".into())));
        assert_eq!(typed("").unwrap().iban, Some(None));
        for slip in ["DE89370400440532013001", "nonsense"] {
            assert!(format!("{:#}", typed(slip).unwrap_err()).starts_with("--iban: "));
        }
    }

    #[test]
    fn the_tax_cannot_exceed_the_total_that_includes_it() {
        let old = Bill { total: Some(119.into()), tax: Some(19.into()), ..Bill::default() };
        let is_taken = |total: Option<&str>, tax: Option<&str>| {
            let (total, tax) = (total.map(Into::into), tax.map(Into::into));
            let fields = Fields { total, tax, ..Fields::default() };
            fields.correction(&old, jiff::civil::date(2026, 4, 1), Locale::default()).is_ok()
        };
        assert!(!is_taken(None, Some("1900")) && !is_taken(Some("11.90"), None));
        assert!(is_taken(Some("11.90"), Some("1.90")) && is_taken(Some("11.90"), Some("")));
        assert!(is_taken(Some("-119"), None));
    }

    #[test]
    fn an_ambiguous_date_is_refused_under_its_flag() {
        let fields = Fields { date: Some("01/02/2026".into()), ..Fields::default() };
        assert!(format!("{:#}", correction(fields).unwrap_err()).starts_with("--date: "));
    }
}
