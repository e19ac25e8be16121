//! Slack's events, Web API and messages.
