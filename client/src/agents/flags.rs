//! Which of another agent's flags are safe to give again when its session is restored. Pure.
//!
//! A flag is safe only if it is listed here. So one that starts work, skips permissions or is new is left out.

use std::collections::BTreeMap;

use pictl_protocol::word_list::is_among;

use super::OtherAgent;

/// A longer word is taken for part of a prompt, and is not stored even as a name.
const MAX_NAME_LENGTH: usize = 48;

/// The flags of one agent, by name.
struct Known {
    /// Safe, with no value.
    switches: &'static str,
    /// Safe, with one value.
    with_value: &'static str,
    /// Safe, with every word up to the next flag.
    with_list: &'static str,
    /// Their values are prompts, which no entry holds.
    with_prose: &'static str,
    /// They chose the session or began it, and mean nothing once it exists.
    spent: &'static str,
    /// They only allow more or show more, so an agent that lacks them reaches no further.
    loosening: &'static str,
    /// What chooses its `mode` and its `model`. The session may have changed either since.
    for_mode: &'static str,
    for_model: &'static str,
}

const CLAUDE: Known = Known {
    switches: "--restricted --strict-mcp-config --disable-slash-commands --no-chrome --verbose --ax-screen-reader",
    with_value: "--model --fallback-model --effort --agent --permission-mode --autocompact --settings \
        --setting-sources --plugin-dir --system-prompt-file --append-system-prompt-file",
    with_list: "--add-dir --tools --allowedTools --allowed-tools --disallowedTools --disallowed-tools --mcp-config",
    with_prose: "--system-prompt --append-system-prompt --agents",
    spent: "--resume -r --continue -c --session-id --fork-session --from-pr --name -n --worktree -w",
    loosening: "--dangerously-skip-permissions --allow-dangerously-skip-permissions --chrome --ide --remote-control \
        --debug -d --debug-file --tmux",
    for_mode: "--permission-mode",
    for_model: "--model",
};
const OPENCODE: Known = Known {
    switches: "",
    with_value: "--model -m --agent --log-level",
    with_list: "",
    with_prose: "",
    spent: "--session -s --continue -c --fork --prompt",
    loosening: "--auto --port --hostname --mdns --mdns-domain --cors --print-logs",
    for_mode: "--agent",
    for_model: "--model -m",
};

/// The keys of Claude Code's settings that hold no secret.
const PLAIN_SETTINGS: [&str; 5] = ["permissions", "sandbox", "model", "outputStyle", "disableAllHooks"];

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

/// `arguments` is without the program's name.
pub fn sort(agent: OtherAgent, arguments: &[String]) -> Sorted {
    let known = known(agent);
    let mut sorted = Sorted::default();
    let mut words = arguments.iter().take_while(|word| *word != "--").cloned().peekable();
    while let Some(word) = words.next() {
        let name = word.split('=').next().unwrap_or_default().to_owned();
        let is_in = |names: &str| is_among(&name, names);
        let has_attached_value = name != word;
        let mut flag = vec![word];
        if !has_attached_value && (is_in(known.with_value) || is_in(known.with_list) || is_in(known.with_prose)) {
            flag.extend(words.next());
            flag.extend(std::iter::from_fn(|| words.next_if(|next| is_in(known.with_list) && !next.starts_with('-'))));
        }
        let is_listed = is_in(known.switches) || is_in(known.with_value) || is_in(known.with_list);
        if is_flag_name(&name) && ![known.spent, known.for_mode, known.for_model].into_iter().any(is_in) {
            // An alias gives its flags again beside the entry's, so only the last of two alike counts.
            let value = flag.join(" ")[name.len()..].trim_start_matches(['=', ' ']).to_owned() + "\n";
            let values = sorted.choices.entry(name.clone()).or_default();
            *values = values.split_inclusive('\n').filter(|earlier| *earlier != value).collect::<String>() + &value;
        }
        if is_in(known.with_prose) || may_hold_keys(&name, &flag) {
            sorted.secret.push(name);
        } else if is_listed && !skips_permissions(&flag) {
            sorted.safe.push(flag);
        } else if is_flag_name(&name) && !is_in(known.spent) {
            sorted.not_safe.push(name);
        }
    }
    sorted
}

