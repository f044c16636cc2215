use crate::input::arguments::Shell;
use crate::output;

/// Print the shell hook that resumes a recreated pane's agent
///
/// Add to ~/.bashrc:  eval "$(pictl hook bash)"
/// To ~/.zshrc:       eval "$(pictl hook zsh)"
/// To config.fish:    pictl hook fish | source
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// The shell that will read it
    shell: Shell,
}

pub fn run(Args { shell }: Args) -> anyhow::Result<()> {
    let hook = match shell {
        Shell::Bash => include_str!("../../../packaging/hooks/pictl.bash"),
        Shell::Zsh => include_str!("../../../packaging/hooks/pictl.zsh"),
        Shell::Fish => include_str!("../../../packaging/hooks/pictl.fish"),
    };
    Ok(output::say!("{}", hook.trim_end())?)
}
