use std::io::{Cursor, Write};

use docket_standins::samples::email;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::emails::{names, unpacked};
use crate::{analyser, assert_outcome, gas_bill, read};

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, contents) in members {
        writer.start_file(*name, options).unwrap();
        writer.write_all(contents).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Overwrites a field of the first member, in the directory and in its own header.
fn with_field(mut zip: Vec<u8>, offset: usize, value: &[u8]) -> Vec<u8> {
    let at = zip.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap() + offset;
    for at in [at, offset - 2] {
        zip[at..at + value.len()].copy_from_slice(value);
    }
    zip
}

async fn assert_refused(zip: Vec<u8>, cause: &str) {
    assert_eq!(unpacked(zip.clone()).await, []);
    assert_outcome(&read(&analyser(), &zip).await, "refused", cause);
}

#[tokio::test]
async fn members_lose_their_paths_and_litter_is_passed_over() {
    let pdf = gas_bill().pdf();
    let archive = zip(&[
        ("july/", b""),
        ("july/.DS_Store", b"x"),
        ("__MACOSX/july/._gas.pdf", b"x"),
        ("july/@eaDir/gas.pdf/THUMB.jpg", b"x"),
        ("july\\Thumbs.db", b"x"),
        ("../../gas.pdf", &pdf),
        ("./notes.txt", b"milk"),
        ("more.zip", &zip(&[("mail.eml", &email(&[("inner.pdf", &pdf)]))])),
    ]);
    let files = unpacked(archive).await;
    let note = ("notes.txt".into(), b"milk".to_vec());
    assert_eq!(files, [("gas.pdf".into(), pdf.clone()), note, ("inner.pdf".into(), pdf)]);
}

#[tokio::test]
async fn a_bad_member_names_its_cause_and_holds_up_no_other() {
    let pdf = gas_bill().pdf();
    let sound = zip(&[("bad.pdf", &pdf), ("good.pdf", &pdf)]);
    let (flags, method, checksum, size) = (8, 10, 16, 24);
    for (field, value, cause) in [
        (flags, &[1][..], "needs a password"),
        (method, &[14], "packed in a way"),
        (checksum, &[0; 4], "damaged"),
        (size, &[0, 0, 0, 4], "larger than 50 MB"),
    ] {
        let files = unpacked(with_field(sound.clone(), field, value)).await;
        assert_eq!((&*files[0].0, &files[1].1), ("bad.pdf", &pdf), "{cause}");
        assert_refused(files[0].1.clone(), cause).await;
    }
}

#[tokio::test]
async fn an_archive_that_gives_nothing_says_why() {
    let sound = zip(&[("gas.pdf", &gas_bill().pdf())]);
    assert_refused(sound[..sound.len() / 2].to_vec(), "cut short").await;
    let twice = zip(&[("a.pdf", b"%PDF-1"), ("b.pdf", b"%PDF-2")]);
    let name = 46;
    let at = twice.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap() + name;
    assert_refused([&twice[..at], b"a", &twice[at + 1..]].concat(), "of one name").await;
    assert_refused(zip(&[(".DS_Store", b"x")]), "holds no files").await;
    assert_refused(
        zip(&[("customXml/a.xml", b"<a/>"), ("[Content_Types].xml", b"<a/>")]),
        "Office file",
    )
    .await;
}

#[tokio::test]
async fn one_member_or_level_past_the_limit_refuses_the_archive() {
    let numbers: Vec<String> = (0..501).map(|number| format!("{number}.pdf")).collect();
    let members: Vec<_> = numbers.iter().map(|name| (name.as_str(), &b"%PDF-"[..])).collect();
    assert_eq!(unpacked(zip(&members[..500])).await.len(), 500);
    assert_refused(zip(&members), "more than 500 files").await;
    let halves = [zip(&members[..250]), zip(&members[250..])];
    assert_refused(zip(&[("a.zip", &halves[0]), ("b.zip", &halves[1])]), "more than 500 files")
        .await;

    let nested = |depth| (1..depth).fold(zip(&members[..1]), |inner, _| zip(&[("a.zip", &inner)]));
    assert_eq!(names(nested(3)).await, ["0.pdf"]);
    assert_refused(nested(4), "more than 3 deep").await;
    assert_eq!(
        names(email(&[("a.zip", &nested(4)), ("b.pdf", b"%PDF-")])).await,
        ["a.zip", "b.pdf"]
    );
}

#[tokio::test]
async fn a_small_archive_that_unpacks_past_the_limit_is_refused() {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer
        .start_file("0", SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
        .unwrap();
    writer.write_all(&vec![b'x'; 1 << 20]).unwrap();
    for copy in 1..=200 {
        writer.shallow_copy_file("0", &copy.to_string()).unwrap();
    }
    assert_refused(writer.finish().unwrap().into_inner(), "more than 200 MB").await;
}
