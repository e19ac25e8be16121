//! What people do in Slack beyond uploading: reviews, commands, App Home and catch-up.
