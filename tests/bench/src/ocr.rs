//! `bench-ocr MODELS`: for each JPEG's path on standard input, prints `[text, seconds]`.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::Context;
use docket_ocr::{ALLOCATOR_TUNABLES, Engine, PictureFile, PictureFormat};
use serde_json::json;

fn main() -> anyhow::Result<()> {
    let models = PathBuf::from(std::env::args_os().nth(1).context("Name a folder of models.")?);
    // As in the parser's own process. The allocator reads them only when a program starts.
    if std::env::var_os("GLIBC_TUNABLES").is_none() {
        let mut again = Command::new(std::env::current_exe()?);
        return Err(again.arg(models).env("GLIBC_TUNABLES", ALLOCATOR_TUNABLES).exec().into());
    }
    let engine = Engine::load(&models)?;
    for path in std::io::stdin().lines() {
        let (path, started) = (path?, Instant::now());
        let picture = PictureFile::open(&std::fs::read(path)?, PictureFormat::Jpeg)?.page(0)?;
        let words: Vec<_> = engine.read(&picture)?.words.into_iter().map(|it| it.text).collect();
        println!("{}", json!([words.join(" "), started.elapsed().as_secs_f64()]));
    }
    Ok(())
}
