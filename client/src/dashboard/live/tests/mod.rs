//! Keys and messages in; jobs and screens out. There is no daemon and no terminal.

mod typing;

use pictl_protocol::methods::actions::{Asking, Step};
use pictl_protocol::methods::instances::{Changed, Snapshot};
use pictl_protocol::methods::sessions::SessionDirs;
use pictl_protocol::question::Question;
use pictl_view::preview::{of_chat, of_question};
use pictl_view::samples;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use serde_json::{Value, json};

use super::*;
use crate::answering::Response;
use crate::dashboard::model::{self, Model, Tab};
use crate::screen::acting::Attempt;

/// A dashboard whose time passes only when the test says.
struct Screen {
    model: Model,
    size: (u16, u16),
    jobs: Vec<Job>,
}

impl Screen {
    fn empty(form: Form, size: (u16, u16)) -> Self {
        let dirs = SessionDirs { cwd: "/src/shop".into(), ..SessionDirs::default() };
        let mut model = Model::new(form, Tab::Live, Caller::default(), dirs);
        model.now = samples::NOW;
        Self { model, size, jobs: Vec::new() }
    }

    fn with_rows(form: Form, size: (u16, u16)) -> Self {
        let mut screen = Self::empty(form, size);
        screen.load_rows();
        screen
    }

    /// The first row's question is in the preview.
    fn asking(keys: Value) -> Self {
        let mut screen = Self::with_rows(Form::Dashboard, (80, 24));
        screen.preview(of_question(question(keys)));
        screen
    }

    fn load_rows(&mut self) {
        self.receive(Message::Snapshot(Snapshot { seq: 1, instances: samples::rows(), problems: vec![] }));
    }

    /// One turn of the dashboard's loop.
    fn draw(&mut self) -> TestBackend {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        terminal.draw(|frame| crate::dashboard::view::draw(frame, &mut self.model)).unwrap();
        self.jobs.extend(self.model.live.take_jobs());
        terminal.backend().clone()
    }

    fn receive(&mut self, message: Message) {
        self.model.apply(model::Message::Live(message));
        self.draw();
    }

    fn step(&mut self, attempt: Box<Attempt>, step: Result<Step, String>) {
        self.model.apply(model::Message::Acted(attempt, step));
        self.draw();
    }

    fn preview(&mut self, content: PreviewView) {
        self.receive(Message::Preview(self.selected(), content.into()));
    }

    fn update(&mut self, row: Instance) {
        self.receive(Message::Changed(Changed {
            seq: 2,
            updated: vec![row.into()],
            removed: vec![],
            problems: vec![],
        }));
    }

    fn press(&mut self, key: impl Into<KeyEvent>) {
        self.model.apply(model::Message::Input(Event::Key(key.into())));
        self.draw();
    }

    fn control(&mut self, letter: char) {
        self.press(KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL));
    }

    /// A line feed is Enter.
    fn type_text(&mut self, text: &str) {
        text.chars().for_each(|c| self.press(if c == '\n' { KeyCode::Enter } else { KeyCode::Char(c) }));
    }

    fn pass_seconds(&mut self, seconds: u64) {
        self.model.live.set_time(self.model.live.now + Duration::from_secs(seconds));
        self.draw();
    }

    fn selected(&self) -> Arc<Instance> {
        self.model.live.list.current().unwrap().clone()
    }

    fn ids(&self) -> String {
        self.model.live.list.rows.iter().map(|row| &row.id.as_str()[..1]).collect()
    }

    /// The jobs since the last call, other than previews.
    fn actions(&mut self) -> Vec<Job> {
        self.jobs.drain(..).filter(|job| !matches!(job, Job::Preview(..))).collect()
    }

    /// The one action that has been called since the last look.
    fn attempt(&mut self) -> Box<Attempt> {
        match <[Job; 1]>::try_from(self.actions()) {
            Ok([Job::Act(attempt)]) => attempt,
            other => panic!("not one action: {other:?}"),
        }
    }

    fn responses(&mut self) -> Vec<(String, Response)> {
        let response = |job| match job {
            Job::Respond { question, response, .. } => (question, response),
            other => panic!("not a response: {other:?}"),
        };
        self.actions().into_iter().map(response).collect()
    }
}

