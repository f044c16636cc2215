//! The page of keys. It is a menu too: the arrows and Enter, or a command's own key, give that command.

use pictl_protocol::methods::views::Binding;
use pictl_view::{BOLD, Cell, MUTED, PLAIN, keys};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::widgets::{Clear, Paragraph};

use super::list::List;
use super::widgets::{draw_rows, line, panel, wrap};

const WIDTH: u16 = 68;

pub struct Menu<C>(List<Binding<C>>);

/// What a key does in the menu.
pub enum Pick<C> {
    Stay,
    Close,
    Command(C),
}

impl<C: Copy> Menu<C> {
    pub fn new(rows: Vec<Binding<C>>) -> Self {
        Self(List { rows, ..List::default() })
    }

    pub fn press(&mut self, key: &str) -> Pick<C> {
        let picked = match key {
            "up" | "ctrl+p" | "down" | "ctrl+n" => {
                self.move_by(if matches!(key, "up" | "ctrl+p") { -1 } else { 1 });
                return Pick::Stay;
            }
            "enter" => self.0.current(),
            _ => self.0.rows.iter().find(|binding| binding.keys.iter().any(|bound| bound == key)),
        };
        picked.map_or(Pick::Close, |binding| Pick::Command(binding.command))
    }

    pub fn move_by(&mut self, rows: isize) {
        self.0.move_by(rows);
    }

    /// `footnote` is shown where all of the commands fit too.
    pub fn draw(&mut self, frame: &mut Frame, footnote: &str) {
        let width = WIDTH.min(frame.area().width);
        let room = usize::from(width).saturating_sub(4);
        let mut notes = wrap(&line(&Cell::new(footnote, MUTED)), room);
        let count = self.0.rows.len();
        if footnote.is_empty() || count + notes.len() + 2 > frame.area().height.into() {
            notes.clear();
        }
        let area =
            frame.area().centered(Constraint::Length(width), Constraint::Length((count + notes.len() + 2) as u16));
        let is_cut = count + 2 > area.height.into();
        let place = if is_cut { format!(" {} of {count} ", self.0.selected + 1) } else { String::new() };
        let border = panel().title(" Press a key ").title_bottom(line(&Cell::new(&place, MUTED)).right_aligned());
        let [rows, noted] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(notes.len() as u16)]).areas(border.inner(area));
        frame.render_widget(Clear, area);
        frame.render_widget(border, area);
        frame.render_widget(Paragraph::new(notes), noted);

        // The shortest key comes first, since that is the one to press here.
        let signs = |binding: &Binding<C>| {
            let mut keys: Vec<_> = binding.keys.iter().collect();
            keys.sort_by_key(|key| key.len() > 1);
            Cell::new(&keys.into_iter().map(|key| keys::sign(key)).collect::<Vec<_>>().join(" "), BOLD)
        };
        let widest = self.0.rows.iter().map(|binding| signs(binding).width()).max().unwrap_or(0);
        let text = |_, binding: &Binding<C>| {
            let signs = signs(binding);
            let gap = " ".repeat(widest + 2 - signs.width());
            signs.and(&gap, PLAIN).and(&binding.help, PLAIN).cut_to(room)
        };
        if count > 0 {
            draw_rows(frame, &mut self.0, &Cell::default(), text, rows);
        }
    }
}
