use crate::view;

/// Print the JSON Schema of every method, notification and file
#[derive(clap::Args)]
pub struct Args {}

pub fn run(Args {}: Args) -> anyhow::Result<()> {
    Ok(view::say!("{:#}", pictl_protocol::schema::generate())?)
}
