//! Bills that were forwarded as an email's text.

use docket_core::reading::DoubtKind;
use jiff::civil::date;

use crate::support::*;

const RECEIPT: &str = "Larch Hosting Ltd
8 Mill Lane, Leeds LS1 4AB

Receipt
Receipt number: 5120
Date: 4 March 2026

Subtotal £50.00
VAT 20% £10.00
Total £60.00
";
const ROW: &str = "receipt | Larch Hosting Ltd | 5120 | 2026-03-04 | 60.00 GBP | tax 10.00";

const SIGNATURE: &str = "Robin Vale
Quill Studio Ltd
3 Dock Road, Bristol BS1 6XY
Tel 0117 496 0000
www.quillstudio.example
";

const GMAIL: &str = "---------- Forwarded message ---------
From: Larch <billing@larch.example>
Date: Fri, 6 Mar 2026 at 09:12
Subject: Thank you
To: <robin@quillstudio.example>";

const HEADERS: [&str; 14] = [
    GMAIL,
    "From: Larch\nSent: Friday, March 6, 2026 9:12 AM\nTo: Robin Vale\nSubject: Thank you",
    "*From:* Larch <a@larch.example>\n*Sent:* 06 March 2026 09:12\n*To:* Robin Vale <r@q.example>;\n\
     Kim <k@q.example>\n*Subject:* Thank you",
    "Begin forwarded message:\n\nFrom: Larch <a@larch.example>\nSubject: Thank you\n\
     Date: 6 March 2026 at 09:12:44 GMT\nTo: r@q.example\nReply-To: help@larch.example",
    "Subject:\tThank you\nDate:\tFri, 6 Mar 2026 09:12:44 +0000\nFrom:\tLarch <a@larch.example>",
    "On Fri, 6 Mar 2026 at 09:12, Larch <a@larch.example>\nwrote:",
    "Am 06.03.2026 um 09:12 schrieb Larch <a@larch.example>:",
    "Von: Larch\nGesendet: Freitag, 6. März 2026 09:12\nAn: Robin\nBetreff: Danke",
    "De : Larch\nEnvoyé : vendredi 6 mars 2026 09:12\nÀ : Robin\nObjet : Merci",
    "Van: Larch\nVerzonden: vrijdag 6 maart 2026 09:12\nAan: Robin\nOnderwerp: Bedankt",
    "De: Larch\nEnviado el: viernes, 6 de marzo de 2026 9:12\nPara: Robin\nAsunto: Gracias",
    "Da: Larch\nInviato: venerdì 6 marzo 2026 09:12\nA: Robin\nOggetto: Grazie",
    "Od: Larch\nWysłano: 06.03.2026 09:12\nDo: Robin\nTemat: Dziękujemy",
    "Från: Larch\nSkickat: den 6 mars 2026 09:12\nTill: Robin\nÄmne: Tack",
];

fn forwarded(header: &str, bill: &str) -> String {
    format!("This is the £60.00 from 9 March 2026.\n\n{SIGNATURE}\n{header}\n\n{bill}")
}

#[test]
fn neither_the_headers_date_nor_the_forwarder_is_taken_for_the_bills() {
    for header in HEADERS {
        let reading = read(&forwarded(header, RECEIPT));
        assert_eq!((row(&reading).as_str(), reading.bill.time), (ROW, None), "{header}");

        let quoted: Vec<_> =
            header.lines().chain([""]).chain(RECEIPT.lines()).map(|it| format!("> {it}")).collect();
        assert_eq!(row(&read(&format!("{SIGNATURE}\n{}", quoted.join("\n")))), ROW, "{header}");
    }
}

#[test]
fn a_second_forwarder_and_a_signature_underneath_are_not_the_vendor() {
    let second = "From: Quill Studio Ltd <r@quillstudio.example>\nDate: 10 March 2026 at 11:00\n\
                  Subject: Fwd: Thank you";
    assert_eq!(row(&read(&forwarded(second, &forwarded(GMAIL, RECEIPT)))), ROW);
    assert_eq!(row(&read(&forwarded(second, RECEIPT))), ROW);
    assert_eq!(row(&read(&format!("{GMAIL}\n\n{RECEIPT}\n-- \n{SIGNATURE}"))), ROW);
}

#[test]
fn a_bill_sent_as_a_reply_is_not_taken_for_a_covering_note() {
    let question = "From: Quill Studio Ltd <r@q.example>\nSent: 2 March 2026 10:00\n\
                    Subject: Question\n\nPlease send it again.";
    assert_eq!(row(&read(&format!("{RECEIPT}\n{question}\n{SIGNATURE}"))), ROW);
}

#[test]
fn the_header_stands_in_for_a_missing_date_or_vendor_only_with_a_doubt() {
    let undated = read(&forwarded(GMAIL, &RECEIPT.replace("Date: 4 March 2026\n", "")));
    assert_eq!(undated.bill.date, Some(date(2026, 3, 6)));
    assert_eq!(
        row(&undated),
        "review: The bill gives no date; the email was sent on 6 March 2026."
    );

    let unnamed = read(&forwarded(GMAIL, RECEIPT.split_once("\n\n").unwrap().1));
    assert_eq!(
        row(&unnamed),
        "review: The vendor looks like \"Larch\", but too little confirms it."
    );
}

#[test]
fn a_second_bill_in_the_thread_is_not_set_aside() {
    let other = RECEIPT.replace("5120", "5121").replace("50.", "25.").replace("10.", "5.");
    let thread = format!("{}\n{GMAIL}\n\n{RECEIPT}", other.replace("60.", "30."));
    assert!(doubts(&read(&thread)).contains(&DoubtKind::SeveralBills));

    // No sum speaks for this one's total.
    let fare = "Harbour Taxis Ltd\nReceipt number: T-77\nDate: 4 March 2026\nTotal £23.00";
    let thread = format!("{fare}\n\n{GMAIL}\n\n{}", RECEIPT.replace("Receipt", "Invoice"));
    assert!(doubts(&read(&thread)).contains(&DoubtKind::SeveralBills));
}

#[test]
fn a_bills_own_fields_are_not_a_quoted_header() {
    for own in [
        "From: Larch Hosting Ltd\nTo: Robin Vale\nDate: 4 March 2026\nSubject: Hosting",
        "To: robin@q.example\nDate: 4 March 2026 09:12",
    ] {
        let bill = RECEIPT.replace("Date: 4 March 2026", own);
        assert_eq!(row(&read(&bill)), ROW, "{own}");
    }
    let addressed = RECEIPT.replace("8 Mill", "To: Robin Vale\n8 Mill");
    assert_eq!(row(&read(&forwarded(GMAIL, &addressed))), ROW);
}
