//! The one service. Whoever calls it only parses and prints.
//!
//! It needs no reader and no destination: a request is journalled here, and the work that follows
//! from it is queued.

mod access;
mod bank;
mod channels;
mod chart;
mod configure;
mod consequences;
mod context;
mod decide;
mod dismissals;
mod exports;
mod find;
mod matching;
mod payments;
mod periods;
mod pictures;
mod rates;
mod retry;
mod rework;
mod sign_in;
mod statements;
mod suppliers;
mod transactions;
mod upgrade;
mod uploads;
mod waiting;

use std::sync::Arc;

use docket_core::Fault;
use docket_core::decision::{Cause, Denial};
use docket_core::journal::{Journal, State, Stream};
use docket_core::ports::Queue;
use docket_core::typed::Mistyped;
use docket_jobs::{Registry, wake};
use jiff::civil::Date;

pub use self::access::{Actor, Caller};
pub use self::exports::{ChangeKind, ExportChange, ExportHistory};
pub use self::payments::{AGES, Debt, Owed};
pub use self::periods::LooseEnds;
pub use self::pictures::{PagePreviews, Pictured};
pub use self::sign_in::{LINK_TIME, SESSION_TIME, console_origin, is_loopback};
pub use self::statements::{ImportView, StatementReader};
pub use self::suppliers::{SupplierChanges, SupplierHistory, SupplierView};
pub use self::transactions::{TransactionFilter, TransactionStatus, TransactionView};
pub use self::uploads::UploadOutcome;
pub use self::waiting::Waiting;
use crate::bank::accounts::Bank;
use crate::chart::Chart;
use crate::exports::MonthExports;
use crate::lessons::Lessons;
use crate::rates::{RateFetches, Rates};
use crate::rules::bill_keys::BillKey;
use crate::settings::{Journalled, Settings, Variables};
use crate::suppliers::Supplier;

/// On AWS each call is a round trip, and a statement or a month is thousands of them.
const CALLS_AT_ONCE: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Asking again will not help.
    #[error(transparent)]
    Denied(#[from] Denial),
    #[error(transparent)]
    Fault(#[from] Fault),
}

/// For a caller that no rule can deny, such as Docket itself.
impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::Denied(denial) => Self::misconfigured(denial.reason),
            Error::Fault(fault) => fault,
        }
    }
}

impl From<Mistyped> for Error {
    fn from(Mistyped(reason): Mistyped) -> Self {
        Cause::Invalid.because(reason).into()
    }
}

/// What it takes to open the books.
#[derive(Clone)]
pub struct BooksPorts {
    pub journal: Journal,
    pub queue: Arc<dyn Queue>,
    pub variables: Variables,
}

/// The books, under the settings that held when they were opened. Open them for each request.
#[derive(Clone)]
pub struct Books {
    ports: BooksPorts,
    settings: Arc<Settings>,
}

impl Books {
    /// Costs one read.
    pub async fn open(ports: &BooksPorts) -> Result<Self, Fault> {
        let journalled = Journalled::load(&ports.journal).await?.facts;
        let variables = journalled.ungarble(&ports.variables);
        let settings = Settings::resolve(&journalled.values, &variables)?;
        Ok(Self { ports: BooksPorts { variables, ..ports.clone() }, settings: Arc::new(settings) })
    }

    /// The kinds of stream that owe no work. The pipeline registers those that do.
    pub fn register(registry: &mut Registry) {
        registry.add::<BillKey>();
        registry.add::<Supplier>();
        registry.add::<Lessons>();
        registry.add::<Bank>();
        registry.add::<Rates>();
        registry.add::<RateFetches>();
        registry.add::<Chart>();
        registry.add::<MonthExports>();
        registry.add::<sign_in::Pass>();
        registry.add::<sign_in::Revocations>();
        registry.add::<Journalled>();
        registry.add::<upgrade::Upgrade>();
    }

    pub fn journal(&self) -> &Journal {
        &self.ports.journal
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn today(&self) -> Date {
        self.settings.day_of(self.journal().now())
    }

    /// Queues whatever the stream owes.
    pub async fn wake<S: Stream>(&self, id: &S::Id, state: &State<S>) -> Result<(), Fault> {
        wake(self.ports.queue.as_ref(), id, state).await
    }

    /// Appends the event, if there is one, and queues the work. Says whether there was one.
    pub async fn append_and_wake<S: Stream>(
        &self,
        id: &S::Id,
        decide: impl FnMut(&State<S>) -> Option<S::Event> + Send,
    ) -> Result<bool, Fault> {
        let (state, appended) = self.journal().append_if(id, decide).await?;
        self.wake(id, &state).await?;
        Ok(appended)
    }
}
