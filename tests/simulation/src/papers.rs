//! Files that spell out their own reading, so that a story can say exactly what a reader finds.

use bytes::Bytes;
use docket_core::bill::{Bill, Field, Kind};
use docket_core::ids::{ContentHash, RecordId};
use docket_core::ports::{Attachment, Rework};
use docket_core::reading::{Candidate, Doubt, DoubtKind, Piece, Reading, Verdict};
use docket_core::{Fault, FaultKind};
use jiff::civil::date;
use serde::{Deserialize, Serialize};

use crate::services::Kept;

const PDF_HEADER: &str = "%PDF-";
const EMAIL_HEADER: &str = "From: billing@vendor.example\nSubject: Your bills\n\n";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Paper {
    pub reading: Reading,
    /// Changes the bytes and nothing else, as a photo of the same bill would.
    pub scan: u32,
    pub kills_the_parser: bool,
    /// The bills in it, one to a page, if it is a stack of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<Paper>,
}

impl Paper {
    /// In euros, dated 4 March 2026.
    pub fn invoice(vendor: &str, number: &str, total: &str) -> Self {
        Self::receipt(vendor, total)
            .with(|bill| (bill.kind, bill.number) = (Kind::Invoice, Some(number.into())))
    }

    pub fn receipt(vendor: &str, total: &str) -> Self {
        Self::default().with(|bill| {
            *bill = Bill {
                kind: Kind::Receipt,
                vendor: Some(vendor.into()),
                date: Some(date(2026, 3, 4)),
                currency: "EUR".parse().ok(),
                total: total.parse().ok(),
                ..Bill::default()
            }
        })
    }

    /// It reads as its first bill, and in doubt unless it `splits_surely`.
    pub fn stack(pages: &[Self], splits_surely: bool) -> Self {
        let pieces = (1..=pages.len() as u16).map(|page| Piece::Pages(vec![page])).collect();
        let doubts = vec![Doubt::new(DoubtKind::SeveralBills, "It holds several bills.")];
        let reading = Reading { pieces, splits_surely, doubts, ..pages[0].reading.clone() };
        Self { reading, pages: pages.to_vec(), ..Self::default() }
    }

    /// What joining these makes: the last page has the total.
    pub fn joined(pages: &[Self]) -> Self {
        Self {
            reading: pages[pages.len() - 1].reading.clone(),
            pages: pages.to_vec(),
            ..Self::default()
        }
    }

    pub fn dated(self, month: i8, day: i8) -> Self {
        self.with(|bill| bill.date = Some(date(2026, month, day)))
    }

    pub fn with(mut self, change: impl FnOnce(&mut Bill)) -> Self {
        change(&mut self.reading.bill);
        self
    }

    pub fn doubtful(mut self) -> Self {
        let doubt = Doubt::new(DoubtKind::Arithmetic, "The sums do not add up.");
        self.reading.doubts.push(doubt.about(Field::Total));
        self
    }

    /// The page leaves the field in doubt, and gives each value its chance in thousandths.
    pub fn unsure_of(mut self, field: Field, values: &[(&str, u16)]) -> Self {
        let candidate =
            |&(value, chance): &(&str, u16)| Candidate { value: value.into(), chance, area: None };
        self.reading.candidates.insert(field, values.iter().map(candidate).collect());
        let doubt =
            Doubt::new(DoubtKind::Unconfirmed, format!("Too little confirms the {field:?}."));
        self.reading.doubts.push(doubt.about(field));
        self
    }

    pub fn paid_into(self, iban: &str) -> Self {
        self.with(|bill| bill.iban = Some(iban.into()))
    }

    pub fn not_a_bill(mut self) -> Self {
        self.reading.verdict = Verdict::NotABill { reason: "It is a quote.".into() };
        self
    }

    pub fn photographed(&self) -> Self {
        Self { scan: self.scan + 1, ..self.clone() }
    }

    pub fn bytes(&self) -> Bytes {
        format!("{PDF_HEADER}{}", serde_json::to_string(self).unwrap()).into()
    }

    pub fn record(&self) -> RecordId {
        ContentHash::of(&self.bytes()).record_id()
    }

    /// An `.eml` file with these attached.
    pub fn email(papers: &[Self]) -> Bytes {
        format!("{EMAIL_HEADER}{}", serde_json::to_string(papers).unwrap()).into()
    }
}

/// Keeps the record id of every file that it is asked to read.
#[derive(Default)]
pub struct PaperReader(pub Kept<RecordId>);

impl PaperReader {
    pub fn read(&self, bytes: &[u8]) -> Result<Reading, Fault> {
        self.0.keep(ContentHash::of(bytes).record_id());
        match serde_json::from_slice::<Paper>(&bytes[PDF_HEADER.len()..]) {
            Ok(paper) if paper.kills_the_parser => {
                Err(Fault::new(FaultKind::Crashed, "The parser ran out of memory."))
            }
            Ok(paper) => Ok(paper.reading),
            Err(_) => Ok(Reading::refused("The PDF is cut short.")),
        }
    }

    pub fn rework(files: &[Bytes], how: &Rework) -> Result<Vec<Bytes>, String> {
        let paper = |file: &Bytes| serde_json::from_slice(&file[PDF_HEADER.len()..]).unwrap();
        let papers: Vec<Paper> = files.iter().map(paper).collect();
        let piece = |piece: &Piece| match piece {
            Piece::Pages(pages) => Some(papers[0].pages.get(usize::from(pages[0]) - 1)?.bytes()),
            Piece::Crop { .. } => None,
        };
        match how {
            Rework::Split(pieces) => {
                pieces.iter().map(piece).collect::<Option<_>>().ok_or("It has no such page.".into())
            }
            Rework::Join => Ok(vec![Paper::joined(&papers).bytes()]),
            Rework::Pictures => Ok(files.to_vec()),
        }
    }

    pub fn attachments(email: &[u8]) -> Vec<Attachment> {
        let (_, body) = str::from_utf8(email).unwrap().split_once(EMAIL_HEADER).unwrap();
        let papers: Vec<Paper> = serde_json::from_str(body).unwrap();
        papers
            .iter()
            .map(|paper| Attachment {
                name: "attached.pdf".into(),
                bytes: paper.bytes(),
                doubts: Vec::new(),
            })
            .collect()
    }
}
