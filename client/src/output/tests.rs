//! Snapshots of the tables, and the examples that the extension and the Neovim plugin are tested with too.

use std::sync::Arc;
use std::time::Duration;

use pictl_protocol::counts::Counts;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Caller;
use pictl_protocol::methods::sessions::SavedSession;
use pictl_protocol::text::sanitize;
use pictl_protocol::time::Timestamp;
use pictl_tmux::environment::Enclosing;
use serde_json::{Value, json};

use super::instances::{ListStyle, cells};
use super::sessions::Columns;
use super::table::{Cell, Column, Table};
use super::*;

/// The examples in `tests/fixtures/examples.json` under `topic`.
fn examples(topic: &str) -> Vec<Value> {
    let all: Value = include_str!("../../../tests/fixtures/examples.json").parse().unwrap();
    let examples = all[topic].as_array().unwrap();
    assert!(!examples.is_empty());
    examples.clone()
}

fn plain(cell: &Cell) -> String {
    cell.pieces().map(|(text, _)| text).collect()
}

fn render(table: &Table, room: Option<usize>) -> String {
    let mut output = anstream::StripStream::new(Vec::new());
    table.write(&mut output, room).unwrap();
    String::from_utf8(output.into_inner()).unwrap()
}

#[test]
fn tables() {
    let list = |width, rows: &[Arc<Instance>]| {
        let style = ListStyle {
            caller: Caller::default(),
            now: samples::NOW,
            shows_ids: true,
            is_grouped: false,
            room: Some(width),
        };
        style.lines(rows).iter().map(|line| plain(&line.text) + "\n").collect::<String>()
    };
    let mut rows = samples::rows();
    for width in [160, 80, 34] {
        insta::assert_snapshot!(format!("ls_{width}"), list(width, &rows));
    }
    for width in 1..170 {
        assert!(list(width, &rows).lines().all(|line| line.width() <= width), "{width}");
    }
    // A column that is the same in every row goes first, even before a less important one.
    let work = serde_json::from_value(json!({"name": "work", "role": "window"})).ok();
    rows.iter_mut().for_each(|row| Arc::make_mut(row).profile.clone_from(&work));
    Arc::make_mut(&mut rows[0]).model = Some("acme/small".into());
    assert!(list(160, &rows).contains("work/window"));
    assert!(!list(120, &rows).contains("work/window"));
    assert!(list(120, &rows).contains("acme/small"));
    let saved = sessions::table(&samples::sessions(), Columns { rank: true, id: true, folder: true }, samples::NOW);
    insta::assert_snapshot!("sessions", render(&saved, None));
}

#[test]
fn text_is_sanitized_as_in_the_examples() {
    for example in examples("sanitize") {
        assert_eq!(sanitize(example["text"].as_str().unwrap()), example["shown"].as_str().unwrap());
    }
}

#[test]
fn rows_are_counted_as_in_the_examples() {
    for example in examples("counts") {
        let rows: Vec<_> =
            example["rows"].as_array().unwrap().iter().map(|keys| Arc::new(samples::row(keys))).collect();
        let badges: Vec<_> =
            Counts::of(&rows).badges().map(|(badge, count)| format!("{}{count}", badge.sign())).collect();
        assert_eq!(badges.join(" "), example["badges"], "{example}");
    }
}

#[test]
fn cells_are_as_in_the_examples() {
    for example in examples("cells") {
        let row = samples::row(&example["row"]);
        let shown = json!({
            "mark": plain(&cells::mark(&row)),
            "task": plain(&cells::task(&row, true, 30)),
            "detail": plain(&cells::detail(&row, Timestamp(600_000))),
            "changes": plain(&cells::changes(&row)),
            "place": plain(&cells::place(&row)),
        });
        for (cell, expected) in example["cells"].as_object().unwrap() {
            assert_eq!(shown[cell], *expected, "{example}");
        }
    }
    for example in examples("ages") {
        assert_eq!(short_duration(Duration::from_millis(example["ms"].as_u64().unwrap())), example["shown"]);
    }
    for example in examples("sizes") {
        assert_eq!(size(example["bytes"].as_u64().unwrap()), example["shown"]);
    }
    for example in examples("session_titles") {
        let session: SavedSession = serde_json::from_value(example["session"].clone()).unwrap();
        assert_eq!(session.title(), example["title"]);
    }
}

#[test]
fn tables_are_fitted_as_in_the_examples() {
    for example in examples("tables") {
        let number = |value: &Value| value.as_u64().unwrap() as usize;
        let column = |column: &Value| Column {
            title: column["title"].as_str().unwrap().to_owned().leak(),
            min_width: number(&column["min_width"]),
            importance: number(&column["importance"]) as u8,
        };
        let row =
            |row: &Value| row.as_array().unwrap().iter().map(|text| Cell::new(text.as_str().unwrap(), PLAIN)).collect();
        let table = Table {
            columns: example["columns"].as_array().unwrap().iter().map(column).collect(),
            rows: example["rows"].as_array().unwrap().iter().map(row).collect(),
        };
        for (room, lines) in example["lines_by_room"].as_object().unwrap() {
            assert_eq!(json!(render(&table, room.parse().ok()).lines().collect::<Vec<_>>()), *lines, "{room}");
        }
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
        assert_eq!(crate::agents::pi::has_extension(agent_dir.path(), "pi-rex"), example["installed"], "{example}");
    }
}
