//! Saves the words that Docket finds in each file, as `OUT/<file name>.json`.
//!
//! `cargo run -p docket-analyser --example texts -- OUT FILE...`, with `DOCKET_OCR_MODELS` as for
//! `docket` itself.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = env::args_os().skip(1).map(PathBuf::from);
    let out = paths.next().ok_or("give a folder to write to, and then the files to read")?;
    let models = docket_analyser::find_ocr_models(env::var_os("DOCKET_OCR_MODELS").map(Into::into));
    fs::create_dir_all(&out)?;
    for path in paths {
        let text = docket_analyser::text_of(&fs::read(&path)?, models.as_deref())?;
        let saved = out.join(path.file_name().unwrap_or_default()).with_added_extension("json");
        fs::write(saved, serde_json::to_vec(&text)?)?;
    }
    Ok(())
}
