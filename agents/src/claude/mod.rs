//! Claude Code.

mod session_line;
pub(crate) mod sessions;

use std::path::PathBuf;

use include_dir::{Dir, include_dir};
use pictl_protocol::restore::RestoreEntry;
use pictl_protocol::task_file::TaskSession;
use pictl_protocol::text::is_among;
use semver::Version;

use crate::About;
use crate::driver::{Driver, Plugin, Resumption, StoredFlag, folder_named_by, with_runtime};
use crate::flags::Flags;
use crate::sessions::SessionStore;

pub const ABOUT: About = About {
    name: "claude",
    // The npm package gives the program the second name.
    process_names: "claude claude.exe",
    has_plugin: true,
    sessions_place: Some(settings_folder),
    sessions_variable: "CLAUDE_CONFIG_DIR",
    marks: "CLAUDE_PID",
    weak_marks: "CLAUDECODE",
    command_variables: "CLAUDE_EFFORT CLAUDE_PROJECT_DIR CLAUDE_ENV_FILE CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_EXECPATH \
        CLAUDE_CODE_SESSION_* CLAUDE_CODE_MESSAGING_* CLAUDE_CODE_CHILD_* CLAUDE_CODE_LAUNCHED_* CLAUDE_CODE_STARTER_* \
        CLAUDE_CODE_PERSONS_* CLAUDE_PLUGIN_* COREPACK_ENABLE_AUTO_PIN NoDefaultCurrentDirectoryInExePath",
    choosing_variables: "ANTHROPIC_* DISABLE_* CLAUDE_CODE_USE_* CLAUDE_CODE_DISABLE_* CLAUDE_CODE_OAUTH_* \
        CLAUDE_CODE_SHELL_PREFIX* CLAUDE_CODE_SUBPROCESS_*",
    flags: Some(FLAGS),
    name_option: Some("--name"),
    ..About::ANY
};

pub const SESSIONS: &dyn SessionStore = &sessions::Sessions;

const FLAGS: Flags = Flags {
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
    with_settings: "--settings --mcp-config",
    plain_settings: "permissions sandbox model outputStyle disableAllHooks",
};

static CODE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../plugins/claude");
/// Claude Code looks for its manifests in places of its own.
const MANIFESTS: [(&str, &str); 2] = [
    ("hooks/hooks.json", include_str!("../../../plugins/claude/hooks.json")),
    (".claude-plugin/plugin.json", include_str!("../../../plugins/claude/plugin.json")),
];

pub struct Claude;

impl Driver for Claude {
    fn settings_folder(&self) -> anyhow::Result<PathBuf> {
        settings_folder()
    }

    fn models(&self, _: Vec<String>) -> Vec<String> {
        ["opus", "sonnet", "haiku"].map(String::from).into()
    }

    fn plugin(&self, pictl: &str) -> Plugin {
        let manifests = MANIFESTS.map(|(name, text)| (name.into(), text.into()));
        Plugin {
            folder: "skills/pictl",
            files: [with_runtime(pictl, &[("claude", &CODE)]), manifests.into()].concat(),
            oldest_version: Version::new(2, 1, 358),
            next_major: None,
            how_to_upgrade: "claude update",
            switches: &[
                ("settings.json", &["disableAllHooks"], "true"),
                ("settings.json", &["enabledPlugins", "pictl@skills-dir"], "false"),
            ],
            list: None,
            entrance: None,
        }
    }

    fn obstacle_in_arguments(&self, words: &[&str]) -> Option<String> {
        let flag = words.iter().find(|word| is_among(word, "--bare --restricted --safe-mode"));
        let sources = words.windows(2).rfind(|pair| pair[0] == "--setting-sources");
        let without_users = sources.filter(|pair| !pair[1].split(',').any(|source| source.trim() == "user"));
        flag.map(ToString::to_string).or(without_users.map(|pair| pair.join(" ")))
    }

    fn stored_flags(&self, entry: &RestoreEntry) -> Vec<StoredFlag> {
        // An entry without `reach` has the mode that the session began with. Claude Code itself resumes in the last one.
        let is_first_mode = |flag: &[String]| flag[0].starts_with(FLAGS.for_mode) && !flag.concat().ends_with("plan");
        let safe = FLAGS.sort(&entry.flags).safe.into_iter();
        safe.filter(|flag| entry.reach.is_some() || !is_first_mode(flag)).map(StoredFlag::from).collect()
    }

    fn opening(&self, session: &TaskSession) -> Option<Vec<String>> {
        Some(vec![format!("--resume={}", session.id)])
    }

    fn resumption(&self, entry: &RestoreEntry) -> anyhow::Result<Resumption> {
        Resumption::by_id("--resume", entry)
    }
}

fn settings_folder() -> anyhow::Result<PathBuf> {
    folder_named_by("CLAUDE_CONFIG_DIR", "~/.claude")
}
