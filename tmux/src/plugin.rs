//! The tmux plugin: pictl's keys, and its parts of the status line.
//!
//! It is loaded again with each reload of `tmux.conf`, so every step can be repeated.

use pictl_protocol::config::TmuxKeys;
use pictl_protocol::text::shell_word;

use crate::status_line::ShownOptions;
use crate::{Cause, Error, Server, quote, sidebar};

/// With this option on, the daemon keeps the counts and the marks up to date.
const LOADED_OPTION: &str = "@pictl";

const MARKS: &str = "#{P:#{@pictl_mark}}";
/// What a person writes to choose where the counts go.
const PLACED_COUNTS: &str = "#{@pictl_status}";
/// What the plugin adds to `status-right`. It shows the counts unless a person has placed them, and on a narrow
/// terminal their short form.
const COUNTS: &str = "#{E:@pictl_counts}";
const COUNTS_DEFINITION: &str = "#{?#{m:*@pictl_status*,#{status-left}#{status-right}},,#{?@pictl_status, \
                                 #{?#{e|<:#{client_width},100},#{@pictl_short_status},#{@pictl_status}},}}";

/// tmux's own `status-right` fills the 40 columns that it is allowed, and themes allow theirs little more.
const ROOM_FOR_COUNTS: u32 = 80;
/// The `status-right-length` that has that room in it already.
const RAISED_LENGTH_OPTION: &str = "@pictl_status_right_length";

/// The hooks' index leaves the user's own hooks alone.
const MOVE_HOOKS: [&str; 4] =
    ["window-linked[71]", "window-unlinked[71]", "session-renamed[71]", "after-rename-window[71]"];
const LAYOUT_HOOK: &str = "window-layout-changed[71]";

/// What a key of the plugin does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Dashboard,
    Sidebar,
    Next,
    Back,
}

impl Action {
    const ALL: [Self; 4] = [Self::Dashboard, Self::Sidebar, Self::Next, Self::Back];

    /// The action's name under `tmux.keys` in the settings.
    pub fn setting(self) -> &'static str {
        match self {
            Self::Dashboard => "dashboard",
            Self::Sidebar => "sidebar",
            Self::Next => "next",
            Self::Back => "back",
        }
    }

    /// The first that is free is taken.
    fn default_keys(self) -> &'static [&'static str] {
        match self {
            Self::Dashboard => &["a"],
            Self::Sidebar => &["A"],
            // tmux 3.8 has its own use for `g`.
            Self::Next => &["g", "C-g"],
            Self::Back => &["G"],
        }
    }

    fn chosen_key(self, keys: &TmuxKeys) -> Option<&str> {
        match self {
            Self::Dashboard => keys.dashboard.as_deref(),
            Self::Sidebar => keys.sidebar.as_deref(),
            Self::Next => keys.next.as_deref(),
            Self::Back => keys.back.as_deref(),
        }
    }

    /// tmux shows it in its list of keys. It also tells our bindings from a person's, so it must never change.
    fn note(self) -> &'static str {
        match self {
            Self::Dashboard => "Open the pictl dashboard",
            Self::Sidebar => "Open or close the pictl sidebar",
            Self::Next => "Go to the agent that needs you most",
            Self::Back => "Go back from a pictl jump",
        }
    }

    /// The tmux command. `pictl` is the program, as a word for a shell.
    fn command(self, pictl: &str) -> Vec<String> {
        match self {
            Self::Dashboard => {
                // A server that was started in another's pane may have kept its TMUX_PANE.
                let dashboard = quote::literal(&quote::word(&format!("env -u TMUX_PANE {pictl} dashboard --client ")));
                // A popup's command expands no formats, so run-shell puts the client's name in first.
                // The doubled # leaves the folder for the popup to expand.
                let popup = "display-popup -E -w 90% -h 80% -c '#{client_name}' -d '##{pane_current_path}'";
                vec!["run-shell".into(), "-C".into(), format!("{popup} {dashboard}'#{{client_name}}'")]
            }
            Self::Sidebar => {
                // It waits, so that a second press finds what the first has done.
                let toggle = format!("{} tmux --sidebar '#{{pane_id}}' 2>&1 || true", quote::literal(pictl));
                vec!["run-shell".into(), toggle]
            }
            Self::Next | Self::Back => {
                // With nowhere to go, these say why in the status line. Any other failure is shown in the pane.
                let jump = format!("{} {} --status-line", quote::literal(pictl), self.setting());
                vec!["run-shell".into(), "-b".into(), format!("{jump} --client #{{q:client_name}} 2>&1 || true")]
            }
        }
    }
}

