//! The dashboard in the terminal, and the sidebar.
//!
//! Each tab, [`live`], [`saved`], [`tasks`] and [`history`], holds its own state, keys, drawing and jobs for
//! other threads. [`model`], [`keys`] and [`view`] are what they share. The loop here sleeps until a message comes.

mod history;
mod keys;
mod live;
mod model;
mod saved;
mod tasks;
mod view;

use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;

use pictl_protocol::config::Config;
use pictl_protocol::home::Home;
use pictl_protocol::methods::dashboard::{LeaveBehind, LeftBehind, OpenDashboard};
use pictl_protocol::methods::sessions::SessionDirs;
use pictl_protocol::methods::views::GetHistoryView;
use pictl_protocol::time::Timestamp;

use self::live::Form;
pub use self::model::Tab;
use self::model::{Exit, Message, Model};
use crate::daemon::Daemon;
use crate::launch::resume::resume;
use crate::screen::Screen;
use crate::screen::acting::call;
use crate::screen::worker::{self, Backlog};
use crate::{caller, program};

/// `agent_options` go to an agent that is resumed from it.
pub fn run(tab: Tab, client: Option<String>, dirs: SessionDirs, agent_options: &[String]) -> anyhow::Result<()> {
    // A daemon that cannot start says why on an ordinary screen.
    let daemon = Daemon::connect()?;
    let mut model = Model::new(Form::Dashboard, tab, caller::locate(client), dirs);
    model.saved.agent_options = agent_options.to_vec();
    match show(model, daemon)? {
        Exit::Quit => Ok(()),
        Exit::Attach(argv) => Err(program::replace_with_argv(&argv)),
        Exit::Resume(session) => resume(&session, agent_options),
    }
}

/// If it `follows`, its pane moves to the window of each jump.
pub fn run_sidebar(follows: bool) -> anyhow::Result<()> {
    let daemon = Daemon::connect()?;
    // It has no Saved tab, so it needs no folder.
    let dirs = SessionDirs { cwd: "/".into(), ..SessionDirs::default() };
    match show(Model::new(Form::Sidebar { follows }, Tab::Live, caller::locate(None), dirs), daemon)? {
        Exit::Attach(argv) => Err(program::replace_with_argv(&argv)),
        Exit::Quit | Exit::Resume(_) => Ok(()),
    }
}

/// Begins with what earlier dashboards have left, and leaves its own drafts however it ends.
fn show(mut model: Model, mut daemon: Daemon) -> anyhow::Result<Exit> {
    model.keymap = pictl_view::keys::list::keymap(&Config::read_cautiously(&Home::from_env()?.config(), None).0);
    // The list says why, if the daemon does not answer.
    model.inherit(daemon.call(&OpenDashboard {}).unwrap_or_default());
    let exit = run_until_exit(&mut model);
    model.acting.leave();
    // A popup closes before anyone can read what is printed in it.
    let is_popup = model.live.caller.from_socket.is_some() && model.live.caller.from_pane.is_none();
    let unseen = model.failures.iter().filter(|_| is_popup).cloned();
    let left = LeftBehind { failures: unseen.collect(), drafts: model.acting.drafts.changed };
    if left != LeftBehind::default() {
        Daemon::connect()?.call(&LeaveBehind(left))?;
    }
    anyhow::ensure!(model.failures.is_empty(), model.failures.join("\n"));
    exit
}

fn run_until_exit(model: &mut Model) -> anyhow::Result<Exit> {
    let (sender, messages) = mpsc::channel::<Message>();
    let mut screen = Screen::enter(&sender)?;
    let mut live_workers = live::Workers::start(&sender);
    let saved_workers = saved::Workers::start(&sender);
    let [task_lists, task_previews] =
        [(); 2].map(|()| worker::start(&sender, Backlog::RunLatest, |job: tasks::Job| Message::Tasks(job.run())));
    let histories = worker::start(&sender, Backlog::RunLatest, |request: GetHistoryView| {
        Message::History(worker::call(&request).map_err(|error| error.message))
    });
    let choices = worker::start(&sender, Backlog::RunLatest, |answers| Message::Choices(call::choices(answers)));
    let left_behind = worker::start(&sender, Backlog::RunAll, |open: OpenDashboard| {
        Message::LeftBehind(worker::call(&open).unwrap_or_default())
    });
    loop {
        model.now = Timestamp::now();
        screen.draw(|frame| view::draw(frame, model))?;
        if std::mem::take(&mut model.wants_left_behind) {
            let _ = left_behind.send(OpenDashboard {});
        }
        drop(model.acting.take_wish_for_choices().map(|answers| choices.send(answers)));
        model.live.take_jobs().into_iter().for_each(|job| live_workers.send(job));
        model.saved.take_jobs().into_iter().for_each(|job| saved_workers.send(job));
        match model.tab {
            Tab::Live | Tab::Saved => {}
            Tab::Tasks => {
                for job in model.tasks.take_jobs(model.live.now, model.live.is_attended()) {
                    let _ = if matches!(job, tasks::Job::List) { &task_lists } else { &task_previews }.send(job);
                }
            }
            Tab::History => drop(model.history.take_request(model.live.now).map(|request| histories.send(request))),
        }
        let first = match messages.recv_timeout(model.time_until_redraw()) {
            Ok(first) => Some(first),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return Ok(Exit::Quit),
        };
        model.live.set_time(Instant::now());
        // A burst is drawn once.
        for item in first.into_iter().chain(messages.try_iter().take(256)) {
            if matches!(&item, Message::Input(event) if screen.is_outdated(event)) {
                continue;
            }
            model.apply(item);
            lend_terminal(model, &mut screen)?;
            if let Some(exit) = model.exit.take() {
                live_workers.finish(model.live.take_jobs());
                messages.try_iter().filter(|message| message.failure().is_some()).for_each(|last| model.apply(last));
                return Ok(exit);
            }
        }
    }
}

/// Runs the user's editor or a review, if the last key has asked for it.
fn lend_terminal(model: &mut Model, screen: &mut Screen) -> anyhow::Result<()> {
    model.acting.edit_if_wanted(screen, &mut model.live.notice);
    if let Some(editor) = model.live.take_wish_for_users_editor() {
        model.live.notice = screen.edit(editor).err().map(Err);
    }
    let Some(target) = model.wanted_review.take() else { return Ok(()) };
    let mut review = Command::new(program::own_path()?);
    review.args(["review", "--", &target]).stdin(Stdio::inherit()).stdout(Stdio::inherit());
    let ended = screen.lend(|| review.output())??;
    let said = String::from_utf8_lossy(&ended.stderr);
    let mut lines = said.trim_start_matches("pictl: ").lines().map(String::from);
    let outcome = lines.next().map(|first| if ended.status.success() { Ok(first) } else { Err(first) });
    model.live.set_time(Instant::now());
    model.live.notice =
        outcome.and_then(|outcome| model.acting.tell(outcome, &lines.collect::<Vec<_>>(), model.live.now));
    model.tasks.outdate();
    Ok(())
}
