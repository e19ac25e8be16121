//! The one wiring, which the functions, the `docket` command and the simulation share.
//!
//! A caller supplies [`Ports`], from AWS, a folder or memory. [`router`] makes the ingress of them.
//! `App` (feature `worker`) makes everything that reads and files, and `Finishing` sees a command's
//! work through. `Live` (feature `live`) is the real reader and Google's real sign-in.

#[cfg(feature = "console")]
mod console;
#[cfg(feature = "worker")]
mod finishing;
#[cfg(feature = "worker")]
mod google;
mod ingress;
#[cfg(feature = "live")]
mod live;
mod ports;
pub mod secrets;
mod system;
#[cfg(feature = "worker")]
mod wiring;

#[cfg(feature = "console")]
pub use console::console;
#[cfg(feature = "worker")]
pub use finishing::Finishing;
#[cfg(feature = "worker")]
pub use google::google_settings;
pub use ingress::router;
#[cfg(feature = "live")]
pub use live::{Check, Doctor, Health, Live, ModelAccess, check_settings, model_of, reader};
pub use ports::Ports;
pub use system::{SystemClock, SystemEntropy, system_journal};
#[cfg(feature = "worker")]
pub use wiring::{Adapters, App, Wiring};
