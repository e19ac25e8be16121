//! Attachments, and bounds on what compressed streams unpack to.

use std::collections::HashSet;
use std::io::{self, Read};

use docket_core::media::FILE_BYTES_MAX;
use flate2::read::ZlibDecoder;
use hayro_interpret::hayro_syntax::object::{Array, Dict, Stream};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{Filter, Pdf};

/// Bounds the walk of a name tree, which may be cyclic.
const TREE_NODES_MAX: usize = 256;
const ATTACHMENTS_MAX: usize = 64;
const XML_ATTACHMENTS_MAX: usize = 4;
/// The most that deflate can expand its input.
const DEFLATE_RATIO_MAX: usize = 1032;

pub(super) fn catalog(pdf: &Pdf) -> Dict<'_> {
    pdf.xref().get(pdf.xref().root_id()).unwrap_or_else(Dict::empty)
}

/// The attached files, unpacked one at a time. One that is damaged or over 50 MB is `None`.
pub fn attachments(pdf: &Pdf) -> impl Iterator<Item = Option<Vec<u8>>> {
    let streams = file_specifications(&catalog(pdf)).into_iter().filter_map(|file| {
        let versions = file.get::<Dict<'_>>(b"EF")?;
        versions.get::<Stream<'_>>(b"F").or_else(|| versions.get(b"UF"))
    });
    // A file is often listed both as associated and by name.
    let mut listed = HashSet::new();
    streams.filter(move |stream| listed.insert(stream.obj_id())).take(ATTACHMENTS_MAX).map(
        |stream| {
            let bytes = (!exceeds(&stream, FILE_BYTES_MAX)).then(|| stream.decoded_data())?;
            Some(bytes.ok()?.into_owned())
        },
    )
}

/// The attachments that look like XML, whatever their names and declared types.
pub(super) fn embedded_xml(pdf: &Pdf) -> Vec<Vec<u8>> {
    let is_xml = |bytes: &Vec<u8>| bytes.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'<');
    attachments(pdf).flatten().filter(is_xml).take(XML_ATTACHMENTS_MAX).collect()
}

fn file_specifications<'a>(catalog: &Dict<'a>) -> Vec<Dict<'a>> {
    let mut files = dictionaries(catalog, b"AF");
    let names = catalog.get::<Dict<'a>>(b"Names");
    let mut nodes = Vec::from_iter(names.and_then(|names| names.get::<Dict<'a>>(b"EmbeddedFiles")));
    for _ in 0..TREE_NODES_MAX {
        let Some(node) = nodes.pop() else { break };
        files.extend(dictionaries(&node, b"Names"));
        nodes.extend(dictionaries(&node, b"Kids"));
    }
    files
}

fn dictionaries<'a>(parent: &Dict<'a>, key: &[u8]) -> Vec<Dict<'a>> {
    use hayro_interpret::hayro_syntax::object::Object;
    let Some(array) = parent.get::<Array<'a>>(key) else { return Vec::new() };
    array.iter::<Object<'a>>().filter_map(Object::into_dict).take(ATTACHMENTS_MAX).collect()
}

pub(super) fn page_exceeds(page: &Page<'_>, bytes_max: usize) -> bool {
    let mut streams = Vec::from_iter(page.raw().get::<Stream<'_>>(b"Contents"));
    if let Some(array) = page.raw().get::<Array<'_>>(b"Contents") {
        streams.extend(array.iter::<Stream<'_>>());
    }
    streams.iter().any(|stream| exceeds(stream, bytes_max))
}

/// Measures a stream without holding it in memory.
fn exceeds(stream: &Stream<'_>, bytes_max: usize) -> bool {
    let raw = stream.raw_data();
    let filters = stream.filters();
    let layers = filters.iter().take_while(|filter| matches!(filter, Filter::FlateDecode)).count();
    if layers == 0 || (layers == 1 && raw.len() <= bytes_max / DEFLATE_RATIO_MAX) {
        return raw.len() > bytes_max;
    }
    let mut reader: Box<dyn Read + '_> = Box::new(&*raw);
    for _ in 0..layers {
        reader = Box::new(ZlibDecoder::new(reader));
    }
    let mut bounded = reader.take(bytes_max as u64 + 1);
    // A corrupt stream is the parser's to judge.
    io::copy(&mut bounded, &mut io::sink()).is_ok_and(|size| size > bytes_max as u64)
}