impl Server {
    /// Binds the keys. `program` is the path of `pictl`, which the server's PATH may lack.
    ///
    /// A default key is taken only if it is free. A key that tmux refuses holds up no other.
    pub fn bind_plugin_keys(&self, program: &str, keys: &TmuxKeys) -> Result<(), Error> {
        self.unbind_plugin_keys()?;
        let pictl = shell_word(program);
        let bind = |action: Action| {
            let key = match action.chosen_key(keys) {
                Some("") => None,
                Some(chosen) => Some(chosen),
                None => self.first_free_key(action.default_keys())?,
            };
            let Some(key) = key else { return Ok(()) };
            let command = action.command(&pictl);
            let bind = ["bind-key", "-N", action.note(), "--", key].into_iter();
            self.run(&[&bind.chain(command.iter().map(String::as_str)).collect::<Vec<_>>()]).map(drop)
        };
        Action::ALL.map(bind).into_iter().collect()
    }

    /// Adds the marks to the windows' formats and, if wanted, the counts to `status-right`.
    pub fn extend_status_line(&self, program: &str, with_counts: bool) -> Result<(), Error> {
        for option in ["window-status-format", "window-status-current-format"] {
            if !self.global_option(option)?.contains("@pictl_mark") {
                self.run(&[&["set", "-ga", option, MARKS]])?;
            }
        }
        if with_counts {
            self.add_counts()?;
        }
        let definition = if with_counts { COUNTS_DEFINITION } else { "" };
        // This runs in the background, so that tmux starts without waiting for the daemon.
        let tell = format!("{} tmux --loaded >/dev/null 2>&1 || true", quote::literal(&shell_word(program)));
        self.run(&[
            &["set", "-g", "@pictl_counts", definition],
            &["set", "-g", LOADED_OPTION, "on"],
            &["run-shell", "-b", &tell],
        ])?;
        Ok(())
    }

    /// Makes tmux say when a window moves, which keeps each agent's restore entry in step with it.
    pub fn report_moves(&self, program: &str) -> Result<(), Error> {
        let report = format!("{} tmux --moved >/dev/null 2>&1 || true", quote::literal(&shell_word(program)));
        let command = format!("run-shell -b {}", quote::word(&report));
        for hook in MOVE_HOOKS {
            self.run(&[&["set-hook", "-g", hook, &command]])?;
        }
        Ok(())
    }

    /// Makes tmux put a window right when its sidebar has ended, however it did.
    pub fn watch_sidebars(&self, program: &str) -> Result<(), Error> {
        let tidy = format!("{} tmux --tidy >/dev/null 2>&1 || true", quote::literal(&shell_word(program)));
        self.run(&[&["set-hook", "-g", LAYOUT_HOOK, &sidebar::hook(&tidy)]]).map(drop)
    }

    /// Takes away its keys and hooks. What it added to the status line's formats stays, and shows nothing.
    pub fn unload_plugin(&self) -> Result<(), Error> {
        self.unbind_plugin_keys()?;
        for hook in MOVE_HOOKS.into_iter().chain([LAYOUT_HOOK]) {
            self.run(&[&["set-hook", "-gu", hook]])?;
        }
        let shown = self.shown_options()?.unwrap_or_default();
        self.run(&[&["set", "-gu", LOADED_OPTION]])?;
        self.update_options(&shown, &ShownOptions::default())
    }

