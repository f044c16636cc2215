//! Reconciles the two ways in which a record comes: by its file, and by `instances.report`. Pure.

use pictl_protocol::methods::instances::{MAX_DETAIL_CHARS, ReportState};
use pictl_protocol::record::Record;
use pictl_protocol::text::{sanitize, shortened};

/// The later of what is known and a file that has just been read.
pub fn merge_file(known: ReportState, file: Record) -> ReportState {
    if known.record.rev > file.rev {
        return known;
    }
    // A detail explains one state. It stays if only the cost, say, has changed.
    let detail = known.detail.filter(|_| has_same_state(&known.record, &file));
    ReportState { record: file, detail }
}

/// A detail as rows have it: one short line that a terminal only prints.
pub fn tidy_detail(detail: &str) -> Option<String> {
    let words: Vec<_> = detail.split_whitespace().take(MAX_DETAIL_CHARS).collect();
    let kept = shortened(&words.join(" "), MAX_DETAIL_CHARS);
    (!kept.is_empty()).then(|| sanitize(&kept).into_owned())
}

fn has_same_state(old: &Record, new: &Record) -> bool {
    (old.status, old.reason, old.status_since) == (new.status, new.reason, new.status_since)
        && old.question == new.question
        && old.tools == new.tools
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_detail_is_one_printable_line_of_200_characters_at_most() {
        assert_eq!(tidy_detail(" a\n\tb\x1b[2J ").as_deref(), Some("a b\u{fffd}[2J"));
        assert_eq!(tidy_detail(" \n"), None);
        assert_eq!(tidy_detail(&"é".repeat(200)), Some("é".repeat(200)));
        assert_eq!(tidy_detail(&"é".repeat(201)), Some("é".repeat(199) + "…"));
    }
}
