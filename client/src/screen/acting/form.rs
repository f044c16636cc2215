//! What an action asks for, as it is being typed: one line or prompt, and perhaps some fields below it.

use pictl_protocol::methods::actions::{Answers, Ask};
use pictl_view::{ACCENT, CHOSEN, Cell, MUTED, PLAIN, actions, filter};
use ratatui::Frame;
use ratatui::crossterm::event::Event;
use ratatui::layout::{Constraint, Layout, Rect};

use crate::screen::widgets::{self, line};
use crate::terminal::editor::{Editor, Typed};
use crate::terminal::keys;

/// Enough for `repository`.
const LABEL_WIDTH: usize = 10;

#[derive(Debug, Default)]
pub struct Form {
    /// Each has the text of its editor.
    asks: Vec<Ask>,
    editors: Vec<Editor>,
    focus: usize,
    /// What had been typed in this field before a choice took its place. It goes on narrowing the choices.
    narrowed_by: Option<String>,
    /// A field has been entered, so the choices may have changed.
    pub wants_choices: bool,
}

impl Form {
    pub fn new(asks: Vec<Ask>) -> Self {
        let editor = |ask: &Ask| if ask.is_multiline { Editor::new(&ask.text) } else { Editor::one_line(&ask.text) };
        let focus = asks.iter().position(|ask| ask.has_cursor).unwrap_or(0);
        Self {
            editors: asks.iter().map(editor).collect(),
            focus,
            narrowed_by: None,
            wants_choices: asks.len() > 1,
            asks,
        }
    }

    /// The one that is no field. With none, there is nothing to type.
    pub fn first(&self) -> Option<&Ask> {
        self.asks.first()
    }

    pub fn has_fields(&self) -> bool {
        self.asks.len() > 1
    }

    pub fn is_on_field(&self) -> bool {
        self.focus > 0
    }

    pub fn answers(&self) -> Answers {
        self.asks.iter().map(|ask| (ask.name.clone(), ask.text.clone())).collect()
    }

