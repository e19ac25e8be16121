use docket_core::bill::Bill;
use docket_core::record::{Record, Status};

use crate::office::{Office, bill};

async fn search(office: &Office, words: &str) -> Vec<Record> {
    let (books, clerk) = office.open(&[]).await;
    books.search(&clerk, &books.filter(words, &[]).expect("a filter")).await.expect("a journal")
}

fn vendors(records: &[Record]) -> String {
    records.iter().filter_map(|record| record.bill.vendor.as_deref()).collect::<Vec<_>>().join("; ")
}

#[tokio::test]
async fn free_words_find_what_a_person_means() {
    let office = Office::new();
    let (number, category) = (Some("INV-0042".into()), Some("Utilities".into()));
    office.file(Bill { number, category, ..bill("Acme Gas", "2026-03-04", "119.00 EUR") }).await;
    office.file(bill("Müller & Söhne", "2026-03-09", "1234.50 EUR")).await;
    office.file(bill("May & Co", "2026-02-11", "-119.00 USD")).await;
    office.set_aside(bill("Mars Café", "2026-04-01", "42.00 EUR")).await;
    office.add(bill("<!channel>", "2025-03-01", "5.00 EUR"), Status::Voided).await;

    for (query, found) in [
        ("", "<!channel>; May & Co; Acme Gas; Müller & Söhne; Mars Café"),
        ("ACME gas", "Acme Gas"),
        ("muller", "Müller & Söhne"),
        ("mueller soehne", "Müller & Söhne"),
        ("inv0042", "Acme Gas"),
        ("42", "Acme Gas; Mars Café"),
        ("119", "May & Co; Acme Gas"),
        ("€119", "Acme Gas"),
        ("119,00 usd", "May & Co"),
        ("1.234,50", "Müller & Söhne"),
        (">1,200", "Müller & Söhne"),
        ("1.200..2.000", "Müller & Söhne"),
        (">119", "Müller & Söhne"),
        ("amount:40..119 currency:eur", "Acme Gas; Mars Café"),
        ("march", "Acme Gas; Müller & Söhne"),
        ("März 2025", "<!channel>"),
        ("last month utilities", "Acme Gas"),
        ("2026-02", "May & Co"),
        ("2025", "<!channel>"),
        ("9.3.26", "Müller & Söhne"),
        ("mars", "Mars Café"),
        ("“May”", "May & Co"),
        ("Vendor: \"may & co\"", "May & Co"),
        ("status:open,void", "<!channel>; Mars Café"),
        ("review", "Mars Café"),
        ("<!channel>", "<!channel>"),
        ("category:travel", ""),
        ("?", ""),
    ] {
        assert_eq!(vendors(&search(&office, query).await), found, "{query}");
    }
}

#[tokio::test]
async fn a_search_says_how_it_was_understood_or_why_it_was_not() {
    let (books, _) = Office::new().open(&[]).await;
    let understood = |query: &str| {
        books.filter(query, &[]).map_or_else(|(_, error)| error.0, |it| it.to_string())
    };
    assert_eq!(understood("acme >€500 may"), "“acme”, amount over 500, in EUR, May 2025");
    assert_eq!(understood("vendor:"), "Say which vendor to look for.");
    assert_eq!(understood("status:working"), "status in_progress");
    assert!(understood("status:paid").starts_with("That is not a status. Use open, all or one"));
    assert!(understood("march april").starts_with("Search one month at a time."));
    assert_eq!(understood(&"x".repeat(501)), "A search can have 500 characters at most.");
}

#[tokio::test]
async fn a_month_is_read_from_its_own_partition_to_the_last_page() {
    let office = Office::new();
    for day in 10..20 {
        office.file(bill("Acme Gas", &format!("2026-03-{day}"), "1.00 EUR")).await;
        office.file(bill("Acme Gas", &format!("2026-02-{day}"), "1.00 EUR")).await;
    }
    let records = search(&office, "acme 2026-03").await;
    let days: Vec<_> = records.iter().map(|record| record.day().day()).collect();
    assert_eq!(days, (10..20).collect::<Vec<_>>());
    assert_eq!(office.partitions_read(), ["document/2026-03"; 4]);
}

#[tokio::test]
async fn reviews_are_found_without_reading_the_books() {
    let office = Office::new();
    office.file(bill("Filed", "2026-03-04", "1.00 EUR")).await;
    office.set_aside(bill("Doubtful", "2026-03-04", "1.00 EUR")).await;
    for words in ["status:open", "status:review"] {
        assert_eq!(vendors(&search(&office, words).await), "Doubtful");
    }
    assert_eq!(office.partitions_read(), ["document/open"; 2]);
}

#[tokio::test]
async fn bills_due_soon_leave_out_the_paid_the_distant_and_the_long_past() {
    let office = Office::new();
    let due = |vendor: &str, on: &str| Bill {
        due_date: on.parse().ok(),
        ..bill(vendor, "2025-01-01", "1.00 EUR")
    };
    for day in 10..28 {
        office.file(due("Long past", &format!("2025-02-{day}"))).await;
    }
    office.file(due("Last day", "2026-04-16")).await;
    office.file(due("Distant", "2026-04-17")).await;
    office.file(due("Overdue", "2026-03-26")).await;
    office.file(due("Today", "2026-04-02")).await;
    office.file(Bill { balance_due: Some(0.into()), ..due("Paid", "2026-04-03") }).await;

    let (books, clerk) = office.open(&[]).await;
    let records = books.due_soon(&clerk, 14).await.unwrap();
    assert_eq!(vendors(&records), "Overdue; Today; Last day");
    assert_eq!(office.partitions_read(), ["document/payable", "document/payable", "document/open"]);
}
