//! Which of an agent's flags are safe to give again when its session is restored. Pure.
//!
//! A flag is safe only if it is listed here. So one that starts work, skips permissions or is new is left out.

use std::collections::BTreeMap;

use pictl_protocol::text::is_among;

/// A longer word is taken for part of a prompt, and is not stored even as a name.
const MAX_NAME_LENGTH: usize = 48;

/// The flags of one agent, by name.
#[derive(Clone, Copy)]
pub struct Flags {
    /// Safe, with no value.
    pub(crate) switches: &'static str,
    /// Safe, with one value.
    pub(crate) with_value: &'static str,
    /// Safe, with every word up to the next flag.
    pub(crate) with_list: &'static str,
    /// Flags whose values are prompts, which no entry holds.
    pub(crate) with_prose: &'static str,
    /// Flags that chose the session or began it, and mean nothing once it exists.
    pub(crate) spent: &'static str,
    /// Flags that only allow more or show more, so that an agent which lacks them reaches no further.
    pub(crate) loosening: &'static str,
    /// The flags that choose the `mode` and the `model`. The session may have changed either since.
    pub(crate) for_mode: &'static str,
    pub(crate) for_model: &'static str,
    /// Flags that take JSON in place of a path. It may hold a secret, unless it has only `plain_settings`.
    pub(crate) with_settings: &'static str,
    pub(crate) plain_settings: &'static str,
}

/// A command line's flags, by what becomes of them.
#[derive(Debug, Default, PartialEq)]
pub struct Sorted {
    /// Each with its values.
    pub safe: Vec<Vec<String>>,
    /// The names of those whose values may be secrets.
    pub secret: Vec<String>,
    /// The names of all others, but for those that are spent.
    pub not_safe: Vec<String>,
    /// The values of all but those that are spent or choose the mode or the model, by name. They may be secrets.
    pub choices: BTreeMap<String, String>,
}

impl Flags {
    /// `arguments` is without the program's name.
    pub fn sort(&self, arguments: &[String]) -> Sorted {
        let mut sorted = Sorted::default();
        let mut words = arguments.iter().take_while(|word| *word != "--").cloned().peekable();
        while let Some(word) = words.next() {
            let name = self.name_in(&word).to_owned();
            let is_in = |names: &str| is_among(&name, names);
            let has_attached_value = name != word;
            let mut flag = vec![word];
            if !has_attached_value && (is_in(self.with_value) || is_in(self.with_list) || is_in(self.with_prose)) {
                flag.extend(words.next());
                flag.extend(std::iter::from_fn(|| {
                    words.next_if(|next| is_in(self.with_list) && !next.starts_with('-'))
                }));
            }
            let is_listed = is_in(self.switches) || is_in(self.with_value) || is_in(self.with_list);
            if is_flag_name(&name) && ![self.spent, self.for_mode, self.for_model].into_iter().any(is_in) {
                // An alias gives its flags again beside the entry's, so only the last of two alike counts.
                let value = flag.join(" ")[name.len()..].trim_start_matches(['=', ' ']).to_owned() + "\n";
                let values = sorted.choices.entry(name.clone()).or_default();
                *values = values.split_inclusive('\n').filter(|earlier| *earlier != value).collect::<String>() + &value;
            }
            if is_in(self.with_prose) || self.may_hold_keys(&name, &flag) {
                sorted.secret.push(name);
            } else if is_listed && !skips_permissions(&flag) {
                sorted.safe.push(flag);
            } else if is_flag_name(&name) && !is_in(self.spent) {
                sorted.not_safe.push(name);
            }
        }
        sorted
    }

    /// The arguments, with the mode and the model that the session has now in place of those that it began with.
    pub fn with_present(&self, mut flags: Vec<Vec<String>>, choices: &BTreeMap<String, String>) -> Vec<String> {
        for (names, choice) in [(self.for_mode, "mode"), (self.for_model, "model")] {
            let (Some(value), Some(name)) = (choices.get(choice), names.split_whitespace().next()) else { continue };
            flags.retain(|flag| !is_among(self.name_in(&flag[0]), names));
            flags.extend(Some(vec![name.into(), value.clone()]).filter(|flag| !skips_permissions(flag)));
        }
        flags.concat()
    }

    /// Whether an agent that lacks this flag reaches no further than one that has it.
    pub fn only_loosens(&self, name: &str) -> bool {
        is_among(name, self.loosening)
    }

