//! The table of sessions, and the examples that the plugins are tested with too.

use pictl_protocol::methods::sessions::SavedSession;
use pictl_tmux::environment::Enclosing;
use pictl_view::samples::{self, examples};
use serde_json::json;

use super::sessions::{self, Columns};

#[test]
fn sessions_are_listed_and_titled_as_in_the_examples() {
    let saved = sessions::table(&samples::sessions(), Columns { rank: true, id: true, folder: true }, samples::NOW);
    insta::assert_snapshot!("sessions", saved.lines(None).iter().map(|line| line.text() + "\n").collect::<String>());
    for example in examples("session_titles") {
        let session: SavedSession = serde_json::from_value(example["session"].clone()).unwrap();
        assert_eq!(session.title(), example["title"]);
    }
}

#[test]
fn the_environment_is_read_as_in_the_examples() {
    for example in examples("tmux_variable") {
        let parsed = Enclosing::parse(example["value"].as_str().unwrap(), "");
        assert_eq!(
            json!(parsed.map(|tmux| json!({"socket": tmux.socket, "server_pid": tmux.server_pid}))),
            example["parsed"]
        );
    }
    for example in examples("pi_rex_settings") {
        let agent_dir = tempfile::tempdir().unwrap();
        std::fs::write(agent_dir.path().join("settings.json"), example["settings"].to_string()).unwrap();
        assert_eq!(
            pictl_agents::pi::settings::has_extension(agent_dir.path(), "pi-rex"),
            example["installed"],
            "{example}"
        );
    }
}
