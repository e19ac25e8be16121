use docket_bank::Answers;

use crate::analyser;

#[tokio::test]
async fn a_statement_or_its_refusal_comes_back_from_the_parser() {
    let analyser = analyser();
    let read =
        async |file: String| analyser.statement(file.into(), Answers::default()).await.unwrap();
    let nested = format!("<BkToCstmrStmt>{}", "<a>".repeat(100_000));
    let refusal = read(nested).await.unwrap_err().to_string();
    assert!(refusal.contains("Line 1: the file is cut short"), "{refusal}");

    let statement = read("Date,Amount\n2026-01-05,-12.5\n".into()).await.unwrap();
    assert_eq!(statement.transactions[0].amount.to_string(), "-12.50");
}
