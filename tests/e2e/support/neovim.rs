//! Real Neovim, with the plugin.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::Sandbox;
use super::sandbox::REPOSITORY;

/// Picks the row that has `name` in it, and gives `await` a deadline that fails.
const PRELUDE: &str = r#"
function choose(name)
  vim.ui.select = function(rows, options, on_choice)
    on_choice(vim.iter(rows):find(function(row) return options.format_item(row):find(name) end))
  end
end
function await(what, condition) assert(vim.wait(60000, condition, 10), what) end
notices = {}
vim.notify = function(text) table.insert(notices, text) end
"#;

impl Sandbox {
    /// A Neovim without a screen, which runs a Lua script.
    pub fn neovim(&self, script: &str) -> Command {
        let file = self.write(self.unique_path("test.lua"), format!("{}{PRELUDE}{script}", load_plugin()));
        let mut command = self.command("nvim");
        command.args(["--headless", "--clean", "-l"]).arg(file);
        command
    }

    /// A Neovim for a pane, with its own pickers and prompts.
    pub fn neovim_on_screen(&self) -> Command {
        let mut command = self.command("nvim");
        command.args(["--clean", "-c", &format!("lua {}", load_plugin())]);
        command
    }
}

fn load_plugin() -> String {
    let plugin = Path::new(REPOSITORY).join("editors/nvim");
    format!("vim.opt.runtimepath:prepend({}) vim.cmd.runtime('plugin/pictl.lua')", json!(plugin))
}
