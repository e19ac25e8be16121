//! `docket models fetch`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, ensure};
use clap::{Subcommand, ValueHint};
use docket_core::ids::ContentHash;
use docket_ocr::folder;
use indicatif::{ProgressBar, ProgressStyle};

use crate::context::Context;
use crate::inputs::variable;
use crate::output;
use crate::output::file::{self, Readers};

const HUB: &str = "https://huggingface.co";

/// One file at one revision, so that a later upload cannot change what runs.
struct Pin<'a> {
    saved_as: &'a str,
    hub_path: &'a str,
    size_bytes: usize,
    sha256: &'a str,
}

/// PP-OCRv6 small, by PaddlePaddle, under Apache-2.0. The detector comes last: a folder without
/// it does not count as installed, so an interrupted fetch leaves nothing half usable.
const PINS: [Pin; 3] = [
    Pin {
        saved_as: folder::RECOGNISER_CONFIG,
        hub_path: "PaddlePaddle/PP-OCRv6_small_rec_onnx/resolve/\
                   b8f84f0b80c529de40b4fbb3544b84fa7233a513/inference.yml",
        size_bytes: 150_579,
        sha256: "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1",
    },
    Pin {
        saved_as: folder::RECOGNISER,
        hub_path: "PaddlePaddle/PP-OCRv6_small_rec_onnx/resolve/\
                   b8f84f0b80c529de40b4fbb3544b84fa7233a513/inference.onnx",
        size_bytes: 21_159_378,
        sha256: "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
    },
    Pin {
        saved_as: folder::DETECTOR,
        hub_path: "PaddlePaddle/PP-OCRv6_small_det_onnx/resolve/\
                   28fe5895c24fd108c19eb3e8479f4ab385fbfc62/inference.onnx",
        size_bytes: 9_880_512,
        sha256: "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
    },
];

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    verb: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Download the OCR models (31 MB) from Hugging Face, or from the mirror in HF_ENDPOINT
    Fetch {
        /// Where to save them [env: DOCKET_OCR_MODELS] [default: a folder of this user's]
        #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
        to: Option<PathBuf>,
    },
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let Command::Fetch { to } = args.verb;
    let configured = variable("DOCKET_OCR_MODELS").filter(|folder| folder != "none");
    let usual = configured.map(PathBuf::from).or_else(folder::per_user);
    let folder = to.or(usual.clone()).context("This user has no home folder. Give --to DIR.")?;
    let hub = variable("HF_ENDPOINT").unwrap_or_else(|| HUB.to_owned());

    let downloaded = fetch(&hub, &PINS, &folder).await?;
    // Here, so that no deploy ships models that this build cannot run.
    #[cfg(feature = "ocr")]
    docket_ocr::Engine::load(&folder).context("The models were fetched, but do not load")?;

    let place = folder.display();
    if context.json {
        output::json(&serde_json::json!({ "folder": place.to_string(), "downloaded": downloaded }));
    } else {
        let state = if downloaded.is_empty() { "already" } else { "now" };
        output::line(format!("The OCR models are {state} in {place}."));
        if Some(&folder) != usual.as_ref() {
            output::note(format!("To use them, set DOCKET_OCR_MODELS={place}"));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns the names of the files that were missing or wrong.
async fn fetch<'a>(hub: &str, pins: &[Pin<'a>], folder: &Path) -> anyhow::Result<Vec<&'a str>> {
    let is_saved = |pin: &Pin| std::fs::read(folder.join(pin.saved_as)).is_ok_and(|it| pin.is(&it));
    let wanted: Vec<_> = pins.iter().filter(|pin| !is_saved(pin)).collect();

    docket_net::install_tls_provider();
    let client = reqwest::Client::builder()
        .connect_timeout(Duration::from_secs(15))
        .read_timeout(Duration::from_secs(60))
        .user_agent(concat!("docket/", env!("CARGO_PKG_VERSION")))
        .build()?;
    let look = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let size_bytes = wanted.iter().map(|pin| pin.size_bytes as u64).sum();
    let progress = ProgressBar::new(size_bytes).with_style(look).with_message("Fetching");

    for pin in &wanted {
        let url = format!("{}/{}", hub.trim_end_matches('/'), pin.hub_path);
        let bytes = download(&client, &url, pin, &progress).await.map_err(|cause| {
            anyhow::anyhow!(
                "{} could not be fetched: {cause:#}. Try again, name a mirror in HF_ENDPOINT, or \
                 set DOCKET_OCR_MODELS to a folder that holds the models (see docs/models.md).",
                pin.saved_as
            )
        })?;
        // A Lambda function is not the user who zipped it.
        file::write(&folder.join(pin.saved_as), &bytes, Readers::Others).with_context(|| {
            format!("{} could not be saved in {}", pin.saved_as, folder.display())
        })?;
    }
    Ok(wanted.iter().map(|pin| pin.saved_as).collect())
}

