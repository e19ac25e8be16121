//! `docket due`

use std::process::ExitCode;

use comfy_table::{Attribute, CellAlignment};
use docket_core::money::Money;

use crate::context::Context;
use crate::output::{self, cell};
use crate::report::{keep_whole, optional};

#[derive(clap::Args)]
pub struct Args {
    /// What is owed to people who paid bills with their own money
    #[arg(long)]
    people: bool,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    let owed = site.books.owed(&site.actor, args.people).await?;
    if context.json {
        owed.0.iter().for_each(output::json);
        return Ok(ExitCode::SUCCESS);
    } else if owed.0.is_empty() {
        output::note("Nothing is owed.");
        return Ok(ExitCode::SUCCESS);
    }
    let amount = |money: Money| cell(money).set_alignment(CellAlignment::Right);
    let (day, what) = if args.people { ("Date", "Vendor") } else { ("Due", "Number") };
    let mut bills = output::new_table(&[day, "Owed to", what, "Owed", "Days late", "Record"]);
    for debt in &owed.0 {
        let what = if args.people { &debt.vendor } else { &debt.number };
        let days = optional(Some(debt.days_overdue).filter(|days| *days > 0))
            .set_alignment(CellAlignment::Right);
        let owed = amount(Money::new(debt.owed, debt.currency));
        bills.add_row([
            cell(debt.due_date),
            cell(&debt.to),
            optional(what.as_ref()),
            owed,
            days,
            cell(&debt.record),
        ]);
    }
    keep_whole(&mut bills, &[0, 3, 4, 5]);
    output::table(&bills);

    let mut sums = output::new_table(&[]);
    let parts = if args.people { owed.by(|debt| debt.to.as_str()) } else { owed.by_age() };
    sums.add_rows(parts.into_iter().map(|(name, sum)| [cell(name), amount(sum)]));
    for ((), sum) in owed.by(|_| ()) {
        sums.add_row([cell("in all"), amount(sum)].map(|cell| cell.add_attribute(Attribute::Bold)));
    }
    keep_whole(&mut sums, &[1]);
    output::line("");
    output::table(&sums);
    Ok(ExitCode::SUCCESS)
}
