//! Decodes pictures and finds the words in them.
//!
//! This crate is optimised even in development builds, so every loop over pixels belongs here.
//! Its decoders are fed untrusted bytes: call them in a process that may die.

mod codes;
mod decode;
#[cfg(feature = "engine")]
mod engine;
pub mod folder;
mod picture;

pub use codes::qr_codes;
pub use decode::{DecodeError, PIXELS_MAX, PictureFile, PictureFormat};
#[cfg(feature = "engine")]
pub use engine::{Engine, EngineError, Recognised, RecognisedWord};
pub use picture::Picture;

/// For `GLIBC_TUNABLES`, in a process that runs the networks. Their tensors then come from one heap
/// that is kept between lines, and are not mapped and cleared anew for each.
pub const ALLOCATOR_TUNABLES: &str = "glibc.malloc.arena_max=1:glibc.malloc.mmap_threshold=33554432:\
    glibc.malloc.trim_threshold=134217728";
