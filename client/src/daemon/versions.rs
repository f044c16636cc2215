//! After an upgrade, the three programs may be of different releases. The older one is named.

use std::sync::{Arc, Once};

use pictl_agents::about;
use pictl_protocol::VERSION;
use pictl_protocol::instance::Instance;
use semver::Version;

use crate::output;

pub fn warn_of_daemon(version: &str) {
    static ONCE: Once = Once::new();
    if version != VERSION {
        ONCE.call_once(|| output::note(&format!("warning: {}", about_daemon(version))));
    }
}

/// Fails for an older daemon, and names the fix.
pub fn check_is_current(version: &str) -> anyhow::Result<()> {
    anyhow::ensure!(!is_older(version), "nothing was started, because {}", about_daemon(version));
    Ok(())
}

pub fn about_daemon(version: &str) -> String {
    if is_older(version) {
        format!("the daemon ({version}) is older than pictl ({VERSION}); run: pictl setup")
    } else {
        format!("this pictl ({VERSION}) is older than the daemon ({version}); upgrade it, or run: pictl daemon restart")
    }
}

pub fn warn_of_extensions(rows: &[Arc<Instance>]) {
    let has_older = |row: &&Arc<Instance>| row.host.is_none() && row.extension_version.as_deref().is_some_and(is_older);
    let count = rows.iter().filter(|row| about(&row.agent).has_extension).filter(has_older).count();
    if count > 0 {
        let pis = pictl_view::words::count(count as u64, "Pi");
        output::note(&format!(
            "warning: the extension is older than pictl in {pis}; run `pictl setup`, then type /reload in each"
        ));
    }
}

/// A version that cannot be read counts as older than any that can.
fn is_older(version: &str) -> bool {
    Version::parse(version).ok() < Version::parse(VERSION).ok()
}
