use docket_core::reading::{DoubtKind, Reading, Verdict};
use docket_reader::{Preferences, ReadingContext, Text, TextSource, rules};
use jiff::civil::date;

pub fn context(preferences: &Preferences) -> ReadingContext<'_> {
    ReadingContext { preferences, today: date(2026, 12, 1) }
}

pub fn read(page: &str) -> Reading {
    read_with(page, &Preferences::default())
}

/// A form feed starts a new page.
pub fn text(pages: &str) -> Text {
    let pages = pages.split('\u{c}').flat_map(|page| Text::from_plain(page).pages);
    Text { pages: pages.collect(), pages_unread: 0 }
}

pub fn read_with(page: &str, preferences: &Preferences) -> Reading {
    rules::read(&text(page), context(preferences))
}

/// The page as OCR gives it from a photo that is tilted by `slope`.
pub fn photo(page: &str, slope: f32) -> Text {
    let mut text = text(page);
    for page in &mut text.pages {
        page.origin = TextSource::Ocr;
        for word in &mut page.words {
            let drop = slope * (word.left + word.right) / 2.0;
            (word.top, word.bottom, word.slope) = (word.top + drop, word.bottom + drop, slope);
            word.confidence = Some(0.99);
        }
    }
    text
}

pub fn read_photo(page: &str) -> Reading {
    rules::read(&photo(page, 0.0), context(&Preferences::default()))
}

pub fn in_locale(locale: &str) -> Preferences {
    Preferences { locale: Some(locale.parse().unwrap()), ..Preferences::default() }
}

/// What would go in the ledger, or why nothing would.
pub fn row(reading: &Reading) -> String {
    fn show(value: Option<impl ToString>) -> String {
        value.map_or("-".to_owned(), |value| value.to_string())
    }
    let bill = &reading.bill;
    match &reading.verdict {
        Verdict::NotABill { reason } => format!("ignored: {reason}"),
        Verdict::Refused { reason } => format!("refused: {reason}"),
        Verdict::Bill if !reading.doubts.is_empty() => {
            let doubts: Vec<&str> =
                reading.doubts.iter().map(|doubt| doubt.text.as_str()).collect();
            format!("review: {}", doubts.join(" "))
        }
        Verdict::Bill => format!(
            "{} | {} | {} | {} | {} | tax {}",
            bill.kind.as_str(),
            show(bill.vendor.as_ref()),
            show(bill.number.as_ref()),
            show(bill.date),
            show(bill.money()),
            show(bill.tax),
        ),
    }
}

/// The row that a reviewer would approve, whatever the doubts.
pub fn offered(reading: Reading) -> String {
    row(&Reading { doubts: Vec::new(), ..reading })
}

pub fn doubts(reading: &Reading) -> Vec<DoubtKind> {
    reading.doubts.iter().map(|doubt| doubt.kind).collect()
}

pub const GAS_BILL: &str = "
Acme Gas GmbH · Werkstraße 4 · 50667 Köln

Muster Design UG                          Rechnung
Lindenallee 12                            Rechnungsnummer:  0042
10115 Berlin                              Rechnungsdatum:   04.03.2026
                                          Lieferdatum:      27.02.2026
                                          Ihre USt-IdNr.:   DE999999995

Beschreibung              Menge      Einzelpreis      Gesamt
Erdgas Februar            400        0,20 €           80,00 €
Grundgebühr               1          20,00 €          20,00 €
                                Nettobetrag          100,00 €
                                zzgl. 19 % MwSt.      19,00 €
                                Gesamtbetrag         119,00 €

Zahlbar bis 18.03.2026. Bei Zahlung in 7 Tagen 2 % Skonto: 116,62 €

USt-IdNr.: DE123456788        IBAN: DE89 3704 0044 0532 0130 00
";
