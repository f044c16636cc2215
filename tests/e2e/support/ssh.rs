//! A real sshd on loopback, which lets one sandbox into another.

use std::fs;
use std::net::{TcpListener, TcpStream};

use super::process::quote;
use super::sandbox::tools;
use super::{Process, Sandbox, eventually};

/// The way from one sandbox into another, for as long as it lives.
pub struct Sshd {
    pub process: Process,
    pub port: u16,
}

impl Sshd {
    /// `near` then knows `far` as the host `name`.
    pub fn start(near: &Sandbox, name: &str, far: &Sandbox) -> Self {
        let [host_key, user_key] = ["host", "user"].map(|name| far.path(format!("{name}-key")));
        for key in [&host_key, &user_key] {
            far.run(far.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(key)).success();
        }
        // sshd would give a session the account's real home, and a shell that reads it.
        let environment = far.command("");
        let variables =
            environment.get_envs().map(|(name, value)| format!("{}={}", name.display(), quote(value.unwrap())));
        let session = far.script(
            "session",
            &format!("exec env -i {} sh -c \"$SSH_ORIGINAL_COMMAND\"", variables.collect::<Vec<_>>().join(" ")),
        );
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let host_key = host_key.display();
        let user_key = user_key.display();
        let session = session.display();
        let home = far.path("home");
        let server = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {host_key}\nAuthorizedKeysFile {user_key}.pub\nPidFile none\nStrictModes no\n\
             PasswordAuthentication no\nPermitUserRC no\nForceCommand {session}\nSetEnv HOME={}\n",
            home.display()
        );
        far.write("sshd.conf", server);

        let known = near.write(
            "known_hosts",
            format!("[127.0.0.1]:{port} {}", fs::read_to_string(format!("{host_key}.pub")).unwrap()),
        );
        let client = format!(
            "Host {name}\nHostName 127.0.0.1\nPort {port}\nIdentityFile {user_key}\nUserKnownHostsFile {}\n",
            known.display()
        );
        // ssh finds its configuration by the account, not by $HOME.
        near.script(
            "bin/ssh",
            &format!("exec {} -F {} \"$@\"", quote(tools().join("ssh")), quote(near.write("ssh.conf", client))),
        );
        let process = Self::listen(far, port);
        near.write(near.pictl_home().join("config.toml"), format!("[hosts.{name}]\n"));
        Self { process, port }
    }

    /// Starts the server again, after its process was dropped.
    pub fn listen(far: &Sandbox, port: u16) -> Process {
        // Debian's sshd wants this folder when it is root.
        let _ = fs::create_dir("/run/sshd");
        let sshd = tools().join("sshd").canonicalize().unwrap();
        let process = far.spawn(far.command(sshd).args(["-D", "-e", "-f"]).arg(far.path("sshd.conf")));
        eventually("sshd", || TcpStream::connect(("127.0.0.1", port)));
        process
    }
}
