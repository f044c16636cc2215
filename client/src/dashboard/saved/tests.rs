//! Keys and messages in; jobs, outcomes and screens out.

use pictl_protocol::config::keys::ListCommand;
use pictl_protocol::conversation::Speaker;
use pictl_protocol::methods::instances::Caller;
use pictl_protocol::methods::sessions::{SavedMessage, SessionDirs, SessionPage};
use pictl_view::samples;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{Event, KeyCode, KeyModifiers, MouseEvent, MouseEventKind};

use super::{Effect, Job, Message, SavedTab};
use crate::caller::folders::Folder;
use crate::dashboard::model::Exit;

fn opened(caller: Caller) -> SavedTab {
    let dirs = SessionDirs { cwd: "/src/shop".into(), ..SessionDirs::default() };
    let mut tab = SavedTab::new(dirs, caller);
    tab.open();
    tab.apply(Message::Worktrees(Vec::new()));
    tab
}

fn page(number: u64) -> Message {
    Message::Page(
        number,
        Ok(SessionPage { sessions: samples::sessions(), more: false, cursor: None, words: vec![], problems: vec![] }),
    )
}

fn with_preview() -> SavedTab {
    let mut tab = opened(Caller::default());
    tab.apply(page(tab.list_number));
    tab.take_jobs();
    tab.apply(Message::Folder("/src/shop".into(), Folder { branch: Some("fix-upload".into()), ..Folder::default() }));
    let answer = "The client gave up after one try.\n\n\tretry(3)\n\nIt now tries **three** times, \
        and waits twice as long before each. The tests pass.\x1b[2J";
    let messages = [(Speaker::User, "the upload fails whenever the network is slow"), (Speaker::Assistant, answer)];
    let messages = messages.map(|(role, text)| SavedMessage { role, text: text.into() });
    tab.apply(Message::Preview(samples::sessions()[0].preview(), Ok(messages.into())));
    tab
}

fn press(tab: &mut SavedTab, code: KeyCode) {
    match code {
        KeyCode::Enter => tab.give(ListCommand::Open),
        KeyCode::Down => tab.give(ListCommand::Down),
        _ => tab.type_filter(&Event::Key(code.into())),
    }
}

fn screen(tab: &mut SavedTab, width: u16, height: u16) -> TestBackend {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| tab.draw(frame, frame.area(), samples::NOW, "^G")).unwrap();
    terminal.backend().clone()
}

#[test]
fn the_answer_to_an_older_search_is_dropped_and_enter_waits_for_the_newer() {
    let mut tab = opened(Caller::default());
    "up".chars().for_each(|c| press(&mut tab, KeyCode::Char(c)));
    press(&mut tab, KeyCode::Enter);
    tab.apply(page(tab.list_number - 1));
    assert!(tab.list.rows.is_empty() && tab.effect.take().is_none());
    tab.apply(page(tab.list_number));
    assert!(matches!(tab.effect.take(), Some(Effect::Exit(Exit::Resume(_)))));
}

#[test]
fn in_a_popup_one_pi_is_started_however_often_enter_is_pressed_and_the_jump_waits_for_it() {
    let in_popup = Caller { from_socket: Some("/s".into()), from_session: Some("$0".into()), ..Caller::default() };
    let mut tab = opened(in_popup);
    tab.apply(page(tab.list_number));
    press(&mut tab, KeyCode::Enter);
    press(&mut tab, KeyCode::Enter);
    assert_eq!(tab.take_jobs().iter().filter(|job| matches!(job, Job::ResumeInPane { .. })).count(), 1);
    assert!(tab.effect.take().is_none());

    tab.apply(Message::Resumed(Ok("a1a1a1a1".into())));
    assert!(matches!(tab.effect.take(), Some(Effect::Jump(jump)) if jump.target == "a1a1a1a1"));
}

#[test]
fn the_preview_scrolls_no_further_than_its_ends_and_the_selection_stays() {
    let mut tab = with_preview();
    let shown = |tab: &mut SavedTab| screen(tab, 34, 12).to_string();
    let at_the_end = shown(&mut tab);
    assert!(at_the_end.contains("pass.") && !at_the_end.contains("> the upload"), "{at_the_end}");

    (0..50).for_each(|_| tab.give(ListCommand::ScrollUp));
    assert!(shown(&mut tab).contains("> the upload"));

    let wheel = MouseEvent { kind: MouseEventKind::ScrollDown, column: 5, row: 8, modifiers: KeyModifiers::NONE };
    (0..3).for_each(|_| tab.handle_mouse(wheel));
    assert_eq!((shown(&mut tab), tab.list.selected), (at_the_end, 0));
}

#[test]
fn the_preview_of_one_session_is_never_shown_under_another() {
    let mut tab = with_preview();
    press(&mut tab, KeyCode::Down);
    assert!(!screen(&mut tab, 80, 20).to_string().contains("three times"));
    assert!(matches!(&tab.take_jobs()[..], [Job::Preview(request)] if request.path == "/s/2.jsonl"));

    tab.apply(Message::Preview(samples::sessions()[0].preview(), Err("a late answer".into())));
    assert!(!screen(&mut tab, 80, 20).to_string().contains("a late answer"));
}

#[test]
fn it_looks_the_same_after_the_terminal_has_been_tiny() {
    let mut tab = with_preview();
    let before = screen(&mut tab, 80, 16).to_string();
    for (width, height) in (0..12).flat_map(|width| (0..14).map(move |height| (width, height))) {
        screen(&mut tab, width, height);
    }
    assert_eq!(screen(&mut tab, 80, 16).to_string(), before);
}

#[test]
fn screens() {
    let mut tab = with_preview();
    insta::assert_snapshot!("saved_80x16", screen(&mut tab, 80, 16));
    insta::assert_snapshot!("saved_34x16", screen(&mut tab, 34, 16));
    insta::assert_snapshot!("saved_80x9", screen(&mut tab, 80, 9));
}
