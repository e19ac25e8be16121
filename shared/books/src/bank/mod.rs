//! The bank's side of the books: statements, their transactions, and the bills that those pay.

pub(crate) mod accounts;
pub(crate) mod import;
pub(crate) mod links;
pub(crate) mod matching;
pub(crate) mod overlap;
pub(crate) mod returns;
pub(crate) mod runs;
pub(crate) mod transaction;
