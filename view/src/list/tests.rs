//! Snapshots of the list, and the examples of what is said of a row.

use std::time::Duration;

use pictl_protocol::text::sanitize;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::*;
use crate::samples::{self, examples};
use crate::table::{Column, Table};
use crate::words::{short_duration, size};
use crate::{Cell, PLAIN};

#[test]
fn tables() {
    let list = |width, rows: &[Arc<Instance>]| {
        let style = ListStyle {
            own: Vec::new(),
            now: samples::NOW,
            shows_ids: true,
            shows_cost: false,
            is_grouped: false,
            room: Some(width),
        };
        style.lines(rows).iter().map(|line| line.text.text() + "\n").collect::<String>()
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
}

#[test]
fn any_part_of_a_long_list_has_the_lines_of_the_whole() {
    let row = |n: usize| {
        let (repo, name) = (Some(format!("repo {:02}", n / 7)), Some(format!("task {n:03}")));
        Arc::new(Instance { repo, name, ..Instance::unknown(format!("{n:03}").as_str().into(), 1) })
    };
    let rows: Vec<_> = (0..250).map(row).collect();
    let plain = |lines: &[ListLine]| lines.iter().map(|line| (line.row, line.text.text())).collect::<Vec<_>>();
    for (room, is_grouped) in [(100, false), (100, true), (34, true)] {
        let (own, now, room) = (Vec::new(), samples::NOW, Some(room));
        let style = ListStyle { own, now, shows_ids: false, shows_cost: false, is_grouped, room };
        let (whole, all) = (style.lines(&rows), style.row_of_each_line(&rows));
        for first in (0..whole.len()).step_by(13) {
            let part = style.lines_among(&rows, &all, first..first + 30);
            assert_eq!(plain(&part), plain(&whole[first..whole.len().min(first + 30)]));
        }
        assert!(style.lines_among(&rows, &all, 201..201).is_empty() && style.lines(&[]).is_empty());
    }
}

#[test]
fn a_row_says_as_much_of_its_work_as_fits() {
    let mut rows = samples::rows();
    for (row, task) in rows.iter_mut().rev().skip(2).zip(samples::tasks().into_iter().take(6).rev()) {
        let row = Arc::make_mut(row);
        (row.changes, row.work) = (task.changes, Some(Box::new(task.work)));
    }
    let list = |width| {
        let style = ListStyle {
            own: Vec::new(),
            now: samples::NOW,
            shows_ids: true,
            shows_cost: false,
            is_grouped: false,
            room: Some(width),
        };
        style.lines(&rows).into_iter().map(|line| line.text.text())
    };
    let text = [160, 120, 80, 44].into_iter().flat_map(list).collect::<Vec<_>>().join("\n");
    insta::assert_snapshot!("work", text);
    assert!((1..170).all(|width| list(width).all(|line| line.width() <= width)));
    assert_eq!(rows.iter().filter(|row| rank(row, "landed").is_some()).count(), 1);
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
        assert_eq!(badges::signs(badges::count(&rows)).text(), example["badges"], "{example}");
    }
}

#[test]
fn cells_are_as_in_the_examples() {
    for example in examples("cells") {
        let row = samples::row(&example["row"]);
        let shown = json!({
            "mark": cells::mark(&row).text(),
            "task": cells::task(&row, true, 30).text(),
            "detail": cells::detail(&row, Timestamp(600_000)).text(),
            "changes": cells::changes(&row).text(),
            "place": cells::place(&row).text(),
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
            assert_eq!(
                json!(table.lines(room.parse().ok()).iter().map(Cell::text).collect::<Vec<_>>()),
                *lines,
                "{room}"
            );
        }
    }
}

#[test]
fn a_served_line_is_that_of_a_printed_list_and_its_order_keeps_every_row_in_place() {
    let rows = samples::rows();
    let serve = |rows, arrangement| view(rows, arrangement, Some(100), false, samples::NOW, Vec::new());
    let style = ListStyle {
        own: Vec::new(),
        now: samples::NOW,
        shows_ids: false,
        shows_cost: false,
        is_grouped: false,
        room: Some(100),
    };
    let first = serve(rows.clone(), Arrangement::default());
    let lines = |list: &ListView| list.rows.iter().map(|row| Cell::from(&row.line).text()).collect::<Vec<_>>();
    assert_eq!(lines(&first), style.lines(&rows).iter().map(|line| line.text.text()).collect::<Vec<_>>());

    let reversed = rows.into_iter().rev().collect();
    assert_eq!(
        lines(&serve(reversed, Arrangement { order: first.order.clone(), ..Arrangement::default() })),
        lines(&first)
    );
}
