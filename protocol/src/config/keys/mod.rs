//! The table `keys`: the commands to which the user has given other keys than their usual ones.

mod list;
mod review;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::list::ListCommand;
pub use self::review::ReviewCommand;

/// The keys that are not one character.
const NAMES: &str = "enter escape tab space backspace delete up down left right home end pageup pagedown";

/// The keys of the full screens.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct KeySettings {
    /// The keys of the dashboards and the sidebar.
    pub list: ChosenKeys<ListCommand>,
    /// The keys of the review.
    pub review: ChosenKeys<ReviewCommand>,
}

/// One key or a list of keys for each command. No key serves two.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "BTreeMap<C, Keys>")]
#[schemars(inline)]
pub struct ChosenKeys<C: Ord>(pub BTreeMap<C, Keys>);

/// A command's keys, such as `ctrl+r`, `alt+d`, `shift+up`, `f2`, `enter` or `r`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Written")]
pub struct Keys(pub Vec<String>);

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a key such as \"ctrl+r\", or a list of keys")]
enum Written {
    One(String),
    Several(Vec<String>),
}

impl<C: Ord> Default for ChosenKeys<C> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<C: Ord> TryFrom<BTreeMap<C, Keys>> for ChosenKeys<C> {
    type Error = String;

    fn try_from(chosen: BTreeMap<C, Keys>) -> Result<Self, String> {
        let mut all: Vec<_> = chosen.values().flat_map(|keys| &keys.0).collect();
        all.sort();
        match all.array_windows().find(|[a, b]| a == b) {
            Some([key, _]) => Err(format!("the key {key:?} is given twice; keep it for one command")),
            None => Ok(Self(chosen)),
        }
    }
}

impl TryFrom<Written> for Keys {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let keys = match written {
            Written::One(key) => vec![key],
            Written::Several(keys) => keys,
        };
        keys.iter().filter(|key| !key.is_empty()).map(|key| usual_spelling(key)).collect::<Result<_, _>>().map(Self)
    }
}

/// Such as `ctrl+r` for `Ctrl+R`, and `R` for `shift+r`.
fn usual_spelling(written: &str) -> Result<String, String> {
    let is_character = |key: &str| key.chars().count() == 1 && !key.contains(char::is_control);
    let lower = if is_character(written) { written.into() } else { written.to_lowercase() };
    let (modifier, key) = lower.split_once('+').filter(|_| !is_character(written)).unwrap_or(("", &lower));
    let key = match key {
        "esc" => "escape",
        " " => "space",
        other => other,
    };
    let is_named = NAMES.split(' ').any(|name| name == key) || (1..=12).any(|number| key == format!("f{number}"));
    let is_letter = is_character(key) && key.contains(|letter: char| letter.is_ascii_lowercase());
    match (modifier, key) {
        ("ctrl", "c") => Err("ctrl+c always leaves; choose another key".into()),
        ("ctrl", "i" | "m") => Err(format!("a terminal sends ctrl+{key} as tab or enter; choose another key")),
        ("", _) if is_named || is_character(key) => Ok(key.into()),
        ("shift", _) if is_letter => Ok(key.to_uppercase()),
        ("ctrl" | "alt" | "shift", _) if is_named || is_letter => Ok(format!("{modifier}+{key}")),
        ("alt", _) if is_character(key) => Ok(format!("alt+{key}")),
        _ => Err(format!("{written:.40} is not a key; write one as \"ctrl+r\", \"alt+d\", \"f2\", \"enter\" or \"r\"")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    fn parse(lines: &str) -> Result<Config, String> {
        Config::parse("config.toml".as_ref(), &format!("[keys.list]\n{lines}")).map_err(|error| error.to_string())
    }

    #[test]
    fn a_key_is_taken_as_people_write_it() {
        let config = parse("new = ['Ctrl+V', 'N', 'shift+x', '+', 'alt++', 'Esc', 'F2']\nmute = ''").unwrap();
        assert_eq!(config.keys.list.0[&ListCommand::New].0, ["ctrl+v", "N", "X", "+", "alt++", "escape", "f2"]);
        assert!(config.keys.list.0[&ListCommand::Mute].0.is_empty());
    }

    #[test]
    fn a_mistake_is_named() {
        for (lines, cause) in [
            ("new = 'C-a'", "line 2: C-a is not a key"),
            ("new = 'ctrl+c'", "always leaves"),
            ("new = 5", "a key such as"),
            ("neww = 'x'", "unknown variant `neww`"),
            ("new = 'x'\nmute = 'x'", "\"x\" is given twice"),
        ] {
            let error = parse(lines).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
