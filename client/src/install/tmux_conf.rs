//! The line in the user's `tmux.conf` that loads the plugin. All else in that file is kept byte for byte.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use pictl_os::subprocess::Failure;
use pictl_protocol::home::expand_tilde;

use crate::clock::TMUX_START_TIMEOUT;
use crate::install::users_file;

/// Ends the line that set-up wrote, and tells it from one that the user wrote.
const MARK: &str = " # added by `pictl setup --tmux`";
/// Stands before the mark in a file that set-up made, and that therefore goes with the line.
const MADE_FILE: &str = " # this file was made for this line";
/// The files of Oh my tmux are shell scripts too, whose part for tmux is a here-document between these.
const SCRIPT_START: &[u8] = b"# : <<";
const SCRIPT_END: &[u8] = b"# EOF";
/// Ends the name of the file that Oh my tmux leaves to the user.
const LOCAL: &str = "local";

pub enum Added {
    To(PathBuf),
    AlreadyIn(PathBuf),
}

/// Puts `command` at the end of the file that tmux reads last, so that it comes after any theme.
pub fn add(command: &str) -> anyhow::Result<Added> {
    if let Some(file) = file_with_users_loader()? {
        return Ok(Added::AlreadyIn(file));
    }
    let file = files()?.pop().map_or_else(|| expand_tilde("~/.tmux.conf"), Ok)?;
    let cannot_change = || format!("cannot change {}; add this line to it yourself: {command}", file.display());
    let text = users_file::read(&file).with_context(cannot_change)?;
    let is_current = |line: &String| line.replace(MADE_FILE, "").trim_end() == format!("{command}{MARK}");
    if statements(text.as_deref().unwrap_or_default()).iter().any(is_current) {
        return Ok(Added::AlreadyIn(file));
    }
    // A line that an earlier set-up wrote may name a pictl that has moved.
    remove()?;
    let text = match users_file::read(&file)? {
        Some(text) => with_line(&text, &format!("{command}{MARK}\n")),
        None => format!("{command}{MADE_FILE}{MARK}\n").into_bytes(),
    };
    users_file::write(&file, &text).with_context(cannot_change)?;
    Ok(Added::To(file))
}

/// Returns the files that had our line.
pub fn remove() -> anyhow::Result<Vec<PathBuf>> {
    let mut changed = Vec::new();
    for file in files()? {
        let text = users_file::read(&file)?.unwrap_or_default();
        let kept: Vec<u8> = lines(&text).filter(|line| !is_ours(line)).flatten().copied().collect();
        if kept.len() == text.len() {
            continue;
        }
        let is_unused = kept.is_empty() && String::from_utf8_lossy(&text).contains(MADE_FILE);
        let removed = if is_unused { users_file::remove(&file, b"") } else { users_file::write(&file, &kept) };
        removed.with_context(|| format!("cannot change {}; remove pictl's line from it yourself", file.display()))?;
        changed.push(file);
    }
    Ok(changed)
}

pub fn file_with_users_loader() -> anyhow::Result<Option<PathBuf>> {
    for file in files()? {
        let statements = statements(&users_file::read(&file)?.unwrap_or_default());
        if statements.iter().any(|statement| !is_ours(statement.as_bytes()) && loads_plugin(statement)) {
            return Ok(Some(file));
        }
    }
    Ok(None)
}

/// Asks tmux, which runs nothing of a file that has a mistake. Without a tmux there is nobody to ask.
pub fn check_is_read(file: &Path) -> anyhow::Result<()> {
    if which::which("tmux").is_err() {
        return Ok(());
    }
    let text = users_file::read(file)?.unwrap_or_default();
    match pictl_tmux::config::commands_in(&text, TMUX_START_TIMEOUT) {
        Ok(commands) => {
            let is_read = commands.iter().any(|command| loads_plugin(command));
            ensure!(is_read, "it is inside a quote, a block or a %if; close that, or move the line");
            Ok(())
        }
        Err(mistake @ Failure::Exit { .. }) => bail!("{}; mend that", mistake.to_string().replacen("-:", "line ", 1)),
        Err(failure) => Err(failure).context("cannot ask tmux"),
    }
}