fn question(mut keys: Value) -> Question {
    let mut question = json!({"id": "q1", "kind": "confirm", "text": "Allow this command?", "options": ["Yes", "No"],
        "commands": ["bash: rm -rf dist node_modules/.cache"]});
    question.as_object_mut().unwrap().append(keys.as_object_mut().unwrap());
    serde_json::from_value(question).unwrap()
}

fn answer() -> PreviewView {
    let messages = json!([{"role": "user", "at": 1, "text": "Add refunds."},
        {"role": "assistant", "at": 2, "text": format!("{}\n\nShould I keep the old endpoint?", "Refunds now go through the ledger. ".repeat(4))}]);
    of_chat(&serde_json::from_value::<Vec<_>>(messages).unwrap())
}

#[test]
fn no_row_moves_until_the_user_sorts_groups_or_filters() {
    let mut screen = Screen::with_rows(Form::Dashboard, (80, 24));
    screen.press(KeyCode::Down);
    screen.update(Instance { unread: false, attention: None, ..(*screen.selected()).clone() });
    screen.update(samples::row(&json!({"id": "x", "attention": "dialog", "project": "zoo"})));
    assert_eq!(screen.ids(), "abcdefghx");
    assert_eq!(screen.model.live.list.selected, 1);

    screen.control('l');
    assert_eq!(&screen.ids()[..4], "xacb");
    assert_eq!(screen.selected().id.as_str(), "b2b2b2b2");
    screen.control('g');
    assert_eq!(&screen.ids()[..3], "cbf");
}

#[test]
fn the_filter_matches_words_with_the_best_first() {
    let mut screen = Screen::with_rows(Form::Dashboard, (80, 24));
    screen.type_text("test");
    assert_eq!(screen.ids(), "gf");
    screen.control('u');
    screen.type_text("unread");
    assert_eq!(screen.ids(), "bc");
}

#[test]
fn an_enter_before_the_rows_is_kept_for_them() {
    let mut screen = Screen::empty(Form::Dashboard, (80, 24));
    screen.type_text("refunds\n");
    assert!(screen.actions().is_empty());
    screen.load_rows();
    assert!(matches!(&screen.actions()[..], [Job::Jump(jump, _)] if jump.target == "c3c3c3c3"));
}

#[test]
fn a_reply_goes_to_its_row_whatever_the_list_does_and_comes_back_if_it_fails() {
    let mut screen = Screen::with_rows(Form::Dashboard, (80, 24));
    screen.press(KeyCode::Down);
    screen.control('r');
    screen.type_text("go on?");
    screen.receive(Message::Changed(Changed {
        seq: 2,
        updated: vec![],
        removed: vec!["b2b2b2b2".into()],
        problems: vec![],
    }));
    screen.press(KeyCode::Enter);
    let attempt = screen.attempt();
    assert_eq!(attempt.request.id, Some("b2b2b2b2".into()));
    assert_eq!(attempt.request.answers["text"], "go on?");

    screen.step(attempt, Err("that Pi has exited".into()));
    assert!(screen.model.acting.has_keys() && screen.draw().to_string().contains("› go on?"));
}

#[test]
fn a_failure_that_comes_during_a_jump_is_kept_for_the_exit_and_an_earlier_one_is_not() {
    let mut screen = Screen::with_rows(Form::Dashboard, (80, 24));
    screen.press(KeyCode::Down);
    screen.control('r');
    screen.type_text("go on");
    screen.press(KeyCode::Enter);
    let attempt = screen.attempt();
    screen.receive(Message::Notice(Err("seen".into())));

    screen.press(KeyCode::Enter);
    screen.step(attempt, Err("out of order".into()));
    screen.receive(Message::Exit(model::Exit::Quit));
    assert_eq!(screen.model.failures, ["out of order\nYou had typed: go on"]);
}

