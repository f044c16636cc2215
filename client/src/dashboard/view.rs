//! Draws what is around the open tab, in the terminal's own colours so that it suits any theme.

use pictl_view::{BOLD, Cell, ERROR, PLAIN, SUCCESS, WARNING, actions, badges};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Clear, Paragraph};

use super::history;
use super::live::Form;
use super::model::{Model, TABS, Tab};
use crate::screen::widgets::{hints, key_hints, key_sign, line, panel, wrap};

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
    ("tab", "go on to saved sessions, tasks and history"),
    ("esc ^C", "leave"),
    ("marks", badges::LEGEND),
];
/// Of those, the ones that work among the tasks.
const TASKS_HELP: [(&str, &str); 5] = [("type", "filter by name or state"), HELP[2], HELP[4], HELP[7], HELP[8]];

pub fn draw(frame: &mut Frame, model: &mut Model) {
    let area = frame.area().inner(Margin::new(u16::from(frame.area().width >= 70), 0));
    let notes = notes(model, area);
    let gap = u16::from(area.height >= 28);
    let [tabs, _, typed, _, body, noted, keys] =
        Layout::vertical([1, gap, 1, gap].map(Constraint::Length).into_iter().chain([
            Constraint::Fill(1),
            Constraint::Length(notes.len() as u16),
            Constraint::Length(1),
        ]))
        .areas(area);

    draw_tabs(frame, model, tabs);
    let shows_page = model.shows_page();
    let body = if shows_page { model.acting.draw_page(frame, body) } else { body };
    match model.tab {
        Tab::Live => model.live.draw(frame, body, model.now, !shows_page),
        Tab::Saved => model.saved.draw(frame, body, model.now),
        Tab::Tasks => model.tasks.draw(frame, body, !shows_page),
        Tab::History => model.history.draw(frame, body),
    }
    match model.tab {
        _ if model.acting.has_keys() => model.acting.draw_input(frame, typed),
        Tab::Live => model.live.draw_input(frame, typed),
        Tab::Saved => model.saved.draw_search(frame, typed),
        Tab::Tasks => model.tasks.draw_filter(frame, typed),
        Tab::History => model.history.draw_summary(frame, typed),
    }
    let shown_keys = match model.tab {
        _ if let Some(keys) = model.acting.keys().filter(|_| !model.live.is_answering()) => keys,
        Tab::Live => model.live.keys(),
        Tab::Saved => hints(model.saved.keys()),
        Tab::Tasks => model.tasks.keys(),
        Tab::History => hints(history::KEYS),
    };
    frame.render_widget(Paragraph::new(notes), noted);
    frame.render_widget(line(&key_hints(&shown_keys, keys.width.into())), keys);
    if model.shows_help {
        draw_help(frame, model);
    }
}

fn draw_tabs(frame: &mut Frame, model: &mut Model, area: Rect) {
    let counts = badges::count_top_level(model.live.live_list.instances.values());
    let titles = TABS.map(|tab| match tab {
        Tab::Live => format!(" Live {} ", counts.total),
        _ if model.live.form != Form::Dashboard => String::new(),
        Tab::Saved => " Saved ".into(),
        Tab::Tasks => " Tasks ".into(),
        Tab::History => " History ".into(),
    });
    let widths = titles.iter().map(|title| Constraint::Length(title.len() as u16));
    let [areas @ .., rest] = Layout::horizontal(widths.chain([Constraint::Fill(1)])).areas::<{ TABS.len() + 1 }>(area);
    model.tab_areas = areas;
    for ((tab, title), area) in TABS.into_iter().zip(titles).zip(areas) {
        frame.render_widget(if tab == model.tab { title.bold().reversed() } else { title.dim() }, area);
    }
    let room = usize::from(rest.width).saturating_sub(2);
    let with_words = Some(badges::signs_and_words(counts)).filter(|cell| cell.width() <= room);
    frame.render_widget(line(&with_words.unwrap_or_else(|| badges::signs(counts).cut_to(room))).right_aligned(), rest);
}

fn draw_help(frame: &mut Frame, model: &Model) {
    let keys: Vec<_> = match model.tab {
        Tab::Tasks => model.tasks.help.iter().map(|[key, help]| (&**key, &**help)).chain(TASKS_HELP).collect(),
        _ => actions::help().chain(HELP).collect(),
    };
    let lines = keys
        .into_iter()
        .map(|(key, action)| line(&Cell::new(&format!("{:8}", key_sign(key)), BOLD).and(action, PLAIN)));
    let width = HELP_WIDTH.min(frame.area().width);
    let lines: Vec<_> = lines.flat_map(|line| wrap(&line, width.saturating_sub(4).into())).collect();
    let area = frame.area().centered(Constraint::Length(width), Constraint::Length(lines.len() as u16 + 2));
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines).block(panel().title(" Keys ")), area);
}

fn notes(model: &Model, area: Rect) -> Vec<Line<'static>> {
    let width = area.width.into();
    let in_colour = |notice: &Result<String, String>| match notice {
        Ok(done) => Cell::new(done, SUCCESS),
        Err(failure) => Cell::new(failure, ERROR),
    };
    let Some(text) = model.live.notice.as_ref().map(in_colour).or_else(|| model.acting.cut_hint(area)) else {
        let problems = match model.tab {
            Tab::Live | Tab::Saved => &model.live.live_list.problems,
            Tab::Tasks => model.tasks.problems(),
            Tab::History => model.history.problems(),
        };
        let problems = problems.iter().take(MAX_PROBLEMS);
        return problems.map(|problem| line(&Cell::new(&problem.message, WARNING).cut_to(width))).collect();
    };
    wrap(&line(&text), width).into_iter().take((area.height / 2).into()).collect()
}
