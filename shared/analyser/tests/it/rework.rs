//! New files from old ones' pages.

use docket_core::ports::{Reader, Rework};
use docket_core::reading::Piece;
use docket_ocr::{PictureFile, PictureFormat};
use docket_standins::samples::Sample;

use crate::{GAS_BILL, analyser, gas_bill, ocr_models, outcome, read};

async fn rework(files: &[&[u8]], how: Rework) -> Result<Vec<bytes::Bytes>, String> {
    let files = files.iter().map(|file| file.to_vec().into()).collect();
    analyser().with_ocr(ocr_models()).rework(files, how).await.unwrap()
}

#[tokio::test]
async fn a_join_gives_the_same_bytes_each_time_and_can_be_split_again() {
    let files = [&Sample::nth(1).pdf()[..], &gas_bill().pdf()];
    let joined = rework(&files, Rework::Join).await.unwrap();
    assert_eq!(joined, rework(&files, Rework::Join).await.unwrap());

    let pieces = read(&analyser(), &joined[0]).await.pieces;
    assert_eq!(pieces, [1, 2].map(|page| Piece::Pages(vec![page])));
    let parts = rework(&[&joined[0]], Rework::Split(pieces)).await.unwrap();
    assert_eq!(outcome(&read(&analyser(), &parts[1]).await), GAS_BILL);
}

#[tokio::test]
async fn pictures_are_upright_and_only_of_pages() {
    let decode =
        |jpeg: &[u8]| PictureFile::open(jpeg, PictureFormat::Jpeg).unwrap().page(0).unwrap();
    let page = decode(&rework(&[&gas_bill().pdf()], Rework::Pictures).await.unwrap()[0]);
    assert!(page.width().abs_diff(1600) <= 1 && page.height() > page.width());

    let sideways = page.turned(1).to_jpeg(2000, usize::MAX).unwrap();
    let shown = decode(&rework(&[&sideways], Rework::Pictures).await.unwrap()[0]);
    assert!(shown.height() > shown.width());

    let refusal = rework(&[b"<Invoice/>"], Rework::Pictures).await.unwrap_err();
    assert!(refusal.contains("Only PDFs and pictures have pages"));
}
