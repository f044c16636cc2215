//! The screen: a title, the list of files, the diff, whatever is being typed, and a line of keys.

mod diff;
mod files;

use pictl_protocol::config::keys::ReviewCommand::{self, *};
use pictl_view::list::cells;
use pictl_view::words::count;
use pictl_view::{ACCENT, BOLD, Cell, ERROR, MUTED, PLAIN, SUCCESS, WARNING, diff_files, tasks};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Color;
use ratatui::widgets::{Borders, Padding, Paragraph};

use super::state::{Mode, Review};
use crate::screen::widgets::{Hints, hints, key_hints, line, panel, wrap};

/// From this width on, the files are beside the diff. Below it, a few are above.
const WIDE: u16 = 110;
const MAX_NOTICE_LINES: usize = 6;

/// Where things were last drawn.
#[derive(Default)]
pub struct Areas {
    screen: Rect,
    /// What the list and the diff share.
    body: Rect,
    pub diff: Rect,
    pub list: Rect,
    /// The file on each line of the list.
    pub listed: Vec<Option<usize>>,
    list_top: usize,
}

impl Areas {
    /// On a narrow screen, the list covers the diff while it has the keys.
    pub fn divide(&mut self, files: usize, is_in_list: bool) {
        let body = self.body;
        [self.list, _, self.diff] = if body.width >= WIDE && files > 0 {
            Layout::horizontal([Length((body.width / 4).min(48)), Length(1), Fill(1)]).areas(body)
        } else if is_in_list {
            [body; 3]
        } else if files > 1 && self.screen.height >= 16 && body.height >= 8 {
            Layout::vertical([Length(files.min((self.screen.height / 7).into()) as u16), Length(1), Fill(1)])
                .areas(body)
        } else {
            [Rect::ZERO, Rect::ZERO, body]
        };
    }
}

pub fn draw(frame: &mut Frame, review: &mut Review) {
    let area = frame.area();
    let inner = area.inner(Margin::new(1, 0));
    let unsent = review.unsent().count() as u64;
    let unsent = (review.acting.has_keys() && unsent > 0)
        .then(|| Cell::new(&format!("You have {}.", count(unsent, "unsent comment")), WARNING));
    let notice = unsent.into_iter().chain(notice(review, inner));
    let notice: Vec<_> = notice.flat_map(|notice| wrap(&line(&notice), inner.width.into())).collect();
    let input_height = match &review.mode {
        _ if review.acting.has_keys() => review.acting.input_height(inner),
        Mode::Writing(writing) => writing.editor.height(area.width.saturating_sub(4), (area.height / 3).max(1)) + 2,
        Mode::Searching(..) => 1,
        _ => 0,
    };
    let notice_height = notice.len().min(MAX_NOTICE_LINES) as u16;
    let heights = [Length(1), Fill(1), Length(notice_height), Length(input_height), Length(1)];
    let [title, body, noticed, input, keys] = Layout::vertical(heights).areas(area);
    let inside = |area: Rect| area.inner(Margin::new(1, 0));

    let body = if review.acting.has_page() { draw_page(frame, review, body) } else { body };
    draw_body(frame, review, body);
    draw_title(frame, review, inside(title));
    frame.render_widget(Paragraph::new(notice), inside(noticed));
    match &review.mode {
        _ if review.acting.has_keys() => review.acting.draw_input(frame, inside(input)),
        Mode::Writing(writing) => {
            let title = files::cut_start(&writing.title, usize::from(input.width).saturating_sub(4));
            let border = panel().title(line(&Cell::new(&format!(" {title} "), WARNING)));
            let hint = if writing.sends { "a last word, if you like" } else { "your comment" };
            writing.editor.draw(frame, hint, border.inner(input));
            frame.render_widget(border, input);
        }
        Mode::Searching(editor, _) => {
            let [sign, typed] = Layout::horizontal([Length(2), Fill(1)]).areas(inside(input));
            frame.render_widget(line(&Cell::new("/", WARNING)), sign);
            editor.draw(frame, "text to find", typed);
        }
        _ => {}
    }
    frame.render_widget(line(&key_hints(&keys_for(review), inner.width.into())), inside(keys));
    if let Mode::Help(menu) = &mut review.mode {
        menu.draw(frame, "");
    }
    if !review.has_colours {
        frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
    }
}

fn draw_page(frame: &mut Frame, review: &mut Review, body: Rect) -> Rect {
    Rect { height: review.acting.draw_page(frame, body.inner(Margin::new(1, 0))).height, ..body }
}

fn draw_body(frame: &mut Frame, review: &mut Review, body: Rect) {
    let (files, areas) = (review.page.layout.files.len(), &mut review.areas);
    (areas.screen, areas.body) = (frame.area(), body);
    areas.divide(files, matches!(review.mode, Mode::Files));
    let (list, diff) = (areas.list, areas.diff);
    if std::mem::replace(&mut review.page.height, diff.height.into()) != usize::from(diff.height) {
        review.page.reveal(0);
    }
    if review.page.layout.width != usize::from(diff.width) {
        review.lay_out();
    }
    let rule = |side| panel().borders(side).padding(Padding::ZERO);
    if list != diff {
        let side = if diff.x > body.x { Borders::RIGHT } else { Borders::BOTTOM };
        let before = if diff.x > body.x {
            Rect { width: diff.x - body.x, ..body }
        } else {
            Rect { height: diff.y - body.y, ..body }
        };
        frame.render_widget(rule(side), before);
        diff::draw(frame, review, diff);
    }
    files::draw(frame, review, list.height == body.height);
    if files == 0 {
        let said = match review.loaded.compared {
            None => "Reading the changes…",
            Some(_) if review.loaded.is_partial => "",
            Some(_) if review.shows_since() => "Nothing has changed since the last review.",
            Some(_) => "Nothing has changed.",
        };
        let rest = Layout::vertical([Length(review.page.layout.rows.len().min(999) as u16), Fill(1)]);
        let middle = rest.split(body)[1].centered_vertically(Length(1));
        frame.render_widget(line(&Cell::new(said, MUTED)).centered(), middle);
    }
}

