//! Descriptions of the bodies that other crates define. Tests compare each with its original.

use utoipa::ToSchema;

#[derive(ToSchema)]
#[schema(as = File, value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct FileSchema(Vec<u8>);

#[derive(ToSchema)]
#[schema(as = Form)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct FormSchema {
    #[schema(value_type = String, format = Binary)]
    file: Vec<u8>,
    name: Option<String>,
    memo: Option<String>,
}

/// The line that `docket file --json` prints. Whatever is unknown is null.
#[derive(ToSchema)]
#[schema(as = Summary)]
#[expect(dead_code, reason = "it describes the core's `Summary`, and a test compares the two")]
struct SummarySchema {
    file: String,
    /// `filed`, `duplicate`, `review`, `ignored`, `refused` or `failed`.
    outcome: Option<String>,
    record: Option<String>,
    kind: Option<String>,
    vendor: Option<String>,
    number: Option<String>,
    #[schema(format = Date)]
    date: Option<String>,
    currency: Option<String>,
    /// A decimal.
    total: Option<String>,
    tax: Option<String>,
    doubts: Vec<String>,
    #[schema(format = Date)]
    due_date: Option<String>,
    category: Option<String>,
    status: Option<String>,
    /// Why it was not filed, or what it matched.
    reason: Option<String>,
    delivery: Option<String>,
    supplier: Option<String>,
    supplier_name: Option<String>,
    /// `unpaid`, `part_paid` or `paid`. Null unless it is booked.
    payment: Option<String>,
    owed: Option<String>,
    #[schema(format = Date)]
    paid_on: Option<String>,
    reclaimable_tax: Option<String>,
    import_tax: Option<String>,
    /// Its parts by rate, each with `percent`, `net`, `tax`, `treatment` and `lacks_evidence`.
    #[schema(value_type = Vec<Object>)]
    tax_lines: Vec<()>,
    home_total: Option<String>,
    home_tax: Option<String>,
    home_currency: Option<String>,
    #[schema(format = Date)]
    booked_on: Option<String>,
    payer: Option<String>,
    project: Option<String>,
    notes: Vec<String>,
}

#[derive(ToSchema)]
#[schema(as = Document)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct DocumentSchema {
    document_id: String,
    finished: bool,
    #[serde(flatten)]
    summary: SummarySchema,
    /// The files in an email or an archive, at any depth, each with its own outcome.
    parts: Vec<SummarySchema>,
}

#[derive(ToSchema)]
#[schema(as = Record)]
#[expect(
    dead_code,
    reason = "it describes the core's `RecordSummary`, and a test compares the two"
)]
pub struct RecordSchema {
    #[serde(flatten)]
    summary: SummarySchema,
    /// What a decision must name.
    revision: u32,
    /// What this key may do about it now.
    actions: Vec<String>,
    /// The fields that a doubt names.
    doubted: Vec<String>,
    /// The records that it may be a near duplicate of.
    matches: Vec<String>,
    iban: Option<String>,
    memo: Option<String>,
    submitted_by: String,
    /// The path of the filed copy, within the books.
    copy: Option<String>,
    link: Option<String>,
    /// Each with its `proof`, `date`, what it `settles`, what was `charged`, and `by` whom.
    #[schema(value_type = Vec<Object>)]
    payments: Vec<()>,
    /// The rate behind `home_total`, with its date and source.
    #[schema(value_type = Option<Object>)]
    conversion: Option<()>,
    /// It is in a closed period.
    closed: bool,
}

#[derive(ToSchema)]
#[schema(as = Import)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct ImportSchema {
    import: String,
    file: String,
    account: String,
    #[schema(format = DateTime)]
    at: Option<String>,
    /// `importing`, `imported`, `open`, `refused`, `undoing` or `undone`.
    status: String,
    transactions: usize,
    /// How many of them no other statement shows.
    new: usize,
    /// How many the bank has not booked yet. They are left out.
    pending: usize,
    period: Option<String>,
    /// Why it was refused, or what its balances give cause to doubt.
    reason: Option<String>,
    /// While it is `open`. Send the file again, with the answers in the query.
    questions: Vec<String>,
}

#[derive(ToSchema)]
#[schema(as = Transaction)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct TransactionSchema {
    transaction: String,
    account: String,
    row: usize,
    #[schema(format = Date)]
    date: String,
    /// A decimal. Money out is negative.
    amount: String,
    currency: String,
    description: String,
    /// `matched`, `suggested`, `missing` or `no_document`.
    status: String,
    /// What it pays, each with `record`, `vendor`, `number` and `amount`.
    #[schema(value_type = Vec<Object>)]
    bills: Vec<()>,
    /// The bills of the likeliest explanation.
    #[schema(value_type = Vec<Object>)]
    suggested: Vec<()>,
    /// Every explanation that it may have, each with `bills` and `reason`.
    #[schema(value_type = Vec<Object>)]
    alternatives: Vec<()>,
    /// Why it was linked, or why it needs no document.
    reason: Option<String>,
    /// Null where Docket did that unaided.
    by: Option<String>,
}

#[derive(ToSchema)]
#[schema(as = Supplier)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct SupplierSchema {
    supplier: String,
    name: String,
    /// Its other names on bills.
    aliases: Vec<String>,
    /// Its names on bank statements.
    bank_names: Vec<String>,
    tax_ids: Vec<String>,
    /// Every account that a bill has been filed with.
    accounts: Vec<String>,
    category: Option<String>,
    treatment: Option<String>,
}
