//! `pictl`, the command line. It asks the daemon, shows the answer, and does what needs the
//! user's own terminal or environment.
//!
//! [`cli`] lists the commands, and [`commands`] has one file for each. [`dashboard`] is the full-screen list,
//! [`launch`] starts agents, and [`install`] writes what set-up installs. The rest serves those four: [`daemon`] is
//! the way to `pid`, [`output`] lays out text, and [`caller`] knows who ran the command, and where.

mod answering;
mod caller;
mod cli;
mod clock;
mod commands;
mod daemon;
mod dashboard;
mod input;
mod install;
mod landing;
mod launch;
mod output;
mod person;
mod program;
mod remote_answer;
mod review;
mod screen;
mod subject;
mod terminal;

pub use self::cli::main;
