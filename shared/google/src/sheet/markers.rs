//! What the markers of finished batches show, and their removal.

use std::sync::atomic::Ordering::Relaxed;

use docket_core::Fault;
use docket_core::job::{Deadline, EFFECT_TIME};
use docket_core::journal::State;
use jiff::SignedDuration;

use super::requests;
use super::streams::{SheetTab, TabEvent};
use super::writer::Writer;

/// A marker outlives its batch by twice this. A job lasts minutes, so no writer can be that late.
/// Two sweeps each time one half, since a single wait would end at once under a clock that jumped.
const MARKER_HALF_LIFE: SignedDuration = SignedDuration::from_hours(36);

const PRUNED_AT_ONCE: usize = 500;

impl Writer {
    /// Whether the journal may have been restored to a time before the sheet's last batch. A
    /// restore restarts every process, so each asks once.
    pub(super) async fn may_have_later_batches(&self, tab: &SheetTab) -> Result<bool, Fault> {
        if tab.ids.is_none() || tab.batches >= self.batches_checked.load(Relaxed) {
            return Ok(false);
        }
        // Markers are pruned oldest first, so while the journal's last is there, any later one is.
        Ok(self.markers(tab).await?.last().is_none_or(|(latest, _)| *latest != tab.batches))
    }

    /// Deletes the markers that have outlived their batches.
    pub async fn prune(&self, deadline: Deadline) -> Result<(), Fault> {
        let (state, now) = (self.journal.load::<SheetTab>(&self.id).await?, self.journal.now());
        let ripe = state.facts.prunable.filter(|(_, at)| *at + MARKER_HALF_LIFE <= now);
        let Some((through, _)) = ripe else { return Ok(()) };
        let event = if state.facts.is_aged {
            let mut spent = self.markers(&state.facts).await?;
            spent.retain(|(number, _)| *number <= through);
            for chunk in spent.chunks(PRUNED_AT_ONCE) {
                deadline.ensure(self.journal.now(), EFFECT_TIME)?;
                let deletions = chunk.iter().map(|(_, id)| requests::delete_marker(id));
                self.api.update(deletions.collect()).await?;
            }
            TabEvent::Pruned { through }
        } else {
            TabEvent::Aged
        };
        let if_unchanged = |seen: &State<SheetTab>| {
            (Vec::from_iter((seen.facts.prunable == ripe).then(|| event.clone())), ())
        };
        self.journal.update_from(&self.id, state, if_unchanged).await.map(drop)
    }

    /// Each batch's number and its marker's id, oldest first.
    async fn markers(&self, tab: &SheetTab) -> Result<Vec<(u64, String)>, Fault> {
        let prefix = format!("{}_", tab.marker_prefix);
        let number = |name: &str| name.strip_prefix(&prefix)?.split('_').next()?.parse().ok();
        let ranges = self.api.named_ranges().await?.into_iter();
        let mut markers: Vec<_> =
            ranges.filter_map(|it| Some((number(&it.name)?, it.named_range_id))).collect();
        markers.sort();
        Ok(markers)
    }
}
