//! Settings, and the one wiring that the two functions and the `docket` command share.
//!
//! A caller supplies [`Ports`], from AWS or from a folder. [`router`] makes the ingress of them,
//! and `App` (feature `worker`) makes everything that reads and files.

#[cfg(feature = "worker")]
mod checkup;
#[cfg(feature = "worker")]
mod google;
mod ingress;
mod ports;
#[cfg(feature = "worker")]
mod reading;
mod settings;
mod system;
#[cfg(feature = "worker")]
mod worker;

#[cfg(feature = "worker")]
pub use checkup::{Check, Examiner, Health};
pub use ingress::router;
pub use ports::Ports;
#[cfg(feature = "worker")]
pub use reading::{ModelAccess, reader};
pub use settings::{Settings, secrets_from, text_file};
pub use system::{SystemClock, SystemEntropy, system_journal};
#[cfg(feature = "worker")]
pub use worker::App;
