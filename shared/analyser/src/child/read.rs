//! Gets the most exact reading that a file allows: its XML, else its text, else OCR.

use std::cell::LazyCell;
use std::path::Path;
use std::time::{Duration, Instant};

use bytes::Bytes;
use docket_core::Fault;
use docket_core::media::Media;
use docket_core::reading::{Doubt, DoubtKind, Reading, Verdict};
use docket_ocr::{DecodeError, Format, Picture, Pictures};
use docket_reader::pdf::{self, Contents, Layer, PdfPage};
use docket_reader::{Context, Page, Preferences, Text, einvoice, rules};
use hayro::hayro_syntax::Pdf;
use jiff::civil::Date;

use super::ocr::Ocr;
use super::{email, pages};
use crate::protocol::{Findings, Order, Report};
use crate::remarks::Remarks;

/// Later scanned pages are reported as unread.
const OCR_PAGES_MAX: usize = 20;

/// No page is begun after this, so that a slow machine reports unread pages and not a hang.
const PAGE_WORK_TIME_MAX: Duration = Duration::from_secs(80);

const NO_OCR: &str = "This is a photo or a scan, and neither OCR nor a model is set up to read it. \
    Run `docket models fetch` or set DOCKET_MODEL and then `docket retry` it, or enter its details.";
const NO_OCR_IN_BUILD: &str = "This is a photo or a scan, and this build of Docket has no OCR. \
    Build it with the `ocr` feature or set DOCKET_MODEL, or enter its details.";

const SCANNER_TEXT: &str = "This is a scan, and these details come from the scanner's own reading \
    of it, which is often wrong. Check them, or run `docket models fetch` and `docket retry` it.";

type Outcome = (Report, Vec<Bytes>);

pub fn read(file: &[u8], order: &Order, ocr: &mut Ocr) -> Result<Outcome, Fault> {
    let context = Context { preferences: &order.preferences, today: order.today };
    let survey = match (order.media, pages::picture_format(order.media)) {
        (_, Some(format)) => Survey::of_pictures(file, format, order, ocr)?,
        (Media::Pdf, _) => {
            let contents = match pdf::extract(file) {
                Ok(contents) => contents,
                Err(error) => return Ok(settled(error.into())),
            };
            if let Some(reading) = einvoice::read_embedded(&contents.embedded_xml, context) {
                return Ok(settled(reading));
            }
            Survey::of_pdf(file, contents, order, ocr)?
        }
        (Media::Email, _) => match email::body(file) {
            Ok(email::Body { text, remarks }) => Survey {
                text: Text::from_plain(&text),
                body: Some(text),
                remarks,
                ..Survey::default()
            },
            Err(cause) => return Ok(settled(cause.into())),
        },
        _ => return Ok(settled(einvoice::read(file, context))),
    };
    Ok(survey.conclude(order, context))
}

/// The words that the rules would be given for a PDF or a picture, for training and measuring.
/// Any other file, and one that cannot be opened, has none.
///
/// The file is parsed in this process, so it must be trusted.
pub fn text_of(file: &[u8], ocr_models: Option<&Path>) -> Result<Text, Fault> {
    let Ok(media) = Media::of(file) else { return Ok(Text::default()) };
    let order = Order {
        media,
        today: Date::MAX,
        preferences: Preferences::default(),
        ocr_models: ocr_models.map(Path::to_owned),
        picture_limits: None,
    };
    let ocr = &mut Ocr::default();
    let survey = match pages::picture_format(media) {
        Some(format) => Survey::of_pictures(file, format, &order, ocr)?,
        None => match pdf::extract(file) {
            Ok(contents) if media == Media::Pdf => Survey::of_pdf(file, contents, &order, ocr)?,
            _ => Survey::default(),
        },
    };
    Ok(survey.text)
}

fn settled(reading: Reading) -> Outcome {
    (Report::Read(Box::new(reading)), Vec::new())
}

fn undecodable(error: &DecodeError) -> Reading {
    match error {
        DecodeError::Unsupported => Reading::unreadable(error.to_string()),
        DecodeError::TooLarge { .. } | DecodeError::Damaged => Reading::refused(error.to_string()),
    }
}

/// The words of a file, and what a model would be shown of it.
#[derive(Default)]
struct Survey {
    text: Text,
    jpegs: Vec<Bytes>,
    body: Option<String>,
    remarks: Remarks,
    pages_unseen: usize,
    pages_decoded: usize,
    lacked_ocr: bool,
    has_scanner_text: bool,
    error: Option<DecodeError>,
}

