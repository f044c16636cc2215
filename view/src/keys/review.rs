//! The keys of the review.

use pictl_protocol::config::Config;
use pictl_protocol::config::keys::ReviewCommand::{self, *};

use super::{Keymap, Usual};

const USUAL: &[Usual<ReviewCommand>] = &[
    (Comment, "c", "comment here, or edit this comment"),
    (Select, "v V", "select a range of lines"),
    (Send, "s", "send the comments to the agent"),
    (Seen, "m", "mark it as seen, and go on"),
    (Since, "u", "show what is new since the last review"),
    (Land, "L", "land the task"),
    (Discard, "D", "discard the task"),
    (Edit, "e", "open this line in your editor"),
    (Shell, "!", "open a shell in its folder"),
    (NextHunk, "]", "go to the next hunk"),
    (PreviousHunk, "[", "go to the hunk before"),
    (NextFile, "J } right", "go to the next file"),
    (PreviousFile, "K { left", "go to the file before"),
    (Files, "tab f", "go to the list of files, or back"),
    (Fold, "enter o", "fold or unfold the file"),
    (WholeFile, "w", "show or hide its unchanged lines"),
    (Search, "/", "search"),
    (NextMatch, "n", "go to the next match"),
    (PreviousMatch, "N", "go to the match before"),
    (NextComment, ") .", "go to the next comment"),
    (PreviousComment, "( ,", "go to the comment before"),
    (DeleteComment, "d", "delete this comment, if pressed twice"),
    (Down, "j down ctrl+n", "move down"),
    (Up, "k up ctrl+p", "move up"),
    (PageDown, "space pagedown ctrl+d", "go a page down"),
    (PageUp, "b pageup ctrl+u", "go a page up"),
    (Start, "g home", "go to the start"),
    (End, "G end", "go to the end"),
    (Refresh, "r", "read the files again"),
    (Help, "? f1", "show these keys"),
    (Quit, "q escape", "leave; comments are kept"),
];

pub fn keymap(config: &Config) -> Keymap<ReviewCommand> {
    Keymap::new(USUAL, &config.keys.review)
}
