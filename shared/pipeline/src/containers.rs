//! Opening emails and archives, in one way for filing and for a preview.

use bytes::Bytes;
use docket_core::Fault;
use docket_core::media::Media;
use docket_core::ports::{Attachment, Reader};
use docket_core::reading::Doubt;

/// Containers inside containers are opened this deep, which also bounds a crafted one.
const NESTING_MAX: u8 = 3;

pub fn can_be_opened(media: Media, nesting: u8) -> bool {
    media.is_container() && nesting < NESTING_MAX
}

/// The files inside, each with the doubts of every container around it. With none, the container
/// is itself the document, and the reader reports whatever is wrong with it.
pub async fn open(
    reader: &dyn Reader,
    bytes: Bytes,
    doubts: &[Doubt],
) -> Result<Vec<Attachment>, Fault> {
    let mut files = reader.attachments(bytes).await?;
    for file in &mut files {
        let inherited: Vec<_> =
            doubts.iter().filter(|it| !file.doubts.contains(it)).cloned().collect();
        file.doubts.extend(inherited);
    }
    Ok(files)
}