impl Survey {
    fn of_pictures(
        file: &[u8],
        format: Format,
        order: &Order,
        ocr: &mut Ocr,
    ) -> Result<Self, Fault> {
        let pictures = match Pictures::open(file, format) {
            Ok(pictures) => pictures,
            Err(error) => return Ok(Self { error: Some(error), ..Self::default() }),
        };
        let scan = || PdfPage { layer: Layer::ImageOnly, page: Page::default() };
        let scans = std::iter::repeat_with(scan).take(pictures.count()).collect();
        Self::of(scans, |index| pictures.page(index), order, ocr)
    }

    fn of_pdf(
        file: &[u8],
        contents: Contents,
        order: &Order,
        ocr: &mut Ocr,
    ) -> Result<Self, Fault> {
        let pdf = LazyCell::new(|| Pdf::new(file.to_vec()));
        let render = |index| pages::render(pdf.as_ref().or(Err(DecodeError::Damaged))?, index);
        let mut survey = Self::of(contents.pages, render, order, ocr)?;
        survey.text.pages_unread += contents.pages_unread;
        survey.pages_unseen += contents.pages_unread;
        Ok(survey)
    }

    /// Holds one page's pixels at a time.
    fn of(
        pages: Vec<PdfPage>,
        picture: impl Fn(usize) -> Result<Picture, DecodeError>,
        order: &Order,
        ocr: &mut Ocr,
    ) -> Result<Self, Fault> {
        let (mut survey, started, count) = (Self::default(), Instant::now(), pages.len());
        let models = order.ocr_models.as_deref().filter(|_| Ocr::IS_BUILT_IN);
        let mut scans = 0;
        for (index, PdfPage { layer, mut page }) in pages.into_iter().enumerate() {
            if layer == Layer::Blank {
                continue;
            }
            let scan_with = models.filter(|_| layer.needs_ocr() && scans < OCR_PAGES_MAX);
            let show_within = order.picture_limits.filter(|max| survey.jpegs.len() < max.count_max);
            // With nothing to read a photo, decoding it still tells whether it is damaged.
            let is_photo = index == 0 && order.media != Media::Pdf;
            let is_wanted = scan_with.is_some() || show_within.is_some() || is_photo;
            let mut decoded = None;
            if is_wanted && started.elapsed() < PAGE_WORK_TIME_MAX {
                decoded = picture(index).map_err(|error| survey.error = Some(error)).ok();
                survey.pages_decoded += usize::from(decoded.is_some());
            }

            let (mut is_read, mut quarter_turns) = (!layer.needs_ocr(), 0);
            if let (Some(models), Some(picture)) = (scan_with, &decoded) {
                let scan = ocr.scan(models, picture)?;
                (page, is_read, quarter_turns) = (scan.page, scan.is_complete, scan.quarter_turns);
                scans += 1;
            } else if layer == Layer::Scanned && models.is_none() {
                (is_read, survey.has_scanner_text) = (true, true);
            }
            survey.lacked_ocr |= !is_read && models.is_none();
            survey.text.pages_unread += usize::from(!is_read);
            if is_read || !page.words.is_empty() {
                survey.text.pages.push(page);
            }

            let jpeg = show_within.zip(decoded).and_then(|(limits, picture)| {
                picture.turned(quarter_turns).to_jpeg(limits.side_max, limits.bytes_max(count)).ok()
            });
            // A page that only the rules have read still takes part in checking the answer.
            survey.pages_unseen += usize::from(jpeg.is_none() && !is_read);
            survey.jpegs.extend(jpeg.map(Bytes::from));
        }
        Ok(survey)
    }

    fn conclude(self, order: &Order, context: Context<'_>) -> Outcome {
        let Self {
            text, jpegs, body, remarks, pages_unseen, pages_decoded, lacked_ocr, error, ..
        } = self;
        let mut by_rules = match error.filter(|_| pages_decoded == 0) {
            _ if text.has_words() => rules::read(&text, context),
            Some(error) => undecodable(&error),
            None if lacked_ocr && Ocr::IS_BUILT_IN => Reading::unreadable(NO_OCR),
            None if lacked_ocr => Reading::unreadable(NO_OCR_IN_BUILD),
            None => rules::read(&text, context),
        };
        if self.has_scanner_text {
            by_rules.verdict = Verdict::Bill;
            by_rules.doubts.push(Doubt::new(DoubtKind::Unconfirmed, SCANNER_TEXT));
        }
        let has_exhibit = !jpegs.is_empty() || body.is_some() && text.has_words();
        if order.picture_limits.is_none() || !has_exhibit {
            remarks.add_to(&mut by_rules);
            return settled(by_rules);
        }
        (
            Report::ForModel(Box::new(Findings { text, by_rules, body, remarks, pages_unseen })),
            jpegs,
        )
    }
}
