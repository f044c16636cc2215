//! The name of a key, as the settings spell it.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// Such as `ctrl+r`, `shift+up` or `R`.
pub fn name(key: &KeyEvent) -> Option<String> {
    let has = |modifier| key.modifiers.contains(modifier);
    let base = match key.code {
        KeyCode::Char(' ') => "space".into(),
        KeyCode::Char(character) => character.to_string(),
        KeyCode::F(number) => format!("f{number}"),
        KeyCode::BackTab => return Some("shift+tab".into()),
        KeyCode::Enter => "enter".into(),
        KeyCode::Esc => "escape".into(),
        KeyCode::Tab => "tab".into(),
        KeyCode::Backspace => "backspace".into(),
        KeyCode::Delete => "delete".into(),
        KeyCode::Up => "up".into(),
        KeyCode::Down => "down".into(),
        KeyCode::Left => "left".into(),
        KeyCode::Right => "right".into(),
        KeyCode::Home => "home".into(),
        KeyCode::End => "end".into(),
        KeyCode::PageUp => "pageup".into(),
        KeyCode::PageDown => "pagedown".into(),
        _ => return None,
    };
    let modifier = match key.code {
        _ if has(KeyModifiers::CONTROL) => "ctrl+",
        _ if has(KeyModifiers::ALT) => "alt+",
        // A character has its case already.
        KeyCode::Char(_) => "",
        _ if has(KeyModifiers::SHIFT) => "shift+",
        _ => "",
    };
    Some(format!("{modifier}{base}"))
}
