//! What the calls to a model in a session have cost.

use std::io::{self, BufRead, Read};

use serde_json::Value;

use super::SessionFile;
use crate::sessions::lines::CHUNK_BYTES;

/// No reply of a model is longer. A longer line is read in parts, of which none is JSON.
const MAX_LINE_BYTES: u64 = 4 * 1024 * 1024;

impl SessionFile {
    /// In US dollars, for the entries from `start` on.
    pub fn cost(&self, start: u64) -> io::Result<f64> {
        let mut reader = self.reader_at(start, CHUNK_BYTES)?;
        let (mut line, mut sum) = (Vec::new(), 0.0);
        while reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
            let entry: Value = pictl_protocol::json::parse(&line).unwrap_or_default();
            // A message has its usage inside. A compaction or a side call has it on the entry.
            sum += entry.get("message").unwrap_or(&entry)["usage"]["cost"]["total"].as_f64().unwrap_or_default();
            line.clear();
        }
        Ok(sum)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replies_and_compactions_count_from_the_start_and_a_damaged_line_does_not() {
        let reply = r#"{"type":"message","message":{"usage":{"cost":{"total":0.5}}}}"#;
        let compaction = r#"{"type":"compaction","usage":{"cost":{"total":0.25}}}"#;
        let file = SessionFile::with_content([reply, &reply[..40], reply, "[]", compaction].join("\n"));
        assert_eq!([0, reply.len() as u64].map(|start| file.cost(start).unwrap()), [1.25, 0.75]);
    }
}
