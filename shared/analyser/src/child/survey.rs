//! Goes through a file's pages: their words, their QR codes, and pictures of them for a model.

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use bytes::Bytes;
use docket_core::Fault;
use docket_core::bill::Field;
use docket_core::reading::{Doubt, DoubtKind, Piece, Reading, Verdict};
use docket_ocr::{DecodeError, Picture, PictureFile, PictureFormat};
use docket_reader::pdf::{Layer, PdfContents, PdfPage};
use docket_reader::witness::PaymentCode;
use docket_reader::{Page, ReadingContext, Text, rules};
use hayro::hayro_syntax::Pdf;

use super::ocr::{Ocr, ScannedPage};
use super::pages::{Bounds, WHOLE};
use super::{crops, pages};
use crate::protocol::{ChildReport, Findings, Order};
use crate::remarks::Remarks;

/// Later scanned pages are reported as unread.
const OCR_PAGES_MAX: usize = 20;
/// A square logo on every page of a long bill must not have them all rendered.
const CODE_PAGES_MAX: usize = 4;

/// No page is begun after this, so that a slow machine reports unread pages and not a hang.
pub const PAGE_WORK_TIME_MAX: Duration = Duration::from_secs(80);

const NO_OCR: &str = "This is a photo or a scan, and neither OCR nor a model is set up to read it. \
    Run `docket models fetch` or set DOCKET_MODEL and then `docket retry` it, or enter its details.";
const NO_OCR_IN_BUILD: &str = "This is a photo or a scan, and this build of Docket has no OCR. \
    Build it with the `ocr` feature or set DOCKET_MODEL, or enter its details.";
const SCANNER_TEXT: &str = "This is a scan, and these details come from the scanner's own reading \
    of it, which is often wrong. Check them, or run `docket models fetch` and `docket retry` it.";

/// Gives at least that part of a page.
type PagePictures<'a> = Box<dyn Fn(usize, Bounds) -> Result<Picture, DecodeError> + 'a>;

pub type ReportWithFiles = (ChildReport, Vec<Bytes>);

/// The words of a file, and what a model would be shown of it.
#[derive(Default)]
pub struct FileSurvey<'a> {
    pub text: Text,
    /// What OCR made of each page. The text has a page for each of the file's, even a blank one.
    scans: Vec<Option<ScannedPage>>,
    pictures: Option<PagePictures<'a>>,
    /// The page that was scanned last, which spares decoding a photo a second time.
    kept: Option<(usize, Picture)>,
    codes: Vec<String>,
    jpegs: Vec<Bytes>,
    body: Option<String>,
    remarks: Remarks,
    pages_unseen: usize,
    pages_decoded: usize,
    lacked_ocr: bool,
    has_scanner_text: bool,
    error: Option<DecodeError>,
}

impl FileSurvey<'_> {
    pub fn of_email(body: String, remarks: Remarks) -> Self {
        Self { text: Text::from_plain(&body), body: Some(body), remarks, ..Self::default() }
    }
}

pub struct Surveyor<'a> {
    pub order: &'a Order,
    pub ocr: &'a mut Ocr,
    pub started: Instant,
}

