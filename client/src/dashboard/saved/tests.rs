//! Keys and messages in; tasks, outcomes and screens out.

use pictl_protocol::methods::instances::Caller;
use pictl_protocol::methods::sessions::{SessionDirs, SessionPage};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{Event, KeyCode};

use super::{Message, Outcome, SavedTab};
use crate::dashboard::model::Exit;
use crate::view::samples;

fn opened() -> SavedTab {
    let dirs = SessionDirs { cwd: "/src/shop".into(), agent_dir: None, session_dir: None };
    let mut tab = SavedTab::new(dirs, Caller::default());
    tab.open();
    tab
}

fn page(search: &str) -> Message {
    Message::Page(search.into(), Ok(SessionPage { sessions: samples::sessions(), more: false }))
}

fn press(tab: &mut SavedTab, code: KeyCode) {
    tab.handle_key(&Event::Key(code.into()));
}

fn screen(tab: &mut SavedTab, width: u16, height: u16) -> TestBackend {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| tab.draw(frame, frame.area(), samples::NOW)).unwrap();
    terminal.backend().clone()
}

#[test]
fn the_answer_to_an_older_search_is_dropped_and_enter_waits_for_the_newer() {
    let mut tab = opened();
    "up".chars().for_each(|c| press(&mut tab, KeyCode::Char(c)));
    press(&mut tab, KeyCode::Enter);
    tab.apply(page("u"));
    assert!(tab.list.rows.is_empty() && tab.take_outcome().is_none());
    tab.apply(page("up"));
    assert!(matches!(tab.take_outcome(), Some(Outcome::Exit(Exit::Resume(_)))));
}

#[test]
fn screens() {
    let mut tab = opened();
    tab.apply(page(""));
    insta::assert_snapshot!("saved_80x9", screen(&mut tab, 80, 9));
}
