#[derive(clap::Args, Default)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("wait is not built yet")
}
