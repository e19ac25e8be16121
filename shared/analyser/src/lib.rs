//! Turns any file into a reading: parsers in a child process, OCR and vision models.
