//! The index of texts must change nothing but how much a search reads.

use std::sync::Arc;

use docket_books::{Books, BooksPorts, Document, DocumentEvent, Filter};
use docket_core::bill::Bill;
use docket_core::ids::DeliveryKey;
use docket_core::job::Deadline;
use docket_core::journal::{Journal, Query};
use docket_core::media::Original;
use docket_core::reading::Reading;
use docket_core::record::{Origin, Record, Status};
use docket_core::upload::{Person, Route};
use docket_testkit::SeededEntropy;
use fastrand::Rng;

use crate::Shared;

const NAMES: [&str; 8] =
    ["Müller & Söhne", "Mueller", "Blue \"Flame\"", "INV-0042", "42", "1190", "Café 2025", "北京"];
const SEARCHES: [&str; 24] = [
    "muller",
    "mueller",
    "söhne",
    "blue",
    "blu",
    "flame mull",
    "inv0042",
    "0042",
    "42",
    "119",
    "119,00",
    "€119",
    "amount:119",
    "vendor:müller",
    "number:0042",
    "2025",
    "2026",
    "4.3.26",
    "banner",
    "filed",
    "eur",
    "北京",
    "clerk",
    "scan.pdf",
];

fn bill(rng: &mut Rng) -> Bill {
    let mut name = || rng.choice(NAMES).map(str::to_owned).filter(|_| rng.bool());
    Bill {
        vendor: name(),
        number: name(),
        project: name(),
        date: rng.choice(["2025-11-02", "2026-03-04", ""]).unwrap().parse().ok(),
        total: rng.choice(["119.00", "-119", "42.5", "42", ""]).unwrap().parse().ok(),
        currency: rng.choice(["EUR", "USD"]).unwrap().parse().ok(),
        ..Bill::default()
    }
}

/// The check renames it, so that its text is indexed twice.
async fn add_record(journal: &Journal, rng: &mut Rng) {
    let original = Original::of(format!("%PDF-1.7\n{}", rng.u64(..)).as_bytes()).unwrap();
    let origin = Box::new(Origin {
        delivery: DeliveryKey::command([journal.token().as_str()]),
        at: journal.now(),
        file_name: "scan.pdf".into(),
        submitter: Person::new(Route::Command, "clerk"),
        memo: None,
        message: None,
        permalink: None,
        tie: None,
    });
    let words = rng.choice(["banners blue", ""]).unwrap().to_owned();
    let reading = Box::new(Reading { bill: bill(rng), words, ..Reading::default() });
    let (status, bill) =
        (rng.choice([Status::Filed, Status::Rejected]).unwrap(), Some(Box::new(bill(rng))));
    for event in [
        DocumentEvent::Received { original, origin },
        DocumentEvent::Analysed { reading },
        DocumentEvent::Validated { revision: 0, status, bill, notes: Vec::new() },
    ] {
        journal.append_if::<Document>(&original.record(), |_| Some(event.clone())).await.unwrap();
    }
}

fn sorted_ids<'a>(records: impl IntoIterator<Item = &'a Record>) -> Vec<String> {
    let mut ids: Vec<_> = records.into_iter().map(|it| it.id.to_string()).collect();
    ids.sort();
    ids
}

#[tokio::test]
async fn a_search_finds_what_reading_every_record_would() {
    let (shared, mut rng) = (Shared::new(), Rng::with_seed(1));
    let folder = shared.process();
    let journal =
        Journal::new(folder.journal, shared.clock.clone(), Arc::new(SeededEntropy::new(1)));
    let ports =
        BooksPorts { journal: journal.clone(), queue: folder.queue, variables: Arc::new(|_| None) };
    let books = Books::open(&ports).await.unwrap();
    assert!(books.upgrade(Deadline::for_job_starting(journal.now())).await.unwrap());
    for _ in 0..60 {
        add_record(&journal, &mut rng).await;
    }
    let actor = books.docket_itself();
    let all = books.search(&actor, &Filter::default()).await.unwrap();

    for words in SEARCHES {
        let filter = books.filter(words, &[]).unwrap();
        let wanted = sorted_ids(all.iter().filter(|it| filter.matches(it)));
        assert!(!wanted.is_empty(), "{words}");
        assert_eq!(sorted_ids(&books.search(&actor, &filter).await.unwrap()), wanted, "{words}");
        let mut page = books.search_page(&actor, &filter, 4, None).await.unwrap();
        let mut paged = page.items;
        while page.next.is_some() {
            page = books.search_page(&actor, &filter, 4, page.next).await.unwrap();
            paged.append(&mut page.items);
        }
        assert_eq!(sorted_ids(&paged), wanted, "{words}");
    }
    let one = Query { holding: vec![vec![all[7].id.to_string()]], ..Query::all::<Document>() };
    assert_eq!(journal.list_all::<Document>(one).await.unwrap().len(), 1);
}
