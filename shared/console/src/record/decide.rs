//! Taking the decision that a record's form holds.

use axum::extract::Path;
use axum::response::IntoResponse;
use docket_books::Error;
use docket_core::correction::{FieldErrors, TypedCorrection};
use docket_core::decision::{Action, Cause, DecisionRequest, Subject, Verb};
use docket_core::ids::RecordId;
use docket_core::record::{Record, Status};

use super::fields::{self, RefusedForm};
use super::{retry_words, show};
use crate::form::FormValues;
use crate::parts::{name_of, record_path};
use crate::visit::{ErrorPage, PageResult, Visit, status_of};

pub async fn act(visit: Visit, Path(id): Path<String>, form: FormValues) -> PageResult {
    let Visit { books, actor, .. } = &visit;
    let (id, revision) = (visit.record(&id).await?.id, form.parsed("revision")?);
    if form.text("action") == "retry" {
        let retried = books.retry(actor, &Subject::Record(id.clone())).await;
        return visit.report(&record_path(&id), retried.and_then(retry_words));
    }
    let seen = books.record_at(actor, &id, revision).await?;
    let seen = Record { revision, ..seen.ok_or_else(|| ErrorPage::unknown("record"))? };

    let mut draft = RefusedForm::of(&form);
    let decided = decide(&visit, &form, &seen, &draft.typed, &mut draft.errors).await;
    let now = visit.record(id.as_str()).await?;
    let done = match decided {
        Ok(done) => done,
        Err(Error::Fault(fault)) => return Err(fault.into()),
        Err(Error::Denied(denial)) => {
            draft.refusal = Some(format!("Nothing was saved. {denial}"));
            return Ok((status_of(&denial), show(&visit, &now, &draft).await?).into_response());
        }
    };

    let [was_in_review, is_in_review] =
        [&seen, &now].map(|it| matches!(it.status, Status::Review { .. }));
    let path = match RecordId::parse(form.text("next")) {
        _ if is_in_review || !was_in_review => record_path(&id),
        Some(next) => next_path(&visit, &next).await?,
        None => "/console/review".to_owned(),
    };
    let still = if is_in_review && was_in_review { " It is still in review." } else { "" };
    visit.report(&path, Ok(format!("You {done} {}.{still}", name_of(&now))))
}

/// This decision, or someone else's, may have settled the next record too.
async fn next_path(visit: &Visit, next: &RecordId) -> Result<String, ErrorPage> {
    Ok(match visit.books.record(&visit.actor, next).await?.map(|it| it.status) {
        Some(Status::Review { .. }) => record_path(next),
        _ => "/console/review".to_owned(),
    })
}

/// Returns what was done, in the past tense.
async fn decide(
    visit: &Visit,
    form: &FormValues,
    seen: &Record,
    typed: &TypedCorrection,
    errors: &mut FieldErrors,
) -> Result<&'static str, Error> {
    let Visit { books, actor, .. } = visit;
    let (verb, is_edited) = (form.text("action"), !typed.texts.is_empty());
    let action = match verb {
        "approve" if !is_edited => Action::Approve,
        "approve" | "correct" => {
            let mut typed = typed.clone();
            if verb == "approve" {
                let doubts = seen.status.doubts().iter().filter(|it| fields::of(it).is_some());
                typed.confirmed.extend(doubts.filter_map(|doubt| doubt.field));
            }
            let changes = books.correction(actor, seen, &typed).await?.map_err(|found| {
                *errors = found;
                Cause::Invalid.because("Look at the marked fields.")
            })?;
            Action::Correct { changes: changes.into() }
        }
        "same_bill" | "replace" if is_edited => {
            let advice = "You have changed some fields. Save them first, or put them back.";
            return Err(Cause::Invalid.because(advice).into());
        }
        "same_bill" => Action::SameBill { of: seen.matched(form.filled("other"))? },
        "replace" => Action::Replace { earlier: seen.matched(form.filled("other"))? },
        "reject" => Action::Reject,
        "void" => Action::Void,
        "reopen" => Action::Reopen,
        _ => return Err(Cause::Invalid.because("Choose an action.").into()),
    };
    let is_removal = matches!(action, Action::Reject | Action::Void);
    let request = DecisionRequest {
        id: form.request(visit, "decide"),
        record: seen.id.clone(),
        revision: seen.revision,
        reason: form.filled("reason").filter(|_| is_removal).map(str::to_owned),
        action,
    };
    let revision = books.decide(actor, &request).await?;
    if verb == "approve" && is_edited {
        let id = form.request(visit, "approve");
        let approval = DecisionRequest { id, revision, action: Action::Approve, ..request.clone() };
        approve_the_rest(visit, seen, &approval).await?;
    }
    Ok(request.action.past_tense())
}

/// A correction leaves the doubts that are about no field. The person approved those too, but
/// none that the correction itself has raised.
async fn approve_the_rest(
    Visit { books, actor, .. }: &Visit,
    seen: &Record,
    approval: &DecisionRequest,
) -> Result<(), Error> {
    let is_as_shown = |now: &Record| {
        now.allows(Verb::Approve)
            && now.status.doubts().iter().all(|doubt| seen.status.doubts().contains(doubt))
    };
    if books.record(actor, &seen.id).await?.is_some_and(|now| is_as_shown(&now))
        && let Err(Error::Fault(fault)) = books.decide(actor, approval).await
    {
        return Err(fault.into());
    }
    // A denial leaves it in review, where its page says so.
    Ok(())
}
