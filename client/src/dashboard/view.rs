//! Draws what is around the open tab, in the terminal's own colours so that it suits any theme.

use pictl_view::{BOLD, Cell, ERROR, PLAIN, SUCCESS, WARNING, actions, badges};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Clear, Paragraph};

use super::live::Form;
use super::model::{Model, Tab};
use super::widgets::{hints, key_hints, key_sign, line, panel, wrap};

const MAX_NOTE_LINES: usize = 3;
const MAX_PROBLEMS: usize = 2;
const HELP_WIDTH: u16 = 64;
/// The dashboard's own keys, which follow those of the actions.
const HELP: [(&str, &str); 10] = [
    ("+", "the same as ^A"),
    ("type", "filter the Pis, or search the saved sessions"),
    ("↑ ↓", "move; so do ^P, ^N, the wheel and a click"),
    ("^O", "go to the next that needs you"),
    ("⇧↑ ⇧↓", "scroll the preview; so does the wheel"),
    ("^G", "group by repository; on Saved, all projects"),
    ("^L", "sort by urgency again"),
    ("tab", "switch to saved sessions, which enter resumes"),
    ("esc ^C", "leave"),
    ("marks", badges::LEGEND),
];

pub fn draw(frame: &mut Frame, model: &mut Model) {
    let area = frame.area().inner(Margin::new(u16::from(frame.area().width >= 70), 0));
    let notes = notes(model, area.width.into());
    let gap = u16::from(area.height >= 28);
    let [tabs, _, typed, _, body, noted, keys] =
        Layout::vertical([1, gap, 1, gap].map(Constraint::Length).into_iter().chain([
            Constraint::Fill(1),
            Constraint::Length(notes.len() as u16),
            Constraint::Length(1),
        ]))
        .areas(area);

    draw_tabs(frame, model, tabs);
    let shown_keys = match model.tab {
        Tab::Live => {
            model.live.draw(frame, body, model.now);
            model.live.draw_input(frame, typed);
            model.live.keys()
        }
        Tab::Saved => {
            model.saved.draw(frame, body, model.now);
            model.saved.draw_search(frame, typed);
            hints(model.saved.keys())
        }
    };
    frame.render_widget(Paragraph::new(notes), noted);
    frame.render_widget(line(&key_hints(&shown_keys, keys.width.into())), keys);
    if model.shows_help {
        draw_help(frame);
    }
}

fn draw_tabs(frame: &mut Frame, model: &mut Model, area: Rect) {
    let counts = badges::count_top_level(model.live.live_list.instances.values());
    let saved_title = if model.live.form == Form::Dashboard { " Saved " } else { "" };
    let titles = [(Tab::Live, format!(" Live {} ", counts.total)), (Tab::Saved, saved_title.into())];
    let widths = titles.each_ref().map(|(_, title)| Constraint::Length(title.len() as u16));
    let [live, saved, rest] = Layout::horizontal([widths[0], widths[1], Constraint::Fill(1)]).areas(area);
    model.tab_areas = [live, saved];
    for ((tab, title), area) in titles.into_iter().zip(model.tab_areas) {
        frame.render_widget(if tab == model.tab { title.bold().reversed() } else { title.dim() }, area);
    }
    let room = usize::from(rest.width).saturating_sub(2);
    let with_words = Some(badges::signs_and_words(counts)).filter(|cell| cell.width() <= room);
    frame.render_widget(line(&with_words.unwrap_or_else(|| badges::signs(counts).cut_to(room))).right_aligned(), rest);
}

fn draw_help(frame: &mut Frame) {
    let keys = actions::help().chain(HELP);
    let lines = keys.map(|(key, action)| line(&Cell::new(&format!("{:8}", key_sign(key)), BOLD).and(action, PLAIN)));
    let width = HELP_WIDTH.min(frame.area().width);
    let lines: Vec<_> = lines.flat_map(|line| wrap(&line, width.saturating_sub(4).into())).collect();
    let area = frame.area().centered(Constraint::Length(width), Constraint::Length(lines.len() as u16 + 2));
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines).block(panel().title(" Keys ")), area);
}

fn notes(model: &Model, width: usize) -> Vec<Line<'static>> {
    let Some(notice) = &model.live.notice else {
        let problems = model.live.live_list.problems.iter().take(MAX_PROBLEMS);
        return problems.map(|problem| line(&Cell::new(&problem.message, WARNING).cut_to(width))).collect();
    };
    let text = notice.as_ref().map_or_else(|failure| Cell::new(failure, ERROR), |done| Cell::new(done, SUCCESS));
    wrap(&line(&text), width).into_iter().take(MAX_NOTE_LINES).collect()
}
