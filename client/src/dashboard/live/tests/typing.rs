//! Prompts, drafts, the form, the menu and the marks.

use pictl_protocol::config::Config;
use pictl_protocol::methods::actions::Ask;

use super::*;

impl Screen {
    /// The selected row has finished, and takes a prompt.
    fn at_rest() -> Self {
        let mut screen = Self::with_rows(Form::Dashboard, (80, 24));
        screen.press(KeyCode::Down);
        screen
    }

    #[track_caller]
    fn shows(&mut self, text: &str) {
        let drawn = self.draw().to_string();
        assert!(drawn.contains(text), "{drawn}");
    }

    /// What `pictl act` would answer for the open form.
    fn offer_choices(&mut self) {
        assert!(self.model.acting.take_wish_for_choices().is_some());
        let field = |name: &str, choices: &[&str]| {
            let choices: Vec<_> = choices.iter().map(|&choice| choice.to_owned()).collect();
            Ask { name: name.into(), hint: choices[0].clone(), choices, ..Ask::default() }
        };
        self.model.apply(model::Message::Choices(vec![
            field("repository", &["~/src/shop", "~/src/blog", "box:~/api"]),
            field("base", &["main", "add-refunds", "release"]),
            field("agent", &["pi", "claude", "opencode"]),
        ]));
    }
}

#[test]
fn a_prompt_has_several_lines_and_a_shells_editing_keys() {
    let mut screen = Screen::at_rest();
    screen.control('r');
    screen.type_text("keep the wrong");
    screen.control('w');
    screen.type_text("old");
    screen.control('j');
    screen.type_text("junk");
    screen.control('u');
    screen.type_text("green");
    screen.control('a');
    screen.type_text("tests ");
    screen.control('e');
    screen.press(KeyEvent::new(KeyCode::Enter, KeyModifiers::ALT));
    screen.model.apply(model::Message::Input(Event::Paste("一\r\n二".into())));
    screen.press(KeyCode::Enter);
    assert_eq!(screen.attempt().request.answers["text"], "keep the old\ntests green\n一\n二");
}

#[test]
fn a_prompt_that_was_scrolled_shows_its_start_again_once_it_fits() {
    let mut screen = Screen::at_rest();
    screen.control('r');
    screen.model.apply(model::Message::Input(Event::Paste(format!("the start{}", "\nx".repeat(9)))));
    assert!(!screen.draw().to_string().contains("the start"));
    (0..8).for_each(|_| screen.press(KeyCode::Backspace));
    screen.shows("› the start");
}

#[test]
fn a_draft_outlasts_esc_for_its_own_row_and_a_sent_prompt_comes_back_with_the_arrow() {
    let mut screen = Screen::at_rest();
    screen.control('r');
    screen.type_text("half a thought");
    screen.press(KeyCode::Esc);
    screen.press(KeyCode::Down);
    screen.control('r');
    screen.type_text("another\n");
    assert_eq!(screen.attempt().request.answers["text"], "another");

    screen.press(KeyCode::Up);
    screen.control('r');
    screen.press(KeyCode::Up);
    screen.shows("› another");
    screen.press(KeyCode::Down);
    screen.type_text("!\n");
    assert_eq!(screen.attempt().request.answers["text"], "half a thought!");
    assert!(screen.model.acting.drafts.changed.values().all(|draft| draft.is_empty()));
}

#[test]
fn the_text_of_an_answer_outlasts_esc_and_one_ctrl_x() {
    let mut screen = Screen::asking(json!({"kind": "input", "options": []}));
    screen.control('r');
    screen.type_text("the ledger");
    screen.press(KeyCode::Esc);
    screen.control('r');
    screen.control('x');
    screen.shows("press ^X again");
    screen.type_text("\n");
    assert_eq!(screen.responses(), [("q1".into(), Response::Reply("the ledger".into()))]);
}

#[test]
fn a_prompt_and_enter_start_an_agent_and_a_failure_brings_the_whole_form_back() {
    let mut screen = Screen::at_rest();
    screen.type_text("+Add refunds");
    screen.offer_choices();
    insta::assert_snapshot!("form", screen.draw());
    (0..2).for_each(|_| screen.press(KeyCode::BackTab));
    screen.type_text("o");
    screen.press(KeyCode::Down);
    screen.size = (44, 20);
    insta::assert_snapshot!("narrow_form", screen.draw());
    screen.press(KeyCode::Enter);
    let attempt = screen.attempt();
    let answers = attempt.request.answers.clone();
    assert_eq!(["prompt", "agent", "branch"].map(|name| &answers[name]), ["Add refunds", "opencode", ""]);
    assert!(!screen.model.acting.has_keys());

    screen.step(attempt, Err("the set-up command failed".into()));
    screen.press(KeyCode::Enter);
    assert_eq!(screen.attempt().request.answers, answers);
}

