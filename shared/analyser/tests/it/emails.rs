use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use docket_core::ports::Reader;
use docket_standins::samples::{email, text_pdf};

use crate::files::{grey, jpeg, locked, scanned_pdf};
use crate::{GAS_BILL, analyser, assert_outcome, gas_bill, outcome, read};

const HEADERS: &str = "From: billing@acme.example\r\nSubject: Your bill\r\nMIME-Version: 1.0\r\n";

fn part(media_type: &str, disposition: &str, name: &str, contents: &[u8]) -> String {
    format!(
        "Content-Type: {media_type}\r\nContent-Disposition: {disposition}; filename=\"{name}\"\r\n\
         Content-Transfer-Encoding: base64\r\n\r\n{}",
        STANDARD.encode(contents)
    )
}

fn message(boundary: &str, parts: &[String]) -> String {
    let parts: String = parts.iter().map(|part| format!("--{boundary}\r\n{part}\r\n")).collect();
    format!(
        "{HEADERS}Content-Type: multipart/mixed; boundary={boundary}\r\n\r\n\
         --{boundary}\r\nContent-Type: text/plain\r\n\r\nHello.\r\n{parts}--{boundary}--\r\n"
    )
}

pub async fn unpacked(email: impl Into<Vec<u8>>) -> Vec<(String, Vec<u8>)> {
    let files = analyser().attachments(email.into().into()).await.unwrap();
    files.into_iter().map(|file| (file.name, file.bytes.into())).collect()
}

#[tokio::test]
async fn bills_are_taken_and_the_signatures_trimmings_are_left() {
    let email = message(
        "outer",
        &[
            part("image/jpeg", "inline", "logo.jpg", &jpeg(&grey(600, 120))),
            part("application/octet-stream", "attachment", "gas.pdf", &gas_bill().pdf()),
            part("image/jpeg", "inline", "IMG_0042.jpg", &jpeg(&grey(300, 400))),
            part("image/gif", "inline", "pixel.gif", b"GIF89a"),
            part("application/x-pkcs7-signature", "attachment", "smime.p7s", b"0\x80"),
            part("application/msword", "attachment", "bill.docx", b"PK\x03\x04"),
        ],
    );
    let names: Vec<_> = unpacked(email).await.into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["gas.pdf", "IMG_0042.jpg", "bill.docx"]);
}

#[tokio::test]
async fn a_forwarded_e_invoice_keeps_its_exact_bytes() {
    let xml = b"<?xml version='1.0' encoding='ISO-8859-1'?><Invoice>M\xfcller</Invoice>";
    let original =
        message("inner", &[part("text/xml; charset=iso-8859-1", "attachment", "r.xml", xml)]);
    let as_it_is = format!("Content-Type: message/rfc822\r\n\r\n{original}");
    let encoded = part("message/rfc822", "attachment", "Fwd.eml", original.as_bytes());
    for forward in [as_it_is, encoded] {
        assert_eq!(unpacked(message("outer", &[forward])).await, [("r.xml".into(), xml.to_vec())]);
    }
}

fn html_receipt() -> String {
    format!(
        "{HEADERS}Content-Type: text/html; charset=utf-8\r\n\r\n<html><style>td {{}}</style>\
         <h1>Acme Gas Ltd</h1><div>Receipt number: 0042</div><div>Date: 4 March 2026</div><table>\
         <tr><td>Subtotal</td><td>&euro;100.00</td></tr><tr><td>VAT 19%</td><td>&euro;19.00</td></tr>\
         <TR><TD>Total</TD><TD>&euro;119.00</TD></TR></table></html>"
    )
}

#[tokio::test]
async fn an_email_with_no_attachment_is_read_from_its_text() {
    assert_eq!(unpacked(html_receipt()).await, []);
    assert_eq!(outcome(&read(&analyser(), html_receipt().as_bytes()).await), GAS_BILL);
}

fn html_part() -> String {
    html_receipt().replace(HEADERS, "")
}

#[tokio::test]
async fn a_receipt_is_read_from_its_html_when_the_plain_version_is_a_mere_note() {
    let email = message("outer", &[html_part()]).replace("mixed", "alternative");
    assert_eq!(outcome(&read(&analyser(), email.as_bytes()).await), GAS_BILL);
}

