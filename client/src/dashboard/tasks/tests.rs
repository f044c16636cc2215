//! Keys and messages in; jobs and screens out. There is no daemon and no terminal.

use pictl_protocol::config::keys::ListCommand;
use pictl_view::samples;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{Event, KeyCode};

use super::*;

fn draw(tab: &mut TasksTab, (width, height): (u16, u16)) -> TestBackend {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| tab.draw(frame, frame.area(), true)).unwrap();
    terminal.backend().clone()
}

fn listed() -> Message {
    Message::Listed(Ok(TaskList { tasks: samples::tasks(), problems: Vec::new() }))
}

#[test]
fn git_is_asked_only_while_someone_looks_or_after_a_change_and_never_for_a_key() {
    let mut tab = TasksTab::default();
    let start = Instant::now();
    let lists_at = |tab: &mut TasksTab, seconds| {
        let is_attended = !(30..500).contains(&seconds);
        let lists =
            tab.take_jobs(start + Duration::from_secs(seconds), is_attended).iter().any(|job| matches!(job, Job::List));
        tab.apply(listed());
        lists
    };
    assert!(lists_at(&mut tab, 0));
    tab.type_filter(&Event::Key(KeyCode::Char('u').into()));
    assert_eq!(
        [9, 10, 19, 20, 40, 400].map(|seconds| lists_at(&mut tab, seconds)),
        [false, true, false, true, false, false]
    );
    tab.outdate();
    assert!(lists_at(&mut tab, 401));
    assert!(lists_at(&mut tab, 500));
}

#[test]
fn the_selection_stays_on_its_task_and_takes_no_other_tasks_preview() {
    let mut tab = TasksTab::default();
    tab.apply(listed());
    tab.give(ListCommand::Down);
    draw(&mut tab, (80, 24));
    tab.take_jobs(Instant::now(), true);
    tab.apply(Message::Listed(Ok(TaskList { tasks: samples::tasks().split_off(1), problems: Vec::new() })));
    tab.apply(Message::Preview("task-refunds".into(), preview::of_failure("its own").into()));
    tab.apply(Message::Preview("task-upload".into(), preview::of_failure("a late one").into()));
    let screen = draw(&mut tab, (80, 24)).to_string();
    assert!(screen.contains("shop refunds · ") && screen.contains("its own"), "{screen}");
}

#[test]
fn it_is_drawn_at_any_size() {
    let mut tab = TasksTab::default();
    tab.apply(listed());
    for size in [0, 1, 2, 5, 9, 20].into_iter().flat_map(|width| (0..12).map(move |height| (width, height))) {
        tab.is_full_screen ^= true;
        assert_eq!(draw(&mut tab, size).buffer().area.as_size(), size.into());
    }
}
