//! `docket correct`

use std::process::ExitCode;

use docket_core::bill::Field;
use docket_core::correction::{CORRECTABLE, TypedCorrection};
use docket_core::decision::Action;

use super::decide::{self, decide};
use crate::context::Context;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    decision: decide::Args,
    #[command(flatten)]
    fields: FieldFlags,
}

#[derive(clap::Args)]
struct FieldFlags {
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
    /// Such as 20, or '5%: 15.00; 20%: 22.00'. With no tax given, it is worked out
    #[arg(long, value_name = "PERCENT")]
    tax_rate: Option<String>,
    /// reclaimable, not-reclaimable, reverse-charge, import, exempt or outside-scope. For one rate: '20%: reclaimable'
    #[arg(long)]
    treatment: Option<String>,
    /// What it came to in the home currency, or '' to use a rate
    #[arg(long, value_name = "AMOUNT")]
    home_total: Option<String>,
    /// Who paid it with their own money, or '' for the business
    #[arg(long, value_name = "NAME")]
    payer: Option<String>,
    /// What it was for, or '' for none
    #[arg(long)]
    project: Option<String>,
    /// A note for the ledger, or '' for none
    #[arg(long, allow_hyphen_values = true)]
    memo: Option<String>,
    /// Fields that are right as they stand, such as total,date. This clears their doubts
    #[arg(long, value_name = "FIELD", value_delimiter = ',', value_parser = field)]
    confirm: Vec<Field>,
}

pub fn flag_of(field: Field) -> String {
    if field == Field::TaxByRate { "tax-rate".to_owned() } else { field.name().replace('_', "-") }
}

fn field(name: &str) -> Result<Field, String> {
    Field::named(name)
        .ok_or_else(|| format!("the fields are {}", CORRECTABLE.map(Field::name).join(", ")))
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let typed = args.fields.typed();
    decide(context, &args.decision, async |site, record| {
        let advice = "Say what to change, such as --total 119.00. See `docket help correct`.";
        anyhow::ensure!(typed != TypedCorrection::default(), advice);
        let changes =
            site.books.correction(&site.actor, record, &typed).await?.map_err(|errors| {
                let line = |(field, advice): (Field, _)| format!("--{}: {advice}", flag_of(field));
                anyhow::anyhow!(errors.into_iter().map(line).collect::<Vec<_>>().join("\n"))
            })?;
        Ok(Action::Correct { changes: Box::new(changes) })
    })
    .await
}

impl FieldFlags {
    fn typed(self) -> TypedCorrection {
        let texts = [
            (Field::Vendor, self.vendor),
            (Field::Kind, self.kind),
            (Field::Number, self.number),
            (Field::Date, self.date),
            (Field::DueDate, self.due_date),
            (Field::Currency, self.currency),
            (Field::Total, self.total),
            (Field::Tax, self.tax),
            (Field::Category, self.category),
            (Field::Iban, self.iban),
            (Field::TaxByRate, self.tax_rate),
            (Field::Treatment, self.treatment),
            (Field::HomeTotal, self.home_total),
            (Field::Payer, self.payer),
            (Field::Project, self.project),
            (Field::Memo, self.memo),
        ];
        let texts = texts.into_iter().filter_map(|(field, text)| Some((field, text?))).collect();
        TypedCorrection { texts, confirmed: self.confirm.into_iter().collect() }
    }
}
