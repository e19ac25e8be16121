//! Makes new files of old ones' pages: splitting, joining, and pictures for people to look at.

mod binder;

use std::path::Path;
use std::time::Instant;

use bytes::Bytes;
use docket_core::Fault;
use docket_core::media::{FILE_BYTES_MAX, Media};
use docket_core::ports::Rework;
use docket_core::reading::{Area, Piece};
use docket_ocr::{DecodeError, Picture, PictureFile};
use docket_reader::pdf::{self, Layer, PAGES_MAX};
use hayro::hayro_syntax::Pdf;

use self::binder::Binder;
use super::ocr::Ocr;
use super::pages;
use super::survey::PAGE_WORK_TIME_MAX;

const PICTURES_MAX: usize = 30;
const PICTURE_WIDTH: u32 = 1600;
const PICTURE_BYTES_MAX: usize = 2 << 20;

pub enum ReworkFailure {
    /// Why the files do not allow it.
    Refused(String),
    Fault(Fault),
}

impl From<DecodeError> for ReworkFailure {
    fn from(error: DecodeError) -> Self {
        Self::Refused(error.to_string())
    }
}

fn refuse<T>(reason: impl Into<String>) -> Result<T, ReworkFailure> {
    Err(ReworkFailure::Refused(reason.into()))
}

enum PagedFile<'a> {
    Pdf { pdf: Box<Pdf>, layers: Vec<Layer> },
    Pictures(PictureFile<'a>),
}

impl<'a> PagedFile<'a> {
    fn open(file: &'a [u8]) -> Result<Self, ReworkFailure> {
        let media = Media::of(file).ok();
        if let Some(format) = media.and_then(pages::picture_format) {
            return Ok(Self::Pictures(PictureFile::open(file, format)?));
        }
        if media != Some(Media::Pdf) {
            return refuse("Only PDFs and pictures have pages, and this file is neither.");
        }
        let contents = pdf::extract(file).or_else(|error| refuse(error.to_string()))?;
        let pdf = Pdf::new(file.to_vec()).or(Err(DecodeError::Damaged))?;
        let layers = contents.pages.iter().map(|page| page.layer).collect();
        Ok(Self::Pdf { pdf: Box::new(pdf), layers })
    }

    fn count(&self) -> usize {
        match self {
            Self::Pdf { pdf, .. } => pdf.pages().len(),
            Self::Pictures(pictures) => pictures.count(),
        }
    }

    fn layer(&self, index: usize) -> Layer {
        match self {
            Self::Pdf { layers, .. } => layers.get(index).copied().unwrap_or(Layer::ImageOnly),
            Self::Pictures(_) => Layer::ImageOnly,
        }
    }

    fn picture(&self, index: usize) -> Result<Picture, DecodeError> {
        match self {
            Self::Pdf { pdf, .. } => pages::render(pdf, index),
            Self::Pictures(pictures) => pictures.page(index),
        }
    }

    fn is_blank(&self, index: usize) -> bool {
        match self.layer(index) {
            Layer::Blank => true,
            Layer::Text => false,
            _ => self.picture(index).is_ok_and(|picture| picture.is_blank()),
        }
    }
}

pub struct Workshop<'a> {
    pub ocr: &'a mut Ocr,
    pub ocr_models: Option<&'a Path>,
}