#[test]
fn a_reply_at_a_dialog_answers_it_and_only_a_whole_option_does() {
    let mut screen = Screen::asking(json!({}));
    screen.control('r');
    screen.type_text("\ny\n");
    assert_eq!(screen.responses(), []);
    screen.type_text("es\n");
    assert_eq!(screen.responses(), [("q1".into(), Response::Reply("Yes".into()))]);
}

#[test]
fn keys_are_ignored_for_a_moment_after_the_question_changes() {
    let mut screen = Screen::asking(json!({}));
    screen.control('r');
    screen.type_text("ye");
    screen.update(Instance { question: Some("q2".into()), ..(*screen.selected()).clone() });
    screen.preview(of_question(question(json!({"id": "q2"}))));
    screen.type_text("s\n");
    screen.control('r');
    screen.type_text("yes\n");
    assert_eq!(screen.responses(), []);
    assert!(screen.model.live.list.filter.value().is_empty());

    screen.pass_seconds(1);
    screen.control('r');
    screen.type_text("2\n");
    assert_eq!(screen.responses(), [("q2".into(), Response::Reply("No".into()))]);
}

#[test]
fn an_answer_to_a_question_that_has_just_gone_becomes_no_prompt() {
    let mut screen = Screen::asking(json!({}));
    screen.update(Instance { attention: None, question: None, ..(*screen.selected()).clone() });
    screen.control('r');
    screen.type_text("1\n");
    assert!(screen.actions().is_empty());
    assert!(screen.model.live.list.filter.value().is_empty());
}

#[test]
fn a_consent_takes_no_key_that_came_before_it_and_opens_only_while_it_is_awaited() {
    let consent = || {
        let ask = json!({"name": "force", "text": "", "label": "close", "hint": "", "warning": ["Sure?"], "is_consent": true});
        Ok(Step::Ask(Asking { answers: Default::default(), asks: vec![serde_json::from_value(ask).unwrap()] }))
    };
    let mut screen = Screen::with_rows(Form::Dashboard, (80, 24));
    screen.control('q');
    screen.type_text("y\ny\n");
    let attempt = screen.attempt();
    screen.step(attempt, consent());
    assert!(screen.draw().to_string().contains("Sure?") && screen.actions().is_empty());
    screen.type_text("y\n");
    let attempt = screen.attempt();
    assert_eq!(attempt.request.answers["force"], "y");

    screen.press(KeyCode::Esc);
    screen.step(attempt, consent());
    assert!(screen.draw().to_string().contains("close has stopped"));
    assert!(!screen.model.acting.has_keys());
}

#[test]
fn a_failure_of_many_lines_can_be_read_whole_and_outlasts_a_key_that_came_with_it() {
    let mut screen = Screen::with_rows(Form::Dashboard, (44, 16));
    screen.control('q');
    screen.type_text("y\n");
    let attempt = screen.attempt();
    screen.step(attempt, Err(format!("the check failed\n{}1 test failed", "ok\n".repeat(40))));
    screen.type_text("b");
    assert!(screen.draw().to_string().contains("the check failed"));
    (0..4).for_each(|_| screen.press(KeyCode::PageDown));
    assert!(screen.draw().to_string().contains("1 test failed"));
    screen.press(KeyCode::Esc);
    assert!(!screen.model.acting.has_page() && screen.model.exit.is_none());
}

#[test]
fn a_long_command_is_approved_only_once_all_of_it_has_been_shown() {
    let command = format!("bash: {}rm -rf ~", "echo harmless\n".repeat(25));
    let mut screen = Screen::asking(json!({"commands": [command]}));
    screen.control('r');
    screen.type_text("yes");
    assert!(!screen.draw().to_string().contains("rm -rf ~"));
    screen.press(KeyCode::Enter);
    assert_eq!(screen.responses(), []);
    assert!(screen.draw().to_string().contains("rm -rf ~"));
    screen.press(KeyCode::Enter);
    assert_eq!(screen.responses().len(), 1);
}