    /// Has `change` edit the text that the cursor is in.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Editor) -> T) -> T {
        let outcome = change(&mut self.editors[self.focus]);
        self.asks[self.focus].text = self.editors[self.focus].text();
        actions::suggest_branch(&mut self.asks);
        outcome
    }

    /// Takes the defaults and choices of `described`, and keeps what has been typed.
    pub fn take_choices(&mut self, described: Vec<Ask>) {
        for new in described {
            if let Some(ask) = self.asks.iter_mut().find(|ask| ask.is_field && ask.name == new.name) {
                (ask.hint, ask.choices) = (new.hint, new.choices);
            }
        }
        actions::suggest_branch(&mut self.asks);
    }

    /// `earlier` has the prompts that the arrows bring back.
    pub fn handle(&mut self, event: &Event, earlier: &[String]) -> Typed {
        match event.as_key_event().and_then(|key| keys::name(&key)).unwrap_or_default().as_str() {
            "tab" if self.has_fields() => self.move_focus(1),
            "shift+tab" if self.has_fields() => self.move_focus(self.asks.len() - 1),
            "down" | "ctrl+n" if self.is_on_field() => self.choose(true),
            "up" | "ctrl+p" if self.is_on_field() => self.choose(false),
            _ => {
                self.narrowed_by = None;
                let earlier = if self.asks[self.focus].is_multiline { earlier } else { &[] };
                return self.edit(|editor| editor.handle(event, earlier));
            }
        }
        Typed::Handled
    }

    /// The lines that it takes of `area`. The fields come before a long prompt.
    pub fn height(&self, area: Rect) -> u16 {
        let Some(first) = self.first() else { return 1 };
        let most = (area.height / 3).min(area.height.saturating_sub(self.fields_height()));
        widgets::editor_height(&self.label(first, 0, area), &self.editors[0], area.width, most) + self.fields_height()
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let Some(first) = self.first() else { return };
        let [top, fields] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(self.fields_height())]).areas(area);
        let mut rows = fields.rows();
        let hint = if self.cut_hint(area).is_some() { "" } else { &first.hint };
        let mut cursor = widgets::draw_editor(frame, &self.label(first, 0, area), &self.editors[0], hint, top);
        for (at, ask) in self.asks.iter().enumerate().skip(1) {
            let Some(row) = rows.next() else { break };
            let label = self.label(ask, at, area);
            let in_field = widgets::draw_editor(frame, &label, &self.editors[at], &ask.hint, row);
            if at == self.focus {
                cursor = in_field;
                let room = usize::from(area.width).saturating_sub(label.width());
                let choices = Cell::new(&" ".repeat(label.width()), PLAIN).join(self.choices_line(room));
                frame.render_widget(line(&choices), rows.next().unwrap_or_default());
            }
        }
        frame.set_cursor_position(cursor);
    }

    /// The hint of a single line, if `area` has no room for it there.
    pub fn cut_hint(&self, area: Rect) -> Option<Cell> {
        let ask = self.first().filter(|ask| !ask.is_multiline)?;
        let hint = Cell::new(&ask.hint, MUTED);
        (self.label(ask, 0, area).width() + hint.width() > area.width.into()).then_some(hint)
    }

    /// A line for each, and one for the choices.
    fn fields_height(&self) -> u16 {
        if self.has_fields() { self.asks.len() as u16 } else { 0 }
    }

    fn label(&self, ask: &Ask, at: usize, area: Rect) -> Cell {
        let padded = format!("{:LABEL_WIDTH$}", ask.label);
        match (self.has_fields(), at == self.focus) {
            (false, _) => widgets::prompt(&ask.label, area),
            (true, true) => widgets::prompt(&padded, area),
            (true, false) => Cell::new(&padded, MUTED).and("   ", PLAIN),
        }
    }

    fn move_focus(&mut self, steps: usize) {
        self.focus = (self.focus + steps) % self.asks.len();
        (self.narrowed_by, self.wants_choices) = (None, true);
    }

    /// Those that have what was typed. A whole choice narrows nothing.
    fn choices(&self) -> Vec<&String> {
        let Ask { text, choices, .. } = &self.asks[self.focus];
        let typed = self.narrowed_by.as_ref().unwrap_or(text);
        let typed = if choices.contains(typed) { String::new() } else { filter::fold(typed.trim()) };
        choices.iter().filter(|choice| filter::fold(choice).contains(&typed)).collect()
    }

    /// Which of [`Self::choices`] holds now. While the field is empty, that is its default.
    fn chosen(&self) -> Option<usize> {
        let Ask { text, hint, .. } = &self.asks[self.focus];
        self.choices().iter().position(|choice| *choice == if text.is_empty() { hint } else { text })
    }

    fn choose(&mut self, forwards: bool) {
        let choices = self.choices();
        let Some(last) = choices.len().checked_sub(1) else { return };
        let step = if forwards { 1 } else { last };
        let at = self.chosen().map_or(if forwards { 0 } else { last }, |at| (at + step) % choices.len());
        let choice = choices[at].clone();
        self.narrowed_by.get_or_insert_with(|| self.asks[self.focus].text.clone());
        self.edit(|editor| editor.set_text(&choice));
    }

    /// It begins as early as still shows the one that is chosen.
    fn choices_line(&self, room: usize) -> Cell {
        let (choices, chosen) = (self.choices(), self.chosen());
        let cells = |from: usize, to: usize| {
            let cell =
                |at: usize| Cell::new(choices[at], if Some(at) == chosen { CHOSEN } else { ACCENT }).and("  ", PLAIN);
            (from..to).map(cell).fold(Cell::default(), Cell::join)
        };
        let end = chosen.map_or(0, |at| at + 1);
        let start = (0..end).rev().take_while(|&from| cells(from, end).width() <= room).last();
        let start = start.or(chosen).unwrap_or(0);
        cells(start, choices.len().min(start + room)).cut_to(room)
    }
}
