//! The chart of accounts, and the categories that the books know.

use docket_bank::read_chart;
use docket_core::Fault;
use docket_core::bill::FIELD_CHARS_MAX;
use docket_core::categories::Categories;
use docket_core::decision::Cause;
use docket_core::journal::State;
use docket_core::tax::ChosenTreatment;
use docket_core::text::{fold, nearest, one_line};
use docket_core::typed::Mistyped;

use super::{Actor, Books, Error};
use crate::chart::{Chart, ChartEvent, MAPPINGS_MAX};
use crate::lessons::Lessons;

impl Books {
    pub async fn chart(&self) -> Result<Chart, Fault> {
        Ok(self.journal().load::<Chart>(&Chart::id()).await?.facts)
    }

    /// Those of the settings, and those that people have given or mapped.
    pub async fn categories(&self) -> Result<Vec<String>, Fault> {
        let set: Categories = self.settings().parse("categories")?.unwrap_or_default();
        let mut names: Vec<_> = set.names().map(str::to_owned).collect();
        for name in self
            .chart()
            .await?
            .categories
            .into_keys()
            .chain(Lessons::load(self.journal()).await?.categories)
        {
            if names.iter().all(|known| fold(known) != fold(&name)) {
                names.push(name);
            }
        }
        Ok(names)
    }

    /// The category or account that `typed` is, or is a slip for.
    pub async fn nearest_category(&self, typed: &str) -> Result<Option<String>, Fault> {
        let mut known = self.categories().await?;
        known.extend(self.chart().await?.accounts.into_iter().map(|account| account.name));
        Ok(nearest(typed, known.iter().rev().map(String::as_str)).map(str::to_owned))
    }

    /// The books' spelling of a typed category. One that is nothing like any other is a new one.
    pub(super) async fn known_category(
        &self,
        typed: &str,
    ) -> Result<Result<String, Mistyped>, Fault> {
        Ok(match self.nearest_category(typed).await?.as_deref() {
            Some(name) if fold(name) == fold(typed) => Ok(name.to_owned()),
            Some(name) => Err(Mistyped(format!(
                "There is no category \"{typed}\". Did you mean \"{name}\"? To add it, confirm the category."
            ))),
            None => Ok(typed.to_owned()),
        })
    }

    /// Takes the place of any earlier chart, and keeps the mappings whose accounts it has.
    pub async fn import_chart(&self, actor: &Actor, file: &[u8]) -> Result<Chart, Error> {
        let accounts =
            read_chart(file).map_err(|unread| Cause::Invalid.because(unread.to_string()))?;
        self.change_chart(actor, ChartEvent::Imported { accounts, by: actor.person().clone() })
            .await
    }

    /// `account` is a code or a name in the chart. Blank text removes the mapping.
    pub async fn map_category(
        &self,
        actor: &Actor,
        category: &str,
        account: &str,
    ) -> Result<Chart, Error> {
        let (chart, typed) = (self.chart().await?, one_line(account, FIELD_CHARS_MAX));
        let account = chart.account(&typed).cloned();
        if account.is_none() && !typed.is_empty() {
            let advice = match nearest(&typed, chart.accounts.iter().map(|it| it.name.as_str())) {
                _ if chart.accounts.is_empty() => "Import a chart first.".to_owned(),
                Some(name) => format!("Did you mean \"{name}\"?"),
                None => "Give its code or its name.".to_owned(),
            };
            return Err(Cause::Invalid
                .because(format!("The chart has no account \"{typed}\". {advice}"))
                .into());
        }
        let category = self.known_category(&one_line(category, FIELD_CHARS_MAX)).await??;
        self.change_chart(
            actor,
            ChartEvent::CategoryMapped { category, account, by: actor.person().clone() },
        )
        .await
    }

    /// `tax` is a treatment, perhaps with a rate: `20%: reclaimable`. A blank code removes the mapping.
    pub async fn map_tax(&self, actor: &Actor, tax: &str, code: &str) -> Result<Chart, Error> {
        let tax: ChosenTreatment = tax.parse()?;
        let code = Some(one_line(code, FIELD_CHARS_MAX)).filter(|code| !code.is_empty());
        self.change_chart(actor, ChartEvent::TaxMapped { tax, code, by: actor.person().clone() })
            .await
    }

    async fn change_chart(&self, actor: &Actor, event: ChartEvent) -> Result<Chart, Error> {
        actor.ensure_reviewer()?;
        let adds = matches!(
            event,
            ChartEvent::CategoryMapped { account: Some(_), .. }
                | ChartEvent::TaxMapped { code: Some(_), .. }
        );
        let change = |State { facts, .. }: &State<Chart>| {
            (!adds || facts.categories.len() + facts.tax_codes.len() < MAPPINGS_MAX)
                .then(|| event.clone())
        };
        match self.journal().append_if(&Chart::id(), change).await? {
            (state, true) => Ok(state.facts),
            (_, false) => Err(Cause::Invalid
                .because(format!("There can be {MAPPINGS_MAX} mappings. Remove one."))
                .into()),
        }
    }
}
