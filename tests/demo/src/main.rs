//! Files made-up bills with the `docket` beside this program: first by command, then through
//! `docket serve` and a stand-in Slack. It fails if anything is filed or answered twice.

mod stage;

use anyhow::{Context, Result, ensure};
use docket_standins::samples::{Sample, shoebox};
use docket_standins::slack::{BOOKKEEPER, Share};

use stage::{Stage, heading, until};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let stage = Stage::new().await?;
    heading("1. File a folder of bills. One does not add up, and one is no bill.");
    std::fs::create_dir(stage.folder.join("inbox"))?;
    for (name, bytes) in shoebox() {
        std::fs::write(stage.folder.join("inbox").join(name), bytes)?;
    }
    stage.run(&["file", "inbox"]).await?;

    let taxi = through_slack(&stage).await?;

    heading("5. The ledger has one row for each bill.");
    stage.run(&["list"]).await?;
    let ledger = std::fs::read_to_string(stage.folder.join("books/ledger.csv"))?;
    println!("\n$ cat books/ledger.csv\n{}", ledger.trim_start_matches('\u{feff}').trim_end());
    let rows = ledger.lines().filter(|row| row.ends_with(&taxi)).count();
    ensure!(rows == 1, "The taxi receipt has {rows} rows in the ledger.");

    heading("6. The trail says why the copy was skipped, and what it matched.");
    stage.run(&["show", &taxi]).await?;

    heading("7. The journal, the files and the ledger agree.");
    stage.run(&["verify"]).await?;

    let books = stage.folder.join("books");
    println!("\nThe books are yours to try:");
    println!("  {} list --all --data {}", stage.docket.display(), books.display());
    let on_them =
        |command| format!("{} {command} --data {}", stage.docket.display(), books.display());
    println!(
        "To open them in the web console, serve them, and follow the link that the second prints:"
    );
    println!("  {} &\n  {}", on_them("serve"), on_them("console"));
    Ok(())
}

/// Returns the record of the receipt that is sent three times.
async fn through_slack(stage: &Stage) -> Result<String> {
    let slack = &stage.slack;
    let taxi = Sample::receipt("Blue Line Taxis").number("T-5520").date("2026-03-26");
    let taxi = taxi.item("Airport to town", "40.00").tax_percent("7").pdf();

    heading("2. Someone drops a receipt in Slack (a stand-in, on this machine).");
    let server = stage.serve().await?;
    let first = slack.share(Share::of("taxi.pdf", taxi.clone()).saying("Trip to the trade fair"));
    server.send(&slack.signed(&first)).await?;
    stage.show_reply(&first.ts).await?;

    heading("3. Slack sends the same event again, as it does when an answer is slow.");
    server.send(&slack.retried(&first, 1)).await?;

    heading("4. A colleague uploads the same receipt under another name.");
    let copy = slack.share(Share::of("IMG_0042 (copy).pdf", taxi.clone()).by(BOOKKEEPER));
    server.send(&slack.signed(&copy)).await?;
    stage.show_reply(&copy.ts).await?;

    // The reaction that ends an upload follows its reply.
    let has_ended = |ts: &str| slack.reactions(ts).iter().any(|name| name != "eyes");
    until("the reactions", || (has_ended(&first.ts) && has_ended(&copy.ts)).then_some(())).await?;
    server.stop().await?;
    let replies = slack.posts().len();
    println!("\nSlack sent three events for two uploads, and holds {replies} replies.");
    ensure!(replies == 2, "Each upload should have one reply.");

    let listed = stage.output(&["list", "--vendor", "Blue Line", "--json"]).await?;
    let listed: serde_json::Value =
        serde_json::from_str(&listed).context("The taxi is not filed")?;
    Ok(listed["record"].as_str().unwrap_or_default().to_owned())
}
