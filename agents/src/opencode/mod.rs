//! OpenCode 1.

use std::path::PathBuf;

use include_dir::{Dir, include_dir};
use pictl_protocol::restore::RestoreEntry;
use pictl_protocol::task_file::TaskSession;
use pictl_protocol::text::is_among;
use semver::Version;

use crate::About;
use crate::driver::{Driver, Plugin, PluginList, Resumption, StoredFlag, folder_named_by, with_runtime};
use crate::flags::Flags;

pub const ABOUT: About = About {
    name: "opencode",
    // The npm package gives the program the other names.
    process_names: "opencode opencode.exe .opencode",
    has_plugin: true,
    sessions_variable: "XDG_DATA_HOME",
    marks: "OPENCODE_PID",
    weak_marks: "OPENCODE",
    choosing_variables: "OPENCODE_* ANTHROPIC_BASE_URL* OPENAI_BASE_URL*",
    flags: Some(FLAGS),
    ..About::ANY
};

const FLAGS: Flags = Flags {
    switches: "",
    with_value: "--model -m --agent --log-level",
    with_list: "",
    with_prose: "",
    spent: "--session -s --continue -c --fork --prompt",
    loosening: "--auto --port --hostname --mdns --mdns-domain --cors --print-logs",
    for_mode: "--agent",
    for_model: "--model -m",
    with_settings: "",
    plain_settings: "",
};

static NODE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../plugins/node");
static CODE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../plugins/opencode");

pub struct OpenCode;

impl Driver for OpenCode {
    fn settings_folder(&self) -> anyhow::Result<PathBuf> {
        Ok(folder_named_by("XDG_CONFIG_HOME", "~/.config")?.join("opencode"))
    }

    fn plugin(&self, pictl: &str) -> Option<Plugin> {
        const SWITCH: &[&str] = &["plugin_enabled", "pictl"];
        Some(Plugin {
            folder: "pictl",
            files: with_runtime(pictl, &[("node", &NODE), ("opencode", &CODE)]),
            oldest_version: Version::new(1, 19, 5),
            unfit_major: Some(2),
            how_to_upgrade: "opencode upgrade",
            switches: &[("tui.jsonc", SWITCH, false), ("tui.json", SWITCH, false)],
            // OpenCode moves a user's keys and theme out of `opencode.json` only while there is no `tui.json`.
            list: Some(PluginList {
                files: ["tui.jsonc", "tui.json"],
                entry: "./pictl/integrations/opencode/index.ts",
            }),
        })
    }

    fn obstacle_in_arguments(&self, words: &[&str]) -> Option<String> {
        let subcommand = words.first().filter(|word| is_among(word, "run serve web"));
        words.iter().find(|word| **word == "--pure").or(subcommand).map(ToString::to_string)
    }

    fn stored_flags(&self, entry: &RestoreEntry) -> Vec<StoredFlag> {
        FLAGS.sort(&entry.flags).safe.into_iter().map(StoredFlag::from).collect()
    }

    fn opening(&self, session: &TaskSession) -> Option<Vec<String>> {
        Some(vec![format!("--session={}", session.id)])
    }

    fn resumption(&self, entry: &RestoreEntry) -> Option<anyhow::Result<Resumption>> {
        Some(Resumption::by_id("--session", entry))
    }
}