impl Surveyor<'_> {
    pub fn pictures<'a>(
        &mut self,
        file: &'a [u8],
        format: PictureFormat,
    ) -> Result<FileSurvey<'a>, Fault> {
        let pictures = match PictureFile::open(file, format) {
            Ok(pictures) => pictures,
            Err(error) => return Ok(FileSurvey { error: Some(error), ..FileSurvey::default() }),
        };
        let scan =
            PdfPage { layer: Layer::ImageOnly, page: Page::default(), code_area: Some(WHOLE) };
        let scans = vec![scan; pictures.count()];
        self.pages(scans, Box::new(move |index, _| pictures.page(index)), true)
    }

    pub fn pdf<'a>(
        &mut self,
        file: &'a [u8],
        contents: PdfContents,
    ) -> Result<FileSurvey<'a>, Fault> {
        let mut survey = self.pages(contents.pages, rendered(file), true)?;
        survey.text.pages_unread += contents.pages_unread;
        survey.pages_unseen += contents.pages_unread;
        Ok(survey)
    }

    /// Renders no page but one that needs OCR.
    pub fn words_of_pdf(&mut self, file: &[u8], contents: PdfContents) -> Result<Text, Fault> {
        let Text { pages, pages_unread } = self.pages(contents.pages, rendered(file), false)?.text;
        Ok(Text { pages, pages_unread: pages_unread + contents.pages_unread })
    }

    /// Holds the pixels of two pages at most.
    fn pages<'a>(
        &mut self,
        pages: Vec<PdfPage>,
        pictures: PagePictures<'a>,
        wants_pictures: bool,
    ) -> Result<FileSurvey<'a>, Fault> {
        let (mut survey, count) = (FileSurvey::default(), pages.len());
        let models = self.order.ocr_models.as_deref().filter(|_| Ocr::IS_BUILT_IN);
        let limits = self.order.picture_limits.filter(|_| wants_pictures);
        // A payment slip comes first or last.
        let signs = pages.iter().enumerate().rev().filter(|(_, page)| page.code_area.is_some());
        let last_signs: Vec<_> = signs.map(|(index, _)| index).take(CODE_PAGES_MAX - 1).collect();
        let mut scans = 0;
        for (index, PdfPage { layer, mut page, code_area }) in pages.into_iter().enumerate() {
            if layer == Layer::Blank {
                survey.text.pages.push(Page::default());
                survey.scans.push(None);
                continue;
            }
            let scan_with = models.filter(|_| layer.needs_ocr() && scans < OCR_PAGES_MAX);
            let show_within = limits.filter(|max| survey.jpegs.len() < max.count_max);
            // With nothing to read a photo, decoding it still tells whether it is damaged.
            let sign = code_area.filter(|_| index == 0 || last_signs.contains(&index));
            let seeks_codes = wants_pictures && (sign.is_some() || scan_with.is_some());
            let wanted = match scan_with.is_some() || show_within.is_some() {
                true => Some(WHOLE),
                false => sign.filter(|_| seeks_codes),
            };
            let mut decoded = None;
            if let Some(part) = wanted.filter(|_| self.started.elapsed() < PAGE_WORK_TIME_MAX) {
                decoded = pictures(index, part).map_err(|error| survey.error = Some(error)).ok();
                survey.pages_decoded += usize::from(decoded.is_some());
            }
            survey
                .codes
                .extend(decoded.iter().filter(|_| seeks_codes).flat_map(docket_ocr::qr_codes));

            let (mut is_read, mut scan) = (!layer.needs_ocr(), None);
            if let (Some(models), Some(picture)) = (scan_with, &decoded) {
                let found;
                (page, found) = self.ocr.scan(models, picture)?;
                (is_read, scan) = (found.is_complete, Some(found));
                scans += 1;
            } else if layer == Layer::Scanned && models.is_none() {
                (is_read, survey.has_scanner_text) = (true, true);
            }
            survey.lacked_ocr |= !is_read && models.is_none();
            survey.text.pages_unread += usize::from(!is_read);

            let quarter_turns = scan.as_ref().map_or(0, |scan| scan.quarter_turns);
            let jpeg = show_within.zip(decoded.as_ref()).and_then(|(limits, picture)| {
                let upright = picture.clone().turned(quarter_turns);
                upright.to_jpeg(limits.side_max, limits.bytes_max(count)).ok()
            });
            // A page that only the rules have read still takes part in checking the answer.
            survey.pages_unseen += usize::from(jpeg.is_none() && !is_read);
            survey.jpegs.extend(jpeg.map(Bytes::from));
            if scan.is_some() {
                survey.kept = decoded.map(|picture| (index, picture));
            }
            survey.text.pages.push(page);
            survey.scans.push(scan);
        }
        Ok(FileSurvey { pictures: Some(pictures), ..survey })
    }

    pub fn conclude(
        &mut self,
        mut survey: FileSurvey<'_>,
        context: ReadingContext<'_>,
    ) -> Result<ReportWithFiles, Fault> {
        let mut by_rules = match survey.error.take().filter(|_| survey.pages_decoded == 0) {
            _ if survey.text.has_words() => rules::read(&survey.text, context),
            Some(error) => undecodable(&error),
            None if survey.lacked_ocr && Ocr::IS_BUILT_IN => Reading::unreadable(NO_OCR),
            None if survey.lacked_ocr => Reading::unreadable(NO_OCR_IN_BUILD),
            None => rules::read(&survey.text, context),
        };
        if survey.has_scanner_text {
            (by_rules.verdict, by_rules.splits_surely) = (Verdict::Bill, false);
            by_rules.doubts.push(Doubt::new(DoubtKind::Unconfirmed, SCANNER_TEXT));
        }
        if let Some(&Piece::Crop { area, .. }) = by_rules.pieces.first() {
            let at = usize::from(area.page).wrapping_sub(1);
            let scanned =
                survey.text.pages.get(at).zip(survey.scans.get(at).and_then(Option::as_ref));
            by_rules.pieces = scanned
                .and_then(|(page, scan)| crops::on_picture(area, page, scan))
                .unwrap_or_default();
            by_rules.splits_surely &= !by_rules.pieces.is_empty();
        }
        let doubts = self.look_again(&mut survey, &by_rules)?;
        by_rules.doubts.extend(doubts);
        let FileSurvey { text, jpegs, body, mut remarks, pages_unseen, .. } = survey;
        let codes = survey.codes.iter().filter_map(|code| PaymentCode::parse(code, &text));
        remarks.payment_codes = codes.collect();

        let has_exhibit = !jpegs.is_empty() || body.is_some() && text.has_words();
        if self.order.picture_limits.is_none() || !has_exhibit {
            remarks.add_to(&mut by_rules);
            return Ok(settled(by_rules));
        }
        let findings = Findings { text, by_rules, body, remarks, pages_unseen };
        Ok((ChildReport::ForModel(Box::new(findings)), jpegs))
    }

    /// Recognises the date and the total again, if OCR gave them and the bill may be filed unaided.
    fn look_again(
        &mut self,
        survey: &mut FileSurvey<'_>,
        reading: &Reading,
    ) -> Result<Vec<Doubt>, Fault> {
        let mut doubts = Vec::new();
        // A payment code can fill in what is missing.
        let may_go = |it: &Doubt| {
            it.yields_to_history() || it.kind == DoubtKind::Missing && !survey.codes.is_empty()
        };
        if !reading.doubts.iter().all(may_go) {
            return Ok(doubts);
        }
        for (field, name) in [(Field::Date, "date"), (Field::Total, "total")] {
            let best = reading.candidates.get(&field).and_then(|candidates| candidates.first());
            let Some(area) = best.and_then(|best| best.area) else { continue };
            let at = usize::from(area.page).wrapping_sub(1);
            let (Some(Some(scan)), Some(page)) = (survey.scans.get(at), survey.text.pages.get(at))
            else {
                continue;
            };
            if survey.kept.as_ref().is_none_or(|(kept, _)| *kept != at) {
                let picture =
                    survey.pictures.as_ref().and_then(|pictures| pictures(at, WHOLE).ok());
                survey.kept = picture.map(|picture| (at, picture));
            }
            let Some((_, picture)) = &survey.kept else { continue };
            if let Some((first, second)) = self.ocr.other_reading(picture, page, scan, area)? {
                let text = format!(
                    "The {name} is hard to make out: \"{first}\" also reads as \"{second}\"."
                );
                doubts.push(Doubt::new(DoubtKind::Ambiguous, text).about(field));
            }
        }
        Ok(doubts)
    }
}

fn rendered(file: &[u8]) -> PagePictures<'_> {
    let pdf = LazyCell::new(move || Pdf::new(file.to_vec()));
    Box::new(move |index, part| {
        pages::render_part(pdf.as_ref().or(Err(DecodeError::Damaged))?, index, part)
    })
}

fn undecodable(error: &DecodeError) -> Reading {
    match error {
        DecodeError::Unsupported | DecodeError::OutOfMemory => {
            Reading::unreadable(error.to_string())
        }
        DecodeError::TooLarge { .. } | DecodeError::Damaged => Reading::refused(error.to_string()),
    }
}

pub fn settled(reading: Reading) -> ReportWithFiles {
    (ChildReport::Read(Box::new(reading)), Vec::new())
}
