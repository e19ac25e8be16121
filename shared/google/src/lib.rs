//! Google Drive and Sheets as destinations.
