//! The keys of the dashboards. What is typed there filters the list, so a letter gives its command only in the menu.

use pictl_protocol::config::Config;
use pictl_protocol::config::keys::ListCommand::{self, *};

use super::{Keymap, Usual};

const USUAL: &[Usual<ListCommand>] = &[
    (Open, "enter", "jump to it, or resume it"),
    (Reply, "ctrl+r r", "answer it, or send it a prompt"),
    (SlashCommand, "t", "run a slash command"),
    (New, "+ ctrl+a n", "start an agent"),
    (Retry, "a", "try its prompt another way"),
    (Review, "ctrl+d d", "review its work"),
    (Land, "ctrl+f l", "land its task"),
    (Discard, "k", "discard its task"),
    (Close, "ctrl+q q", "close it, or remove its worktree"),
    (Complete, "h", "complete it, with a handoff"),
    (Interrupt, "ctrl+x x", "interrupt it"),
    (Continue, "c", "have it go on where it stopped"),
    (Rename, "ctrl+e e", "rename it"),
    (Unread, "ctrl+t u", "mark it as read or unread"),
    (Mute, "ctrl+s m", "mute or unmute it"),
    (Path, "p", "show its folder"),
    (ClearLanded, "C", "clear away every landed task"),
    (Mark, "space", "mark it, to act on several"),
    (MarkAll, "* A", "mark all, or none"),
    (NextInNeed, "ctrl+o o", "go to the next that needs you"),
    (AnswerStart, "< b", "go to its last answer's start"),
    (FullScreen, "ctrl+v f", "read on the whole screen"),
    (Group, "ctrl+g g", "group, or list all projects"),
    (Sort, "ctrl+l s", "sort by urgency again"),
    (NextTab, "tab", "go to the next tab"),
    (PreviousTab, "shift+tab", "go to the tab before"),
    (Up, "up ctrl+p", "move up"),
    (Down, "down ctrl+n", "move down"),
    (ScrollUp, "shift+up", "scroll the preview up"),
    (ScrollDown, "shift+down", "scroll the preview down"),
    (PageUp, "pageup", "turn a page up"),
    (PageDown, "pagedown", "turn a page down"),
    (Menu, "? right f1", "show this menu"),
];

pub fn keymap(config: &Config) -> Keymap<ListCommand> {
    Keymap::new(USUAL, &config.keys.list)
}

/// Whether `key`, pressed outside the menu, is text for the filter.
pub fn is_typing(key: &str, has_filter: bool) -> bool {
    let mut characters = key.chars();
    match (characters.next(), characters.next()) {
        (Some(only), None) => has_filter || only.is_alphanumeric(),
        _ => has_filter && key == "space",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_gives_two_commands_and_no_command_needs_a_prefix_of_tmux_or_an_editing_key() {
        let keymap = keymap(&Config::default());
        let is_taken = |key: &String| key.strip_prefix("ctrl+").is_some_and(|letter| "absdefhktuwy".contains(letter));
        for binding in &keymap.0 {
            assert!(binding.keys.iter().all(|key| keymap.command(key) == Some(binding.command)), "{binding:?}");
            assert!(!binding.keys.iter().all(is_taken), "{binding:?}");
        }
    }

    #[test]
    fn a_chosen_key_replaces_the_usual_ones_and_is_taken_from_its_usual_command() {
        let keymap = keymap(&Config::parse("".as_ref(), "keys.list.new = 'ctrl+r'").unwrap());
        assert_eq!([keymap.command("ctrl+r"), keymap.command("ctrl+a")], [Some(New), None]);
        assert_eq!(keymap.keys(Reply), ["r"]);
    }
}
