//! `/docket export`. Slack has no private upload in a channel, so the zip goes by direct message.

use std::io::Cursor;

use docket_books::{Actor, Filter};
use docket_core::Fault;
use docket_core::job::{Deadline, EFFECT_TIME};
use docket_core::ports::HttpLimits;
use docket_core::typed::Period;
use docket_export::Pack;
use docket_slack::blocks::{Post, RichText};
use docket_slack::task::Task;

use crate::SlackApp;
use crate::lists::{self, counted};

/// The zip is held in the worker's memory. This is some two thousand ordinary invoices.
const ORIGINALS_MB_MAX: u64 = 250;

impl SlackApp {
    pub(crate) async fn export(
        &self,
        task: &Task,
        actor: &Actor,
        period: Period,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        let records = self.books.search(actor, &Filter::in_period(period)).await?;
        let megabytes = records.iter().map(|record| record.original.size_bytes).sum::<u64>() >> 20;
        if megabytes > ORIGINALS_MB_MAX {
            let refusal = RichText::new(format!(
                "{} holds {megabytes} MB of files, and Docket sends at most {ORIGINALS_MB_MAX} MB \
                 through Slack. This command has no limit: ",
                period.name()
            ));
            let refusal = refusal.code(format!("docket export --period {period}"));
            return self.tell(task, &Post::default().section(refusal)).await;
        }

        let pack = Pack { books: &self.books, actor, store: self.store.as_ref(), period };
        let mut zip = Cursor::new(Vec::new());
        let packed = pack.write(&mut zip).await?;

        let heading = format!("{}: {}", period.name(), counted(packed.bills, "bill"));
        let problems = packed.problems.iter().map(|problem| RichText::new(format!("⚠️ {problem}")));
        let changes = packed.changes.map(|count| {
            RichText::new(format!(
                "{} since the last export: see changes.csv.",
                counted(count, "change")
            ))
        });
        let comment = Post::saying(heading)
            .lines(lists::totals(&packed.totals))
            .lines(changes)
            .lines(problems);

        let now = self.journal().now();
        deadline.ensure(now, 2 * EFFECT_TIME)?;
        let limits =
            HttpLimits { timeout: deadline.remaining(now) - EFFECT_TIME, ..HttpLimits::API };
        let name = Pack::file_name(period);
        self.slack.send_file(&task.user, &name, zip.into_inner().into(), &comment, limits).await?;

        // The file has arrived. Failing now would send it again.
        let mut sent = Post::saying(format!("{name} is in your direct messages with Docket."));
        if let Err(error) = self.books.note_export(actor, &packed.history).await {
            tracing::warn!(%error, "an export was sent, but not remembered");
            sent = sent.section(RichText::new(
                "Docket could not remember this export, so the next may offer its bills as new.",
            ));
        }
        if let Err(error) = self.tell(task, &sent).await {
            tracing::warn!(%error, "an export was sent, but not the note that says so");
        }
        Ok(())
    }
}