impl Workshop<'_> {
    pub fn rework(&mut self, files: &[Bytes], how: &Rework) -> Result<Vec<Bytes>, ReworkFailure> {
        let sources =
            files.iter().map(|file| PagedFile::open(file)).collect::<Result<Vec<_>, _>>()?;
        let made = match (how, &sources[..]) {
            (Rework::Pictures, [source]) => self.pictures(source)?,
            _ if sources.iter().map(PagedFile::count).sum::<usize>() > PAGES_MAX => {
                return refuse(format!(
                    "Docket splits and joins up to {PAGES_MAX} pages. Use a PDF editor for more."
                ));
            }
            (Rework::Split(pieces), [source]) => split(source, pieces)?,
            (Rework::Join, [_, ..]) => vec![self.join(&sources)?],
            _ => return refuse("Name exactly one file."),
        };
        if made.iter().any(|file| file.len() > FILE_BYTES_MAX) {
            return refuse("The new file would be over 50 MB. Scan the pages at a lower quality.");
        }
        Ok(made.into_iter().map(Bytes::from).collect())
    }

    fn join(&mut self, sources: &[PagedFile<'_>]) -> Result<Vec<u8>, ReworkFailure> {
        let mut binder = Binder::new();
        for source in sources {
            let indices: Vec<usize> = (0..source.count()).collect();
            match source {
                PagedFile::Pdf { pdf, .. } => binder.add_pages(pdf, &indices)?,
                PagedFile::Pictures(_) => {
                    for index in indices {
                        binder.add_picture(&self.upright(source, index)?)?;
                    }
                }
            }
        }
        Ok(binder.finish())
    }

    /// On a slow machine the last pages are left out, as they are left unread.
    fn pictures(&mut self, source: &PagedFile<'_>) -> Result<Vec<Vec<u8>>, ReworkFailure> {
        let started = Instant::now();
        let indices = 0..source.count().min(PICTURES_MAX);
        let jpegs = indices.take_while(|_| started.elapsed() < PAGE_WORK_TIME_MAX).map(|index| {
            let picture = self.upright(source, index)?;
            let long_side = picture.width().max(picture.height());
            let side_max = PICTURE_WIDTH.saturating_mul(long_side) / picture.width();
            Ok(picture.to_jpeg(side_max, PICTURE_BYTES_MAX).map_err(DecodeError::from)?)
        });
        jpegs.collect()
    }

    fn upright(&mut self, source: &PagedFile<'_>, index: usize) -> Result<Picture, ReworkFailure> {
        let picture = source.picture(index)?;
        let models = self.ocr_models.filter(|_| Ocr::IS_BUILT_IN);
        let Some(models) = models.filter(|_| source.layer(index).needs_ocr()) else {
            return Ok(picture);
        };
        let quarter_turns =
            self.ocr.quarter_turns(models, &picture).map_err(ReworkFailure::Fault)?;
        Ok(picture.turned(quarter_turns))
    }
}

fn split(source: &PagedFile<'_>, pieces: &[Piece]) -> Result<Vec<Vec<u8>>, ReworkFailure> {
    let pages_of = |piece: &Piece| match piece {
        Piece::Pages(pages) => pages.iter().map(|page| usize::from(*page)).collect(),
        Piece::Crop { area, .. } => vec![usize::from(area.page)],
    };
    let (named, count): (Vec<usize>, _) =
        (pieces.iter().flat_map(pages_of).collect(), source.count());
    if pieces.len() > PAGES_MAX || named.len() > 2 * PAGES_MAX {
        return refuse(format!("A file is split into at most {PAGES_MAX} pieces."));
    }
    if pieces.is_empty() || pieces.iter().any(|piece| pages_of(piece).is_empty()) {
        return refuse("Name the pages of each bill, as in 1,2-3.");
    }
    if let Some(page) = named.iter().find(|page| !(1..=count).contains(page)) {
        return refuse(format!("There is no page {page}: the file ends with page {count}."));
    }
    if let Some(page) = (1..=count).find(|page| !named.contains(page) && !source.is_blank(page - 1))
    {
        return refuse(format!(
            "Page {page} is not blank, and would be lost. Add it to a bill, or name it by itself."
        ));
    }
    let make = |piece: &Piece| {
        if let Piece::Crop { area, quarter_turns } = piece {
            return crop(source, *area, *quarter_turns);
        }
        let indices: Vec<usize> = pages_of(piece).into_iter().map(|page| page - 1).collect();
        let mut binder = Binder::new();
        match source {
            PagedFile::Pdf { pdf, .. } => binder.add_pages(pdf, &indices)?,
            PagedFile::Pictures(_) => {
                indices.into_iter().try_for_each(|it| binder.add_picture(&source.picture(it)?))?;
            }
        }
        Ok(binder.finish())
    };
    pieces.iter().map(make).collect()
}

fn crop(source: &PagedFile<'_>, area: Area, quarter_turns: u8) -> Result<Vec<u8>, ReworkFailure> {
    let picture = source.picture(usize::from(area.page) - 1)?.turned(quarter_turns);
    let Some(part) = picture.cropped([area.left, area.top, area.right, area.bottom]) else {
        return refuse("That part of the picture is empty.");
    };
    Ok(part.to_jpeg(u32::MAX, FILE_BYTES_MAX).map_err(DecodeError::from)?)
}
