//! How far an agent can reach, as far as its process shows: its variables, its wrappers and its sandbox.

use pictl_os::enclosure::{self, Enclosure};
use pictl_os::process::{self, Process, Program};
use pictl_protocol::restore::{Reach, fingerprint};

use super::{OtherAgent, environment, flags};

/// A variable with one of these in its name may restrict any agent, or route its requests.
const RESTRICTING_WORDS: [&str; 9] =
    ["SANDBOX", "PERMISSION", "READONLY", "READ_ONLY", "RESTRICT", "DENY", "SAFE_MODE", "_PROXY", "LD_PRELOAD"];
/// These choose the account or the region of a cloud that serves models.
const CLOUD_PREFIXES: [&str; 7] = [
    "AWS_PROFILE",
    "AWS_REGION",
    "AWS_ENDPOINT",
    "AWS_ACCESS_KEY_ID",
    "AZURE_OPENAI_",
    "GOOGLE_CLOUD_",
    "GOOGLE_APPLICATION_",
];
/// A variable with one of these in its name is about a display, a process or a folder that the entry has anyway.
const HARMLESS_WORDS: [&str; 10] =
    ["SESSION", "_PID", "PI_CODING_AGENT_DIR", "INSTALL", "VERSION", "COLOR", "CURSOR", "IMAGE", "HYPERLINK", "TUI"];

/// `process` is the agent, whose child this is. `agent` is `None` for Pi, whose extension adds its flags.
pub fn of(process: &Process, agent: Option<OtherAgent>) -> Reach {
    let mut variables = environment::of_user();
    // One that was emptied must not come back with a value.
    variables.retain(|_, value| !value.is_empty());
    let choosing = variables.iter().filter(|(name, _)| is_a_choice(name, agent));
    let mut choices: Vec<_> =
        choosing.map(|(name, value)| (format!("${name}"), value.to_string_lossy().into())).collect();
    if let Some(agent) = agent {
        choices.extend(flags::sort(agent, process::arguments(process.pid).get(1..).unwrap_or_default()).choices);
        choices.extend(agent.settings_folder().map(|folder| ("settings folder".into(), folder.display().to_string())));
    }
    let Enclosure { wrappers, limits } = enclosure_of(process);
    let stored = |name: &str, value: String| if switch(name, &value).is_some() { value } else { fingerprint(&value) };
    let choices =
        choices.into_iter().map(|(name, value): (String, String)| (name.clone(), stored(&name, value))).collect();
    Reach { variables: variables.into_keys().collect(), wrappers, limits, choices }
}

/// The variable of a choice that is only on or off. Such a value is no secret, and so is stored and given again.
pub fn switch<'a>(choice: &'a str, value: &str) -> Option<&'a str> {
    let is_on_or_off = ["0", "1", "true", "false", "yes", "no", "on", "off"].contains(&value);
    choice.strip_prefix('$').filter(|name| is_on_or_off && environment::is_passed_on(name))
}

/// A container counts as a limit too, because its home may be shared with the machine around it.
pub fn enclosure_of(process: &Process) -> Enclosure {
    let mut enclosure = Enclosure::of(process);
    enclosure.limits.extend(enclosure::is_in_container().then(|| "container".into()));
    enclosure
}

/// The sandbox of the agent that runs this command, if there is one.
pub fn callers_sandbox() -> Option<Enclosure> {
    let own = process::find(std::process::id())?;
    // What a plugin runs may lack the variables that the agent gives its commands.
    let caller = own.ancestors().into_iter().filter_map(process::find).find(|above| above.program != Program::Shell);
    let is_an_agents = environment::are_an_agents() || caller.is_some_and(|caller| caller.program.is_agent());
    is_an_agents.then(|| Enclosure::of(&own)).filter(|enclosure| !enclosure.limits.is_empty())
}

/// Whether a variable may restrict the agent, or choose its provider, address or account.
fn is_a_choice(name: &str, agent: Option<OtherAgent>) -> bool {
    let name = name.to_uppercase();
    let own_prefixes: &[&str] = match agent {
        // Pi's extension looks at the key and the address that are in use.
        None => &["PI_"],
        Some(OtherAgent::Claude) => &[
            "ANTHROPIC_",
            "DISABLE_",
            "CLAUDE_CODE_USE_",
            "CLAUDE_CODE_DISABLE_",
            "CLAUDE_CODE_OAUTH_",
            "CLAUDE_CODE_SHELL_PREFIX",
            "CLAUDE_CODE_SUBPROCESS_",
        ],
        Some(OtherAgent::OpenCode) => &["OPENCODE_", "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"],
    };
    let has_prefix = own_prefixes.iter().chain(&CLOUD_PREFIXES).any(|prefix| name.starts_with(prefix));
    let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    has_any(&RESTRICTING_WORDS) || has_prefix && !has_any(&HARMLESS_WORDS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_restricts_or_routes_an_agent_counts_and_a_projects_variables_do_not() {
        let [claude, opencode] = OtherAgent::ALL.map(Some);
        for (name, agent) in [
            ("PI_GUARD", None),
            ("https_proxy", None),
            ("ANTHROPIC_BASE_URL", claude),
            ("OPENCODE_PERMISSION", opencode),
        ] {
            assert!(is_a_choice(name, agent), "{name}");
        }
        for name in ["VIRTUAL_ENV", "DATABASE_URL", "SSH_AUTH_SOCK", "PI_TRUE_COLOR", "PI_MANAGED_INSTALL_ROOT"] {
            assert!([None, claude, opencode].iter().all(|agent| !is_a_choice(name, *agent)), "{name}");
        }
    }
}
