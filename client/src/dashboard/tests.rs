//! Keys and messages in; tasks and screens out. There is no daemon and no terminal.

use std::sync::Arc;
use std::time::Instant;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Caller, Changed, Snapshot};
use pictl_protocol::methods::sessions::SessionDirs;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use super::model::{Message, Model, Tab};
use super::tasks::Task;
use super::view;
use crate::view::samples;

fn opened(tab: Tab) -> Model {
    let dirs = SessionDirs { cwd: "/src/shop".into(), agent_dir: None, session_dir: None };
    let mut model = Model::new(tab, Caller::default(), dirs);
    model.now = samples::NOW;
    model
}

fn with_rows() -> Model {
    let mut model = opened(Tab::Live);
    model.apply(snapshot());
    model
}

fn snapshot() -> Message {
    Message::Snapshot(Snapshot { seq: 1, instances: samples::rows(), problems: vec![] })
}

fn press(model: &mut Model, code: KeyCode) {
    model.apply(Message::Input(Event::Key(code.into())));
}

fn press_control(model: &mut Model, letter: char) {
    model.apply(Message::Input(Event::Key(KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL))));
}

fn type_text(model: &mut Model, text: &str) {
    text.chars().for_each(|c| press(model, KeyCode::Char(c)));
}

fn tasks(model: &mut Model) -> Vec<Task> {
    model.take_tasks(Instant::now())
}

fn selected(model: &Model) -> &str {
    model.live.current().unwrap().name.as_deref().unwrap()
}

fn screen(model: &mut Model, width: u16, height: u16) -> TestBackend {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| view::draw(frame, model)).unwrap();
    terminal.backend().clone()
}

#[test]
fn the_selection_follows_its_row_and_a_filter_selects_the_best_match() {
    let mut model = with_rows();
    press(&mut model, KeyCode::Down);
    assert_eq!(selected(&model), "migrate-invoices");

    let read = Instance { unread: false, attention: None, ..(**model.live.current().unwrap()).clone() };
    model.apply(Message::Changed(Changed { seq: 2, updated: vec![Arc::new(read)], removed: vec![], problems: vec![] }));
    assert_eq!((selected(&model), model.live.selected), ("migrate-invoices", 2));

    type_text(&mut model, "checkout");
    assert_eq!(selected(&model), "checkout-redesign");
}

#[test]
fn an_enter_before_the_rows_is_kept_for_them() {
    let mut model = opened(Tab::Live);
    type_text(&mut model, "refunds");
    press(&mut model, KeyCode::Enter);
    assert!(tasks(&mut model).is_empty());
    model.apply(snapshot());
    assert!(matches!(&tasks(&mut model)[..], [Task::Jump(jump)] if jump.target == "c3c3c3c3"));
}

#[test]
fn a_reply_goes_to_its_row_whatever_the_list_does_and_comes_back_if_it_fails() {
    let mut model = with_rows();
    press_control(&mut model, 'r');
    type_text(&mut model, "go on?");
    model.apply(Message::Changed(Changed {
        seq: 2,
        updated: vec![],
        removed: vec!["a1a1a1a1".into()],
        problems: vec![],
    }));
    press(&mut model, KeyCode::Enter);
    let Some(Task::Send(row, text)) = tasks(&mut model).pop() else { panic!("nothing was sent") };
    assert_eq!((row.id.as_str(), text.as_str()), ("a1a1a1a1", "go on?"));

    model.apply(Message::Unsent(row, text, "that Pi has exited".into()));
    assert_eq!(model.reply.unwrap().1.value(), "go on?");
}

#[test]
fn a_preview_is_asked_for_once_until_it_is_due_again() {
    let mut model = with_rows();
    screen(&mut model, 100, 30);
    let now = Instant::now();
    let after = |seconds| now + std::time::Duration::from_secs(seconds);
    assert_eq!([0, 1, 5].map(|seconds| model.take_tasks(after(seconds)).len()), [1, 0, 1]);
}

#[test]
fn screens() {
    let mut model = with_rows();
    model.apply(Message::Preview("a1a1a1a1".into(), Ok("Allow: rm -rf dist\n\n→ Yes\n  No".into())));
    insta::assert_snapshot!("live_100x24", screen(&mut model, 100, 24));
    insta::assert_snapshot!("live_60x15", screen(&mut model, 60, 15));
}
