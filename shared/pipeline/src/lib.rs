//! What happens to an upload, from delivery to reply. Start at [`Pipeline::deliver`].

mod bookkeeping;
mod cache;
mod containers;
mod copies;
mod delivery;
mod document;
mod handler;
mod pipeline;
mod preview;
mod second_look;
mod verify;

pub use copies::FiledCopies;
pub use pipeline::{Pipeline, Services};
pub use preview::{Previewed, preview};
pub use verify::VerifyReport;
