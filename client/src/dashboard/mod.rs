//! The dashboard in the terminal, and the sidebar.
//!
//! Each tab, [`live`], [`saved`], [`tasks`] and [`history`], holds its own state, keys, drawing and jobs for
//! other threads. [`model`], [`view`] and [`acting`] are what they share. The loop here sleeps until a message comes.

mod history;
mod live;
mod model;
mod saved;
mod tasks;
mod view;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;

use pictl_protocol::methods::sessions::SessionDirs;
use pictl_protocol::methods::views::GetHistoryView;
use pictl_protocol::time::Timestamp;

use self::live::Form;
pub use self::model::Tab;
use self::model::{Exit, Message, Model};
use crate::daemon::Daemon;
use crate::launch::resume::resume;
use crate::screen::Screen;
use crate::screen::worker::{self, Backlog};
use crate::{caller, program};

/// `agent_options` go to a Pi that is resumed from it.
pub fn run(tab: Tab, client: Option<String>, dirs: SessionDirs, agent_options: &[String]) -> anyhow::Result<()> {
    // A daemon that cannot start says why on an ordinary screen.
    Daemon::connect()?;
    let mut model = Model::new(Form::Dashboard, tab, caller::locate(client), dirs);
    model.saved.agent_options = agent_options.to_vec();
    match show(model)? {
        Exit::Quit => Ok(()),
        Exit::Attach(argv) => Err(program::replace_with_argv(&argv)),
        Exit::Resume(session) => resume(&session, agent_options),
    }
}

/// If it `follows`, its pane moves to the window of each jump.
pub fn run_sidebar(follows: bool) -> anyhow::Result<()> {
    Daemon::connect()?;
    // It has no Saved tab, so it needs no folder.
    let dirs = SessionDirs { cwd: "/".into(), ..SessionDirs::default() };
    match show(Model::new(Form::Sidebar { follows }, Tab::Live, caller::locate(None), dirs))? {
        Exit::Attach(argv) => Err(program::replace_with_argv(&argv)),
        Exit::Quit | Exit::Resume(_) => Ok(()),
    }
}

fn show(mut model: Model) -> anyhow::Result<Exit> {
    let (sender, messages) = mpsc::channel::<Message>();
    let mut screen = Screen::enter(&sender)?;
    let mut live_workers = live::Workers::start(&sender);
    let saved_workers = saved::Workers::start(&sender);
    let [task_lists, task_previews] =
        [(); 2].map(|()| worker::start(&sender, Backlog::RunLatest, |job: tasks::Job| Message::Tasks(job.run())));
    let histories = worker::start(&sender, Backlog::RunLatest, |request: GetHistoryView| {
        Message::History(worker::call(&request).map_err(|error| error.message))
    });
    loop {
        model.now = Timestamp::now();
        screen.draw(|frame| view::draw(frame, &mut model))?;
        model.live.take_jobs().into_iter().for_each(|job| live_workers.send(job));
        model.saved.take_jobs().into_iter().for_each(|job| saved_workers.send(job));
        match model.tab {
            Tab::Live | Tab::Saved => {}
            Tab::Tasks => {
                for job in model.tasks.take_jobs(model.live.now) {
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
            model.apply(item);
            if let Some(exit) = model.exit.take() {
                live_workers.finish(model.live.take_jobs());
                model.failures.extend(messages.try_iter().filter_map(|message| message.failure()));
                anyhow::ensure!(model.failures.is_empty(), model.failures.join("\n"));
                return Ok(exit);
            }
        }
    }
}
