//! What has to hold for anything that tmux prints. `scripts/fuzz` looks for output where it does not.

use std::time::Duration;

use crate::environment::{Enclosing, Version};
use crate::format::MARKS;
use crate::{Listing, Server, keep_only_colours};

/// The marks of an answer are random, so `<` stands for that of an entry and `|` for that of a field.
pub fn output(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (entry_mark, field_mark) = &*MARKS;
    let answer = text.replace('<', entry_mark).replace('|', field_mark);
    if let Some(listing) = Listing::parse(&answer) {
        for (id, pane) in &listing.panes {
            let Some(at) = listing.locate("socket", id, None) else { continue };
            assert!(at.pane == *id && pane.links.contains(&(at.session_id, at.window_index)));
        }
    }
    let _ = Server::new("socket", Duration::ZERO).parse_details(&answer);
    Version::parse(&text);
    Enclosing::parse(&text, "%1");
    assert_has_only_colours(&keep_only_colours(&text));
}

fn assert_has_only_colours(screen: &str) {
    assert!(!screen.contains(|c: char| c.is_control() && !"\x1b\n\t".contains(c)), "{screen:?}");
    for after_escape in screen.split('\x1b').skip(1) {
        let numbers = after_escape.strip_prefix('[').unwrap();
        assert!(numbers.trim_start_matches(|c: char| c.is_ascii_digit() || ";:".contains(c)).starts_with('m'));
    }
}

#[test]
fn the_samples_pass() {
    pictl_fuzz::replay("tmux", output);
}
