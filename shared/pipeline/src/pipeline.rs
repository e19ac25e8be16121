//! The pipeline's parts, and the jobs that it takes.

use std::sync::Arc;

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::delivery::Delivery;
use docket_core::document::Document;
use docket_core::job::{Deadline, Handler, Job};
use docket_core::journal::{Audit, Journal};
use docket_core::ports::{Chat, Destination, Listener, Metrics, Queue, Reader, Store};
use docket_core::upload::Upload;
use jiff::tz::TimeZone;

use crate::bill_keys::BillKey;
use crate::cache::CompletedDeliveries;
use crate::vendors::Vendor;
use crate::{ApprovalLimits, Desk};

#[derive(Clone)]
pub struct Services {
    pub journal: Journal,
    pub store: Arc<dyn Store>,
    pub queue: Arc<dyn Queue>,
    pub reader: Arc<dyn Reader>,
    pub chat: Option<Arc<dyn Chat>>,
    /// Applied in this order, so put those that give a link before the ledgers that show it.
    pub destinations: Vec<Arc<dyn Destination>>,
    pub listeners: Vec<Arc<dyn Listener>>,
    pub metrics: Arc<dyn Metrics>,
}

#[derive(Debug, Clone)]
pub struct Policy {
    /// Decides what day it is, for the check on future dates.
    pub time_zone: TimeZone,
    pub approval_limits: ApprovalLimits,
    /// How many completed deliveries a process remembers. Zero turns the cache off.
    pub cache_capacity: usize,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            time_zone: TimeZone::UTC,
            approval_limits: ApprovalLimits::default(),
            cache_capacity: 10_000,
        }
    }
}

pub struct Pipeline {
    pub(crate) services: Services,
    pub(crate) policy: Policy,
    pub(crate) desk: Desk,
    pub(crate) completed: CompletedDeliveries,
}

impl Pipeline {
    pub fn new(services: Services, policy: Policy) -> Self {
        let desk = Desk::new(services.journal.clone(), services.queue.clone(), policy.clone());
        Self { completed: CompletedDeliveries::new(policy.cache_capacity), desk, services, policy }
    }

    pub(crate) fn journal(&self) -> &Journal {
        &self.services.journal
    }

    /// One file's trouble holds up none of the others. The message returns for the soonest retry.
    async fn deliver_all(&self, uploads: &[Upload], deadline: Deadline) -> Result<(), Fault> {
        let mut faults = Vec::new();
        for upload in uploads {
            faults.extend(self.deliver(upload, deadline).await.err());
        }
        faults.into_iter().min_by_key(|fault| fault.retry_after).map_or(Ok(()), Err)
    }
}

#[async_trait]
impl Handler for Pipeline {
    fn accepts(&self, job: &Job) -> bool {
        match job {
            Job::Uploads { .. } => true,
            Job::Resume { stream } => {
                stream.id::<Delivery>().is_some() || stream.id::<Document>().is_some()
            }
            _ => false,
        }
    }

    async fn handle(&self, job: &Job, deadline: Deadline) -> Result<(), Fault> {
        match job {
            Job::Uploads { uploads } => self.deliver_all(uploads, deadline).await,
            Job::Resume { stream } => match (stream.id::<Delivery>(), stream.id::<Document>()) {
                (Some(delivery), _) => self.resume_delivery(&delivery, deadline).await,
                (_, Some(record)) => self.resume_document(&record, deadline).await,
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    async fn rescue(&self, job: &Job, _deadline: Deadline) -> Result<(), Fault> {
        let Job::Uploads { uploads } = job else { return Ok(()) };
        for upload in uploads {
            self.desk.admit(upload).await?;
        }
        Ok(())
    }

    async fn audit(&self, audit: &mut Audit) -> Result<(), Fault> {
        audit.check::<Delivery>().await?;
        audit.check::<Document>().await?;
        audit.check::<BillKey>().await?;
        audit.check::<Vendor>().await
    }
}
