//! Decodes pictures and finds the words in them.