impl Pin<'_> {
    fn is(&self, bytes: &[u8]) -> bool {
        ContentHash::of(bytes).to_string() == self.sha256
    }
}

async fn download(
    client: &reqwest::Client,
    url: &str,
    pin: &Pin<'_>,
    progress: &ProgressBar,
) -> anyhow::Result<Vec<u8>> {
    // A mirror's address can hold a password.
    let mut response = client.get(url).send().await.map_err(reqwest::Error::without_url)?;
    ensure!(response.status().is_success(), "the hub answered {}", response.status());
    let mut bytes = Vec::with_capacity(pin.size_bytes);
    while bytes.len() <= pin.size_bytes
        && let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)?
    {
        progress.inc(chunk.len() as u64);
        bytes.extend_from_slice(&chunk);
    }
    ensure!(pin.is(&bytes), "what came is not the published file (its SHA-256 differs)");
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::io::Error;

    use axum::Router;
    use axum::body::Body;
    use axum::response::Redirect;
    use axum::routing::get;
    use futures::stream;
    use tokio::net::TcpListener;

    use super::*;

    fn pin(hub_path: &str) -> [Pin<'_>; 1] {
        let sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        [Pin { saved_as: "det.onnx", hub_path, size_bytes: 3, sha256 }]
    }

    async fn hub() -> String {
        let router = Router::new()
            .route("/good", get(async || Redirect::temporary("/storage")))
            .route("/storage", get(async || "abc"))
            .route(
                "/cut",
                get(async || {
                    (
                        [("content-length", "3")],
                        Body::from_stream(stream::iter([Ok("a"), Err(Error::other("cut"))])),
                    )
                }),
            )
            .route("/portal", get(async || "<html>Sign in to this network"));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, router).into_future());
        url
    }

    #[tokio::test]
    async fn a_file_is_fetched_once_and_again_only_if_it_is_damaged() {
        let (hub, home) = (hub().await, tempfile::tempdir().unwrap());
        let folder = home.path().join("new/models");
        assert_eq!(fetch(&hub, &pin("good"), &folder).await.unwrap(), ["det.onnx"]);
        assert!(fetch(&hub, &pin("good"), &folder).await.unwrap().is_empty());

        std::fs::write(folder.join("det.onnx"), "ab").unwrap();
        assert_eq!(fetch(&hub, &pin("good"), &folder).await.unwrap(), ["det.onnx"]);
        assert_eq!(std::fs::read(folder.join("det.onnx")).unwrap(), b"abc");
    }

    #[tokio::test]
    async fn anything_but_the_published_file_is_an_error_and_is_not_kept() {
        let (hub, folder) = (hub().await, tempfile::tempdir().unwrap());
        for (path, cause) in
            [("portal", "SHA-256 differs"), ("gone", "404"), ("cut", "could not be fetched")]
        {
            let error = fetch(&hub, &pin(path), folder.path()).await.unwrap_err().to_string();
            assert!(error.contains(cause) && error.contains("HF_ENDPOINT"), "{error}");
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