#[test]
fn a_start_that_fails_while_something_else_is_typed_becomes_the_draft() {
    let mut screen = Screen::at_rest();
    screen.type_text("+Add refunds\n");
    let attempt = screen.attempt();
    screen.control('r');
    screen.step(attempt, Err("the set-up command failed".into()));
    screen.press(KeyCode::Esc);
    screen.type_text("+");
    screen.shows("› Add refunds");
}

#[test]
fn after_an_answer_the_next_question_is_selected_and_keys_that_come_too_soon_are_said_to_be_ignored() {
    let mut screen = Screen::asking(json!({}));
    screen.update(samples::row(&json!({"id": "x", "attention": "dialog", "reason": "dialog", "question": "q9"})));
    let first = screen.selected().id.clone();
    screen.receive(Message::Answered(first, "answered"));
    assert_eq!(screen.selected().id.as_str(), "x");
    screen.preview(of_question(question(json!({"id": "q9"}))));

    screen.control('r');
    screen.type_text("1\n");
    screen.shows("those keys were ignored");
    assert_eq!(screen.responses(), []);
    screen.pass_seconds(1);
    screen.control('r');
    screen.type_text("1\n");
    assert_eq!(screen.responses(), [("q9".into(), Response::Reply("Yes".into()))]);
}

#[test]
fn the_menu_gives_a_command_by_its_letter_also_with_a_filter_and_settings_move_keys() {
    let mut screen = Screen::with_rows(Form::Dashboard, (80, 32));
    screen.type_text("refunds");
    screen.press(KeyCode::Right);
    insta::assert_snapshot!("menu", screen.draw());
    screen.type_text("m");
    assert_eq!(screen.attempt().request.action, "mute");

    let config = Config::parse("".as_ref(), "keys.list.mute = 'ctrl+r'").unwrap();
    screen.model.keymap = pictl_view::keys::list::keymap(&config);
    screen.control('s');
    assert!(screen.actions().is_empty());
    screen.control('r');
    assert_eq!(screen.attempt().request.action, "mute");
}

#[test]
fn marked_rows_are_prompted_together_and_esc_first_takes_the_marks_away() {
    let mut screen = Screen::at_rest();
    screen.type_text("  ");
    screen.control('r');
    screen.type_text("rebase");
    insta::assert_snapshot!("marked", screen.draw());
    screen.press(KeyCode::Enter);
    let members = &screen.attempt().request.answers["several"];
    assert!(members.contains("b2b2b2b2") && members.contains("c3c3c3c3") && !members.contains("d4"), "{members}");

    (0..2).for_each(|_| screen.press(KeyCode::Esc));
    assert!(screen.model.live.list.marked.is_empty() && screen.model.exit.is_none());
}

#[test]
fn a_prompt_to_marked_rows_that_fails_becomes_the_draft() {
    let mut screen = Screen::at_rest();
    screen.type_text("  ");
    screen.control('r');
    screen.type_text("rebase\n");
    let attempt = screen.attempt();
    screen.step(attempt, Ok(Step::Done { message: Some("0 of 2 done".into()), details: vec![], has_failed: true }));
    screen.type_text("  ");
    screen.control('r');
    screen.shows("› rebase");
}

#[test]
fn a_long_answer_has_keys_to_its_start_and_to_the_whole_screen() {
    let lines = |word: &str| (1..=40).map(|number| format!("{word} {number}\n")).collect::<String>();
    let messages = json!([{"role": "user", "at": 1, "text": lines("asked")}, {"role": "assistant", "at": 2, "text": lines("said")}]);
    let mut screen = Screen::at_rest();
    screen.preview(of_chat(&serde_json::from_value::<Vec<_>>(messages).unwrap()));
    screen.shows("said 40");
    screen.type_text("<");
    screen.shows("said 1 ");
    assert!(!screen.draw().to_string().contains("said 18"));
    screen.control('v');
    screen.type_text("<");
    screen.shows("said 18");
    screen.press(KeyCode::Esc);
    assert!(!screen.model.live.is_full_screen && screen.model.exit.is_none());
}
