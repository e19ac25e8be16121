//! Learns the reader's weights from labelled documents, and makes up more of those from a seed.

pub mod document;
pub mod fit;
pub mod folds;
pub mod generate;
pub mod stacks;
pub mod stand_in;
