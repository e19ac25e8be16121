use std::io::Write;

use docket_core::reading::Reading;
use docket_reader::pdf::{self, Layer, PAGE_BYTES_MAX, PAGES_MAX, PdfContents, PdfError};
use docket_reader::{Preferences, Text, einvoice, rules};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::{Filter, Name, Pdf, Rect, Ref, Str};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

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

fn extract(instructions: &str) -> PdfContents {
    pdf::extract(&build(&[instructions.as_bytes()], &[])).unwrap()
}

fn read_pages(contents: PdfContents) -> String {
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

/// The words that are read of a page, which also has a line of plain text.
fn seen(instructions: &str) -> String {
    let page = extract(&format!("q {instructions} Q BT /F 10 Tf 9 9 Td (1) Tj ET")).pages.remove(0);
    let words: Vec<_> = page.page.words.iter().map(|word| word.text.as_str()).collect();
    words.join(" ").trim_end_matches('1').trim().to_owned()
}

/// 25 points wide.
const PRICE: &str = "BT /F 10 Tf 100 100 Td (99.00) Tj ET";

#[test]
fn text_that_a_person_cannot_see_is_not_read() {
    for hidden in [
        format!("{PRICE} 1 g 95 95 40 15 re f"),
        format!("{PRICE} 40 0 0 15 95 95 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"),
        format!("1 g {PRICE}"),
        format!("0 0 1 rg 95 95 40 15 re f {PRICE}"),
        format!("3 Tr {PRICE}"),
        format!("0 0 50 50 re W n {PRICE}"),
        format!("1 0 0 1 900 0 cm {PRICE}"),
        PRICE.replace("10 Tf", "0.5 Tf"),
        format!("{PRICE} 0.5 w 100 103 m 125 103 l S"),
        format!("99 102.8 27 0.6 re f {PRICE}"),
    ] {
        assert_eq!(seen(&hidden), "", "{hidden}");
    }
}

#[test]
fn text_that_only_looks_hidden_is_read() {
    for shown in [
        format!("1 g 95 95 40 15 re f 0 g {PRICE}"),
        format!("95 95 40 15 re f 1 g {PRICE}"),
        format!("90 90 m 150 90 l 150 130 l 80 120 l f 1 g {PRICE}"),
        format!("{PRICE} 95 95 40 15 re S"),
        format!("{PRICE} 0.5 w 100 98.5 m 125 98.5 l S"),
        format!("{PRICE} 0.5 w 50 103 m 500 103 l S"),
        format!("0 0 112 200 re W n {PRICE}"),
    ] {
        assert_eq!(seen(&shown), "99.00", "{shown}");
    }
}

#[test]
fn raised_cents_join_their_amount() {
    let raised = |whole: &str, rise: u8, cents: &str| {
        seen(&format!("BT /F 11 Tf 100 100 Td ({whole}) Tj /F 7 Tf {rise} Ts ({cents}) Tj ET"))
    };
    assert_eq!(raised("$273", 3, "50"), "$273.50");
    assert_eq!(raised("273", 1, "50"), "273.50");
    assert_eq!(raised("1.273", 3, "50"), "1.273,50");
    assert_eq!(raised("273,", 3, "50"), "273,50");
    assert_eq!(raised("273.50", 3, "2"), "273.50 2");
}

#[test]
fn a_text_string_is_in_pdf_doc_encoding() {
    let marked = r"BT /F 10 Tf 9 99 Td /Span <</ActualText (\2405\205\251)>> BDC (xxxx) Tj EMC ET";
    assert_eq!(seen(marked), "€5–©");
}

#[test]
fn a_scanners_own_text_is_not_believed_over_or_under_its_picture() {
    let scan = "q 842 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q";
    for page in [format!("{scan} 3 Tr {BILL}"), format!("{BILL} {scan}")] {
        let page = extract(&page).pages.remove(0);
        assert_eq!((page.layer, page.page.words[0].text.as_str()), (Layer::Scanned, "Orbit"));
    }
}

#[test]
fn only_a_page_with_a_sign_of_a_qr_code_is_searched_for_one() {
    let area = |drawing: &str| extract(&format!("{BILL} {drawing}")).pages[0].code_area;
    let has_sign = |drawing: &str| area(drawing).is_some();
    let picture = |size| format!("{size} 9 9 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI");
    let modules = |end: &str| -> String {
        (0..400).map(|at| format!("{} {} 2 2 re {end} ", at % 20 * 4, at / 20 * 4)).collect()
    };
    assert!(has_sign(&picture("90 0 0 90")) && has_sign(&modules("f")));
    assert!(has_sign(&format!("{} f", modules(""))));
    assert!(!has_sign("") && !has_sign(&picture("200 0 0 60")));
    // From 9 to 99 points from the bottom left corner, with its margin.
    assert_eq!(area(&picture("90 0 0 90")), Some([0, 818, 181, 1000]));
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

proptest! {
    #![proptest_config(crate::einvoices::seeded())]

    #[test]
    fn no_painting_turns_an_amount_into_other_characters(paint in vec(PAINTING, 0..12), at: Index) {
        let mut paint = paint;
        paint.insert(at.index(paint.len() + 1), PRICE.to_owned());
        let words = extract(&paint.join(" ")).pages.remove(0).page.words;
        prop_assert!(words.iter().all(|word| word.text.chars().all(|c| "9.0".contains(c))));
    }
}

const PAINTING: &str = "q|Q|[01] g|[0-7] Tr|(-?[0-9]{1,3} ){4}re (f|S|B|W n)|(-?[0-9]{1,12} ){6}cm";
