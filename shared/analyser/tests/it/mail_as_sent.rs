//! Emails as mail programs, filters and shops really write them. Every party in `mail/` is made up.

use docket_core::media::Media;
use docket_core::ports::{ReadRequest, Reader};
use docket_core::reading::DoubtKind;
use jiff::civil::date;

use crate::archives::zip;
use crate::emails::{RECEIPT, attached, letter, names, saying, unpacked};
use crate::{GAS_BILL, analyser, gas_bill, outcome, read, request};

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/it/mail/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

async fn outcomes(file: Vec<u8>) -> Vec<String> {
    let is_container = Media::of(&file).unwrap().is_container();
    let mut files = if is_container { unpacked(file.clone()).await } else { Vec::new() };
    if files.is_empty() {
        files.push((String::new(), file));
    }
    let mut outcomes = Vec::new();
    for (_, file) in files {
        outcomes.push(outcome(
            &analyser()
                .read(ReadRequest { today: date(2026, 8, 1), ..request(&file) })
                .await
                .unwrap(),
        ));
    }
    outcomes
}

#[tokio::test]
async fn each_gives_its_bill() {
    let mut wrong = Vec::new();
    for (name, bills) in [
        ("filter-headers.eml", "Redland Glazing Ltd, 2026-07-16, 162.00 GBP"),
        ("filter-headers-underscore.eml", "Redland Glazing Ltd, 2026-07-17, 84.00 GBP"),
        ("uuencoded.eml", "Redland Glazing Ltd, 2026-07-20, 252.00 GBP"),
        ("zip-attached.eml", "Redland Glazing Ltd, 2026-07-24, 114.00 GBP"),
        ("opaque-signed.eml", "Wrenfield Logistics Ltd, 2026-03-16, 423.00 GBP"),
        ("struck-price.eml", "Papermoth Ltd, 2026-07-13, 84.00 GBP"),
        ("hidden-preview.eml", "Inkwell Lane, 2026-07-14, 31.00 GBP"),
        ("zero-width.eml", "Kestrel Hosting Ltd, 2026-07-15, 148.00 GBP"),
        ("html-in-note.xml", "Müller & Söhne GmbH, 2026-03-04, 476.00 EUR"),
        (
            "two-bills.zip",
            "Redland Glazing Ltd, 2026-07-27, 72.00 GBP; Stapleton Timber Ltd, 2026-07-28, 102.00 GBP",
        ),
    ] {
        let found = outcomes(sample(name)).await.join("; ");
        wrong.extend((found != bills).then(|| format!("{name}: {found}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[tokio::test]
async fn a_receipt_in_the_text_is_seen_beside_scanned_terms() {
    let files = unpacked(sample("body-bill-with-scanned-terms.eml")).await;
    let bill = read(&analyser(), &files[1].1).await.bill;
    assert_eq!(bill.money().unwrap().to_string(), "90.00 GBP");
}

#[tokio::test]
async fn news_of_a_bank_account_goes_with_every_bill_that_the_email_brings() {
    let doubts = async |email: Vec<u8>| {
        let files = analyser().attachments(email.into()).await.unwrap();
        files[0].doubts.iter().map(|doubt| doubt.kind).collect::<Vec<_>>()
    };
    let (known, other) = ("DE89370400440532013000", "GB82WEST12345698765432");
    let bill = gas_bill().iban(known).pdf();
    let with =
        |text: &str| saying(text, &[attached("a.zip", &zip(&[("gas.pdf", &bill)]))]).into_bytes();
    for email in [
        sample("bank-change-in-body.eml"),
        zip(&[("mail.eml", &sample("bank-change-in-body.eml"))]),
        with("Please note our new bank account."),
        with(&format!("Please pay the invoice to IBAN {other} by Friday.")),
    ] {
        assert_eq!(doubts(email).await, [DoubtKind::NewBankDetails]);
    }
    assert_eq!(
        doubts(with(&format!("Please pay the invoice to IBAN {known} by Friday."))).await,
        []
    );
}

/// CMS with lengths left open and the content in pieces, as Outlook writes it.
fn signed(content: &[u8]) -> Vec<u8> {
    let oid = |last: u8| [b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07", &[last][..]].concat();
    let open = |tag: u8, parts: &[&[u8]]| [&[tag, 0x80], &parts.concat()[..], &[0, 0]].concat();
    let pieces = content.chunks(100).flat_map(|piece| [&[4, piece.len() as u8], piece].concat());
    let content =
        open(0x30, &[&oid(1), &open(0xa0, &[&open(0x24, &[&pieces.collect::<Vec<_>>()])])]);
    let data =
        open(0x30, &[b"\x02\x01\x01\x31\x00", &content, &open(0xa0, &[b"\x30\x00"]), b"\x31\x00"]);
    open(0x30, &[&oid(2), &open(0xa0, &[&data])])
}

#[tokio::test]
async fn a_signature_may_wrap_a_file_or_the_emails_own_text() {
    let email = saying("", &[attached("gas.pdf.p7m", &signed(&gas_bill().pdf()))]);
    assert_eq!(unpacked(email).await, [("gas.pdf".into(), gas_bill().pdf())]);

    let text = format!("Content-Type: text/plain; charset=utf-8\r\n\r\n{RECEIPT}");
    let email = saying("", &[attached("smime.p7m", &signed(text.as_bytes()))]);
    assert_eq!(outcomes(email.into_bytes()).await, [GAS_BILL]);
}

#[tokio::test]
async fn prose_is_not_taken_for_a_uuencoded_file() {
    assert!(
        names(letter("We\nbegin 2026 with new prices\nfor all our customers.\n")).await.is_empty()
    );
}

#[tokio::test]
async fn an_e_invoice_and_the_pdf_that_shows_it_are_one_document() {
    let xml = sample("html-in-note.xml");
    let shown = gas_bill().number("R-4").item("Gas", "400.00");
    let pair = |pdf: &[u8]| saying("", &[attached("r.pdf", pdf), attached("r.xml", &xml)]);
    assert_eq!(names(pair(&shown.pdf())).await, ["r.xml"]);
    assert_eq!(names(zip(&[("r.pdf", &shown.pdf()), ("r.xml", &xml)])).await, ["r.xml"]);
    for other in [shown.clone().number("R-5"), shown.item("Repair", "35.00")] {
        assert_eq!(names(pair(&other.pdf())).await, ["r.pdf", "r.xml"]);
    }
}

#[tokio::test]
async fn a_signed_e_invoice_is_read_in_binary_and_in_base64() {
    use base64::Engine;
    let xml = sample("html-in-note.xml");
    let identifier =
        |last: u8| [b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07".as_slice(), &[last]].concat();
    let signed = [
        b"\x30\x80".as_slice(),
        &identifier(2),
        b"\xa0\x80\x30\x80\x02\x01\x01\x31\x00\x30\x80",
        &identifier(1),
        b"\xa0\x80\x04\x82",
        &(xml.len() as u16).to_be_bytes(),
        &xml,
        b"\0\0\0\0\x31\x00\0\0\0\0\0\0",
    ]
    .concat();
    let in_base64 = base64::engine::general_purpose::STANDARD.encode(&signed).into_bytes();
    for file in [signed, in_base64] {
        assert_eq!(outcomes(file).await, ["Müller & Söhne GmbH, 2026-03-04, 476.00 EUR"]);
    }
}
