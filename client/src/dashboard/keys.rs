//! Where each key goes: to the menu, to what is being typed, to a command, or to the filter.

use pictl_protocol::config::keys::ListCommand::{self, *};
use pictl_protocol::methods::actions::Offer;
use pictl_protocol::methods::views::Marked;
use pictl_view::actions::offers_for_several;
use pictl_view::keys::{list::is_typing, sign};
use ratatui::crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use tui_input::Input;

use super::live::Form;
use super::model::{Effect, Exit, Model, TABS, Tab};
use crate::screen::menu::{Menu, Pick};
use crate::screen::pager::WHEEL_LINES;
use crate::screen::widgets::Hints;
use crate::terminal::keys;

impl Model {
    pub(super) fn handle(&mut self, event: &Event) {
        let now = self.live.now;
        self.live.attend();
        let key = match event {
            Event::Key(key) => keys::name(key).unwrap_or_default(),
            Event::Paste(_) => String::new(),
            Event::Mouse(mouse) => return self.handle_mouse(*mouse),
            _ => return,
        };
        self.failures.clear();
        if key == "ctrl+c" {
            self.exit = Some(Exit::Quit);
        } else if let Some(mut menu) = self.menu.take() {
            match menu.press(&key) {
                Pick::Stay => self.menu = Some(menu),
                Pick::Close | Pick::Command(Menu) => {}
                Pick::Command(command) => self.give(command),
            }
        } else if self.live.is_answering() || !self.acting.handle_key(event, now, &mut self.live.notice) {
            self.handle_at_tab(event, &key);
        }
    }

    /// The keys for the last line of the screen. Those at the end are left out first.
    pub(super) fn hints(&self) -> Hints {
        if let Some(keys) = self.live.answer_keys().or_else(|| self.acting.keys()) {
            return keys;
        }
        let marked = self.marked();
        let offers = self.offers(&marked).into_iter().filter(|offer| offer.refusal.is_none());
        let mut wanted: Vec<_> = offers.filter_map(|offer| Some((offer.command?, offer.label))).collect();
        let scope = if self.saved.all_projects { "this project" } else { "all projects" };
        let own: &[_] = match self.tab {
            _ if self.is_full_screen() => &[(AnswerStart, "start"), (FullScreen, "list")],
            Tab::Live => {
                &[(NextInNeed, "next in need"), (NextTab, "saved"), (Mark, "mark"), (FullScreen, "full screen")]
            }
            Tab::Saved => &[(Open, "resume"), (Group, scope), (NextTab, "tasks"), (ScrollUp, "scroll")],
            Tab::Tasks => &[(NextTab, "history"), (Mark, "mark"), (FullScreen, "full screen")],
            Tab::History => &[(Down, "scroll"), (NextTab, "live")],
        };
        let at = if self.is_full_screen() { 0 } else { wanted.len().min(5) };
        let own = own.iter().filter(|(command, _)| self.own_commands().contains(command));
        wanted.splice(at..at, own.map(|&(command, label)| (command, label.into())));
        wanted.insert(wanted.len().min(2), (Menu, "menu".into()));
        let has_filter = self.has_filter();
        let hint = |(command, label)| {
            let key = self.keymap.keys(command).iter().find(|key| !is_typing(key, has_filter))?;
            Some((sign(key), label))
        };
        let unmark = (!marked.is_empty()).then(|| ("esc".into(), format!("unmark {}", marked.len())));
        unmark.into_iter().chain(wanted.into_iter().filter_map(hint)).collect()
    }

    fn handle_at_tab(&mut self, event: &Event, key: &str) {
        let is_in_filter =
            key == "right" && self.filter().is_some_and(|filter| filter.cursor() < filter.value().chars().count());
        let has_text = self.has_filter() || self.live.is_answering();
        let command = self.keymap.command(key).filter(|_| !is_typing(key, has_text) && !is_in_filter);
        if self.tab == Tab::Live && self.live.takes_key(event, command, &self.acting.drafts.earlier) {
            return;
        }
        self.live.notice = None;
        match (command, self.tab) {
            (Some(command), _) => self.give(command),
            _ if key == "escape" => self.go_back(),
            _ if self.is_full_screen() => {}
            (_, Tab::Live) => self.live.type_filter(event),
            (_, Tab::Saved) => self.saved.type_filter(event),
            (_, Tab::Tasks) => self.tasks.type_filter(event),
            (_, Tab::History) => {}
        }
    }

