//! Which key gives which command, by default and with the user's settings.

pub mod list;
pub mod review;

use pictl_protocol::config::keys::ChosenKeys;
use pictl_protocol::methods::views::Binding;

/// A command, its usual keys with spaces between them, and what it does.
pub type Usual<C> = (C, &'static str, &'static str);

/// The keys of one screen, in the order of its menu.
#[derive(Clone)]
pub struct Keymap<C>(pub Vec<Binding<C>>);

impl<C: Copy + Ord> Keymap<C> {
    /// A key that the user has given to one command is taken from any other.
    pub fn new(usual: &[Usual<C>], ChosenKeys(chosen): &ChosenKeys<C>) -> Self {
        let is_free = |key: &String| !chosen.values().any(|keys| keys.0.contains(key));
        let bind = |&(command, keys, help): &Usual<C>| {
            let left = || keys.split(' ').map(String::from).filter(is_free).collect();
            Binding { command, keys: chosen.get(&command).map_or_else(left, |keys| keys.0.clone()), help: help.into() }
        };
        Self(usual.iter().map(bind).collect())
    }

    pub fn command(&self, key: &str) -> Option<C> {
        self.0.iter().find(|binding| binding.keys.iter().any(|bound| bound == key)).map(|binding| binding.command)
    }

    /// A command's first key, for a sentence that names it.
    pub fn sign(&self, command: C) -> String {
        self.keys(command).first().map_or("its key".into(), |key| sign(key))
    }

    pub fn keys(&self, command: C) -> &[String] {
        self.0.iter().find(|binding| binding.command == command).map_or(&[], |binding| &binding.keys)
    }
}

/// A key as a hint shows it, such as `^Q` for `ctrl+q`.
pub fn sign(key: &str) -> String {
    match key.split_once('+') {
        Some(("ctrl", letter)) if letter.len() == 1 => format!("^{}", letter.to_uppercase()),
        Some(("ctrl", rest)) => format!("^{}", sign(rest)),
        Some(("shift", rest)) => format!("⇧{}", sign(rest)),
        _ => match key {
            "up" => "↑",
            "down" => "↓",
            "left" => "←",
            "right" => "→",
            "escape" => "esc",
            "pageup" => "pgup",
            "pagedown" => "pgdn",
            other => other,
        }
        .into(),
    }
}