    /// A short flag may have its value attached with no `=`, as in `-sread-only`.
    pub(crate) fn name_in<'a>(&self, word: &'a str) -> &'a str {
        let is_known =
            |short: &&str| [self.with_value, self.with_prose, self.spent].iter().any(|it| is_among(short, it));
        word.get(..2).filter(is_known).unwrap_or_else(|| word.split('=').next().unwrap_or_default())
    }

    fn may_hold_keys(&self, name: &str, flag: &[String]) -> bool {
        let is_plain = |json: &str| {
            let settings = serde_json::from_str::<BTreeMap<String, serde_json::Value>>(json);
            settings.is_ok_and(|settings| settings.keys().all(|key| is_among(key, self.plain_settings)))
        };
        let mut inline = flag.iter().filter_map(|word| Some(&word[word.find('{')?..]));
        is_among(name, self.with_settings) && !inline.all(is_plain)
    }
}

fn skips_permissions(flag: &[String]) -> bool {
    flag.iter().any(|word| word.contains("bypassPermissions") && !word.contains("disable"))
}

fn is_flag_name(word: &str) -> bool {
    let is_plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    word.starts_with('-') && is_plain && (2..=MAX_NAME_LENGTH).contains(&word.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Agent;

    /// Arguments are separated by `|`.
    fn sorted(agent: Agent, line: &str) -> [String; 3] {
        let Sorted { safe, secret, not_safe, .. } =
            agent.about().flags.unwrap().sort(&line.split('|').map(String::from).collect::<Vec<_>>());
        [safe.concat().join("|"), secret.join("|"), not_safe.join("|")]
    }

    #[test]
    fn claude_keeps_what_restricts_it_and_no_prompt_secret_or_bypass() {
        let line = "fix it|--model|opus|--disallowedTools|Bash(rm *)|Edit|--resume|abc|--settings={\"env\":{}}|\
            --append-system-prompt|--restricted|--permission-mode=bypassPermissions|--dangerously-skip-permissions|\
            --mcp-config|mcp.json|--new-flag=token|- a list item|--effort=low|more words|--|--verbose";
        let expected = [
            "--model|opus|--disallowedTools|Bash(rm *)|Edit|--mcp-config|mcp.json|--effort=low",
            "--settings|--append-system-prompt",
            "--permission-mode|--dangerously-skip-permissions|--new-flag",
        ];
        assert_eq!(sorted(Agent::Claude, line), expected);
    }

    #[test]
    fn deny_rules_are_no_secret_however_they_are_written() {
        let line = r#"--disallowedTools|Read(./*.{key,pem})|--settings|{"permissions":{"deny":["Edit"]}}"#;
        assert_eq!(sorted(Agent::Claude, line), [line, "", ""]);
    }

    #[test]
    fn a_flag_that_an_alias_repeats_is_the_same_choice() {
        let choices = |line: &str| {
            Agent::Claude.about().flags.unwrap().sort(&line.split(' ').map(String::from).collect::<Vec<_>>()).choices
        };
        assert_eq!(choices("--tools a --tools=b --model x"), choices("--tools a --tools a --tools b --resume=y"));
        assert_ne!(choices("--tools a --tools b"), choices("--tools b"));
    }

    #[test]
    fn the_last_mode_and_model_replace_the_first_but_no_bypass_is_given() {
        let present = |mode: &str| {
            let first = [vec!["--permission-mode=acceptEdits".into()], vec!["--model".into(), "opus".into()]];
            let choices = [("mode".into(), mode.into()), ("model".into(), "haiku".into())];
            Agent::Claude.about().flags.unwrap().with_present(first.into(), &choices.into()).join(" ")
        };
        assert_eq!(present("plan"), "--permission-mode plan --model haiku");
        assert_eq!(present("bypassPermissions"), "--model haiku");
    }

    #[test]
    fn a_short_flag_is_the_same_with_its_value_attached() {
        assert_eq!(sorted(Agent::Codex, "-cmcp_servers.db.enabled=false|-sread-only|-mm2|-é"), ["-mm2", "-c", ""]);
    }

    #[test]
    fn opencode_keeps_its_model_and_mode_and_opens_no_port() {
        let line = "../app|-m|mock/m2|--prompt|deploy|--agent=plan|--auto|--port|4096|-c";
        assert_eq!(sorted(Agent::OpenCode, line), ["-m|mock/m2|--agent=plan", "", "--auto|--port"]);
    }
}