#[tokio::test]
async fn a_banner_does_not_take_the_place_of_the_receipt_below_it() {
    let wide = part("image/jpeg", "inline", "wide.jpg", &jpeg(&grey(800, 330)));
    let email = message("outer", &[html_part(), wide.clone()]);
    assert_eq!(unpacked(email.clone()).await, []);
    let reading = read(&analyser(), email.as_bytes()).await;
    assert_eq!(reading.bill.money().unwrap().to_string(), "119.00 EUR");

    // Under a mere greeting it may be a screenshot of the bill.
    assert_eq!(unpacked(message("outer", &[wide])).await.len(), 1);
}

#[tokio::test]
async fn a_forwarded_email_with_no_attachment_is_itself_the_document() {
    let forward = format!("Content-Type: message/rfc822\r\n\r\n{}", html_receipt());
    let files = unpacked(message("outer", &[forward])).await;
    assert_eq!(files.len(), 1);
    assert_eq!(outcome(&read(&analyser(), &files[0].1).await), GAS_BILL);
}

#[tokio::test]
async fn one_attachment_past_the_limit_refuses_the_email_and_drops_none_quietly() {
    let with = |count| email(&vec![("a.pdf", &b"%PDF-"[..]); count]);
    assert_eq!(unpacked(with(100)).await.len(), 100);
    assert_eq!(unpacked(with(101)).await, []);
    assert_outcome(&read(&analyser(), &with(101)).await, "refused", "more than 100 attachments");
}

#[tokio::test]
async fn a_covering_note_is_never_read_in_place_of_its_attachment() {
    let email = email(&[("gas.pdf", &gas_bill().pdf())]);
    assert_outcome(&read(&analyser(), &email).await, "review", "could not be taken out");
}

pub const RECEIPT: &str = "Acme Gas Ltd\n\nReceipt number: 0042\nDate: 4 March 2026\n\n\
    Subtotal €100.00\nVAT 19% €19.00\nTotal €119.00\n";
const COVERING_NOTE: &str = "Your invoice is attached.\nInvoice number: 0042\nTotal €119.00";
const CHAT: &str = "Here is the one that you asked me about.";

pub fn letter(text: &str) -> String {
    format!("{HEADERS}Content-Type: text/plain; charset=utf-8\r\n\r\n{text}")
}

pub fn saying(text: &str, parts: &[String]) -> String {
    message("outer", parts).replacen("Hello.", text, 1)
}

pub fn attached(name: &str, contents: &[u8]) -> String {
    part("application/octet-stream", "attachment", name, contents)
}

fn terms() -> String {
    attached("terms.pdf", &text_pdf(&["Terms of sale", "Goods stay ours until they are paid for."]))
}

pub async fn names(email: impl Into<Vec<u8>>) -> Vec<String> {
    unpacked(email).await.into_iter().map(|(name, _)| name).collect()
}

#[tokio::test]
async fn a_bill_in_the_text_follows_attachments_that_are_something_else() {
    let other_bill = gas_bill().number("0077").item("Repair", "35.00").pdf();
    for attachment in [
        terms(),
        attached("usage.csv", b"day,units\n1,2\n"),
        attached("boiler.jpg", &jpeg(&grey(400, 400))),
        attached("repair.pdf", &other_bill),
    ] {
        let files = unpacked(saying(RECEIPT, &[attachment])).await;
        let [_, (name, text)] = &files[..] else { panic!("{} parts", files.len()) };
        assert_eq!(name, "email text");
        assert_eq!(unpacked(text.clone()).await, []);
        // It may be the receipt for them, or the invoice that they replace.
        let reading = read(&analyser(), text).await;
        assert_outcome(&reading, "review", "an email that also has attachments");
        assert_eq!(reading.bill.money().unwrap().to_string(), "119.00 EUR");
    }
}

#[tokio::test]
async fn the_texts_bytes_are_fixed_since_their_hash_finds_a_repeat() {
    let files = unpacked(saying(RECEIPT, &[terms()])).await;
    let headers = "MIME-Version: 1.0\r\nSubject: Your bill\r\nFrom: billing@acme.example\r\n\
        To: \r\nDate: \r\nX-Docket-Text: beside attachments\r\n\
        Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: 8bit\r\n\r\n";
    assert_eq!(String::from_utf8_lossy(&files[1].1), format!("{headers}{RECEIPT}"));
}

#[tokio::test]
async fn a_text_that_repeats_an_attachment_adds_nothing() {
    let pdf = gas_bill().number("0042").pdf();
    for (text, file) in [
        (COVERING_NOTE, pdf.clone()),
        (&COVERING_NOTE.replace("119", "300"), pdf.clone()),
        (RECEIPT, pdf.clone()),
        (RECEIPT, letter(RECEIPT).into_bytes()),
    ] {
        let email = saying(text, &[terms(), attached("bill", &file)]);
        assert_eq!(names(email).await, ["terms.pdf", "bill"], "{text}");
    }
}

