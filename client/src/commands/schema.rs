use crate::output;

/// Print the JSON Schema of every method, notification and file
#[derive(clap::Args)]
pub struct Args {}

pub fn run(Args {}: Args) -> anyhow::Result<()> {
    Ok(output::say!("{:#}", pictl_protocol::schema::generate())?)
}