    pub fn has_plugin(&self) -> Result<bool, Error> {
        Ok(self.global_option(LOADED_OPTION)? == "on")
    }

    /// The actions that have no key, although the settings have not turned them off.
    pub fn actions_without_a_key(&self, keys: &TmuxKeys) -> Result<Vec<Action>, Error> {
        let bound = self.plugin_keys()?;
        let wanted = Action::ALL.into_iter().filter(|action| action.chosen_key(keys) != Some(""));
        Ok(wanted.filter(|action| bound.iter().all(|(_, other)| other != action)).collect())
    }

    fn add_counts(&self) -> Result<(), Error> {
        let right = self.global_option("status-right")?;
        if !right.contains(COUNTS) {
            self.run(&[&["set", "-ga", "status-right", COUNTS]])?;
        } else if let Some(without_copy) = without_appended_counts(&right) {
            self.run(&[&["set", "-g", "--", "status-right", without_copy]])?;
        }

        let length = self.global_option("status-right-length")?;
        let limit = length.parse::<u32>().ok().filter(|&limit| limit != 0);
        if let Some(limit) = limit
            && length != self.global_option(RAISED_LENGTH_OPTION)?
        {
            let raised = (limit + ROOM_FOR_COUNTS).min(i16::MAX as u32).to_string();
            self.run(&[&["set", "-g", "status-right-length", &raised], &["set", "-g", RAISED_LENGTH_OPTION, &raised]])?;
        }
        Ok(())
    }

    fn unbind_plugin_keys(&self) -> Result<(), Error> {
        for (key, _) in self.plugin_keys()? {
            self.run(&[&["unbind-key", "--", &key]])?;
        }
        Ok(())
    }

    /// The keys that an earlier load has bound, and that nobody has bound anew since.
    fn plugin_keys(&self) -> Result<Vec<(String, Action)>, Error> {
        let listed = self.list_prefix_keys(&["-N", "-P", ""])?.unwrap_or_default();
        let ours = |line: &str| {
            let (key, note) = line.trim().split_once(' ')?;
            let action = Action::ALL.into_iter().find(|action| action.note() == note.trim())?;
            Some((key.into(), action))
        };
        Ok(listed.lines().filter_map(ours).collect())
    }

    fn first_free_key<'a>(&self, keys: &[&'a str]) -> Result<Option<&'a str>, Error> {
        for key in keys {
            if self.list_prefix_keys(&[key])?.is_none() {
                return Ok(Some(key));
            }
        }
        Ok(None)
    }

    /// `None` if there is no such binding, which tmux reports as a failure. `unbind -a` removes the table itself.
    fn list_prefix_keys(&self, arguments: &[&str]) -> Result<Option<String>, Error> {
        let means_none = |words: &str| words.starts_with("unknown key") || words.ends_with("doesn't exist");
        match self.run(&[&[&["list-keys", "-T", "prefix"], arguments].concat()]) {
            Err(Error { cause: Cause::Failed(words), .. }) if means_none(&words) => Ok(None),
            listed => listed.map(Some),
        }
    }

    fn global_option(&self, name: &str) -> Result<String, Error> {
        let value = self.run(&[&["show", "-gqv", name]])?;
        Ok(value.strip_suffix('\n').unwrap_or(&value).into())
    }
}

/// A `tmux.conf` that appends the counts after loading the plugin would add another copy at each reload.
fn without_appended_counts(status_right: &str) -> Option<&str> {
    let without = status_right.strip_suffix(PLACED_COUNTS).filter(|rest| rest.ends_with(COUNTS))?;
    // tmux 3.4 adds backslashes to what it prints, so such a value cannot be written back.
    (!without.contains('\\')).then_some(without)
}
