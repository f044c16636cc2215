//! Whether Pi will load the extension, and from where.

use pictl_agents::pi::settings::{self, Package};
use pictl_protocol::VERSION;
use pictl_protocol::text::shell_word;

use super::Finding;
use super::Level::{Failure, Ok as Fine, Warning};
use crate::install::plugin::{Condition, Installation};

const CHECK: &str = "extension";
const TURN_ON: &str = "turn it on in: pi config";

pub fn check(installation: &Installation) -> anyhow::Result<Vec<Finding>> {
    let packages = settings::packages(&installation.settings_folder);
    let (has_copy, is_turned_off) =
        (installation.copy().is_some(), settings::is_turned_off(&installation.settings_folder));
    let mut findings = Vec::new();
    if has_copy || packages.is_empty() {
        findings.push(copy(installation, installation.condition()?, is_turned_off));
    }
    // Pi loads the copy before any package, and of two loads the second does nothing.
    let mut is_loaded = has_copy && !is_turned_off;
    for package in &packages {
        findings.push(if is_loaded { unused(package) } else { used(package) });
        is_loaded |= !package.is_turned_off;
    }
    if is_loaded {
        // One that is turned off is no fault while another takes its place.
        for finding in findings.iter_mut().filter(|finding| finding.fix.as_deref() == Some(TURN_ON)) {
            *finding = Finding::new(CHECK, Fine, &finding.message);
        }
    }
    Ok(findings)
}

fn copy(installation: &Installation, condition: Condition, is_turned_off: bool) -> Finding {
    let finding = |level, state| Finding::new(CHECK, level, format!("{state} {}", installation.folder.display()));
    match condition {
        Condition::Absent => finding(Failure, "not installed in").fixed_by("pictl setup"),
        Condition::Foreign => finding(Warning, "something else is in").fixed_by("move it away, then run: pictl setup"),
        _ if is_turned_off => finding(Failure, "Pi's settings turn off the one in").fixed_by(TURN_ON),
        Condition::Outdated => finding(Failure, "another version, or a changed copy, is in").fixed_by("pictl setup"),
        Condition::Current => finding(Fine, "installed in"),
    }
}

fn used(package: &Package) -> Finding {
    let source = &package.source;
    match package.version.as_deref() {
        _ if package.is_turned_off => {
            Finding::new(CHECK, Failure, format!("Pi's settings turn off the package {source}")).fixed_by(TURN_ON)
        }
        Some(version) if version != VERSION => {
            let message = format!("the Pi package {source} is version {version}, and this pictl is {VERSION}");
            Finding::new(CHECK, Warning, message)
                .fixed_by("upgrade the older; for the package, run: pi update --extensions")
        }
        _ => Finding::new(CHECK, Fine, format!("installed as the Pi package {source}")),
    }
}

fn unused(package: &Package) -> Finding {
    let source = shell_word(&package.source);
    Finding::new(CHECK, Fine, format!("also installed as the Pi package {source}; Pi uses only the first"))
}
