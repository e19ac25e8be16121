//! Made-up bills as real PDFs with a text layer. The same builder calls give the same bytes.
//!
//! `Sample::invoice("Acme Gas Ltd").number("0042").date("2026-03-04").item("Gas", "100.00").pdf()`

mod control;

use encoding_rs::WINDOWS_1252;
use jiff::civil::Date;
use pdf_writer::{Content, Name, Pdf, Rect, Ref, Str};
use rust_decimal::{Decimal, RoundingStrategy};

pub use control::router;

const LEFT: f32 = 56.0;
const LABELS: f32 = 330.0;
const AMOUNTS: f32 = 460.0;

/// One bill. Unless told otherwise it is number 0042 of 2026-03-04, for 100.00 EUR and 19% tax.
///
/// The setters panic on a malformed date or amount, which is a mistake in the test.
#[derive(Debug, Clone)]
pub struct Sample {
    title: &'static str,
    vendor: String,
    number: Option<String>,
    date: Option<Date>,
    time: Option<String>,
    due_date: Option<Date>,
    currency: String,
    items: Vec<(String, Decimal)>,
    tax_percent: Decimal,
    printed_total: Option<Decimal>,
    notes: Vec<String>,
    edition: u32,
}

impl Sample {
    pub fn invoice(vendor: &str) -> Self {
        Self {
            title: "Invoice",
            vendor: vendor.to_owned(),
            number: Some("0042".to_owned()),
            date: Some(day("2026-03-04")),
            time: None,
            due_date: None,
            currency: "EUR".to_owned(),
            items: Vec::new(),
            tax_percent: Decimal::from(19),
            printed_total: None,
            notes: Vec::new(),
            edition: 0,
        }
    }

    pub fn receipt(vendor: &str) -> Self {
        Self { title: "Receipt", ..Self::invoice(vendor) }.note("Paid by card. Thank you!")
    }

    /// Prints positive amounts, as most credit notes do.
    pub fn credit_note(vendor: &str) -> Self {
        Self { title: "Credit note", ..Self::invoice(vendor) }
    }

    /// The `index`th of any number of invoices that share neither number nor total.
    pub fn nth(index: u32) -> Self {
        let vendors = ["Acme Gas Ltd", "Harbour Print Ltd", "Lindenhof Papier GmbH"];
        Self::invoice(vendors[index as usize % vendors.len()])
            .number(&format!("INV-{:05}", index + 1))
            .date(&format!("2026-03-{:02}", index % 28 + 1))
            .item("Services", &format!("{}.00", 100 + index))
    }

    pub fn number(self, number: &str) -> Self {
        Self { number: Some(number.to_owned()), ..self }
    }

    pub fn without_number(self) -> Self {
        Self { number: None, ..self }
    }

    pub fn date(self, date: &str) -> Self {
        Self { date: Some(day(date)), ..self }
    }

    pub fn without_date(self) -> Self {
        Self { date: None, ..self }
    }

    /// Such as `09:41`.
    pub fn time(self, time: &str) -> Self {
        Self { time: Some(time.to_owned()), ..self }
    }

    pub fn due(self, date: &str) -> Self {
        Self { due_date: Some(day(date)), ..self }
    }

    pub fn currency(self, code: &str) -> Self {
        Self { currency: code.to_owned(), ..self }
    }

    /// Adds a line, priced before tax.
    pub fn item(mut self, description: &str, net: &str) -> Self {
        self.items.push((description.to_owned(), amount(net)));
        self
    }

    pub fn tax_percent(self, percent: &str) -> Self {
        Self { tax_percent: amount(percent), ..self }
    }

    /// Prints this total whatever the lines add up to, which earns a review.
    pub fn printed_total(self, total: &str) -> Self {
        Self { printed_total: Some(amount(total)), ..self }
    }

    pub fn iban(self, iban: &str) -> Self {
        self.note(&format!("IBAN: {iban}"))
    }

    /// Makes a receipt quote the invoice that it pays.
    pub fn settles(self, invoice_number: &str) -> Self {
        self.note(&format!("Invoice number: {invoice_number}"))
    }