    fn give(&mut self, command: ListCommand) {
        let after = |steps: usize| TABS[(self.tab as usize + steps) % TABS.len()];
        let for_marked = offers_for_several(&self.marked()).into_iter().find(|offer| offer.command == Some(command));
        match (command, self.tab) {
            (Menu, _) => self.open_menu(),
            (NextTab | PreviousTab, _) if self.live.form != Form::Dashboard => {}
            (NextTab, _) => self.open(after(1)),
            (PreviousTab, _) => self.open(after(TABS.len() - 1)),
            _ if let Some(offer) = for_marked => {
                self.live.keep_unread_after(command);
                self.carry_out(Effect::of(offer, None));
            }
            (_, Tab::Live) => self.live.give(command),
            (_, Tab::Saved) => self.saved.give(command),
            (_, Tab::Tasks) => self.tasks.give(command),
            (_, Tab::History) => self.history.give(command),
        }
    }

    /// Esc undoes one thing at a time, and only then leaves.
    fn go_back(&mut self) {
        if self.is_full_screen() {
            self.give(FullScreen);
        } else if !self.marked().is_empty() {
            self.unmark();
        } else if self.live.form == Form::Dashboard {
            self.exit = Some(Exit::Quit);
        } else {
            self.live.set_filter(Input::default());
        }
    }

    fn open_menu(&mut self) {
        let (offers, own) = (self.offers(&self.marked()), self.own_commands());
        let is_offered = |command| offers.iter().any(|offer| offer.command == Some(command) && offer.refusal.is_none());
        let works =
            self.keymap.0.iter().filter(|binding| is_offered(binding.command) || own.contains(&binding.command));
        self.menu = Some(Menu::new(works.cloned().collect()));
    }

    /// Those for the marked rows take the place of the selected row's own.
    fn offers(&self, marked: &[Marked]) -> Vec<Offer> {
        let mut offers = offers_for_several(marked);
        let mut own = match self.tab {
            Tab::Live => self.live.offers(),
            Tab::Tasks => self.tasks.offers(),
            Tab::Saved | Tab::History => Vec::new(),
        };
        own.retain(|own| offers.iter().all(|offer| offer.command != own.command));
        offers.append(&mut own);
        offers
    }

    /// The commands that are no action of a row.
    fn own_commands(&self) -> Vec<ListCommand> {
        let of_tab: &[_] = match self.tab {
            Tab::Live => &[Mark, MarkAll, NextInNeed, ScrollUp, ScrollDown, AnswerStart, FullScreen, Group, Sort],
            Tab::Saved => &[Open, ScrollUp, ScrollDown, Group],
            Tab::Tasks => &[Mark, MarkAll, ScrollUp, ScrollDown, AnswerStart, FullScreen],
            Tab::History => &[],
        };
        let of_tabs: &[_] = if self.live.form == Form::Dashboard { &[NextTab, PreviousTab] } else { &[] };
        [of_tab, of_tabs, &[Up, Down, PageUp, PageDown, Menu]].concat()
    }

    fn filter(&self) -> Option<&Input> {
        match self.tab {
            Tab::Live => Some(&self.live.list.filter),
            Tab::Saved => Some(&self.saved.list.filter),
            Tab::Tasks => Some(&self.tasks.list.filter),
            Tab::History => None,
        }
    }

    fn has_filter(&self) -> bool {
        !self.is_full_screen() && self.filter().is_some_and(|filter| !filter.value().is_empty())
    }

    fn handle_mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let mut tabs = TABS.into_iter().zip(self.tab_areas);
        let tab_under_pointer = tabs.find(|(_, area)| area.contains(at)).map(|(tab, _)| tab);
        let wheel = match mouse.kind {
            MouseEventKind::ScrollUp => -1,
            MouseEventKind::ScrollDown => 1,
            _ => 0,
        };
        match (mouse.kind, tab_under_pointer) {
            (MouseEventKind::Down(_), _) if self.menu.is_some() => self.menu = None,
            _ if let Some(menu) = &mut self.menu => menu.move_by(wheel),
            _ if wheel != 0 && self.shows_page() => self.acting.scroll(wheel * WHEEL_LINES),
            _ if self.acting.has_keys() => {}
            (MouseEventKind::Down(MouseButton::Left), Some(tab)) if !self.live.is_answering() => self.open(tab),
            _ => match self.tab {
                Tab::Live => self.live.handle_mouse(mouse),
                Tab::Saved => self.saved.handle_mouse(mouse),
                Tab::Tasks => self.tasks.handle_mouse(mouse),
                Tab::History => self.history.handle_mouse(mouse),
            },
        }
    }
}