/// The arguments, with the mode and the model that the session has now in place of those that it began with.
pub fn with_present(agent: OtherAgent, safe: Vec<Vec<String>>, choices: &BTreeMap<String, String>) -> Vec<String> {
    let (known, mut flags) = (known(agent), safe);
    for (names, choice) in [(known.for_mode, "mode"), (known.for_model, "model")] {
        let (Some(value), Some(name)) = (choices.get(choice), names.split(' ').next()) else { continue };
        flags.retain(|flag| !is_among(flag[0].split('=').next().unwrap_or_default(), names));
        flags.extend(Some(vec![name.into(), value.clone()]).filter(|flag| !skips_permissions(flag)));
    }
    flags.concat()
}

/// Whether an agent that lacks this flag reaches no further than one that has it.
pub fn only_loosens(agent: OtherAgent, name: &str) -> bool {
    is_among(name, known(agent).loosening)
}

fn known(agent: OtherAgent) -> Known {
    match agent {
        OtherAgent::Claude => CLAUDE,
        OtherAgent::OpenCode => OPENCODE,
    }
}

/// Settings and MCP servers may be given as JSON in place of a path, and then often hold keys.
fn may_hold_keys(name: &str, flag: &[String]) -> bool {
    let is_plain = |json: &str| {
        let settings = serde_json::from_str::<BTreeMap<String, serde_json::Value>>(json);
        settings.is_ok_and(|settings| settings.keys().all(|key| PLAIN_SETTINGS.contains(&key.as_str())))
    };
    let mut inline = flag.iter().filter_map(|word| Some(&word[word.find('{')?..]));
    ["--settings", "--mcp-config"].contains(&name) && !inline.all(is_plain)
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

    /// Arguments are separated by `|`.
    fn sorted(agent: OtherAgent, line: &str) -> [String; 3] {
        let Sorted { safe, secret, not_safe, .. } = sort(agent, &line.split('|').map(String::from).collect::<Vec<_>>());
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
        assert_eq!(sorted(OtherAgent::Claude, line), expected);
    }

    #[test]
    fn deny_rules_are_no_secret_however_they_are_written() {
        let line = r#"--disallowedTools|Read(./*.{key,pem})|--settings|{"permissions":{"deny":["Edit"]}}"#;
        assert_eq!(sorted(OtherAgent::Claude, line), [line, "", ""]);
    }

    #[test]
    fn a_flag_that_an_alias_repeats_is_the_same_choice() {
        let choices =
            |line: &str| sort(OtherAgent::Claude, &line.split(' ').map(String::from).collect::<Vec<_>>()).choices;
        assert_eq!(choices("--tools a --tools=b --model x"), choices("--tools a --tools a --tools b --resume=y"));
        assert_ne!(choices("--tools a --tools b"), choices("--tools b"));
    }

    #[test]
    fn the_last_mode_and_model_replace_the_first_but_no_bypass_is_given() {
        let present = |mode: &str| {
            let first = [vec!["--permission-mode=acceptEdits".into()], vec!["--model".into(), "opus".into()]];
            let choices = [("mode".into(), mode.into()), ("model".into(), "haiku".into())];
            with_present(OtherAgent::Claude, first.into(), &choices.into()).join(" ")
        };
        assert_eq!(present("plan"), "--permission-mode plan --model haiku");
        assert_eq!(present("bypassPermissions"), "--model haiku");
    }

    #[test]
    fn opencode_keeps_its_model_and_mode_and_opens_no_port() {
        let line = "../app|-m|mock/m2|--prompt|deploy|--agent=plan|--auto|--port|4096|-c";
        assert_eq!(sorted(OtherAgent::OpenCode, line), ["-m|mock/m2|--agent=plan", "", "--auto|--port"]);
    }
}
