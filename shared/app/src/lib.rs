//! Settings, and the wiring that the worker and the command share.