#[tokio::test]
async fn a_text_with_a_price_is_never_dropped_on_a_guess() {
    let (picture, other_bill) =
        (grey(400, 400), gas_bill().number("7").item("Repair", "35.00").pdf());
    let unnumbered = "Blue Cab Ltd\nReceipt\nDate: 4 March 2026\nTotal €18.40";
    for (text, file) in [
        (unnumbered, jpeg(&picture)),
        (unnumbered, other_bill.clone()),
        (RECEIPT, scanned_pdf(&picture)),
        (RECEIPT, locked(&other_bill)),
        ("Blue Cab Ltd\nReceipt for your ride\nTotal €18.40", b"day,units".to_vec()),
    ] {
        assert_eq!(
            names(saying(text, &[attached("file", &file)])).await,
            ["file", "email text"],
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_text_in_html_is_kept_as_it_was_sent_so_that_its_hash_needs_no_converter() {
    let email = format!(
        "{HEADERS}Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n{}\r\n--b\r\n{}\r\n--b--\r\n",
        html_part(),
        terms()
    );
    let (_, text) = unpacked(email).await.remove(1);
    let html = html_part().split_once("\r\n\r\n").unwrap().1.to_owned();
    assert!(text.ends_with(format!("8bit\r\n\r\n{html}").as_bytes()));
    assert_eq!(read(&analyser(), &text).await.bill.money().unwrap().to_string(), "119.00 EUR");
}

#[tokio::test]
async fn a_forwarded_emails_text_moves_no_attachment_and_is_taken_once() {
    let original = message("inner", &[terms()]).replace("Hello.", RECEIPT);
    let forward = format!("Content-Type: message/rfc822\r\n\r\n{original}");
    let email = saying(COVERING_NOTE, &[forward, attached("usage.csv", b"day,units")]);
    assert_eq!(names(email).await, ["terms.pdf", "usage.csv", "email text"]);
}

#[tokio::test]
async fn a_small_picture_that_may_be_the_only_bill_is_named() {
    let small = part("image/jpeg", "inline", "snip.jpg", &jpeg(&grey(500, 300)));
    let gif = part("image/gif", "attachment", "scan.gif", b"GIF89a");
    let note = "Taken for logos, and not read: snip.jpg, scan.gif.";
    for (text, ending) in [(CHAT, "ignored"), ("", "review")] {
        let email = saying(text, &[small.clone(), gif.clone()]);
        assert_outcome(&read(&analyser(), email.as_bytes()).await, ending, note);
    }

    let files = unpacked(saying(CHAT, &[small.clone(), gif, terms()])).await;
    assert_eq!(files.len(), 2);
    assert_outcome(&read(&analyser(), &files[1].1).await, "ignored", note);

    // Beside a bill it is a signature.
    let bill = attached("gas.pdf", &gas_bill().pdf());
    assert_eq!(names(saying(CHAT, &[small.clone(), bill])).await, ["gas.pdf"]);
    assert_eq!(outcome(&read(&analyser(), saying(RECEIPT, &[small]).as_bytes()).await), GAS_BILL);
}

#[tokio::test]
async fn whoever_forwards_a_receipt_is_not_filed_as_its_vendor() {
    let sent = |from: &str, subject: &str| {
        format!(
            "From: {from}\r\nTo: books@example.org\r\nSubject: {subject}\r\n\
             Date: Wed, 4 Mar 2026 10:00:00 +0000\r\nContent-Type: text/plain; charset=utf-8\r\n\r\n{RECEIPT}"
        )
    };
    let doubtful = sent("Sam Lee <sam@acmegas.test>", "Fwd: receipt");
    assert_outcome(&read(&analyser(), doubtful.as_bytes()).await, "review", "forwarded the email");
    for sound in
        [sent("<sam@acmegas.test>", "Your receipt"), sent("<sam@oak.test>", "Fwd: receipt")]
    {
        assert_eq!(outcome(&read(&analyser(), sound.as_bytes()).await), GAS_BILL);
    }
}

#[tokio::test]
async fn a_date_after_the_email_itself_is_doubted() {
    let email = |sent: &str| format!("{HEADERS}Date: {sent} 2026 22:00:00 -0800\r\n\r\n{RECEIPT}");
    assert_eq!(outcome(&read(&analyser(), email("3 Mar").as_bytes()).await), GAS_BILL);
    let early = read(&analyser(), email("4 Feb").as_bytes()).await;
    assert_outcome(&early, "review", "after the email was sent on 4 February 2026");
}
