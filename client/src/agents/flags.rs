//! Which of another agent's flags are safe to give again when its session is restored. Pure.
//!
//! A flag is safe only if it is listed here. So one that starts work, skips permissions or is new is left out.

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
}

const CLAUDE: Known = Known {
    switches: "--restricted --strict-mcp-config --disable-slash-commands --no-chrome --verbose --ax-screen-reader",
    with_value: "--model --fallback-model --effort --agent --permission-mode --autocompact --settings \
        --setting-sources --plugin-dir --system-prompt-file --append-system-prompt-file",
    with_list: "--add-dir --tools --allowedTools --allowed-tools --disallowedTools --disallowed-tools --mcp-config",
    with_prose: "--system-prompt --append-system-prompt --agents",
    spent: "--resume -r --continue -c --session-id --fork-session --from-pr --name -n --worktree -w",
};
const OPENCODE: Known = Known {
    switches: "",
    with_value: "--model -m --agent --log-level",
    with_list: "",
    with_prose: "",
    spent: "--session -s --continue -c --fork --prompt",
};

/// A command line's flags, by what becomes of them.
#[derive(Debug, Default, PartialEq)]
pub struct Sorted {
    /// Each with its values.
    pub safe: Vec<Vec<String>>,
    /// The names of those whose values may be secrets.
    pub secret: Vec<String>,
    /// The names of all others, but for those that are spent.
    pub not_safe: Vec<String>,
}

/// `arguments` is without the program's name.
pub fn sort(agent: OtherAgent, arguments: &[String]) -> Sorted {
    let known = match agent {
        OtherAgent::Claude => CLAUDE,
        OtherAgent::OpenCode => OPENCODE,
    };
    let mut sorted = Sorted::default();
    let mut words = arguments.iter().take_while(|word| *word != "--").cloned().peekable();
    while let Some(word) = words.next() {
        let name = word.split('=').next().unwrap_or_default().to_owned();
        let is_in = |names: &str| names.split_whitespace().any(|listed| listed == name);
        let has_attached_value = name != word;
        let mut flag = vec![word];
        if !has_attached_value && (is_in(known.with_value) || is_in(known.with_list) || is_in(known.with_prose)) {
            flag.extend(words.next());
            flag.extend(std::iter::from_fn(|| words.next_if(|next| is_in(known.with_list) && !next.starts_with('-'))));
        }
        let is_listed = is_in(known.switches) || is_in(known.with_value) || is_in(known.with_list);
        if is_in(known.with_prose) || is_listed && has_inline_json(&flag) {
            sorted.secret.push(name);
        } else if is_listed && !skips_permissions(&flag) {
            sorted.safe.push(flag);
        } else if is_flag_name(&name) && !is_in(known.spent) {
            sorted.not_safe.push(name);
        }
    }
    sorted
}

/// Settings and MCP servers may be given as JSON in place of a path, and then often hold keys.
fn has_inline_json(flag: &[String]) -> bool {
    flag.iter().any(|word| word.contains('{'))
}

fn skips_permissions(flag: &[String]) -> bool {
    flag.iter().any(|word| word.ends_with("bypassPermissions"))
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
        let Sorted { safe, secret, not_safe } = sort(agent, &line.split('|').map(String::from).collect::<Vec<_>>());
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
    fn opencode_keeps_its_model_and_mode_and_opens_no_port() {
        let line = "../app|-m|mock/m2|--prompt|deploy|--agent=plan|--auto|--port|4096|-c";
        assert_eq!(sorted(OtherAgent::OpenCode, line), ["-m|mock/m2|--agent=plan", "", "--auto|--port"]);
    }
}
