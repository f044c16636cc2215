//! What each key and click does.

use std::time::Instant;

use pictl_protocol::config::keys::ReviewCommand::{self, *};
use pictl_protocol::methods::instances::Fold as Folding;

use pictl_view::actions;
use ratatui::crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use regex::RegexBuilder;

use super::outside::Visit;
use super::page::Way::{self, Back, Forward};
use super::rows::What;
use super::state::{Mode, Review};
use crate::screen::Screen;
use crate::screen::menu::{Menu, Pick};
use crate::screen::pager::WHEEL_LINES;
use crate::terminal;
use crate::terminal::editor::{Editor, Typed};

impl Review {
    pub fn handle(&mut self, event: &Event, screen: &mut Screen) {
        let key = match event {
            Event::Key(key) => terminal::keys::name(key).unwrap_or_default(),
            Event::Paste(_) => String::new(),
            Event::Mouse(mouse) => return self.handle_mouse(*mouse),
            _ => return,
        };
        if key == "ctrl+c" {
            return self.outcome = Some(Vec::new());
        }
        if !self.held.is_empty() || self.lacks_files_for(&key) {
            return self.held.push(event.clone());
        }
        self.notice = None;
        if self.acting.handle_key(event, Instant::now(), &mut self.notice) {
            return self.acting.edit_if_wanted(screen, &mut self.notice);
        }
        let command = match &mut self.mode {
            Mode::Writing(_) => return self.type_comment(event, screen),
            Mode::Searching(..) => return self.type_search(event, &key),
            Mode::Sending => return,
            Mode::Help(menu) => match menu.press(&key) {
                Pick::Stay => return,
                // Whoever presses one of these wants to leave the menu, and not the review.
                Pick::Close | Pick::Command(Help | Quit) => return self.mode = Mode::Reading,
                Pick::Command(command) => {
                    self.mode = Mode::Reading;
                    Some(command)
                }
            },
            Mode::Files if matches!(&*key, "escape" | "enter") => return self.mode = Mode::Reading,
            Mode::Reading if key == "escape" && self.page.selected_from.take().is_some() => return,
            Mode::Reading if key == "escape" && self.pattern.take().is_some() => return,
            Mode::Reading | Mode::Files => self.keymap.command(&key),
        };
        let earlier = std::mem::replace(&mut self.last_command, command);
        if let Some(command) = command {
            self.obey(command, earlier == Some(command), screen);
        }
    }

    fn lacks_files_for(&self, key: &str) -> bool {
        match self
            .keymap
            .command(key)
            .filter(|_| matches!(self.mode, Mode::Reading | Mode::Files) && !self.acting.has_keys())
        {
            None | Some(Quit) => false,
            Some(End | Search | NextComment | PreviousComment | Since | Send | Help) => !self.has_all_files(),
            Some(_) => self.loaded.compared.is_none(),
        }
    }

    fn obey(&mut self, command: ReviewCommand, is_repeated: bool, screen: &mut Screen) {
        let is_back = matches!(command, Up | PageUp | PreviousHunk | PreviousFile | PreviousMatch | PreviousComment);
        let way = if is_back { Back } else { Forward };
        let (in_list, page) = (matches!(self.mode, Mode::Files), &mut self.page);
        match command {
            Down | Up if in_list => page.step_by_file(way),
            PageDown | PageUp if in_list => (0..self.areas.list.height / 2).for_each(|_| page.step_by_file(way)),
            Down | Up => page.step(way),
            PageDown | PageUp => page.turn(way),
            Start => page.point_at(0),
            End => page.point_at(usize::MAX),
            NextFile | PreviousFile => page.step_by_file(way),
            NextHunk | PreviousHunk => {
                self.notice = (!page.go_to_change(way)).then(|| Ok("There is no other hunk that way.".into()));
            }
            NextComment | PreviousComment => {
                self.notice = (!page.go_to_comment(way)).then(|| Ok("There is no comment.".into()));
            }
            NextMatch | PreviousMatch => self.go_to_match(way),
            Files => self.mode = if in_list { Mode::Reading } else { Mode::Files },
            Search => self.mode = Mode::Searching(Editor::one_line(""), (page.cursor, page.top)),
            Select => page.toggle_selection(),
            Fold => self.fold(),
            WholeFile => self.show_whole_file(),
            Seen => self.mark_seen(),
            Since => self.toggle_since(),
            Refresh => self.reload(),
            Comment => self.begin_comment(),
            DeleteComment => self.delete_comment(is_repeated),
            Send => self.begin_sending(),
            Edit | Shell => {
                self.notice = self.visit(command == Edit, screen).err().map(|error| Err(format!("{error:#}")));
                self.reload();
            }
            Land => self.begin_action("land"),
            Discard => self.begin_action("discard"),
            Help => self.mode = Mode::Help(Menu::new(self.keymap.0.clone())),
            Quit => self.outcome = Some(Vec::new()),
        }
    }

