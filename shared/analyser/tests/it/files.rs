//! Makes photos, scans and hostile files.

use std::io::{Cursor, Write};

use docket_ocr::Picture;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use hayro::kurbo::Affine;
use hayro::vello_cpu::{Pixmap, RenderContext, Resources, color::palette::css::WHITE};
use pdf_writer::{Filter, Name, Pdf, Rect, Ref, Str};
use tiff::encoder::{TiffEncoder, colortype};

/// The top half of the first page, which is all that a sample prints on, tilted clockwise.
pub fn photo(pdf: &[u8], tilt_degrees: f64) -> Picture {
    let (width, height) = (900, 700);
    let pdf = hayro::hayro_syntax::Pdf::new(pdf.to_vec()).unwrap();
    let page = &pdf.pages()[0];
    let upright = Affine::new(page.initial_transform(true).as_coeffs());
    let tilt = Affine::rotate_about(tilt_degrees.to_radians(), (450.0, 350.0));

    let mut canvas = RenderContext::new(width, height);
    canvas.set_paint(WHITE);
    canvas.fill_rect(&hayro::kurbo::Rect::new(0.0, 0.0, width.into(), height.into()));
    let (cache, place) = (hayro::RenderCache::new(), tilt * Affine::scale(1.5) * upright);
    hayro::render_into(page, &cache, &Default::default(), &Default::default(), &mut canvas, place);
    canvas.flush();
    let mut pixmap = Pixmap::new(width, height);
    canvas.render(&mut pixmap, &mut Resources::new());
    Picture::from_samples(pixmap.data_as_u8_slice(), width.into(), height.into(), 4).unwrap()
}

pub fn jpeg(picture: &Picture) -> Vec<u8> {
    picture.to_jpeg(u32::MAX, usize::MAX).unwrap()
}

pub fn grey(width: u32, height: u32) -> Picture {
    Picture::from_samples(&[200], 1, 1, 1).unwrap().resized(width, height)
}

pub fn tiff(pages: &[Picture]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    for page in pages {
        encoder.write_image::<colortype::RGB8>(page.width(), page.height(), page.rgb()).unwrap();
    }
    file.into_inner()
}

/// A page that holds only this picture.
pub fn scanned_pdf(picture: &Picture) -> Vec<u8> {
    picture_pdf(&jpeg(picture), &[Filter::DctDecode], picture.width(), picture.height())
}

/// A few kilobytes that unpack to a picture of `3 * side * side` bytes.
pub fn picture_bomb(side: u32) -> Vec<u8> {
    let mut deflated = ZlibEncoder::new(Vec::new(), Compression::fast());
    // In run-length coding, these two bytes stand for 128.
    deflated.write_all(&[129, 0].repeat(3 * side as usize * side as usize / 128)).unwrap();
    let filters = [Filter::FlateDecode, Filter::RunLengthDecode];
    picture_pdf(&deflated.finish().unwrap(), &filters, side, side)
}

fn picture_pdf(data: &[u8], filters: &[Filter], width: u32, height: u32) -> Vec<u8> {
    let [catalog, tree, page, content, picture] = [1, 2, 3, 4, 5].map(Ref::new);
    let mut pdf = Pdf::new();
    pdf.catalog(catalog).pages(tree);
    pdf.pages(tree).kids([page]).count(1);
    pdf.page(page)
        .parent(tree)
        .media_box(Rect::new(0.0, 0.0, 540.0, 420.0))
        .contents(content)
        .resources()
        .x_objects()
        .pair(Name(b"Scan"), picture);
    pdf.stream(content, b"540 0 0 420 0 0 cm /Scan Do");
    let mut scan = pdf.image_xobject(picture, data);
    scan.width(width as i32).height(height as i32).bits_per_component(8);
    scan.color_space().device_rgb();
    let name = |filter: &Filter| match filter {
        Filter::DctDecode => Name(b"DCTDecode"),
        Filter::FlateDecode => Name(b"FlateDecode"),
        _ => Name(b"RunLengthDecode"),
    };
    scan.insert(Name(b"Filter")).array().items(filters.iter().map(name));
    drop(scan);
    pdf.finish()
}

/// The PDF with an encryption dictionary that no password opens.
pub fn locked(pdf: &[u8]) -> Vec<u8> {
    let hash = "ab".repeat(32);
    let lock = format!(
        "\n/ID [<00> <00>] /Encrypt << /Filter /Standard /V 2 /R 3 /Length 128 /P -4 \
         /O <{hash}> /U <{hash}> >>\n"
    );
    let root = pdf.windows(5).rposition(|key| key == b"/Root").unwrap();
    [&pdf[..root], lock.as_bytes(), &pdf[root..]].concat()
}

/// One A4 page of drawing instructions, whose font is `/F`.
pub fn drawn_pdf(instructions: &str, attachments: &[&[u8]], is_portfolio: bool) -> Vec<u8> {
    let mut next = Ref::new(1);
    let [catalog, tree, page, content, font] = [(); 5].map(|()| next.bump());
    let mut pdf = Pdf::new();
    pdf.pages(tree).kids([page]).count(1);
    pdf.page(page)
        .parent(tree)
        .media_box(Rect::new(0.0, 0.0, 595.0, 842.0))
        .contents(content)
        .resources()
        .fonts()
        .pair(Name(b"F"), font);
    pdf.type1_font(font).base_font(Name(b"Helvetica"));
    pdf.stream(content, instructions.as_bytes());
    let mut files = Vec::new();
    for attachment in attachments {
        let [file, stream] = [(); 2].map(|()| next.bump());
        pdf.embedded_file(stream, attachment);
        pdf.file_spec(file).path(Str(b"attachment")).embedded_file(stream);
        files.push(file);
    }
    let mut catalog = pdf.catalog(catalog);
    catalog.pages(tree).insert(Name(b"AF")).array().items(files);
    if is_portfolio {
        catalog.insert(Name(b"Collection")).dict();
    }
    drop(catalog);
    pdf.finish()
}
