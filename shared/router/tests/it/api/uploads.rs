use std::sync::Arc;

use jiff::SignedDuration;
use serde_json::json;

use super::documents::{DOCUMENTS, outcome, stored};
use super::fakes::{Bucket, GAS_BILL, SMUDGED_BILL};
use super::office::Office;

const NO_KEY: &[(&str, &str)] = &[("Authorization", "")];

/// Where to put the file, as a route or as a key in the bucket, and the route that takes it in.
async fn ticket(office: &Office) -> (String, String) {
    let ticket = office.post("/v1/uploads", json!({})).await;
    let put = ticket.text("url").replace("http://docket.test", "PUT ");
    let take_in = format!("{DOCUMENTS}&upload_id={}", ticket.text("upload_id"));
    (put.replace("https://bucket.test/", ""), take_in)
}

#[tokio::test]
async fn behind_lambda_a_large_file_goes_through_a_presigned_url() {
    let office = Office::with_upload_urls("", Some(Arc::new(Bucket))).await;
    let large = format!("{GAS_BILL}{}", " ".repeat(4 << 20));
    let too_large = office.send(DOCUMENTS, &[], large.clone()).await;
    too_large.assert_problem(413, "body");
    assert!(too_large.text("detail").contains("POST /v1/uploads"));

    let (store_key, take_in) = ticket(&office).await;
    office.send(&take_in, &[], ()).await.assert_problem(422, "upload_id");
    office.store.put(&store_key, large.into());

    let other = office.bearer("other", false).await;
    office.send(&take_in, &[("Authorization", &other)], ()).await.assert_problem(422, "upload_id");
    assert_eq!(outcome(&office, &office.send(&take_in, &[], ()).await).await["outcome"], "filed");
    assert!(office.send(&take_in, &[], ()).await.is_replay());
}

#[tokio::test]
async fn a_server_takes_large_files_itself_by_either_way() {
    let office = Office::open("").await;
    let large = format!("{GAS_BILL}{}", " ".repeat(8 << 20));
    let direct = office.send(DOCUMENTS, &[], large.clone()).await;
    assert_eq!(outcome(&office, &direct).await["outcome"], "filed");

    let (put, take_in) = ticket(&office).await;
    assert_eq!(office.send(&put, NO_KEY, large).await.status, 200);
    let staged = office.send(&take_in, &[], ()).await;
    assert_eq!(outcome(&office, &staged).await["outcome"], "duplicate");

    office.sweep().await;
    office.send(&put, NO_KEY, GAS_BILL).await.assert_problem(403, "id");
    office.send("PUT /v1/uploads/upl_0", NO_KEY, GAS_BILL).await.assert_problem(403, "id");
    assert_eq!(stored(&office, "staged/"), 1);
    office.clock.advance(SignedDuration::from_hours(30 * 24));
    office.sweep().await;
    assert_eq!(stored(&office, "staged/"), 0);
}

#[tokio::test]
async fn a_server_refuses_a_second_file_and_takes_in_the_first() {
    let office = Office::open("").await;
    let (put, take_in) = ticket(&office).await;
    office.send(&put, NO_KEY, ()).await.assert_problem(422, "body");
    for _ in 0..2 {
        assert_eq!(office.send(&put, NO_KEY, GAS_BILL).await.status, 200);
        office.send(&put, NO_KEY, SMUDGED_BILL).await.assert_problem(409, "body");
        let taken_in = office.send(&take_in, &[], ()).await;
        assert_eq!(outcome(&office, &taken_in).await["outcome"], "filed");
    }
}

#[tokio::test]
async fn a_revoked_keys_url_takes_no_file_even_once_the_name_is_used_again() {
    let office = Office::open("").await;
    let ((used, take_in), (unused, _)) = (ticket(&office).await, ticket(&office).await);
    assert_eq!(office.send(&used, NO_KEY, GAS_BILL).await.status, 200);
    office.keys.revoke("script").await.unwrap();
    office.send(&unused, NO_KEY, GAS_BILL).await.assert_problem(403, "id");
    office.send(&take_in, &[], ()).await.assert_problem(401, "Authorization");

    let successor = office.bearer("script", false).await;
    office.send(&unused, NO_KEY, GAS_BILL).await.assert_problem(403, "id");
    let taken_in = office.send(&take_in, &[("Authorization", &successor)], ()).await;
    taken_in.assert_problem(422, "upload_id");
    office.sweep().await;
    assert_eq!(stored(&office, "originals/"), 0);
}

#[tokio::test]
async fn behind_lambda_a_second_file_is_refused_whenever_it_comes() {
    for comes in ["before the request", "before the worker", "afterwards"] {
        let office = Office::with_upload_urls("", Some(Arc::new(Bucket))).await;
        let (store_key, take_in) = ticket(&office).await;
        office.store.put(&store_key, GAS_BILL.into());
        let first = match comes {
            "before the request" => None,
            _ => Some(office.send(&take_in, &[], ()).await),
        };
        if comes == "afterwards" {
            office.drain().await;
        }
        office.store.put(&store_key, SMUDGED_BILL.into());
        office.send(&take_in, &[], ()).await.assert_problem(422, "upload_id");

        if let Some(first) = first {
            let expected = if comes == "afterwards" { "filed" } else { "refused" };
            assert_eq!(outcome(&office, &first).await["outcome"], expected);
        }
        assert_eq!(stored(&office, "originals/"), usize::from(comes == "afterwards"), "{comes}");
    }
}
