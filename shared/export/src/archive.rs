//! A zip that is written one entry after another.

use std::io::{self, Seek, Write};

use jiff::ZonedDateTime;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

pub struct Archive<W: Write + Seek> {
    zip: ZipWriter<W>,
    options: SimpleFileOptions,
}

impl<W: Write + Seek> Archive<W> {
    pub fn new(out: W, now: ZonedDateTime) -> Self {
        let [month, day, hour, minute] =
            [now.month(), now.day(), now.hour(), now.minute()].map(i8::unsigned_abs);
        let modified =
            DateTime::from_date_and_time(now.year().unsigned_abs(), month, day, hour, minute, 0);
        let options = SimpleFileOptions::DEFAULT.last_modified_time(modified.unwrap_or_default());
        Self { zip: ZipWriter::new(out), options }
    }

    /// Starts a compressed entry.
    pub fn text(&mut self, name: &str) -> io::Result<&mut ZipWriter<W>> {
        self.zip.start_file(name, self.options.compression_method(CompressionMethod::Deflated))?;
        Ok(&mut self.zip)
    }

    /// Adds a file that is compressed already, as PDFs and photos are.
    pub fn packed(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.zip.start_file(name, self.options.compression_method(CompressionMethod::Stored))?;
        self.zip.write_all(bytes)
    }

    pub fn finish(self) -> io::Result<()> {
        self.zip.finish()?.flush()
    }
}
