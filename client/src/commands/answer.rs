use std::io::{self, IsTerminal};

use anyhow::{anyhow, bail, ensure};
use pictl_protocol::methods::instances::{GetQuestion, Jump};
use pictl_protocol::question::{AMBIGUOUS, Question, QuestionKind, Reading};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::{sanitize, shell_word};
use pictl_view::question::ANSWER_IN_PANE;
use pictl_view::{Cell, MUTED};
use serde_json::json;

use crate::answering::{self, Response};
use crate::daemon::Daemon;
use crate::daemon::jump::JumpOptions;
use crate::output;
use crate::output::exit::UsageError;
use crate::person;
use crate::{caller, input, terminal};

/// Show the question that an agent is blocked on, or answer it
///
/// On a terminal, an answer is confirmed beside its question. A script passes --question instead,
/// so that it never answers one that it has not read.
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or a whole name
    target: String,
    /// yes, no or always, options or their numbers, or free text; - reads standard input
    #[arg(group = "response")]
    answer: Vec<String>,
    /// Answer a model's question in your own words, in place of an option or beside several
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["cancel", "keys"], allow_hyphen_values = true)]
    own: Option<String>,
    /// Answer only the question with this id
    #[arg(long, short, value_name = "ID")]
    question: Option<String>,
    /// Cancel the dialog, as Esc does
    #[arg(long, group = "response")]
    cancel: bool,
    /// Press keys in a custom dialog: characters, or names such as enter, down and tab
    #[arg(long, group = "response", num_args = 1.., value_name = "KEY")]
    keys: Vec<String>,
    /// Print the question as {id, text, options, kind, commands}, or null if there is none
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let is_answering = !args.answer.is_empty() || args.own.is_some() || args.cancel || !args.keys.is_empty();
    if is_answering && args.question.is_none() && !can_confirm() {
        let target = shell_word(&args.target);
        let fix = format!("read the question with `pictl answer {target} --json`, and pass its id with --question");
        bail!(UsageError(format!("there is no terminal to confirm the answer on; {fix}")));
    }
    let mut daemon = Daemon::connect()?;
    let question = read_question(&mut daemon, &args)?;
    let Some(question) = question else {
        if args.json && !is_answering {
            return Ok(output::print_json(&())?);
        }
        let agent = daemon.agent_of(&args.target);
        ensure!(!is_answering, not_open(&format!("that {agent} has no open question, so nothing was answered")));
        return Ok(output::say!("That {agent} has no open question.")?);
    };
    if !is_answering {
        return Ok(print(&question, &args)?);
    }
    if question.kind == QuestionKind::InPane {
        return Err(go_to_pane(&question, &args));
    }
    let response = response_to(&question, &args)?;
    if args.question.is_none() {
        ensure!(confirm(&question, &response)?, "nothing was answered");
    } else {
        person::require(&mut daemon)?;
    }
    // The asker is named by its id, so that the target cannot come to mean another.
    let after = answering::send(response.clone(), &mut daemon, &question.instance, &question.id, terminal_width())?;
    let after = after.or_else(|| next_part(&mut daemon, &question));
    let after = after.map(|open| Question { asked_by: question.asked_by.clone(), ..open });
    Ok(print_outcome(&question, &response, after.as_ref(), &args)?)
}

/// The answer has been taken, so it is no failure if the next part has gone meanwhile.
fn next_part(daemon: &mut Daemon, answered: &Question) -> Option<Question> {
    let id = answered.next_part.as_ref()?;
    let request = GetQuestion { target: (&answered.instance).into(), ..GetQuestion::default() };
    daemon.call(&request).ok()?.filter(|open| open.id == *id)
}

fn read_question(daemon: &mut Daemon, args: &Args) -> Result<Option<Question>, Error> {
    let request = GetQuestion { target: caller::target(&args.target), whole_name: true, width: terminal_width() };
    let question = daemon.call(&request)?;
    match (&args.question, &question) {
        (Some(wanted), Some(open)) if *wanted == open.id => Ok(question),
        (Some(_), Some(_)) => Err(not_open("that question is no longer open, and another is; nothing was answered")),
        (Some(_), None) => Err(not_open("that question is no longer open, so nothing was answered")),
        (None, _) => Ok(question),
    }
}

