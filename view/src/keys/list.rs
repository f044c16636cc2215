//! The keys of the dashboards. What is typed there filters the list, so a letter gives its command only in the menu.

use pictl_protocol::config::Config;
use pictl_protocol::config::keys::ListCommand::{self, *};

use super::{Keymap, Usual};

const USUAL: &[Usual<ListCommand>] = &[
    (Open, "enter", "jump to it, or resume it"),
    (Reply, "ctrl+r r", "answer its question, or send a prompt"),
    (New, "+ ctrl+a n", "start an agent"),
    (Retry, "a", "try its prompt again with another agent"),
    (Review, "ctrl+d d", "review its work"),
    (Land, "ctrl+f l", "land its task"),
    (Discard, "k", "discard its task"),
    (Close, "ctrl+q q", "close it, or remove its worktree"),
    (Interrupt, "ctrl+x x", "interrupt it"),
    (Continue, "c", "have it go on where it stopped"),
    (Rename, "ctrl+e e", "rename it"),
    (Unread, "ctrl+t u", "mark it as read or unread"),
    (Mute, "ctrl+s m", "mute or unmute it"),
    (Path, "p", "show its folder"),
    (ClearLanded, "C", "clear away every landed task"),
    (Mark, "space", "mark it, to act on several"),
    (NextInNeed, "ctrl+o o", "go to the next that needs you"),
    (Up, "up ctrl+p", "move up"),
    (Down, "down ctrl+n", "move down"),
    (ScrollUp, "shift+up pageup", "scroll the preview up"),
    (ScrollDown, "shift+down pagedown", "scroll the preview down"),
    (AnswerStart, "< b", "go to the start of its last answer"),
    (FullScreen, "ctrl+v f", "show the preview on the whole screen"),
    (Group, "ctrl+g g", "group by repository; on Saved, all projects"),
    (Sort, "ctrl+l s", "sort by urgency again"),
    (NextTab, "tab", "go to the next tab"),
    (PreviousTab, "shift+tab", "go to the tab before"),
    (Menu, "? right f1", "show this menu"),
];

pub fn keymap(config: &Config) -> Keymap<ListCommand> {
    Keymap::new(USUAL, &config.keys.list)
}
