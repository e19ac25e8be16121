//! The note that an accountant reads first.

use docket_books::Books;
use docket_core::typed::{Month, Period};

use crate::{Booked, Packed, imports};

pub const INCOMPLETE: &str = "The books do not remember an incomplete export, so import nothing \
    from it. Send each of those files again, then export again.";
const TAX_AS_PRINTED: &str = "The books have no own-tax-id, so tax.csv counts no tax as \
    reclaimable unless a person said so. The import files keep the tax as printed, unless the \
    paper or a person says that it cannot be reclaimed.";

pub fn note(
    books: &Books,
    period: Period,
    closed: Option<Month>,
    booked: &[Booked],
    packed: &Packed,
) -> String {
    let settings = books.settings();
    let made = settings.local_time(books.journal().now()).strftime("%-d %B %Y at %H:%M %Z");
    let mut lines = vec![format!("Bills dated {}, exported {made}", period.name()), "".into()];
    lines.extend(packed.totals.currencies.iter().map(|totals| {
        let (currency, sum) = (totals.currency, totals.sum);
        format!("{currency} {}, of which tax {}. Bills: {}", sum.total, sum.tax, sum.bills)
    }));
    if let Some(home) = &packed.totals.home {
        let (currency, total, tax) = (home.currency, home.sum.total, home.reclaimable_tax);
        lines.push(format!("All in {currency}: {total}, of which reclaimable tax {tax}."));
        lines.extend(home.without_rate.iter().map(|it| {
            format!(
                "Left out of that for lack of a rate: {}, {}, {}.",
                it.vendor, it.total, it.record
            )
        }));
    }
    lines.push(match packed.open {
        0 => "Nothing is open.".into(),
        open => format!("Still open, and in no total: {open}. See open.csv."),
    });
    lines.push(match closed.filter(|month| month.last_day() >= period.last) {
        Some(_) => "The period is closed.".into(),
        None => "The period is not closed, so its figures can still change.".into(),
    });
    let lacks_evidence =
        |it: &&Booked| it.record.valuation.shares.iter().any(|it| it.lacks_evidence);
    if let count @ 1.. = booked.iter().filter(lacks_evidence).count() {
        lines.push(format!(
            "Bills that lack evidence for a reclaim: {count}. See the notes in tax.csv."
        ));
    }
    lines.extend(packed.changes.map(|count| {
        format!(
            "Some of it was exported before. Changes since: {count}, in changes.csv. Import each \
             earlier export first, then only this one's import/new/, if it has one. Make the other \
             changes by hand."
        )
    }));
    lines.extend(settings.own_tax_id.is_none().then(|| TAX_AS_PRINTED.to_owned()));
    lines.extend(packed.problems.iter().cloned());
    lines.extend(packed.problems.first().map(|_| INCOMPLETE.to_owned()));
    let guide =
        include_str!("guide.txt").replace("{dates}", imports::date_layout(settings.locale).0);
    format!("{}\n\n{guide}", lines.join("\n"))
}
