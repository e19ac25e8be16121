//! Writes a PDF from pictures and other PDFs' pages. The same pages always give the same bytes.

use docket_ocr::{DecodeError, Picture};
use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::object::{Array, Dict, Name as Key};
use hayro::hayro_syntax::page::Page;
use hayro_write::{ChunkSettings, ExtractionQuery};
use pdf_writer::{Content, Filter, Finish, Name, Rect, Ref};

use crate::child::pages;

const CATALOG: Ref = Ref::new(1);
const ROOT: Ref = Ref::new(2);
/// That of A4, in points.
const PAGE_WIDTH: f32 = 595.0;
const PICTURE: Name<'static> = Name(b"Picture");

pub struct Binder {
    pdf: pdf_writer::Pdf,
    next: Ref,
    /// Pages, and trees of them.
    kids: Vec<Ref>,
    count: i32,
}

impl Binder {
    pub fn new() -> Self {
        Self { pdf: pdf_writer::Pdf::new(), next: ROOT.next(), kids: Vec::new(), count: 0 }
    }

    pub fn add_pages(&mut self, source: &Pdf, indices: &[usize]) -> Result<(), DecodeError> {
        let is_copied = |index: &usize| source.pages().get(*index).is_some_and(copies_faithfully);
        for run in indices.chunk_by(|a, b| is_copied(a) && is_copied(b)) {
            match run {
                [index] if !is_copied(index) => {
                    self.add_picture(&pages::render(source, *index)?)?
                }
                _ => self.copy(source, run)?,
            }
        }
        Ok(())
    }

    fn copy(&mut self, source: &Pdf, indices: &[usize]) -> Result<(), DecodeError> {
        let queries: Vec<_> = indices.iter().copied().map(ExtractionQuery::new_page).collect();
        let new_ref = Box::new(|| self.next.bump());
        let copy = hayro_write::extract(source, new_ref, ChunkSettings::default(), &queries)
            .or(Err(DecodeError::Damaged))?;
        let pages = copy.root_refs.into_iter().collect::<Result<Vec<_>, _>>();
        let pages = pages.or(Err(DecodeError::Damaged))?;
        let count = pages.len() as i32;
        self.pdf.pages(copy.page_tree_parent_ref).parent(ROOT).kids(pages).count(count);
        self.pdf.extend(&copy.chunk);
        self.kids.push(copy.page_tree_parent_ref);
        self.count += count;
        Ok(())
    }

    pub fn add_picture(&mut self, picture: &Picture) -> Result<(), DecodeError> {
        let jpeg = picture.to_jpeg(u32::MAX, usize::MAX)?;
        let [page_id, image_id, content_id] = [(); 3].map(|()| self.next.bump());
        let mut image = self.pdf.image_xobject(image_id, &jpeg);
        image.filter(Filter::DctDecode);
        image.width(picture.width() as i32).height(picture.height() as i32).bits_per_component(8);
        image.color_space().device_rgb();
        image.finish();

        let height = PAGE_WIDTH * picture.height() as f32 / picture.width() as f32;
        let mut content = Content::new();
        content.transform([PAGE_WIDTH, 0.0, 0.0, height, 0.0, 0.0]).x_object(PICTURE);
        self.pdf.stream(content_id, &content.finish());

        let mut page = self.pdf.page(page_id);
        page.parent(ROOT).media_box(Rect::new(0.0, 0.0, PAGE_WIDTH, height)).contents(content_id);
        page.resources().x_objects().pair(PICTURE, image_id);
        page.finish();
        self.kids.push(page_id);
        self.count += 1;
        Ok(())
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.pdf.catalog(CATALOG).pages(ROOT);
        self.pdf.pages(ROOT).kids(self.kids).count(self.count);
        self.pdf.finish()
    }
}

/// A copy has no form values, stamps or notes, and shows hidden layers. Such a page is drawn.
fn copies_faithfully(page: &Page<'_>) -> bool {
    let is_link = |it: Dict<'_>| it.get::<Key<'_>>(b"Subtype").is_none_or(|it| &*it == b"Link");
    let annotations = page.raw().get::<Array<'_>>(b"Annots");
    let catalog = page.xref().get::<Dict<'_>>(page.xref().root_id());
    let layers = catalog.and_then(|it| it.get::<Dict<'_>>(b"OCProperties")?.get::<Dict<'_>>(b"D"));
    let hidden = layers.and_then(|layers| layers.get::<Array<'_>>(b"OFF"));
    annotations.is_none_or(|all| all.iter::<Dict<'_>>().all(is_link))
        && hidden.is_none_or(|hidden| hidden.raw_iter().next().is_none())
}
