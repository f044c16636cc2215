//! The options of ssh_config(5) that pictl overrules, and why.

use super::Caller;
use super::configuration::Configuration;

/// An option's name, and the value that we need.
type Setting = (&'static str, &'static str);

const FOR_EVERYONE: &[Setting] = &[
    // The user's logins would go through our connection, and end with it.
    ("ControlMaster", "no"),
    // We would take the ports, sockets and tunnel devices that their next login wants.
    ("ClearAllForwardings", "yes"),
    ("PermitLocalCommand", "no"),
    // These would replace our command, close its input, or leave it in the background.
    ("RemoteCommand", "none"),
    ("SessionType", "default"),
    ("StdinNull", "no"),
    ("ForkAfterAuthentication", "no"),
    // A quieter ssh does not say why it failed, and a louder one buries that.
    ("LogLevel", "INFO"),
];

const FOR_PROGRAMS: &[Setting] = &[
    ("BatchMode", "yes"),
    // Many hosts point one fixed path at the agent of the latest login.
    ("ForwardAgent", "no"),
    ("ForwardX11", "no"),
    // The user's agent and known hosts stay as they are.
    ("AddKeysToAgent", "no"),
    ("UpdateHostKeys", "no"),
    ("VisualHostKey", "no"),
    // ssh gives up, and says why, before the daemon gives up on it.
    ("ConnectTimeout", "8"),
    // A set-up command may be silent for long. That must not end the session, but a host that has gone must.
    ("ChannelTimeout", "none"),
    ("ServerAliveInterval", "10"),
    ("ServerAliveCountMax", "3"),
];

/// An older ssh refuses these, so each is given only to an ssh that lists it.
///
/// `IgnoreUnknown` is no help: ours would replace the user's, on which their configuration may depend.
const NEWER_OPTIONS: [&str; 7] = [
    "AddKeysToAgent",
    "ChannelTimeout",
    "ForkAfterAuthentication",
    "RemoteCommand",
    "SessionType",
    "StdinNull",
    "UpdateHostKeys",
];

/// What holds for a connection, and for those to its jump hosts.
#[derive(Clone, Copy)]
pub struct Options {
    pub caller: Caller,
    pub shares_connection: bool,
}

impl Options {
    /// The flags that overrule `configuration`.
    pub fn overruling(self, configuration: &Configuration) -> Vec<String> {
        let mut settings = FOR_EVERYONE.to_vec();
        if self.caller == Caller::Program {
            settings.extend(FOR_PROGRAMS);
        }
        settings.retain(|(name, _)| !NEWER_OPTIONS.contains(name) || configuration.get(name).is_some());
        let mut flags: Vec<_> = settings.iter().map(|(name, value)| format!("-o{name}={value}")).collect();

        if !self.shares_connection {
            // A login that ours went through could not end before ours did.
            flags.push("-oControlPath=none".into());
        } else if let Some(path) = configuration.get("ControlPath") {
            // It is spelled out because its `%C` depends on `ProxyJump`, which we replace.
            flags.push(format!("-S{path}"));
        }
        flags
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_older_ssh_is_given_no_option_that_it_does_not_list() {
        let options = Options { caller: Caller::Program, shares_connection: false };
        let flags = |listing| options.overruling(&Configuration::parse(listing)).join(" ");

        let older = flags("user me\nremotecommand tmux attach\n");
        assert!(older.contains("-oBatchMode=yes") && older.contains("-oRemoteCommand=none"), "{older}");
        for unknown in ["SessionType", "StdinNull", "ForkAfterAuthentication", "ChannelTimeout", "IgnoreUnknown"] {
            assert!(!older.contains(unknown), "{older}");
        }
        assert!(flags("channeltimeout session=5m\n").contains("-oChannelTimeout=none"));
    }
}
