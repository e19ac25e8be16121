//! Events, notifications, workflows and API keys.
