//! What Pi's own settings say of its models, and of extensions: which are installed, and whether pictl's is a package or is turned off.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use pictl_protocol::home::expand_tilde;
use serde_json::Value;

use super::FOLDER;
use crate::MANIFEST;

const NAME: &str = "pictl";
/// The file that Pi loads, from the root of a checkout and from that of the npm package.
const PACKAGE_ENTRIES: [&str; 2] = ["plugins/pi/bundle/index.ts", "extension/bundle/index.ts"];

/// pictl, as `pi install` has put it among Pi's packages.
pub struct Package {
    /// The source, as it was given to `pi install`.
    pub source: String,
    pub entry: PathBuf,
    pub is_turned_off: bool,
    /// A checkout has none.
    pub version: Option<String>,
}

pub fn packages(agent_dir: &Path) -> Vec<Package> {
    let package = |setting: &Value| {
        // A package is its source, or an object with that and with filters.
        let source = setting.as_str().or(setting["source"].as_str())?;
        let root = package_root(agent_dir, source)?;
        let mut entries = PACKAGE_ENTRIES.iter().map(|entry| root.join(entry));
        let entry = entries.find(|entry| entry.with_file_name("pictl.cjs").is_file())?;
        let is_turned_off =
            setting["extensions"].is_array() && !passes_filter(&strings(&setting["extensions"]), &entry, &root);
        let version = read_json(&entry.with_file_name(MANIFEST))["version"].as_str().map(String::from);
        Some(Package { source: source.into(), entry, is_turned_off, version })
    };
    read(agent_dir)["packages"].as_array().into_iter().flatten().filter_map(package).collect()
}

/// Whether the setting `extensions`, which `pi config` edits, turns off the copy that set-up installs.
pub fn is_turned_off(agent_dir: &Path) -> bool {
    let entry = agent_dir.join(FOLDER).join("index.ts");
    !after_overrides(true, &strings(&read(agent_dir)["extensions"]), &entry, agent_dir)
}

/// What Pi loads: set-up's `copy`, else a package. `None` if there is neither, or all are turned off.
pub fn loaded_path(agent_dir: &Path, copy: Option<&Path>) -> Option<PathBuf> {
    let package = || packages(agent_dir).into_iter().find(|package| !package.is_turned_off);
    copy.filter(|_| !is_turned_off(agent_dir)).map(PathBuf::from).or_else(|| Some(package()?.entry))
}

/// Whether another extension is installed: as a package, by a path in the settings, or in Pi's own folder.
pub fn has_extension(agent_dir: &Path, name: &str) -> bool {
    let settings = read(agent_dir);
    let sources = ["packages", "extensions"].iter().filter_map(|key| settings[key].as_array()).flatten();
    // A package is its source, or an object that has one, such as `npm:pi-rex@1.2`, `git:github.com/me/pi-rex` or a path.
    let mut sources = sources.filter_map(|source| source.as_str().or(source["source"].as_str()));
    let folder = agent_dir.join("extensions").join(name);
    sources.any(|source| source.split(['/', ':', '@']).any(|part| part == name))
        || ["index.ts", "index.js", "package.json"].iter().any(|entry| folder.join(entry).exists())
}

/// The models that the user goes round with Ctrl+P, but for patterns.
pub fn chosen_models(agent_dir: &Path) -> Vec<String> {
    let settings = read(agent_dir);
    let models = strings(&settings["enabledModels"]).into_iter();
    models.filter(|model| !model.contains(['*', '?'])).collect()
}

/// Where Pi keeps a package. `None` for one that cannot be pictl.
fn package_root(agent_dir: &Path, source: &str) -> Option<PathBuf> {
    if let Some(spec) = source.strip_prefix("npm:") {
        return (spec.trim().split('@').next() == Some(NAME)).then(|| agent_dir.join("npm/node_modules").join(NAME));
    }
    if source.starts_with("git:") || source.contains("://") {
        // Such as `git:git@host:owner/pictl.git@v1`, which is cloned into `git/host/owner/pictl`.
        let address = source.trim_start_matches("git:").rsplit("://").next()?.trim_start_matches("git@");
        let place = address.split('@').next()?.trim_end_matches(".git").replace(':', "/");
        return Some(agent_dir.join("git").join(place));
    }
    Some(agent_dir.join(expand_tilde(source).ok()?))
}

/// An empty filter passes nothing, and one with plain patterns passes only what they match.
fn passes_filter(patterns: &[String], entry: &Path, root: &Path) -> bool {
    let mut plain = patterns.iter().filter(|pattern| !pattern.starts_with(['!', '+', '-'])).peekable();
    let is_included = plain.peek().is_none() || plain.any(|pattern| matches(pattern, entry, root));
    !patterns.is_empty() && after_overrides(is_included, patterns, entry, root)
}

/// `-path` wins over `+path`, and that over `!pattern`.
fn after_overrides(is_included: bool, patterns: &[String], entry: &Path, root: &Path) -> bool {
    let with_sign = |sign| patterns.iter().filter_map(move |pattern: &String| pattern.strip_prefix(sign));
    let names_it = |sign| with_sign(sign).any(|path| root.join(path) == entry);
    let is_excluded = with_sign('!').any(|pattern| matches(pattern, entry, root));
    !names_it('-') && (names_it('+') || is_included && !is_excluded)
}

/// Pi tries a pattern on the whole path, on the path from `root`, and on the file's name.
fn matches(pattern: &str, entry: &Path, root: &Path) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let forms = [Some(entry), entry.strip_prefix(root).ok(), entry.file_name().map(Path::new)];
    Pattern::new(pattern)
        .is_ok_and(|pattern| forms.into_iter().flatten().any(|path| pattern.matches_path_with(path, options)))
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(String::from).collect()
}

/// Pi's `settings.json` in `folder`. Null where Pi would have none either.
pub(super) fn read(folder: &Path) -> Value {
    read_json(&folder.join("settings.json"))
}

fn read_json(path: &Path) -> Value {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_source_leads_to_pis_folder_for_it() {
        let root = |source| package_root(Path::new("/a"), source).map(|root| root.display().to_string());
        for (source, folder) in [
            ("npm:pictl", Some("/a/npm/node_modules/pictl")),
            ("npm:pictl@file:/x/pictl-0.2.0.tgz", Some("/a/npm/node_modules/pictl")),
            ("npm:pictl-linux-x64@file:/pictl/x.tgz", None),
            ("git:git@example.com:me/pictl.git@v1", Some("/a/git/example.com/me/pictl")),
            ("https://example.com/me/pictl", Some("/a/git/example.com/me/pictl")),
            ("../src/pictl", Some("/a/../src/pictl")),
        ] {
            assert_eq!(root(source).as_deref(), folder, "{source}");
        }
    }

    #[test]
    fn a_filter_is_read_as_pi_reads_it() {
        let passes = |patterns: &[&str]| {
            let patterns: Vec<String> = patterns.iter().map(|&pattern| pattern.into()).collect();
            passes_filter(&patterns, Path::new("/p/x/y/index.ts"), Path::new("/p"))
        };
        for on in [&["x/**"][..], &["!x/*"], &["!*.ts", "+./x/y/index.ts"], &["-other.ts"]] {
            assert!(passes(on), "{on:?}");
        }
        for off in [&[][..], &["z/*"], &["!x/**"], &["!index.ts"], &["+x/y/index.ts", "-/p/x/y/index.ts"]] {
            assert!(!passes(off), "{off:?}");
        }
    }
}
