use docket_bank::Answers;

use crate::analyser;

#[tokio::test]
async fn a_statement_is_read_in_the_parser_and_one_that_kills_it_is_refused() {
    let analyser = analyser();
    let read =
        async |file: String| analyser.statement(file.into(), Answers::default()).await.unwrap();
    let nested = format!("<BkToCstmrStmt>{}", "<a>".repeat(2_000_000));
    let refusal = read(nested).await.unwrap_err().to_string();
    assert!(refusal.contains("nest too deeply"), "{refusal}");

    let statement = read("Date,Amount\n2026-01-05,-12.5\n".into()).await.unwrap();
    assert_eq!(statement.transactions[0].amount.to_string(), "-12.50");
}
