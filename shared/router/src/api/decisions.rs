use std::collections::BTreeMap;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use docket_api::input::read_object;
use docket_api::{Credential, Error, IdempotencyKey, Scope};
use docket_books::{Actor, Books};
use docket_core::bill::Field;
use docket_core::correction::TypedCorrection;
use docket_core::decision::{Action, DecisionRequest, Subject, Verb};
use docket_core::ids::{ContentHash, RecordId, RequestId, hashed_key};
use docket_core::record::Record;
use docket_core::summary::RecordSummary;
use docket_core::text::one_line;
use http::HeaderMap;
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::records::find;
use super::request::{Id, KeyHolder, json_bytes, reference};
use super::schemas::RecordSchema;
use super::{Api, Problem};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"action": "correct", "revision": 0, "fields": {"total": "238.00"}})))]
pub struct DecisionBody {
    /// `approve`, `correct`, `reject`, `void`, `reopen`, `same_bill`, `replace`, `split`, `join`
    /// or `retry`.
    #[schema(value_type = String)]
    action: Verb,
    /// The record's `revision`, as it was when the decision was made.
    revision: u32,
    /// For `correct`: any of `vendor`, `kind`, `number`, `date`, `due_date`, `currency`, `total`,
    /// `tax`, `category`, `iban`, `tax_by_rate`, `treatment`, `home_total`, `payer`, `project` and
    /// `memo`, as text. Null clears a field.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, Option<String>>)]
    fields: BTreeMap<String, Box<RawValue>>,
    /// For `correct`: fields that are right as they stand.
    #[serde(default)]
    confirm: Vec<String>,
    /// For `same_bill` and `replace`: the record that it matched. Needed only if it matched several.
    other: Option<String>,
    /// For `split`: each bill's pages, like `1,2-3`. By default, the bills that Docket found.
    #[schema(max_length = 1000)]
    pages: Option<String>,
    /// For `join`: the records whose pages follow this one's.
    #[serde(default)]
    with: Vec<SeenRecord>,
    /// For the trail.
    #[schema(max_length = 500)]
    reason: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SeenRecord {
    record: String,
    revision: u32,
}

/// Decide about a record
///
/// A repeat of the same body gets the first answer, with the record as it stands by then.
#[utoipa::path(
    post, path = "/v1/records/{id}/decisions", tag = "decide", params(("id" = String, Path)),
    request_body = DecisionBody,
    responses((status = 200, description = "The record after the decision.", body = RecordSchema)),
)]
pub async fn post_decision(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<RecordSummary>, Problem> {
    let (credential, reference) = (caller.with_scope(Scope::Decide)?, reference(&headers)?);
    let bytes = json_bytes(&headers, body).await?;
    let body: DecisionBody = read_object(&bytes)?.0;
    body.check_particulars()?;
    let (books, actor) = api.books_to_change(&credential).await?;
    let record = books.record_at(&actor, &RecordId::new(&id), body.revision).await?;
    let record = record.ok_or_else(|| Problem::not_found("record"))?;
    let request = request_id(&credential, reference.as_ref(), &bytes);
    match body.action(&books, &actor, &record).await? {
        Some(action) => {
            let DecisionBody { revision, reason, .. } = body;
            let request =
                DecisionRequest { id: request, record: record.id, revision, action, reason };
            books.decide(&actor, &request).await?;
        }
        None if body.action == Verb::Join => {
            let mut seen = vec![(record.id, body.revision)];
            for other in &body.with {
                seen.push((record_id("with", &other.record)?, other.revision));
            }
            books.join(&actor, &request, &seen).await?;
        }
        None => _ = books.retry(&actor, &Subject::Record(record.id)).await?,
    }
    Ok(Json(RecordSummary::of(&find(&books, &actor, &id).await?)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"amount": "100.00", "date": "2026-03-31"})))]
pub struct PaymentBody {
    /// A decimal, in the bill's currency. By default, all that is owed.
    amount: Option<String>,
    /// By default, today.
    #[schema(format = Date)]
    date: Option<String>,
}

