//! Where the OCR models are kept.

use std::path::{Path, PathBuf};

pub const DETECTOR: &str = "det.onnx";
pub const RECOGNISER: &str = "rec.onnx";
/// The recogniser's alphabet, for a copy that does not carry its own.
pub const RECOGNISER_CONFIG: &str = "rec.yml";

/// The folder that `docket models fetch` fills.
pub fn per_user() -> Option<PathBuf> {
    dirs::data_dir().map(|data| data.join("docket").join("models"))
}

/// The per-user folder or else `models/` beside the executable, if either holds the models.
pub fn installed() -> Option<PathBuf> {
    let beside_executable = std::env::current_exe().ok().map(|path| path.with_file_name("models"));
    [per_user(), beside_executable].into_iter().flatten().find(|folder| holds_models(folder))
}

pub fn holds_models(folder: &Path) -> bool {
    [DETECTOR, RECOGNISER].iter().all(|name| folder.join(name).is_file())
}
