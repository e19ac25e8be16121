//! The supplier register.

use axum::extract::Path;
use docket_books::{SupplierChanges, SupplierHistory, SupplierView};
use docket_core::tax::Treatment;
use docket_core::text::fold;
use maud::{Markup, html};

use crate::form::FormValues;
use crate::layout::Section;
use crate::lists::paged;
use crate::parts::{self, choice, counted, empty, heading, records_table, text_field};
use crate::visit::{PageResult, Visit};

const PATH: &str = "/console/suppliers";

fn path_of(supplier: &SupplierView) -> String {
    format!("{PATH}/{}", supplier.supplier)
}

pub async fn list(visit: Visit, query: FormValues) -> PageResult {
    let mut all = visit.books.suppliers(&visit.actor).await?;
    let wanted = fold(query.text("q"));
    all.retain(|it| it.aliases.iter().chain([&it.name]).any(|name| fold(name).contains(&wanted)));
    let (shown, pager) = paged(&all, &query, PATH, &[("q", query.text("q"))]);
    let find = html! {
        form.filters role="search" {
            (text_field("Name", "q", query.text("q"), "Any")) button { "Find" }
        }
    };
    let body = html! {
        (heading("Suppliers", &format!("{}, by name.", counted(all.len(), "supplier")), find))
        div.card {
            @if shown.is_empty() {
                (empty("No such supplier", html! { "A supplier is added with its first filed bill." }))
            } @else {
                table.list {
                    thead { tr {
                        th { "Supplier" } th { "Category" } th.desk { "Tax id" } th.desk { "Accounts" }
                    } }
                    tbody { @for supplier in shown { tr data-row {
                        td.lead {
                            a href=(path_of(supplier)) { (supplier.name) }
                            small.clipped { (supplier.aliases.join(", ")) }
                        }
                        td.muted { (supplier.category.as_deref().unwrap_or("As read")) }
                        td.desk.muted { (supplier.tax_ids.join(", ")) }
                        td.desk.muted { @for account in &supplier.accounts { div { (account) } } }
                    } } }
                }
            }
        }
        (pager)
    };
    Ok(visit.page(Section::Suppliers, "Suppliers", body))
}

pub async fn page(visit: Visit, Path(id): Path<String>) -> PageResult {
    let Visit { books, actor, .. } = &visit;
    let supplier = books.supplier(actor, &id).await?;
    let SupplierHistory { bills, warnings } = books.supplier_history(actor, &supplier).await?;
    let (all, categories) = (books.suppliers(actor).await?, books.categories().await?);
    let known = [
        ("Also billed as", &supplier.aliases),
        ("At the bank", &supplier.bank_names),
        ("Tax ids", &supplier.tax_ids),
        ("Accounts", &supplier.accounts),
    ];
    let body = html! {
        (heading(&supplier.name, "Supplier", html! { a.button href=(PATH) { "All suppliers" } }))
        @for note in &warnings { p.notice.bad { (note) } }
        div.pair {
            section.card { h2 { "For its later bills" } (defaults(&supplier, &categories)) }
            section.card {
                h2 { "Known by" }
                dl.facts { @for (label, values) in known {
                    dt { (label) } dd { @if values.is_empty() { "–" } @else { (values.join(", ")) } }
                } }
                @if all.len() > 1 { (merging(&supplier, &all)) }
            }
        }
        section.card { h2 { "Latest bills" } (records_table(&bills, false)) }
    };
    Ok(visit.page(Section::Suppliers, &supplier.name, body))
}

fn defaults(supplier: &SupplierView, categories: &[String]) -> Markup {
    let named = Treatment::ALL.map(|it| (it.name(), it.name()));
    let treatments = [&[("", "As each bill shows")][..], &named].concat();
    html! {
        form.padded.stack method="post" {
            (text_field("Name", "name", &supplier.name, ""))
            label.field {
                span { "Category" }
                input name="category" list="categories" value=[&supplier.category];
            }
            (choice("Tax treatment", "treatment", supplier.treatment.map_or("", Treatment::name), &treatments))
            input type="hidden" name="shown_name" value=(supplier.name);
            input type="hidden" name="shown_category" value=[&supplier.category];
            input type="hidden" name="shown_treatment" value=[supplier.treatment.map(Treatment::name)];
            div { button.primary { "Save" } }
            (parts::categories(categories))
        }
    }
}

fn merging(supplier: &SupplierView, all: &[SupplierView]) -> Markup {
    html! {
        form.filters.padded method="post" data-confirm="Merge the two suppliers?" {
            label.field.grow {
                span { "It is the same supplier as" }
                select name="into" required {
                    option value="" { "Choose one" }
                    @for other in all.iter().filter(|it| it.supplier != supplier.supplier) {
                        option value=(other.supplier) { (other.name) }
                    }
                }
            }
            button { "Merge" }
        }
    }
}

pub async fn change(visit: Visit, Path(id): Path<String>, form: FormValues) -> PageResult {
    let Visit { books, actor, .. } = &visit;
    let before = books.supplier(actor, &id).await?;
    // A field left as it was shown must not undo what someone has changed since.
    let typed = |name: &str| {
        let (now, shown) = (form.all(name), form.all(&format!("shown_{name}")));
        now.first().filter(|_| now != shown).map(|text| (*text).to_owned())
    };
    let changes = SupplierChanges {
        name: typed("name"),
        category: typed("category"),
        treatment: typed("treatment"),
        forget_bank_name: None,
    };
    let (outcome, words) = match form.filled("into") {
        Some(into) => (books.merge_suppliers(actor, &id, into).await, "They are merged."),
        None => (books.set_supplier(actor, &id, &changes).await, "Saved."),
    };
    visit.report(&path_of(outcome.as_ref().unwrap_or(&before)), outcome.map(|_| words.into()))
}
