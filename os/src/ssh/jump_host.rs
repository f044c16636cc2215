//! Giving our options to the ssh that reaches a jump host too.
//!
//! ssh passes none of them on to it. It would ask questions, and become the shared connection to that host.

use pictl_protocol::text::shell_line;

use super::configuration::Configuration;
use super::options::Options;
use crate::subprocess::Failure;

/// Each is quoted within the next, so the line grows fast. Any further jump hosts are left to ssh.
const MAX_JUMP_HOSTS: usize = 4;

/// The last jump host before a destination.
#[derive(Debug, PartialEq, Eq)]
struct JumpHost {
    /// `[USER@]HOST`.
    address: String,
    port: Option<String>,
    /// The jump hosts before it, as `-J` takes them.
    earlier: Option<String>,
}

/// The flags that replace the way to `address`, if that leads through another ssh.
pub fn proxy_options(address: &str, configuration: &Configuration, options: Options) -> Result<Vec<String>, Failure> {
    replace_proxy(address, configuration, options, MAX_JUMP_HOSTS)
}

fn replace_proxy(
    address: &str,
    configuration: &Configuration,
    options: Options,
    hosts_left: usize,
) -> Result<Vec<String>, Failure> {
    if let Some(jumps) = configuration.get("ProxyJump") {
        let jump_host = JumpHost::parse(&expand_tokens(jumps, address, configuration));
        let command = jump_host.proxy_command(options, hosts_left - 1)?;
        return Ok(vec!["-oProxyUseFdpass=no".into(), format!("-oProxyCommand={command}")]);
    }
    // This is the older way to name a jump host.
    let Some(rest) = configuration.get("ProxyCommand").and_then(|command| command.strip_prefix("ssh ")) else {
        return Ok(Vec::new());
    };
    let flags = shell_line(&options.overruling(&Configuration::default()));
    Ok(vec![format!("-oProxyCommand=ssh {flags} {rest}")])
}

/// Fills in the tokens that `ProxyJump` may have.
fn expand_tokens(text: &str, address: &str, configuration: &Configuration) -> String {
    let value = |name| configuration.get(name).unwrap_or_default();
    let alias = address.rsplit_once('@').map_or(address, |(_, host)| host);
    let tokens = [("%h", value("Hostname")), ("%n", alias), ("%p", value("Port")), ("%r", value("User"))];
    let expand = |part: &str| tokens.iter().fold(part.to_owned(), |part, (token, value)| part.replace(token, value));
    text.split("%%").map(expand).collect::<Vec<_>>().join("%")
}

impl JumpHost {
    /// `jumps` is as `ssh -G` lists it: `[EARLIER,][USER@]HOST[:PORT]`, with a numeric host in brackets.
    fn parse(jumps: &str) -> Self {
        let (earlier, last) = jumps.rsplit_once(',').map_or((None, jumps), |(earlier, last)| (Some(earlier), last));
        let (address, port) = match last.rsplit_once(':') {
            Some((address, port)) if port.parse::<u16>().is_ok() => (address, Some(port)),
            _ => (last, None),
        };
        Self { address: address.replace(['[', ']'], ""), port: port.map(Into::into), earlier: earlier.map(Into::into) }
    }

    /// What ssh would have run, with our options.
    fn proxy_command(&self, options: Options, hosts_left: usize) -> Result<String, Failure> {
        let port: Vec<_> = self.port.iter().map(|port| format!("-p{port}")).collect();
        let earlier: Vec<_> = self.earlier.iter().map(|earlier| format!("-J{earlier}")).collect();
        let configuration = Configuration::read(&[&port[..], &earlier].concat(), &self.address)?;
        let proxy = if hosts_left == 0 || configuration.is_empty() {
            earlier
        } else {
            replace_proxy(&self.address, &configuration, options, hosts_left)?
        };
        // The ssh that runs this command expands its tokens, and only those after `-W` are meant for it.
        let quote = |words: &[String]| shell_line(words).replace('%', "%%");
        let flags = quote(&[options.overruling(&configuration), port, proxy].concat());
        Ok(format!("ssh {flags} -W '[%h]:%p' -- {}", quote(std::slice::from_ref(&self.address))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_jump_host_is_split_off_with_its_port() {
        for (jumps, address, port, earlier) in [
            ("gate", "gate", None, None),
            ("a:1,b,me@[10.0.0.1]:22", "me@10.0.0.1", Some("22"), Some("a:1,b")),
            ("[::1]", "::1", None, None),
        ] {
            let expected =
                JumpHost { address: address.into(), port: port.map(Into::into), earlier: earlier.map(Into::into) };
            assert_eq!(JumpHost::parse(jumps), expected);
        }
    }

    #[test]
    fn tokens_stand_for_the_destination() {
        let configuration = Configuration::parse("user me\nhostname box.example\nport 22\n");
        assert_eq!(expand_tokens("%r@%n-%p.%h%%h", "you@box", &configuration), "me@box-22.box.example%h");
    }
}
