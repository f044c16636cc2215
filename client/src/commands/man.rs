use std::path::PathBuf;

use clap::CommandFactory;

use crate::cli::Cli;

/// Write the manual pages, for the release archive
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    folder: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    Ok(clap_mangen::generate_to(Cli::command(), args.folder)?)
}
