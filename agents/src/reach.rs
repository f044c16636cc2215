//! How far an agent can reach, as far as its process shows: its variables, its wrappers and its sandbox.

use pictl_os::enclosure::{self, Enclosure};
use pictl_os::process::{self, Process, Program};
use pictl_protocol::ids::Pid;
use pictl_protocol::restore::{Reach, fingerprint};
use pictl_protocol::text::is_among;

use crate::{Agent, environment, is_agent};

/// A variable with one of these in its name may restrict any agent, or route its requests.
const RESTRICTING_WORDS: [&str; 9] =
    ["SANDBOX", "PERMISSION", "READONLY", "READ_ONLY", "RESTRICT", "DENY", "SAFE_MODE", "_PROXY", "LD_PRELOAD"];
/// The variables that choose the account or the region of a cloud that serves models.
const OF_A_CLOUD: &str =
    "AWS_PROFILE* AWS_REGION* AWS_ENDPOINT* AWS_ACCESS_KEY_ID* AZURE_OPENAI_* GOOGLE_CLOUD_* GOOGLE_APPLICATION_*";
/// A variable with one of these in its name is about a display, a process or a folder that the entry has anyway.
const HARMLESS_WORDS: [&str; 10] =
    ["SESSION", "_PID", "PI_CODING_AGENT_DIR", "INSTALL", "VERSION", "COLOR", "CURSOR", "IMAGE", "HYPERLINK", "TUI"];

/// `process` is the agent, whose child this is.
pub fn of(process: &Process, agent: Agent) -> Reach {
    let mut variables = environment::of_user();
    // One that was emptied must not come back with a value.
    variables.retain(|_, value| !value.is_empty());
    let choosing = variables.iter().filter(|(name, _)| is_a_choice(name, agent));
    let mut choices: Vec<_> =
        choosing.map(|(name, value)| (format!("${name}"), value.to_string_lossy().into())).collect();
    if let Some(flags) = agent.about().flags {
        choices.extend(flags.sort(process::arguments(process.pid).get(1..).unwrap_or_default()).choices);
        let settings = agent.driver().settings_folder();
        choices.extend(settings.map(|folder| ("settings folder".into(), folder.display().to_string())));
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
    let mut enclosure = Enclosure::of(process, is_agent);
    enclosure.limits.extend(enclosure::is_in_container().then(|| "container".into()));
    enclosure
}

/// A process that cannot be seen counts as being in one.
pub fn is_sandboxed(pid: Pid) -> bool {
    process::find(pid).is_none_or(|process| !Enclosure::of(&process, is_agent).limits.is_empty())
}

/// The sandbox of the agent that runs this command, if there is one.
pub fn callers_sandbox() -> Option<Enclosure> {
    let own = process::find(std::process::id())?;
    // What a plugin runs may lack the variables that the agent gives its commands.
    let caller = own.ancestors().into_iter().filter_map(process::find).find(|above| above.program != Program::Shell);
    let is_an_agents = environment::are_an_agents() || caller.is_some_and(|caller| is_agent(caller.program));
    is_an_agents.then(|| Enclosure::of(&own, is_agent)).filter(|enclosure| !enclosure.limits.is_empty())
}

/// Whether a variable may restrict the agent, or choose its provider, address or account.
fn is_a_choice(name: &str, agent: Agent) -> bool {
    let name = name.to_uppercase();
    let is_listed = is_among(&name, agent.about().choosing_variables) || is_among(&name, OF_A_CLOUD);
    let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    has_any(&RESTRICTING_WORDS) || is_listed && !has_any(&HARMLESS_WORDS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_restricts_or_routes_an_agent_counts_and_a_projects_variables_do_not() {
        let [pi, claude, opencode] = [Agent::Pi, Agent::Claude, Agent::OpenCode];
        for (name, agent) in
            [("PI_GUARD", pi), ("https_proxy", pi), ("ANTHROPIC_BASE_URL", claude), ("OPENCODE_PERMISSION", opencode)]
        {
            assert!(is_a_choice(name, agent), "{name}");
        }
        for name in ["VIRTUAL_ENV", "DATABASE_URL", "SSH_AUTH_SOCK", "PI_TRUE_COLOR", "PI_MANAGED_INSTALL_ROOT"] {
            assert!([pi, claude, opencode].iter().all(|agent| !is_a_choice(name, *agent)), "{name}");
        }
    }
}
