//! The OpenAPI document. Routes declare their own answers, and the shared ones are added here.

use serde_json::{Value, json};
use utoipa::OpenApi;

use super::problem::{PROBLEM_JSON, Problem};
use super::{bank, claims, decisions, documents, events, notifications, records, runs, suppliers};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Docket",
        description = "Records, the bank, documents, events, notifications and claims. Each tag is the scope that a key needs."
    ),
    components(schemas(Problem)),
    paths(
        events::post_event,
        notifications::list_notifications,
        notifications::get_notification,
        notifications::mark_read,
        notifications::retry_channels,
        runs::list_runs,
        runs::get_run,
        runs::retry_run,
        documents::post_document,
        documents::get_document,
        documents::create_upload,
        records::list_records,
        records::get_record,
        records::get_file,
        decisions::post_decision,
        decisions::post_payment,
        bank::post_import,
        bank::get_import,
        bank::list_transactions,
        bank::post_transaction_decision,
        suppliers::list_suppliers,
        claims::take_claim,
        claims::list_claims,
        claims::get_claim,
        claims::renew_claim,
        claims::complete_claim,
        claims::release_claim,
    )
)]
struct Routes;

pub fn document() -> Value {
    let mut document = json!(Routes::openapi());
    document["security"] = json!([{ "key": [] }]);
    document["components"]["securitySchemes"] =
        json!({ "key": { "type": "http", "scheme": "bearer" } });
    for (path, item) in document["paths"].as_object_mut().into_iter().flatten() {
        for (_, operation) in item.as_object_mut().into_iter().flatten() {
            if matches!(path.as_str(), "/v1/events" | "/v1/documents") {
                add_references(operation);
            }
            if path.starts_with("/v1/records/") && operation.get("requestBody").is_some() {
                add_reference_headers(operation);
            }
            if path.contains("{id}") {
                operation["parameters"][0]["schema"]["pattern"] = json!("^[A-Za-z0-9_]{1,64}$");
            }
            add_problems(path, operation);
        }
    }
    require_one_of(&mut document, "EventBody", &["message", "event"]);
    require_one_of(&mut document, "ClaimBody", &["id", "correlation_id", "content"]);
    // A staged file comes with no body.
    document["paths"]["/v1/documents"]["post"]["requestBody"]["required"] = json!(false);
    add_links(&mut document);
    // The order of keys must not depend on which features of serde_json a build has.
    document.sort_all_objects();
    document
}

fn require_one_of(document: &mut Value, schema: &str, fields: &[&str]) {
    let given = |field: &&str| {
        let value = json!({ "not": { "enum": [null, ""] } });
        json!({ "required": [field], "properties": { *field: value } })
    };
    document["components"]["schemas"][schema]["anyOf"] = fields.iter().map(given).collect();
}

/// Which answer supplies which id, for clients and for stateful testing.
fn add_links(document: &mut Value) {
    let links = [
        ("/v1/events", "202", "notification_id", &["get_notification", "mark_read"][..]),
        ("/v1/documents", "202", "document_id", &["get_document"]),
        ("/v1/claims", "201", "claim_id", &["renew_claim", "complete_claim", "release_claim"]),
    ];
    for (path, status, id, operations) in links {
        for operation in operations {
            let link =
                &mut document["paths"][path]["post"]["responses"][status]["links"][operation];
            link["operationId"] = json!(operation);
            link["parameters"]["id"] = json!(format!("$response.body#/{id}"));
            if id == "claim_id" {
                link["requestBody"]["token"] = json!("$response.body#/token");
            }
        }
    }
}

fn add_problems(path: &str, operation: &mut Value) {
    let has_body = operation.get("requestBody").is_some();
    let has_id = path.contains("{id}");
    let has_query = !has_id && operation.get("parameters").is_some();
    let problems = [
        ("400", true, "The body or a header cannot be read, or a query parameter is unknown."),
        ("401", true, "The key is missing, wrong or revoked."),
        ("403", true, "The key lacks this route's scope."),
        ("404", has_id, "Nothing that this key may see has this id."),
        (
            "409",
            ["/decisions", "/payments", "/imports"].iter().any(|it| path.ends_with(it)),
            "It has changed, or does not allow this action.",
        ),
        ("413", has_body, "The body is too large."),
        ("415", has_body, "The body has an encoding that this route does not take."),
        ("422", has_body || has_query, "The named field breaks a rule."),
        ("503", true, "Docket could not finish. Send the same request again."),
    ];
    for (status, _, description) in problems.into_iter().filter(|(_, applies, _)| *applies) {
        operation["responses"][status] = json!({
            "description": description,
            "content": { PROBLEM_JSON: { "schema": { "$ref": "#/components/schemas/Problem" } } },
        });
    }
}

fn add_reference_headers(operation: &mut Value) {
    let header = |name: &str, description: &str| {
        let schema = json!({ "type": "string", "minLength": 1 });
        json!({ "name": name, "in": "header", "description": description, "schema": schema })
    };
    let mut parameters = operation["parameters"].as_array().cloned().unwrap_or_default();
    parameters.extend([
        header(
            "Idempotency-Key",
            "Up to 255 characters, bare or quoted. Without it, the body names the request.",
        ),
        header("X-Idempotency-Key", "Used if `Idempotency-Key` is absent."),
        header("webhook-id", "Used if both of those are absent."),
    ]);
    operation["parameters"] = parameters.into();
}

fn add_references(operation: &mut Value) {
    add_reference_headers(operation);
    let flag = |text: &str| json!({ "description": text, "schema": { "type": "boolean" } });
    operation["responses"]["202"]["headers"] = json!({
        "Idempotent-Replayed": flag("Present if this is the stored answer to an earlier request."),
        "Idempotent-Body-Mismatch": flag("Present if the reference was first used with another body."),
    });
}

#[cfg(test)]
mod tests {
    use docket_core::summary::{RecordSummary, Summary};

    use super::*;

    #[test]
    fn the_summarys_schema_has_the_summarys_fields() {
        let names = |it: &Value| Vec::from_iter(it.as_object().unwrap().keys().cloned());
        let mut summary = json!(Summary::default());
        summary.sort_all_objects();
        assert_eq!(
            names(&document()["components"]["schemas"]["Summary"]["properties"]),
            names(&summary)
        );
        let record = &document()["components"]["schemas"]["Record"]["allOf"][1]["properties"];
        let mut described = [names(&summary), names(record)].concat();
        let mut given = names(&json!(RecordSummary::new(Summary::default(), None)));
        described.sort();
        given.sort();
        assert_eq!(described, given);
    }

    #[test]
    fn the_published_document_is_the_generated_one() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/openapi.json");
        let generated = format!("{:#}\n", document());
        if std::env::var_os("UPDATE_OPENAPI").is_some() {
            std::fs::write(path, &generated).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == generated, "run `make openapi`");
    }
}
