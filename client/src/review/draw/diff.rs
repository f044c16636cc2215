//! The rows of the diff that are in sight.

use std::ops::Range;

use pictl_view::words::count;
use pictl_view::{ACCENT, BOLD, Cell, MUTED, PLAIN, diff_files};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use regex::Regex;

use super::files::cut_start;
use crate::review::file::{End, File, Kind};
use crate::review::glyphs;
use crate::review::page::around;
use crate::review::rows::{self, Layout, What};
use crate::review::state::Review;
use crate::screen::widgets::line;

/// So many files below the screen are coloured ahead of time.
const FILES_AHEAD: usize = 2;

pub fn draw(frame: &mut Frame, review: &mut Review, area: Rect) {
    let (page, layout) = (&review.page, &review.page.layout);
    let selection = page.selection();
    let mut in_sight: Option<Range<usize>> = None;
    for ((at, row), area) in layout.rows.iter().enumerate().skip(page.top).zip(area.rows()) {
        let (is_cursor, file) = (at == page.cursor, row.file.unwrap_or_default());
        let is_within = row.file.is_some_and(|file| at + 1 < layout.sections[file].rows.end);
        let text = match &row.what {
            // The first line always says which file this is.
            _ if at == page.top && is_within && !is_cursor => heading(layout, file, false),
            What::Heading => heading(layout, file, is_cursor),
            What::Code { line, part } => {
                let is_selected = page.selected_from.is_some()
                    && selection.as_ref().is_some_and(|(selected, lines)| *selected == file && lines.contains(line));
                let gutter = gutter(layout, file, *line, part.start == 0, is_cursor || is_selected);
                gutter.into_iter().chain(code(&layout.files[file], *line, part, review.pattern.as_ref())).collect()
            }
            What::Gap { hunk, skipped } => {
                let text = format!("{:>digits$}   {}", "⋯", count(*skipped as u64, "line"), digits = layout.digits + 1);
                let heading = Cell::new(&layout.files[file].hunks[*hunk].heading, MUTED);
                line(&Cell::listed([Cell::new(&text, ACCENT), heading]).cut_to(layout.width.saturating_sub(1)))
            }
            What::Comment(_, cell) | What::Said(cell) => line(cell),
        };
        frame.render_widget(text, area);
        if is_cursor {
            frame.render_widget(line(&Cell::new("▌", ACCENT)), area);
        }
        let Some(section) = row.file.map(|file| &layout.sections[file]) else { continue };
        let ends = [(section.rows.start, End::First), (section.rows.end - 1, End::Last)];
        ends.into_iter()
            .filter(|(row, _)| *row == at && section.is_open)
            .for_each(|(_, end)| layout.files[file].note_shown(end));
        in_sight.get_or_insert(file..file).end = file + 1;
    }
    let wanted = in_sight.map_or(0..0, |files| files.start..layout.files.len().min(files.end + FILES_AHEAD));
    let open = wanted.filter(|&file| layout.sections[file].is_open).map(|file| layout.files[file].clone());
    review.paint(&open.collect::<Vec<_>>());
}

fn heading(layout: &Layout, at: usize, is_cursor: bool) -> Line<'static> {
    let (file, section) = (&layout.files[at], &layout.sections[at]);
    let about = match section.is_brief {
        true => diff_files::counts(file.info.added, file.info.removed),
        false => rows::about(file, section.is_seen),
    };
    let path = cut_start(file.path(), layout.width.saturating_sub(about.width() + 5));
    let start = Cell::new(if section.is_open { " ▾ " } else { " ▸ " }, MUTED);
    let text = start.and(&path, if is_cursor { ACCENT.bold() } else { BOLD }).and("  ", PLAIN).join(about);
    let rule =
        if section.is_open { "─".repeat(layout.width.saturating_sub(text.width() + 2)) } else { String::new() };
    line(&text.and(" ", PLAIN).and(&rule, MUTED))
}

fn gutter(layout: &Layout, file: usize, at: usize, is_first_part: bool, is_chosen: bool) -> [Span<'static>; 3] {
    let line = &layout.files[file].lines[at];
    let number = if line.kind == Kind::Removed { line.old } else { line.new };
    let number = if is_first_part { number.to_string() } else { "↪".into() };
    let style = match line.kind {
        Kind::Same if is_chosen => Style::new(),
        kind => plain_style(kind),
    };
    let is_commented = layout.sections[file].commented.iter().any(|lines| lines.contains(&at));
    let text = format!("{number:>digits$} {}", line.kind.sign(), digits = layout.digits);
    [
        Span::styled(if is_commented { "▌" } else { " " }, Style::new().yellow()),
        Span::styled(text, if is_chosen { style.reversed() } else { style }),
        Span::raw(" "),
    ]
}

fn plain_style(kind: Kind) -> Style {
    match kind {
        Kind::Same => Style::new().dim(),
        Kind::Added => Style::new().green(),
        Kind::Removed => Style::new().red(),
    }
}

fn code(file: &File, at: usize, part: &Range<usize>, pattern: Option<&Regex>) -> Vec<Span<'static>> {
    let (text, kind) = (file.text(at), file.lines[at].kind);
    let words = file.words.get().map_or(&[][..], |words| &words[at]);
    let colours = file.colours.get().and_then(|colours| colours.get(at)).map_or(&[][..], Vec::as_slice);
    let from = text.floor_char_boundary(part.start.saturating_sub(200));
    let found = pattern.into_iter().flat_map(|pattern| pattern.find_iter(&around(text, part)[from..]));
    let found: Vec<_> = found.map(|found| from + found.start()..from + found.end()).collect();

    let mut spans = Vec::<Span>::new();
    for glyph in glyphs::of(&text[part.clone()]) {
        let byte = part.start + glyph.at;
        let colour = colours.iter().find(|(part, _)| part.contains(&byte)).map(|(_, style)| *style);
        let is_changed = words.iter().any(|(part, ())| part.contains(&byte));
        let style = match kind {
            _ if found.iter().any(|part| part.contains(&byte)) => Style::new().yellow().reversed().underlined(),
            _ if is_changed => plain_style(kind).reversed(),
            _ if glyph.is_sign => Style::new().magenta().reversed(),
            Kind::Same => colour.unwrap_or_default(),
            _ => plain_style(kind).patch(colour.unwrap_or_default()).not_dim(),
        };
        // A change from spaces to a tab would otherwise look like none.
        let shown = if is_changed && text[byte..].starts_with('\t') {
            glyph.shown.replacen(' ', "→", 1).into()
        } else {
            glyph.shown
        };
        match spans.last_mut() {
            Some(last) if last.style == style => last.content.to_mut().push_str(&shown),
            _ => spans.push(Span::styled(shown.into_owned(), style)),
        }
    }
    spans
}
