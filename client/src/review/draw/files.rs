//! The list of files, with their counts.

use pictl_view::{ACCENT, BOLD, Cell, ERROR, MUTED, PLAIN, SUCCESS, WARNING, diff_files};
use ratatui::Frame;
use unicode_width::UnicodeWidthStr;

use crate::output::tail;
use crate::review::file::File;
use crate::review::rows::Section;
use crate::review::state::{Mode, Review};
use crate::screen::widgets::{highlighted, line};

enum Entry<'a> {
    Folder(&'a str),
    /// With what is shown of its path.
    File(usize, &'a str),
}

/// With `has_folders`, each folder is named once, above its files.
pub fn draw(frame: &mut Frame, review: &mut Review, has_folders: bool) {
    let (layout, areas, current) = (&review.page.layout, &mut review.areas, review.page.file());
    let (mut entries, mut last_folder) = (Vec::new(), "");
    for (at, file) in layout.files.iter().enumerate() {
        let path = file.path().strip_prefix('"').and_then(|quoted| quoted.strip_suffix('"')).unwrap_or(file.path());
        let (folder, name) = path.split_at(path.rfind('/').filter(|_| has_folders).map_or(0, |slash| slash + 1));
        entries.extend((std::mem::replace(&mut last_folder, folder) != folder).then_some(Entry::Folder(folder)));
        entries.push(Entry::File(at, name));
    }
    let file_of = |entry: &Entry| if let Entry::File(at, _) = entry { Some(*at) } else { None };
    let selected = entries.iter().position(|entry| current.is_some() && file_of(entry) == current).unwrap_or_default();
    let (height, width) = (usize::from(areas.list.height), usize::from(areas.list.width));
    let margin = (height.saturating_sub(1) / 2).min(2);
    let top = areas.list_top.max((selected + margin + 1).saturating_sub(height)).min(selected.saturating_sub(margin));
    areas.list_top = top.min(entries.len().saturating_sub(height));

    let shown = &entries[areas.list_top..];
    areas.listed = shown.iter().take(height).map(file_of).collect();
    for (entry, area) in shown.iter().zip(areas.list.rows()) {
        let text = match *entry {
            Entry::Folder(folder) => {
                line(&Cell::new(&format!(" {}", cut_start(folder, width.saturating_sub(2))), MUTED))
            }
            Entry::File(at, name) => {
                let text = entry_for(&layout.files[at], &layout.sections[at], name, current == Some(at), width);
                if current == Some(at) && matches!(review.mode, Mode::Files) { highlighted(&text) } else { line(&text) }
            }
        };
        frame.render_widget(text, area);
    }
}

fn entry_for(file: &File, section: &Section, name: &str, is_current: bool, width: usize) -> Cell {
    let info = &file.info;
    let (letter, style) = match (&info.before, &info.after) {
        _ if section.is_seen => ("✓", SUCCESS),
        (None, Some(_)) => ("A", SUCCESS),
        (Some(_), None) => ("D", ERROR),
        _ if info.old_path.is_some() => ("R", ACCENT),
        _ => ("M", MUTED),
    };
    let indent = if file.path().contains('/') && !name.contains('/') { " " } else { "" };
    let start =
        Cell::new(if is_current { "▌" } else { " " }, ACCENT).and(indent, PLAIN).and(letter, style).and(" ", PLAIN);
    let comments = if section.comments > 0 { format!(" ●{}", section.comments) } else { String::new() };
    let end = Cell::new(&comments, WARNING)
        .and(" ", PLAIN)
        .join(diff_files::counts(info.added, info.removed))
        .and(" ", PLAIN);
    let room = width.saturating_sub(start.width() + end.width());
    let name = cut_start(name, room);
    let style = match is_current {
        true => BOLD,
        false if section.is_seen || info.fold.is_some() => MUTED,
        false => PLAIN,
    };
    start.and(&name, style).and(&" ".repeat(room.saturating_sub(name.width())), PLAIN).join(end)
}

/// The end of a path says more than its start.
pub fn cut_start(path: &str, width: usize) -> String {
    if path.width() <= width { path.into() } else { format!("…{}", tail(path, width.saturating_sub(1))) }
}
