//! `bench-ocr MODELS`: for each JPEG's path on standard input, prints `[text, seconds]`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use docket_ocr::{Engine, PictureFile, PictureFormat};
use serde_json::json;

fn main() -> anyhow::Result<()> {
    let models = PathBuf::from(std::env::args_os().nth(1).context("Name a folder of models.")?);
    let engine = Engine::load(&models)?;
    for path in std::io::stdin().lines() {
        let (path, started) = (path?, Instant::now());
        let picture = PictureFile::open(&std::fs::read(path)?, PictureFormat::Jpeg)?.page(0)?;
        let words: Vec<_> = engine.read(&picture)?.words.into_iter().map(|it| it.text).collect();
        println!("{}", json!([words.join(" "), started.elapsed().as_secs_f64()]));
    }
    Ok(())
}