    fn handle_mouse(&mut self, MouseEvent { kind, column, row, .. }: MouseEvent) {
        let point = Position::new(column, row);
        let wheel = match kind {
            MouseEventKind::ScrollDown => 1,
            MouseEventKind::ScrollUp => -1,
            MouseEventKind::Down(MouseButton::Left) | MouseEventKind::Drag(MouseButton::Left) => 0,
            _ => return,
        };
        self.last_command = None;
        let (in_list, page) = (self.areas.list.contains(point), &mut self.page);
        match &mut self.mode {
            Mode::Help(menu) => menu.move_by(wheel),
            _ if self.acting.has_page() => self.acting.scroll(wheel * WHEEL_LINES),
            Mode::Reading | Mode::Files if wheel != 0 && in_list => {
                page.step_by_file(if wheel < 0 { Back } else { Forward })
            }
            _ if wheel != 0 => page.scroll(wheel * WHEEL_LINES),
            Mode::Reading | Mode::Files if in_list => {
                if let Some(&Some(file)) = self.areas.listed.get(usize::from(row - self.areas.list.y)) {
                    page.go_to_file(file);
                    self.mode = Mode::Reading;
                }
            }
            Mode::Reading | Mode::Files if self.areas.diff.contains(point) => {
                let (before, at) = (page.cursor, page.top + usize::from(row - self.areas.diff.y));
                let is_dragged = matches!(kind, MouseEventKind::Drag(_));
                if is_dragged != page.selected_from.is_some() {
                    page.toggle_selection();
                }
                page.point_at(at);
                self.mode = Mode::Reading;
                let is_heading = page.layout.rows.get(at).is_some_and(|row| matches!(row.what, What::Heading));
                if is_heading && !is_dragged && (column < self.areas.diff.x + 3 || before == at) {
                    self.fold();
                }
            }
            _ => {}
        }
    }

    /// A capital makes the search mind case.
    fn type_search(&mut self, event: &Event, key: &str) {
        let Mode::Searching(editor, origin) = &mut self.mode else { return };
        let is_done = key == "escape" || editor.handle(event, &[]) == Typed::Submit;
        let text = if key == "escape" { String::new() } else { editor.text() };
        (self.page.cursor, self.page.top) = *origin;
        self.page.point_at(self.page.cursor);
        let mut pattern = RegexBuilder::new(&regex::escape(&text));
        self.pattern =
            pattern.case_insensitive(!text.contains(char::is_uppercase)).build().ok().filter(|_| !text.is_empty());
        if self.pattern.is_some() {
            self.go_to_match(Forward);
        }
        if is_done {
            self.mode = Mode::Reading;
        }
    }

    fn go_to_match(&mut self, way: Way) {
        let Some(pattern) = &self.pattern else {
            return self.fail(&format!("Search first, with {}.", self.keymap.sign(Search)));
        };
        if !self.page.go_to_match(way, pattern) {
            let has_folded = self.page.layout.sections.iter().any(|section| !section.is_open);
            self.fail(if has_folded { "No match, unless in a folded file." } else { "No match." });
        }
    }

    fn fold(&mut self) {
        let (Some(at), Some(file)) = (self.page.file(), self.page.current().cloned()) else { return };
        let opens = !self.page.layout.sections[at].is_open;
        if file.info.fold == Some(Folding::Binary) || file.info.hunks.as_ref().is_some_and(String::is_empty) {
            return self.notice = Some(Ok("It has no lines to show.".into()));
        }
        self.opened.insert(file.path().into(), opens);
        if opens && file.info.hunks.is_none() {
            self.wanted.unfolded.insert(file.path().into());
            self.reload();
        }
        self.lay_out();
    }

    fn show_whole_file(&mut self) {
        let Some(path) = self.page.current().map(|file| file.path().to_owned()) else { return };
        if !self.wanted.whole.remove(&path) {
            self.wanted.whole.insert(path.clone());
            self.wanted.unfolded.insert(path.clone());
            self.opened.insert(path, true);
        }
        self.reload();
    }

    fn visit(&mut self, edits: bool, screen: &mut Screen) -> anyhow::Result<()> {
        let has_none = self.party.subject().is_ok_and(|subject| subject.lacks_folder());
        anyhow::ensure!(!has_none, "It has no worktree; `pictl resume` makes it again.");
        let file = self.page.current().map(|file| {
            (file.path().to_owned(), self.page.nearest_line().map_or(1, |line| file.lines[line].new.max(1)))
        });
        anyhow::ensure!(!edits || file.is_some(), "The cursor is in no file.");
        let folder = self.loaded.compared.as_ref().map(|compared| compared.folder.clone()).unwrap_or_default();
        let mut command = Visit { folder, file: file.filter(|_| edits) }.command_on(self.party.host())?;
        let program = command.get_program().to_owned();
        let status =
            screen.run(&mut command).map_err(|error| anyhow::anyhow!("cannot run {}: {error}", program.display()))?;
        // A shell ends with the code of its last command, and ssh with 255 if it fails itself.
        let has_failed =
            if edits { !status.success() } else { status.code() == Some(255) && self.party.host().is_some() };
        anyhow::ensure!(!has_failed, "{} ended with {status}.", if edits { "The editor ($EDITOR)" } else { "ssh" });
        Ok(())
    }

    fn begin_action(&mut self, action: &str) {
        let mut offers = self.party.task().map(|task| actions::task_offers(&task)).into_iter().flatten();
        let Some(offer) = offers.find(|offer| offer.action == action) else {
            return self.fail(&format!("It is on no task, so there is nothing to {action}."));
        };
        self.read_comments();
        self.acting.begin(offer, None, &mut self.notice);
    }
}
