//! Every bill here is made up.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod cases;
mod deductions;
mod doubts;
mod einvoices;
mod facts;
mod forwards;
mod inboxes;
mod invoices;
mod layouts;
mod models;
mod national;
mod pdfs;
mod properties;
mod receipts;
mod safeguards;
mod stacks;
mod support;
mod tills;
mod vendors;
mod vetoes;
mod witnesses;