fn response_to(question: &Question, args: &Args) -> anyhow::Result<Response> {
    if args.cancel {
        return Ok(Response::Cancel);
    }
    match (question.kind == QuestionKind::Custom, args.keys.is_empty()) {
        (true, false) => return Ok(Response::Keys(args.keys.clone())),
        (true, true) => bail!(UsageError("that dialog takes keys; use --keys, such as --keys down enter".into())),
        (false, false) => bail!(UsageError("that dialog takes an answer, not --keys".into())),
        (false, true) => {}
    }
    let typed = input::answer(&args.answer)?;
    if question.options.is_empty() {
        ensure!(typed.is_empty() || args.own.is_none(), UsageError("give the text once, with --own or without".into()));
        return Ok(Response::Reply(args.own.clone().unwrap_or(typed)));
    }
    // A person's own words need their option, so that a misspelt choice or a script's `yes` does not pass for them.
    let reading = if args.answer.is_empty() { Reading::default() } else { question.read(&typed) };
    ensure!(!reading.is_ambiguous, UsageError(AMBIGUOUS.into()));
    let own = args.own.as_deref().unwrap_or_default().trim();
    let reply = reading.rest.is_empty().then(|| question.reply_with(&Reading { rest: own, ..reading })).flatten();
    Ok(Response::Reply(reply.ok_or_else(|| UsageError(how_to_choose(question)))?))
}

fn how_to_choose(question: &Question) -> String {
    let numbered: Vec<_> =
        (1..).zip(question.choices()).map(|(number, choice)| format!("{number}. {choice}")).collect();
    let what = match question.kind {
        QuestionKind::Several => "some of the options, or their numbers",
        _ => "one of the options, or its number",
    };
    format!("answer with {}{what}: {}", if question.takes_text { "--own TEXT, or " } else { "" }, numbered.join("  "))
}

/// The question goes to stderr with the prompt, so that it is seen even if the output is taken.
fn confirm(question: &Question, response: &Response) -> anyhow::Result<bool> {
    output::write_lines(&mut anstream::stderr(), &pictl_view::question::lines(question))?;
    output::confirm(&pictl_view::consent::respond(response), false)
}

fn go_to_pane(question: &Question, args: &Args) -> anyhow::Error {
    let title = sanitize(question.text.trim().lines().next().unwrap_or_default());
    let asker = question.asked_by.as_ref().map(|line| format!(" ({})", sanitize(line))).unwrap_or_default();
    let refusal = anyhow!("{ANSWER_IN_PANE}: {title}{asker}");
    // A script must not move anyone's screen.
    if args.json || !terminal::is_interactive() {
        return refusal;
    }
    match JumpOptions::default().jump(|caller| Jump { target: question.instance.to_string(), caller }) {
        Ok(()) => refusal,
        Err(error) => error.context(refusal),
    }
}

fn print(question: &Question, args: &Args) -> io::Result<()> {
    if args.json {
        return output::print_json(&question);
    }
    let command = format!("pictl answer {} --question {}", shell_word(&args.target), shell_word(&question.id));
    let advice = match question.kind {
        QuestionKind::InPane => format!("To {ANSWER_IN_PANE}: pictl jump {}", shell_word(&args.target)),
        QuestionKind::Custom => format!("To answer: {command} --keys KEY…"),
        kind => {
            let answer = if kind == QuestionKind::Several { "OPTION…" } else { "ANSWER" };
            format!("To answer: {command} {answer}{}", if question.takes_text { ", or --own TEXT" } else { "" })
        }
    };
    let mut lines = pictl_view::question::lines(question);
    lines.extend(question.prefill.iter().flat_map(|prefill| Cell::lines("│ ", prefill, MUTED)));
    lines.push(Cell::new(&advice, MUTED));
    output::write_lines(&mut anstream::stdout(), &lines)
}

/// `after` is a custom dialog that the keys have left open, or the next part of the question.
fn print_outcome(question: &Question, response: &Response, after: Option<&Question>, args: &Args) -> io::Result<()> {
    if args.json {
        let reply = if let Response::Reply(reply) = response { Some(reply) } else { None };
        return output::print_json(&json!({"question": question.id, "reply": reply, "open": after}));
    }
    match (after, response) {
        (Some(still_open), _) => print(still_open, args),
        (None, Response::Cancel) => output::say!("cancelled"),
        _ => output::say!("answered"),
    }
}

fn can_confirm() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

fn terminal_width() -> Option<u16> {
    output::terminal_width(io::stderr()).and_then(|width| width.try_into().ok())
}

fn not_open(message: &str) -> Error {
    Error::new(ErrorKind::NotFound, message)
}
