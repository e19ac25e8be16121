//! Gets the most exact reading that a file allows: its XML, else its text, else OCR.

use std::path::Path;
use std::time::Instant;

use docket_core::Fault;
use docket_core::media::Media;
use docket_core::reading::{Doubt, DoubtKind, Reading, Verdict};
use docket_reader::pdf;
use docket_reader::{Preferences, ReadingContext, Text, einvoice, witness};
use hayro::hayro_syntax::Pdf;
use jiff::civil::Date;

use super::ocr::Ocr;
use super::survey::{FileSurvey, ReportWithFiles, Surveyor, settled};
use super::{email, pages};
use crate::protocol::{ChildReport, Order};

/// More files than this in a PDF are not looked through.
const ATTACHMENTS_MAX: usize = 8;

const SEVERAL_ATTACHED: &str = "This PDF has several files inside it that may be bills. \
    Save each from a PDF viewer, and send it by itself.";
const ATTACHED_UNREAD: &str = "This PDF has files inside it that were not read. \
    Save each from a PDF viewer, and send it by itself.";

pub fn read(file: &[u8], order: &Order, ocr: &mut Ocr) -> Result<ReportWithFiles, Fault> {
    let mut surveyor = Surveyor { order, ocr, started: Instant::now() };
    let (outcome, is_portfolio) = read_one(file, order.media, &mut surveyor)?;
    let is_cover =
        reading_in(&outcome).is_some_and(|it| matches!(it.verdict, Verdict::NotABill { .. }));
    if order.media == Media::Pdf && (is_portfolio || is_cover) {
        return read_attached(file, outcome, &mut surveyor);
    }
    Ok(outcome)
}

/// The words that the rules would be given for a PDF or a picture, for training and measuring.
/// Any other file, and one that cannot be opened, has none.
///
/// The file is parsed in this process, so it must be trusted.
pub fn text_of(file: &[u8], ocr_models: Option<&Path>) -> Result<Text, Fault> {
    let Ok(media) = Media::of(file) else { return Ok(Text::default()) };
    let order = &Order {
        media,
        today: Date::MAX,
        preferences: Preferences::default(),
        ocr_models: ocr_models.map(Path::to_owned),
        picture_limits: None,
    };
    let mut surveyor = Surveyor { order, ocr: &mut Ocr::default(), started: Instant::now() };
    match (pages::picture_format(media), pdf::extract(file)) {
        (Some(format), _) => Ok(surveyor.pictures(file, format)?.text),
        (None, Ok(contents)) if media == Media::Pdf => surveyor.words_of_pdf(file, contents),
        (None, _) => Ok(Text::default()),
    }
}

/// Also says whether the file is a portfolio.
fn read_one(
    file: &[u8],
    media: Media,
    surveyor: &mut Surveyor<'_>,
) -> Result<(ReportWithFiles, bool), Fault> {
    let order = surveyor.order;
    let context = ReadingContext { preferences: &order.preferences, today: order.today };
    let alone = |reading| Ok((settled(reading), false));
    let mut is_portfolio = false;
    let survey = match (media, pages::picture_format(media)) {
        (_, Some(format)) => surveyor.pictures(file, format)?,
        (Media::Pdf, _) => {
            let contents = match pdf::extract(file) {
                Ok(contents) => contents,
                Err(error) => return alone(error.into()),
            };
            is_portfolio = contents.is_portfolio;
            let embedded = einvoice::read_embedded(&contents.embedded_xml, context);
            if let Some(mut reading) = embedded.filter(|_| !is_portfolio) {
                let text = surveyor.words_of_pdf(file, contents)?;
                reading.doubts.extend(witness::page_against_xml(&reading.bill, &text, context));
                return alone(reading);
            }
            surveyor.pdf(file, contents)?
        }
        (Media::Zip, _) => return Ok((settled(email::unopened_archive(file)), false)),
        (Media::Signed, _) => {
            let reason =
                "The signed file is damaged, or is only a signature. Send the bill itself.";
            return alone(Reading::refused(reason));
        }
        (Media::Email, _) => match email::body(file) {
            Ok(email::Body { text, remarks }) => FileSurvey::of_email(text, remarks),
            Err(cause) => return alone(cause.into()),
        },
        _ => return alone(einvoice::read(file, context)),
    };
    Ok((surveyor.conclude(survey, context)?, is_portfolio))
}

/// Gives the one bill among a PDF's attachments in place of its cover.
fn read_attached(
    file: &[u8],
    cover: ReportWithFiles,
    surveyor: &mut Surveyor<'_>,
) -> Result<ReportWithFiles, Fault> {
    let Ok(pdf) = Pdf::new(file.to_vec()) else { return Ok(cover) };
    let (mut bills, mut has_unread) = (Vec::new(), false);
    for (index, attached) in pdf::attachments(&pdf).enumerate().take(ATTACHMENTS_MAX + 1) {
        let media = attached.as_deref().and_then(|bytes| Media::of(bytes).ok());
        let media = media.filter(|media| !media.is_container() && index < ATTACHMENTS_MAX);
        let Some((attached, media)) = attached.zip(media) else {
            has_unread = true;
            continue;
        };
        let (mut outcome, is_portfolio) = read_one(&attached, media, surveyor)?;
        // They are pages of the attachment, and not of the file that would be split.
        if let Some(reading) = reading_in(&outcome).filter(|it| !it.pieces.is_empty()) {
            outcome =
                settled(Reading { pieces: Vec::new(), splits_surely: false, ..reading.clone() });
        }
        match reading_in(&outcome).map(|reading| &reading.verdict) {
            Some(Verdict::Bill) if !is_portfolio => bills.push(outcome),
            Some(Verdict::NotABill { .. }) if !is_portfolio => {}
            _ => has_unread = true,
        }
    }
    let is_cover_a_bill = reading_in(&cover).is_some_and(|it| it.bill.total.is_some());
    let doubt = match bills.len() + usize::from(is_cover_a_bill) {
        2.. => Some(Doubt::new(DoubtKind::SeveralBills, SEVERAL_ATTACHED)),
        _ => has_unread.then(|| Doubt::new(DoubtKind::PagesUnread, ATTACHED_UNREAD)),
    };
    let outcome = bills.into_iter().next().unwrap_or(cover);
    let Some(doubt) = doubt else { return Ok(outcome) };
    // A person must look whatever a model would say.
    let mut reading = reading_in(&outcome).cloned().unwrap_or_default();
    (reading.verdict, reading.splits_surely) = (Verdict::Bill, false);
    reading.doubts.push(doubt);
    Ok(settled(reading))
}

fn reading_in((report, _): &ReportWithFiles) -> Option<&Reading> {
    match report {
        ChildReport::Read(reading) => Some(reading),
        ChildReport::ForModel(findings) => Some(&findings.by_rules),
        _ => None,
    }
}