    /// Adds a line of text under the totals.
    pub fn note(mut self, text: &str) -> Self {
        self.notes.push(text.to_owned());
        self
    }

    /// The same page in other bytes, as if it had been exported again.
    pub fn reprinted(self) -> Self {
        Self { edition: self.edition + 1, ..self }
    }

    pub fn total(&self) -> Decimal {
        self.printed_total.unwrap_or_else(|| self.subtotal() + self.tax())
    }

    pub fn tax(&self) -> Decimal {
        cents(self.subtotal() * self.tax_percent / Decimal::ONE_HUNDRED)
    }

    pub fn subtotal(&self) -> Decimal {
        cents(self.lines().iter().map(|(_, net)| net).sum())
    }

    fn lines(&self) -> Vec<(String, Decimal)> {
        match self.items.as_slice() {
            [] => vec![("Services".to_owned(), amount("100.00"))],
            items => items.to_vec(),
        }
    }

    pub fn pdf(&self) -> Vec<u8> {
        let mut page = Page::new();
        page.line(18.0, &[(LEFT, &self.vendor)]);
        page.text("12 Example Street, Exampleton");
        page.gap();
        page.line(15.0, &[(LEFT, self.title)]);
        let title = self.title;
        let printed = |date: Date| date.strftime("%-d %B %Y").to_string();
        let facts = [
            (format!("{title} number:"), self.number.clone()),
            (format!("{title} date:"), self.date.map(printed)),
            ("Time:".to_owned(), self.time.clone()),
            ("Due date:".to_owned(), self.due_date.map(printed)),
        ];
        for (label, value) in facts {
            if let Some(value) = value {
                page.line(10.0, &[(LEFT, &label), (LEFT + 100.0, &value)]);
            }
        }
        page.gap();
        page.text("Bill to:");
        page.text("Sample Studio");
        page.gap();
        let money = |amount: Decimal| format!("{} {}", cents(amount), self.currency);
        page.line(10.0, &[(LEFT, "Description"), (AMOUNTS, "Amount")]);
        for (description, net) in self.lines() {
            page.line(10.0, &[(LEFT, &description), (AMOUNTS, &money(net))]);
        }
        page.gap();
        page.line(10.0, &[(LABELS, "Subtotal"), (AMOUNTS, &money(self.subtotal()))]);
        let tax_label = format!("VAT {}%", self.tax_percent);
        page.line(10.0, &[(LABELS, &tax_label), (AMOUNTS, &money(self.tax()))]);
        page.line(12.0, &[(LABELS, "Total"), (AMOUNTS, &money(self.total()))]);
        page.gap();
        self.notes.iter().for_each(|note| page.text(note));
        page.finish(self.edition)
    }
}

/// A page of plain lines, for whatever [`Sample`] cannot lay out.
pub fn text_pdf(lines: &[&str]) -> Vec<u8> {
    let mut page = Page::new();
    lines.iter().for_each(|line| page.text(line));
    page.finish(0)
}

/// A PDF that is clearly no bill.
pub fn newsletter() -> Vec<u8> {
    text_pdf(&[
        "Allotment Society Newsletter",
        "Spring came early this year, and the beds by the north fence are ready for planting.",
        "The shed has a new roof, thanks to everyone who turned up with ladders and patience.",
        "Please close the gate behind you, because the neighbouring goats have found the kale.",
        "Our next meeting is in the village hall. Bring seeds to swap and a mug of your own.",
        "Members who would like to share a greenhouse should leave a note on the board.",
    ])
}

/// An email with these PDFs attached, each as `(file name, bytes)`.
pub fn email(attachments: &[(&str, &[u8])]) -> Vec<u8> {
    use base64::Engine;
    let mut text = String::from(
        "From: billing@vendor.example\r\nTo: bills@studio.example\r\nSubject: Your bills\r\n\
         MIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=\"=part=\"\r\n\r\n\
         --=part=\r\nContent-Type: text/plain\r\n\r\nPlease find them attached.\r\n",
    );
    for (name, bytes) in attachments {
        text += &format!(
            "--=part=\r\nContent-Type: application/pdf\r\nContent-Transfer-Encoding: base64\r\n\
             Content-Disposition: attachment; filename=\"{name}\"\r\n\r\n"
        );
        for line in bytes.chunks(57) {
            text += &(base64::engine::general_purpose::STANDARD.encode(line) + "\r\n");
        }
    }
    (text + "--=part=--\r\n").into_bytes()
}

