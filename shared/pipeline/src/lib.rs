//! What happens to an upload, from delivery to reply.
//!
//! Start at [`Pipeline::deliver`]. [`Desk`] is the way in for people's requests, and [`Worker`]
//! hands each queued job to whoever handles it.

mod approval;
mod bill_keys;
mod cache;
mod copies;
mod decisions;
mod delivery;
mod desk;
mod document;
mod originals;
mod pipeline;
mod sweep;
mod trail;
mod vendors;
mod verify;
mod worker;

pub use approval::ApprovalLimits;
pub use copies::FiledCopies;
pub use desk::{Desk, rebuild_all};
pub use document::assess;
pub use originals::stow;
pub use pipeline::{Pipeline, Policy, Services};
pub use sweep::last_sweep;
pub use trail::{Trail, TrailLine};
pub use vendors::VendorRule;
pub use verify::{Report, verify};
pub use worker::Worker;
