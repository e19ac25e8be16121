use std::io::Write;

use docket_core::reading::Reading;
use docket_reader::pdf::{self, Contents, Layer, PAGE_BYTES_MAX, PAGES_MAX, PdfError};
use docket_reader::{Preferences, Text, einvoice, rules};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::{Filter, Name, Pdf, Rect, Ref, Str};

use crate::einvoices::{CII, ROW};
use crate::support::*;

const BILL: &str = "BT /F 10 Tf 50 800 Td (Orbit Tools Ltd) Tj 0 -14 Td (Invoice No: 55) Tj \
                    0 -14 Td (Date: 1 May 2026) Tj 0 -14 Td [(T) 80 (otal) -9000 (GBP) -280 (12.00)] TJ ET";
const BILL_ROW: &str = "invoice | Orbit Tools Ltd | 55 | 2026-05-01 | 12.00 GBP | tax -";

/// A PDF with one page for each set of drawing instructions.
fn build(pages: &[&[u8]], attachments: &[&str]) -> Vec<u8> {
    let mut pdf = Pdf::new();
    let mut next = Ref::new(1);
    let [catalog, tree, font] = [(); 3].map(|()| next.bump());
    pdf.type1_font(font).base_font(Name(b"Helvetica"));
    let mut kids = Vec::new();
    for instructions in pages {
        let [page, stream] = [(); 2].map(|()| next.bump());
        let mut packed = ZlibEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(instructions).unwrap();
        pdf.stream(stream, &packed.finish().unwrap()).filter(Filter::FlateDecode);
        let mut writer = pdf.page(page);
        writer.parent(tree).media_box(Rect::new(0.0, 0.0, 842.0, 842.0)).contents(stream);
        writer.resources().fonts().pair(Name(b"F"), font);
        kids.push(page);
    }
    pdf.pages(tree).count(kids.len() as i32).kids(kids);
    let mut files = Vec::new();
    for attachment in attachments {
        let [file, stream] = [(); 2].map(|()| next.bump());
        pdf.embedded_file(stream, attachment.as_bytes());
        pdf.file_spec(file).path(Str(b"attachment")).embedded_file(stream);
        files.push(file);
    }
    {
        let mut catalog = pdf.catalog(catalog);
        let mut names = catalog.pages(tree).names();
        let mut tree = names.embedded_files();
        let mut entries = tree.names();
        for file in files {
            entries.insert(Str(b"attachment"), file);
        }
    }
    pdf.finish()
}

fn extract(instructions: &str) -> Contents {
    pdf::extract(&build(&[instructions.as_bytes()], &[])).unwrap()
}

fn read_pages(contents: Contents) -> String {
    let pages = contents.pages.into_iter().map(|page| page.page).collect();
    row(&rules::read(
        &Text { pages, pages_unread: contents.pages_unread },
        context(&Preferences::default()),
    ))
}

#[test]
fn glyphs_become_words_across_kerning_and_apart_at_gaps() {
    assert_eq!(read_pages(extract(BILL)), BILL_ROW);
}

#[test]
fn sideways_and_overprinted_text_reads_the_same() {
    assert_eq!(read_pages(extract(&format!("0 1 -1 0 842 0 cm {BILL}"))), BILL_ROW);
    assert_eq!(read_pages(extract(&format!("{BILL} {BILL}"))), BILL_ROW);
    assert_eq!(read_pages(extract(&format!("{BILL} 1 0 0 1 0.3 0 cm {BILL}"))), BILL_ROW);
}

#[test]
fn actual_text_replaces_the_glyphs_that_it_marks() {
    let marked = BILL.replace(
        "(Invoice No: 55) Tj",
        "(Invoice No: 5) Tj /Span <</ActualText (-)>> BDC (x) Tj EMC (5) Tj",
    );
    assert_eq!(read_pages(extract(&marked)), BILL_ROW.replace("55", "5-5"));
}

#[test]
fn scans_and_garbled_layers_ask_for_ocr() {
    let layer = |instructions: &str| extract(instructions).pages[0].layer;
    let scan = "q 842 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q";
    assert_eq!(layer(scan), Layer::ImageOnly);
    assert_eq!(layer(&format!("{scan} BT /F 8 Tf (Scanned with an app) Tj ET")), Layer::ImageOnly);
    assert_eq!(layer(&format!("BT /F 8 Tf ({}) Tj ET", "!#$%&+/<a".repeat(20))), Layer::Garbled);
    assert_eq!(
        layer(&format!(
            "BT /F 8 Tf ({}) Tj ET",
            "Wkdqn brx iru brxu rughu, zklfk zloo vkls qhaw zhhn. ".repeat(6)
        )),
        Layer::Garbled
    );
    assert_eq!(layer(""), Layer::Blank);
}

#[test]
fn an_attached_invoice_is_read_and_an_attached_order_is_not() {
    let embedded = |attachments: &[&str]| {
        let contents = pdf::extract(&build(&[BILL.as_bytes()], attachments)).unwrap();
        einvoice::read_embedded(&contents.embedded_xml, context(&Preferences::default()))
            .map(|reading| row(&reading))
    };
    let order = CII.replace(">380<", ">220<");
    assert_eq!(embedded(&["a note", &order, CII]).as_deref(), Some(ROW));
    assert_eq!(embedded(&[&order, "<broken"]), None);
    assert!(embedded(&[CII, &CII.replace("0042", "0043")]).unwrap().contains("more than one bill"));
}

#[test]
fn a_cut_off_file_is_refused_but_padding_is_not() {
    let whole = build(&[BILL.as_bytes()], &[]);
    let error = pdf::extract(&whole[..whole.len() * 2 / 3]).unwrap_err();
    assert!(row(&error.into()).starts_with("refused: The PDF is cut short"));
    assert_eq!(read_pages(pdf::extract(&[whole, vec![0; 5000]].concat()).unwrap()), BILL_ROW);
    assert_eq!(pdf::extract(b"%PDF-1.7 nonsense startxref 0 %%EOF"), Err(PdfError::Damaged));
}

#[test]
fn a_locked_file_goes_to_review() {
    let key = "ab".repeat(32);
    let lock = format!(
        "trailer\n<< /ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"
    );
    let whole = build(&[b""], &[]);
    let at = whole.windows(10).position(|window| window == b"trailer\n<<").unwrap();
    let locked = [&whole[..at], lock.as_bytes(), &whole[at + 10..]].concat();
    let reading: Reading = pdf::extract(&locked).unwrap_err().into();
    assert!(row(&reading).starts_with("review: The PDF is locked with a password"));
}

#[test]
fn pages_past_the_limit_are_counted_as_unread() {
    let mut pages = vec![&b""[..]; PAGES_MAX + 3];
    pages[0] = BILL.as_bytes();
    assert_eq!(
        read_pages(pdf::extract(&build(&pages, &[])).unwrap()),
        "review: 3 pages were not read."
    );
}

#[test]
fn a_page_that_unpacks_without_end_is_not_unpacked() {
    let bomb = build(&[&vec![b' '; PAGE_BYTES_MAX + 1]], &[]);
    assert_eq!(pdf::extract(&bomb), Err(PdfError::Oversized));
}
