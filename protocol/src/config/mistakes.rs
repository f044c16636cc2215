//! The settings that hold while the file has a mistake. A mistake never turns on what the user turned off.

use toml::{Table, Value};

use super::Config;

/// Each setting that is on by default, with the value that turns it off.
pub const ALL_OFF: &str = r#"
    naming.enabled = false
    notify = { on = [], desktop = false, tmux = false, remind_after_seconds = 0, max_reminders = 0 }
    profiles.max_agents = 0
    profiles.view_tokens = 0
    tmux = { counts = false, keys = { dashboard = "", sidebar = "", next = "", back = "" } }
"#;

/// One value of the file, such as `false` at `["naming", "enabled"]`.
struct Setting {
    name: Vec<String>,
    value: Value,
}

/// The settings for a program that knows no earlier settings. The valid ones hold, and all that a mistake may be about is off.
pub fn without_earlier(text: &str) -> Option<Config> {
    // After a syntax error, such as a repeated key, no line is sure to mean what it seems to.
    let (mut valid, mistakes): (Vec<_>, Vec<_>) = flatten(text.parse().ok()?).into_iter().partition(Setting::is_valid);
    // With only some of its settings, another machine than the intended one might be reached.
    valid.retain(|setting| setting.host().is_none_or(|host| mistakes.iter().all(|other| other.host() != Some(host))));

    let tables = Table::try_from(Config::default()).ok()?;
    let may_be_about = |mistake: &Setting, switch: &Setting| {
        !tables.contains_key(&mistake.name[0]) || mistake.name.iter().any(|word| switch.name.contains(word))
    };
    let mut in_doubt = flatten(ALL_OFF.parse().ok()?);
    in_doubt.retain(|switch| mistakes.iter().any(|mistake| may_be_about(mistake, switch)));
    assemble(in_doubt.iter().chain(&valid)).try_into().ok()
}

/// The earlier settings stay, but a valid line that turns one of them off applies.
pub fn with_earlier(text: &str, earlier: &Config) -> Option<Config> {
    let mut turned_off = text.parse().map_or_else(|_| line_by_line(text), flatten);
    let earlier = flatten(Table::try_from(earlier).ok()?);
    turned_off.retain(|new| new.is_off() && earlier.iter().any(|old| old.name == new.name) && new.is_valid());
    assemble(earlier.iter().chain(&turned_off)).try_into().ok()
}

impl Setting {
    fn is_valid(&self) -> bool {
        toml::to_string(&assemble([self])).is_ok_and(|alone| Config::parse("".as_ref(), &alone).is_ok())
    }

    fn is_off(&self) -> bool {
        matches!(self.value, Value::Boolean(false) | Value::Integer(0))
            || self.value.as_array().is_some_and(Vec::is_empty)
    }

    fn host(&self) -> Option<&String> {
        self.name.get(1).filter(|_| self.name[0] == "hosts")
    }
}

/// The settings of a text that has a syntax error, as far as each line makes sense under its heading.
fn line_by_line(text: &str) -> Vec<Setting> {
    let mut settings = Vec::new();
    let mut heading = Some(Vec::new());
    for line in text.trim_start_matches('\u{feff}').lines() {
        let mut found = flatten(line.parse().unwrap_or_default());
        if line.trim_start().starts_with('[') {
            heading = found.pop().map(|table| table.name);
        } else if let Some(heading) = &heading {
            settings.extend(found.into_iter().map(|one| Setting { name: [&heading[..], &one.name].concat(), ..one }));
        }
    }
    settings
}

/// An empty table is a value too, since `[hosts.box]` alone adds a machine.
fn flatten(table: Table) -> Vec<Setting> {
    let mut settings = Vec::new();
    for (key, value) in table {
        let inner = match value {
            Value::Table(inner) if !inner.is_empty() => flatten(inner),
            value => vec![Setting { name: Vec::new(), value }],
        };
        for mut setting in inner {
            setting.name.insert(0, key.clone());
            settings.push(setting);
        }
    }
    settings
}

/// Of two values with one name, the later holds. An empty table replaces nothing.
fn assemble<'a>(settings: impl IntoIterator<Item = &'a Setting>) -> Table {
    let mut root = Table::new();
    for Setting { name, value } in settings {
        insert(&mut root, name, value);
    }
    root
}

fn insert(table: &mut Table, name: &[String], value: &Value) {
    match name {
        [] => {}
        [key] if !value.is_table() => {
            table.insert(key.clone(), value.clone());
        }
        [key, rest @ ..] => {
            if let Value::Table(inner) = table.entry(key).or_insert(Table::new().into()) {
                insert(inner, rest, value);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn valid(text: &str) -> Config {
        Config::parse("".as_ref(), text).unwrap()
    }

    fn at_start(text: &str) -> Config {
        let (config, error) = Config::parse_cautiously("".as_ref(), text, None);
        assert!(error.is_some(), "{text}");
        config
    }

    #[test]
    fn every_setting_that_is_on_by_default_can_be_turned_off() {
        let settings = flatten(Table::try_from(Config::all_off()).unwrap());
        let is_on = |setting: &&Setting| !setting.is_off() && !setting.value.is_table() && setting.value != "".into();
        let on: Vec<_> = settings.iter().filter(is_on).map(|setting| setting.name.join(".")).collect();
        assert_eq!(on, ["notify.min_run_seconds"]);
    }

    #[test]
    fn whatever_is_mistyped_in_a_line_that_turns_something_off_it_stays_off() {
        for switch in flatten(ALL_OFF.parse().unwrap()) {
            let line = format!("{} = {}", switch.name.join("."), switch.value);
            let cuts = (0..line.len()).map(|at| format!("{}{}", &line[..at], &line[at + 1..]));
            let others = ["[hosts.box]\n", "[naming]\n[oops\n", "v = 2\n", "sessions.page = 'x'\n", "oops = 1\n"];
            for text in cuts.chain(others.map(|other| format!("{other}{line}"))) {
                let (config, _) = Config::parse_cautiously("".as_ref(), &text, None);
                let held = flatten(Table::try_from(config).unwrap());
                assert!(held.iter().any(|held| held.name == switch.name && held.value == switch.value), "{text}");
            }
        }
    }

    #[test]
    fn a_mistake_costs_only_what_it_may_be_about() {
        let config = at_start("naming.enabled = 'no'\nsessions.page = 5\n[hosts.good]\n[hosts.bad]\nadress = 'x'");
        assert_eq!(config, valid("naming.enabled = false\nsessions.page = 5\n[hosts.good]"));
        assert!(at_start("[notify]\ntmux = true\ndesktpo = false").notify.tmux);
    }

    #[test]
    fn a_repeated_key_or_a_list_in_place_of_a_table_turns_nothing_on() {
        assert_eq!(at_start("answer.allow_agents = true\nanswer.allow_agents = false"), Config::all_off());
        assert_eq!(at_start("notify = []").notify.on, []);
        assert_eq!(at_start("tmux.keys = []").tmux.keys, Config::all_off().tmux.keys);
    }

    #[test]
    fn earlier_settings_stay_but_for_those_that_are_turned_off() {
        let earlier = valid("notify.desktop = false\n[hosts.box]");
        for mistake in ["oops = 1", "[oops", "oops = 'a"] {
            let text = format!("notify.desktop = true\nnotify.tmux = 0\n[naming]\nenabled = false\n{mistake}");
            let (config, _) = Config::parse_cautiously("".as_ref(), &text, Some(&earlier));
            assert_eq!(config, valid("notify.desktop = false\nnaming.enabled = false\n[hosts.box]"), "{mistake}");
        }
    }
}