/// A small month of post, by file name: four sound bills, one that does not add up, and no bill.
pub fn shoebox() -> Vec<(&'static str, Vec<u8>)> {
    let gas = Sample::invoice("Acme Gas Ltd").item("Gas, February", "100.00").due("2026-04-03");
    let lunch = Sample::receipt("Café Zoë").number("R-7781").date("2026-03-09").time("12:41");
    let hosting = Sample::invoice("Cirrus Hosting Inc.").number("CH-2093").date("2026-03-15");
    let refund = Sample::credit_note("Acme Gas Ltd").number("CN-0007").date("2026-03-20");
    let flyers = Sample::invoice("Harbour Print Ltd").number("HP-311").date("2026-03-23");
    vec![
        ("gas.pdf", gas.pdf()),
        ("lunch.pdf", lunch.item("Soup", "12.00").item("Coffee", "6.00").tax_percent("7").pdf()),
        ("hosting.pdf", hosting.currency("USD").item("Server", "45.00").tax_percent("8").pdf()),
        ("refund.pdf", refund.item("Meter correction", "20.00").pdf()),
        ("flyers.pdf", flyers.item("500 flyers", "200.00").printed_total("283.00").pdf()),
        ("newsletter.pdf", newsletter()),
    ]
}

/// One A4 page in Helvetica, filled from the top.
struct Page {
    content: Content,
    baseline: f32,
}

impl Page {
    fn new() -> Self {
        Self { content: Content::new(), baseline: 800.0 }
    }

    fn gap(&mut self) {
        self.baseline -= 18.0;
    }

    fn text(&mut self, text: &str) {
        self.line(10.0, &[(LEFT, text)]);
    }

    fn line(&mut self, size: f32, cells: &[(f32, &str)]) {
        self.baseline -= size * 1.6;
        for (x, text) in cells {
            let (encoded, ..) = WINDOWS_1252.encode(text);
            self.content.begin_text().set_font(Name(b"F1"), size).next_line(*x, self.baseline);
            self.content.show(Str(&encoded)).end_text();
        }
    }

    fn finish(self, edition: u32) -> Vec<u8> {
        let [catalog, tree, page_id, font, content] = [1, 2, 3, 4, 5].map(Ref::new);
        let mut pdf = Pdf::new();
        pdf.set_file_id((b"sample".to_vec(), edition.to_be_bytes().to_vec()));
        pdf.catalog(catalog).pages(tree);
        pdf.pages(tree).kids([page_id]).count(1);
        pdf.page(page_id)
            .parent(tree)
            .media_box(Rect::new(0.0, 0.0, 595.0, 842.0))
            .contents(content)
            .resources()
            .fonts()
            .pair(Name(b"F1"), font);
        pdf.type1_font(font)
            .base_font(Name(b"Helvetica"))
            .encoding_predefined(Name(b"WinAnsiEncoding"));
        pdf.stream(content, &self.content.finish());
        pdf.finish()
    }
}

fn day(text: &str) -> Date {
    text.parse().expect("a sample's date is written like 2026-03-04")
}

fn amount(text: &str) -> Decimal {
    text.parse().expect("a sample's amount is written like 119.00")
}

fn cents(amount: Decimal) -> Decimal {
    let mut rounded = amount.round_dp_with_strategy(2, RoundingStrategy::MidpointAwayFromZero);
    rounded.rescale(2);
    rounded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_repeats_its_bytes_until_it_is_reprinted() {
        let gas = Sample::invoice("Acme Gas Ltd");
        assert_eq!(gas.total().to_string(), "119.00");
        assert_eq!(gas.pdf(), gas.clone().pdf());
        assert_ne!(gas.pdf(), gas.clone().reprinted().pdf());
    }
}