/// What does not fit is left out, the least needed first.
fn draw_title(frame: &mut Frame, review: &Review, area: Rect) {
    let layout = &review.page.layout;
    let (added, removed) =
        layout.files.iter().fold((0, 0), |sum, file| (sum.0 + file.info.added, sum.1 + file.info.removed));
    let seen = layout.sections.iter().filter(|section| section.is_seen).count();
    let only_if = |holds: bool, text: String, style| Cell::new(if holds { &text } else { "" }, style);
    let mark = review.party.recipient().map(|row| cells::mark(&row).and(" ", PLAIN)).unwrap_or_default();
    let (work, comments, notes) = (review.party.work(), review.comments.len(), review.loaded.notes.len());
    let mut parts = vec![
        (0, mark.and(&review.party.name(), BOLD).cut_to(usize::from(area.width) / 2)),
        (7, work.map(|work| Cell::new(&format!("onto {}", work.base), MUTED)).unwrap_or_default()),
        (1, only_if(review.shows_since(), "since last review".into(), ACCENT.bold())),
        (1, only_if(review.wants_since && !review.shows_since(), "comparing…".into(), MUTED)),
        (4, only_if(review.loaded.is_partial, "reading the rest…".into(), MUTED)),
        (
            4,
            only_if(
                review.has_all_files() && !layout.files.is_empty(),
                count(layout.files.len() as u64, "file"),
                PLAIN,
            ),
        ),
        (5, if review.has_all_files() { diff_files::counts(added, removed) } else { Cell::default() }),
        (6, only_if(seen > 0, format!("{seen} seen"), SUCCESS)),
        (2, only_if(comments > 0, count(comments as u64, "comment"), WARNING)),
        (3, only_if(notes > 0 && review.page.top > 0, format!("{} at the top", count(notes as u64, "note")), WARNING)),
        (8, work.map(tasks::conflicts).unwrap_or_default()),
    ];
    let joined = |parts: &[(u8, Cell)]| Cell::listed(parts.iter().map(|(_, part)| part.clone()));
    for rank in (1..=8).rev() {
        if joined(&parts).width() > area.width.into() {
            parts.retain(|(other, _)| *other != rank);
        }
    }
    frame.render_widget(line(&joined(&parts)), area);
}

fn notice(review: &Review, area: Rect) -> Option<Cell> {
    match &review.notice {
        Some(Ok(text)) => Some(Cell::new(text, SUCCESS)),
        Some(Err(text)) => Some(Cell::new(text, ERROR)),
        None if matches!(review.mode, Mode::Sending) => Some(Cell::new("sending…", MUTED)),
        None if review.acting.has_keys() => review.acting.cut_hint(area),
        None => review.failure.as_ref().map(|cause| Cell::new(&format!("Not up to date: {cause}"), WARNING)),
    }
}

/// The most needed come first, since the last are left out.
fn keys_for(review: &Review) -> Hints {
    let page = &review.page;
    let is_folded = page.file().is_some_and(|file| !page.layout.sections[file].is_open);
    let (has_comments, has_task) = (review.unsent().next().is_some(), review.party.work().is_some());
    let on_comment = page.comment().is_some();
    let wanted: &[(ReviewCommand, &str, bool)] = match &review.mode {
        _ if let Some(keys) = review.acting.keys() => return keys,
        Mode::Writing(writing) => {
            let enter = ("enter", if writing.sends { "send" } else { "save" });
            let escape = ("esc", if writing.sends { "not yet" } else { "keep" });
            return hints(&[enter, ("^J", "new line"), escape, ("^G", "$EDITOR")]);
        }
        Mode::Searching(..) => return hints(&[("enter", "stay here"), ("esc", "back")]),
        Mode::Sending | Mode::Help(_) => &[],
        Mode::Files => return hints(&[("↑↓", "choose"), ("enter", "read"), (&review.keymap.sign(Seen), "seen")]),
        Mode::Reading if page.selected_from.is_some() => {
            &[(Comment, "comment on these lines", true), (Select, "cancel", true)]
        }
        Mode::Reading => &[
            (Help, "keys", true),
            (Comment, if on_comment { "edit" } else { "comment" }, true),
            (DeleteComment, "delete", on_comment),
            (Send, "send", has_comments),
            (Fold, "unfold", is_folded),
            (NextMatch, "next match", review.pattern.is_some()),
            (Seen, "seen", true),
            (
                Since,
                if review.wants_since { "all changes" } else { "what's new" },
                review.wants_since || !review.reviewed.is_empty(),
            ),
            (Land, "land", has_task),
            (NextHunk, "hunk", true),
            (NextFile, "file", true),
            (Quit, "leave", true),
            (Search, "search", true),
            (Select, "range", true),
            (Edit, "editor", true),
            (Shell, "shell", true),
        ],
    };
    let bound = wanted.iter().filter(|(command, _, holds)| *holds && !review.keymap.keys(*command).is_empty());
    bound.map(|(command, label, _)| (review.keymap.sign(*command), (*label).into())).collect()
}
