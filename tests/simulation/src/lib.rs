//! The real pipeline over in-memory services and a virtual clock.
