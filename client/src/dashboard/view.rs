//! Draws what is around the open tab, in the terminal's own colours so that it suits any theme.

use pictl_protocol::config::keys::ListCommand;
use pictl_view::{Cell, ERROR, SUCCESS, WARNING, badges};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use super::live::Form;
use super::model::{Model, TABS, Tab};
use crate::screen::widgets::{key_hints, line, wrap};

const MAX_PROBLEMS: usize = 2;

pub fn draw(frame: &mut Frame, model: &mut Model) {
    let area = frame.area().inner(Margin::new(u16::from(frame.area().width >= 70), 0));
    let notes = notes(model, area);
    let gap = u16::from(area.height >= 28);
    let typed_height =
        if model.acting.has_keys() { model.acting.input_height(area) } else { model.live.input_height(area) };
    let [tabs, _, typed, _, body, noted, keys] = Layout::vertical(
        [1, gap, typed_height, gap.max((typed_height > 1).into())].map(Constraint::Length).into_iter().chain([
            Constraint::Fill(1),
            Constraint::Length(notes.len() as u16),
            Constraint::Length(1),
        ]),
    )
    .areas(area);

    draw_tabs(frame, model, tabs);
    let shows_page = model.shows_page();
    let body = if shows_page { model.acting.draw_page(frame, body) } else { body };
    match model.tab {
        Tab::Live => model.live.draw(frame, body, model.now, !shows_page, &model.keymap),
        Tab::Saved => model.saved.draw(frame, body, model.now, &model.keymap.sign(ListCommand::Group)),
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
    frame.render_widget(Paragraph::new(notes), noted);
    frame.render_widget(line(&key_hints(&model.hints(), keys.width.into())), keys);
    if let Some(menu) = &mut model.menu {
        menu.draw(frame, if model.tab == Tab::Live { badges::LEGEND } else { "" });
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
