//! Files that hold several bills.

use std::io::{Cursor, Write};

use bytes::Bytes;
use docket_core::reading::{Doubt, DoubtKind, Piece, Reading};
use docket_standins::slack::{OWNER, Share, Trouble};
use zip::write::SimpleFileOptions;

use crate::office::{Office, assert_says, doubtful, gas, nth, read_as, several_bills, sound};

fn zipped(files: &[Bytes]) -> Bytes {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (index, file) in files.iter().enumerate() {
        zip.start_file(format!("{index}.pdf"), SimpleFileOptions::DEFAULT).unwrap();
        zip.write_all(file).unwrap();
    }
    zip.finish().unwrap().into_inner().into()
}

#[tokio::test]
async fn a_zip_gets_one_summary_even_if_its_response_is_lost() {
    let office = Office::open();
    let mut files = Vec::from_iter((0..25).map(|index| sound(nth(index))));
    files.push(read_as(&Reading::refused("The PDF is cut short.")));
    office.slack.fail("chat.postMessage", Trouble::LoseResponse, 1);
    let shown = office.upload("march.zip", zipped(&files)).await.shown();
    for expected in ["25 filed, 1 not filed", "25.pdf · The PDF is cut short.", "And 6 more."] {
        assert_says(&shown, expected);
    }
    assert_eq!((office.filed().len(), office.slack.posts().len()), (25, 1));
    office.audit().await;
}

#[tokio::test]
async fn a_member_that_needs_a_person_also_gets_its_buttons() {
    let office = Office::open();
    office.share(Share::of("two.zip", zipped(&[sound(nth(1)), doubtful(gas())]))).await;
    let [review, summary] = office.slack.posts().try_into().unwrap();
    assert_says(&summary.shown(), "1 filed, 1 for review");
    assert_says(&office.press(OWNER, &review, "approve").await.shown(), "Filed: Acme Gas");
    assert_eq!(office.slack.posts().len(), 2);
}

#[tokio::test]
async fn a_stack_is_split_where_the_reader_found_its_bills() {
    let office = Office::open();
    let stack = Reading {
        bill: gas(),
        doubts: vec![Doubt::new(DoubtKind::SeveralBills, "The file holds several bills.")],
        pieces: vec![Piece::Pages(vec![1]), Piece::Pages(vec![2, 3])],
        ..Reading::default()
    };
    let reply = office.upload("stack.pdf", read_as(&stack)).await;
    assert_says(&office.press(OWNER, &reply, "split").await.shown(), "It became");
    assert_eq!((office.filed().len(), office.slack.posts().len()), (2, 3));
}

#[tokio::test]
async fn where_the_reader_found_no_bounds_a_person_gives_the_pages() {
    let (office, file) = (Office::open(), several_bills(gas()));
    let reply = office.upload("stack.pdf", file.clone()).await;
    office.press(OWNER, &reply, "split").await;
    let id = office.record(&file).await.id;
    assert_says(&office.last_told(OWNER), &format!("/docket split {id} 1,2-3"));
    assert_says(&office.ask(OWNER, &format!("split {id} 1,2,3")).await.shown(), "You split it.");
    assert_eq!(office.filed().len(), 3);
}