#[test]
fn a_custom_dialog_gets_the_keys_and_one_for_its_pane_gets_a_jump() {
    let mut screen = Screen::asking(json!({"kind": "custom", "options": [], "screen": "▶ (y) Yes"}));
    screen.control('r');
    screen.type_text("?\n");
    screen.press(KeyCode::Tab);
    screen.press(KeyCode::Esc);
    let keys = ["?", "enter", "tab"].map(|key| ("q1".to_owned(), Response::Keys(vec![key.into()])));
    assert_eq!(screen.responses(), keys);
    assert!(screen.model.exit.is_none());

    let mut screen = Screen::asking(json!({"kind": "in_pane"}));
    screen.control('r');
    assert!(matches!(&screen.actions()[..], [Job::Jump(..)]));
}

#[test]
fn a_preview_reads_a_result_if_someone_stays_on_it() {
    let read_after = |idle_seconds, shown_seconds| {
        let mut screen = Screen::with_rows(Form::Dashboard, (80, 24));
        screen.press(KeyCode::Down);
        screen.pass_seconds(idle_seconds);
        screen.preview(answer());
        screen.pass_seconds(shown_seconds);
        matches!(&screen.actions()[..], [Job::MarkRead(_)])
    };
    assert!(read_after(0, 2));
    assert!(!read_after(0, 1), "only passed by");
    assert!(!read_after(60, 2), "nobody is there");
}

#[test]
fn a_row_that_is_marked_unread_with_others_is_not_read_by_its_preview() {
    let mut screen = Screen::with_rows(Form::Dashboard, (80, 24));
    screen.press(KeyCode::Down);
    screen.type_text("*");
    screen.control('t');
    screen.preview(answer());
    screen.pass_seconds(2);
    assert!(!screen.actions().iter().any(|job| matches!(job, Job::MarkRead(_))));
}

#[test]
fn a_preview_is_asked_for_once_until_it_is_due_again() {
    let mut screen = Screen::with_rows(Form::Dashboard, (80, 24));
    let counts = [0, 1, 4].map(|seconds| {
        screen.pass_seconds(seconds);
        screen.jobs.len()
    });
    assert_eq!(counts, [1, 1, 2]);
}

#[test]
fn it_is_drawn_at_any_size() {
    for form in [Form::Dashboard, Form::Sidebar { follows: false }] {
        for size in [0, 1, 2, 5, 9, 20].into_iter().flat_map(|width| (0..12).map(move |height| (width, height))) {
            let mut screen = Screen::with_rows(form, size);
            screen.control('r');
            screen.preview(of_question(question(json!({}))));
            screen.pass_seconds(1);
            screen.press(KeyCode::Esc);
            screen.type_text("?n");
            screen.model.apply(model::Message::Input(Event::Paste("一 long\nprompt".into())));
            screen.press(KeyCode::Tab);
            assert_eq!(screen.draw().buffer().area.as_size(), size.into());
        }
    }
}

#[test]
fn screens() {
    let mut screen = Screen::asking(json!({}));
    insta::assert_snapshot!("asking_80x24", screen.draw());
    screen.size = (70, 17);
    screen.control('r');
    screen.press(KeyCode::Down);
    insta::assert_snapshot!("answering_in_the_popup", screen.draw());

    let mut screen = Screen::with_rows(Form::Dashboard, (160, 24));
    screen.control('g');
    screen.type_text("refunds");
    screen.control('u');
    screen.control('n');
    screen.preview(answer());
    insta::assert_snapshot!("grouped_160x24", screen.draw());
    insta::assert_snapshot!("sidebar", Screen::with_rows(Form::Sidebar { follows: false }, (34, 24)).draw());
}
