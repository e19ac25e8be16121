//! What happens to an upload, from delivery to reply.