/// Record a payment that no bank statement shows
///
/// The same body counts once. Give a second payment of that amount its own `Idempotency-Key`.
#[utoipa::path(
    post, path = "/v1/records/{id}/payments", tag = "decide", params(("id" = String, Path)),
    request_body = PaymentBody,
    responses((status = 200, description = "The record after the payment.", body = RecordSchema)),
)]
pub async fn post_payment(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<RecordSummary>, Problem> {
    let (credential, reference) = (caller.with_scope(Scope::Decide)?, reference(&headers)?);
    let bytes = json_bytes(&headers, body).await?;
    let PaymentBody { amount, date } = read_object(&bytes)?.0;
    let (books, actor) = api.books_to_change(&credential).await?;
    let request = request_id(&credential, reference.as_ref(), &bytes);
    let amount = amount.map(|text| as_json_means_it(Field::Total, text));
    books.pay(&actor, &request, &RecordId::new(&id), amount.as_deref(), date.as_deref()).await?;
    Ok(Json(RecordSummary::of(&find(&books, &actor, &id).await?)))
}

/// The body always counts, so that a reference used again cannot pass off one decision as done by
/// answering for another.
fn request_id(
    credential: &Credential,
    reference: Option<&IdempotencyKey>,
    body: &[u8],
) -> RequestId {
    let reference = reference.map_or("", IdempotencyKey::as_str);
    let key = hashed_key([&credential.id, reference, &ContentHash::of(body).to_string()]);
    RequestId::new(format!("api/{key}"))
}

pub(super) fn record_id(field: &str, text: &str) -> Result<RecordId, Error> {
    let detail = || format!("`{}` is not a record's id.", one_line(text, 40));
    RecordId::parse(text).ok_or_else(|| Error::invalid(field, detail()))
}

impl DecisionBody {
    fn check_particulars(&self) -> Result<(), Error> {
        let is_typed = !self.fields.is_empty() || !self.confirm.is_empty();
        let (field, detail) = if is_typed != (self.action == Verb::Correct) {
            ("fields", "`correct` needs `fields` or `confirm`, and no other action takes them.")
        } else if self.other.is_some() && !matches!(self.action, Verb::SameBill | Verb::Replace) {
            ("other", "Only `same_bill` and `replace` take `other`.")
        } else if self.pages.is_some() && self.action != Verb::Split {
            ("pages", "Only `split` takes `pages`.")
        } else if self.with.is_empty() == (self.action == Verb::Join) {
            ("with", "`join` needs `with`, and no other action takes it.")
        } else {
            return Ok(());
        };
        Err(Error::invalid(field, detail))
    }

    /// `None` for a retry and a join, which are no decision about one record.
    async fn action(
        &self,
        books: &Books,
        actor: &Actor,
        record: &Record,
    ) -> Result<Option<Action>, Problem> {
        let other = || record.matched(self.other.as_deref()).map_err(docket_books::Error::from);
        Ok(Some(match self.action {
            Verb::Approve => Action::Approve,
            Verb::Reject => Action::Reject,
            Verb::Void => Action::Void,
            Verb::Reopen => Action::Reopen,
            Verb::SameBill => Action::SameBill { of: other()? },
            Verb::Replace => Action::Replace { earlier: other()? },
            Verb::Correct => {
                let changes = books.correction(actor, record, &self.typed()?).await?;
                let changes = changes.map_err(|mut errors| {
                    let (field, advice) =
                        errors.pop_first().unwrap_or((Field::Total, String::new()));
                    Error::invalid(&format!("fields.{}", field.name()), advice)
                })?;
                Action::Correct { changes: Box::new(changes) }
            }
            Verb::Split => books.split_action(actor, record, self.pages.as_deref()).await?,
            Verb::Join | Verb::Retry => return Ok(None),
        }))
    }

    fn typed(&self) -> Result<TypedCorrection, Error> {
        let field = |list: &str, name: &String| {
            let unknown = format!("A record has no field `{}`.", one_line(name, 60));
            Field::named(name).ok_or_else(|| Error::invalid(list, unknown))
        };
        let mut typed = TypedCorrection::default();
        for (name, json) in &self.fields {
            // A number keeps the digits that were sent, which a float would not.
            let is_number = json.get().starts_with(|c: char| c.is_ascii_digit() || c == '-');
            let text = match serde_json::from_str::<Option<String>>(json.get()) {
                Ok(text) => text.unwrap_or_default(),
                Err(_) if is_number => json.get().to_owned(),
                Err(_) => return Err(Error::invalid("fields", "Each value is text, or null.")),
            };
            let field = field("fields", name)?;
            typed.texts.insert(field, as_json_means_it(field, text));
        }
        typed.confirmed =
            self.confirm.iter().map(|it| field("confirm", it)).collect::<Result<_, _>>()?;
        Ok(typed)
    }
}

/// In JSON `1.234` is little more than one, whatever a person in the books' locale would mean by it.
/// A fourth decimal place leaves no other reading.
fn as_json_means_it(field: Field, text: String) -> String {
    let has_thousandths = text.parse::<Decimal>().is_ok_and(|amount| amount.scale() == 3);
    if matches!(field, Field::Total | Field::Tax | Field::HomeTotal) && has_thousandths {
        text + "0"
    } else {
        text
    }
}