pub fn is_oh_my_tmuxs(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == LOCAL)
}

/// In the order in which tmux reads them. All exist, but for the user's file of Oh my tmux.
fn files() -> anyhow::Result<Vec<PathBuf>> {
    let named = std::env::var_os("XDG_CONFIG_HOME").map(|folder| Path::new(&folder).join("tmux/tmux.conf"));
    let places = [Some(expand_tilde("~/.tmux.conf")?), named, Some(expand_tilde("~/.config/tmux/tmux.conf")?)];
    let mut files = Vec::new();
    for file in places.into_iter().flatten().filter(|file| file.is_file()) {
        let text = users_file::read(&file)?.unwrap_or_default();
        let has_local = text.starts_with(SCRIPT_START) && String::from_utf8_lossy(&text).contains(".local");
        let local = has_local.then(|| file.with_added_extension(LOCAL));
        files.extend([file].into_iter().chain(local));
    }
    Ok(files)
}

fn with_line(text: &[u8], line: &str) -> Vec<u8> {
    let is_for_tmux = |found: &&[u8]| !text.starts_with(SCRIPT_START) || found.trim_ascii_end() != SCRIPT_END;
    let (before, after) = text.split_at(lines(text).take_while(is_for_tmux).map(<[u8]>::len).sum());
    let mut changed = before.to_vec();
    if !before.is_empty() && !before.ends_with(b"\n") {
        changed.push(b'\n');
    }
    // A backslash would join our line to the last one.
    if changed.ends_with(b"\\\n") || changed.ends_with(b"\\\r\n") {
        changed.push(b'\n');
    }
    [&changed, line.as_bytes(), after].concat()
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

/// The lines, with those joined that end in a backslash.
fn statements(text: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(text).replace("\r\n", "\n").replace("\\\n", "").lines().map(String::from).collect()
}

fn is_ours(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(MARK.as_bytes())
}

/// Whether a command loads the plugin as the file is read, by itself or through TPM. A key that runs pictl does not.
fn loads_plugin(statement: &str) -> bool {
    let words: Vec<&str> = statement.split(|c: char| c.is_whitespace() || "'\"\\".contains(c)).collect();
    let words: Vec<&str> = words.into_iter().filter(|word| !word.is_empty()).take_while(|word| *word != "#").collect();
    let is_program = |word: &str| word.rsplit('/').next() == Some("pictl");
    let is_repository = |word: &&str| {
        let address = word.split('#').next().unwrap_or_default().trim_end_matches('/').trim_end_matches(".git");
        address.ends_with("/pictl")
    };
    match words.first().copied().unwrap_or_default() {
        "run" | "run-shell" | "if" | "if-shell" if !words.iter().any(|word| ["bind", "bind-key"].contains(word)) => {
            words.windows(2).any(|pair| pair == ["tmux", "--load"] || is_program(pair[0]) && pair[1] == "tmux")
                || words.iter().any(|word| word.ends_with("/pictl.tmux"))
        }
        "set" | "set-option" => {
            words.iter().any(|word| ["@plugin", "@tpm_plugins"].contains(word)) && words.iter().any(is_repository)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_command_that_runs_as_the_file_is_read_loads_the_plugin() {
        let loads = |text: &str| statements(text.as_bytes()).iter().any(|statement| loads_plugin(statement));
        for text in [
            "run-shell 'pictl tmux --load'",
            "  run -b \"'/my tools/pictl' tmux --load\"",
            "if 'command -v pictl' \\\n  \"run 'pictl tmux --load'\"",
            "run ~/.tmux/plugins/pictl/pictl.tmux",
            "set -g @plugin 'https://example.org/someone/pictl.git#main'",
        ] {
            assert!(loads(text), "{text}");
        }
        for text in [
            "bind g display-popup -E '/usr/local/bin/pictl'",
            "bind r run 'pictl tmux --load'",
            "bind r \\\n  run 'pictl tmux --load'",
            "# run-shell 'pictl tmux --load'",
            "run true # not pictl tmux --load",
            "set -g @program '/usr/bin/pictl'",
            "run '/usr/bin/pictl restore'",
        ] {
            assert!(!loads(text), "{text}");
        }
    }
}
