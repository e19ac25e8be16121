//! Clients for vision models.
