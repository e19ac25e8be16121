//! `docket suppliers`

use std::process::ExitCode;

use clap::Subcommand;
use docket_books::{SupplierChanges, SupplierView};
use docket_core::summary::Summary;
use serde::Serialize;

use super::list;
use crate::context::Context;
use crate::output::{self, cell};
use crate::report::{keep_whole, optional};

#[derive(clap::Args)]
#[command(
    after_help = "A SUPPLIER is its name, its tax id, its id, or the id of one of its records."
)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List the suppliers (the default)
    List,
    /// Show a supplier's names, accounts, defaults and latest bills
    Show { supplier: String },
    /// Make one supplier part of another. No bill changes
    Merge {
        supplier: String,
        #[arg(required_unless_present = "undo")]
        into: Option<String>,
        /// Make it a supplier of its own again
        #[arg(long, conflicts_with = "into")]
        undo: bool,
    },
    /// Set a supplier's name, or the defaults for its later bills
    Set {
        supplier: String,
        #[command(flatten)]
        changes: Changes,
    },
}

#[derive(clap::Args)]
#[group(required = true)]
struct Changes {
    /// As exports are to name it
    #[arg(long)]
    name: Option<String>,
    /// Or '' for none
    #[arg(long)]
    category: Option<String>,
    /// Such as not-reclaimable or reverse-charge, or '' for none
    #[arg(long)]
    treatment: Option<String>,
    /// One of the names that matches have taught, which is not this supplier's
    #[arg(long, value_name = "NAME")]
    forget_bank_name: Option<String>,
}

#[derive(Serialize)]
struct SupplierOutput<'a> {
    #[serde(flatten)]
    supplier: &'a SupplierView,
    bills: &'a [Summary],
    notes: &'a [String],
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    let (books, actor) = (&site.books, &site.actor);
    let supplier = match args.command.unwrap_or(Command::List) {
        Command::List => {
            print_all(context, &books.suppliers(actor).await?);
            return Ok(ExitCode::SUCCESS);
        }
        Command::Show { supplier } => books.supplier(actor, &supplier).await?,
        Command::Merge { supplier, into: Some(into), .. } => {
            books.merge_suppliers(actor, &supplier, &into).await?
        }
        Command::Merge { supplier, .. } => books.unmerge_supplier(actor, &supplier).await?,
        Command::Set {
            supplier,
            changes: Changes { name, category, treatment, forget_bank_name },
        } => {
            books
                .set_supplier(
                    actor,
                    &supplier,
                    &SupplierChanges { name, category, treatment, forget_bank_name },
                )
                .await?
        }
    };
    let history = books.supplier_history(actor, &supplier).await?;
    let bills: Vec<_> = history.bills.iter().map(Summary::of_record).collect();
    let notes = history.warnings;
    if context.json {
        output::json(&SupplierOutput { supplier: &supplier, bills: &bills, notes: &notes });
    } else {
        print_one(&supplier, &bills);
        notes.iter().for_each(output::note);
    }
    Ok(ExitCode::SUCCESS)
}

fn print_all(context: &Context, suppliers: &[SupplierView]) {
    if context.json {
        return suppliers.iter().for_each(output::json);
    } else if suppliers.is_empty() {
        return output::note("There are no suppliers. Filing a bill makes one.");
    }
    let mut table = output::new_table(&["Supplier", "Tax id", "Category", "Also known as"]);
    for it in suppliers {
        table.add_row([
            cell(&it.name),
            cell(it.tax_ids.join(", ")),
            optional(it.category.as_ref()),
            cell(it.aliases.join("; ")),
        ]);
    }
    keep_whole(&mut table, &[]);
    output::table(&table);
}

fn print_one(supplier: &SupplierView, bills: &[Summary]) {
    let facts = [
        ("Supplier", supplier.name.clone()),
        ("Id", supplier.supplier.to_string()),
        ("Also known as", supplier.aliases.join("; ")),
        ("At the bank", supplier.bank_names.join("; ")),
        ("Tax id", supplier.tax_ids.join(", ")),
        ("Accounts", supplier.accounts.join("; ")),
        ("Category", supplier.category.clone().unwrap_or_default()),
        ("Treatment", supplier.treatment.map_or("", |it| it.name()).to_owned()),
    ];
    let mut table = output::new_table(&[]);
    table.add_rows(
        facts.into_iter().filter(|(_, it)| !it.is_empty()).map(|(name, it)| [cell(name), cell(it)]),
    );
    keep_whole(&mut table, &[0]);
    output::table(&table);
    output::line("");
    list::print(bills);
}
