//! A real sshd on loopback, which lets one sandbox into another.

use std::fs;
use std::net::{TcpListener, TcpStream};

use super::process::quote;
use super::sandbox::tools;
use super::{Process, Sandbox, eventually, wait_until};

/// A script in the far sandbox that each command's shell runs first, as it would a start-up file.
pub const SHELL_START_UP: &str = "home/.ssh-start-up";

/// The way from one sandbox into another, for as long as it lives.
pub struct Sshd {
    pub process: Process,
    pub port: u16,
}

/// A login of the user's own, which is ended when this is dropped.
pub struct Login {
    pub process: Process,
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
        let variables = variables.collect::<Vec<_>>().join(" ");
        let start_up = quote(far.write(SHELL_START_UP, ""));
        let shell = format!(r#"sh -c '. "$0"; eval "$1"' {start_up} "$SSH_ORIGINAL_COMMAND""#);
        let session = far
            .script("session", &format!(r#"exec env -i AGENT="$SSH_AUTH_SOCK" SENT_TERM="$TERM" {variables} {shell}"#));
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
        // Every name leads here, so that a test can use others as jump hosts.
        let client = format!(
            "Host *\nHostName 127.0.0.1\nPort {port}\nIdentityFile {user_key}\nUserKnownHostsFile {}\n",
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
        // As root, Debian's sshd wants the first of these folders, and conda-forge's the second.
        for empty in ["/run/sshd", "/var/empty"] {
            let _ = fs::create_dir(empty);
        }
        let sshd = tools().join("sshd").canonicalize().unwrap();
        let process = far.spawn(far.command(sshd).args(["-D", "-e", "-f"]).arg(far.path("sshd.conf")));
        eventually("sshd", || TcpStream::connect(("127.0.0.1", port)));
        process
    }
}

/// These are for the near sandbox, once [`Sshd::start`] has given it a host.
impl Sandbox {
    /// Puts `lines` at the top of the user's ssh configuration, where they win.
    pub fn configure_ssh(&self, lines: &str) {
        let rest = fs::read_to_string(self.path("ssh.conf")).unwrap();
        self.write("ssh.conf", format!("{lines}\nHost *\n{rest}"));
    }

    /// Has the first ssh to each host become the master, which later ones go through.
    pub fn share_ssh_connections(&self) {
        self.configure_ssh(&format!("ControlMaster auto\nControlPath {}/%n-%C", self.path("run").display()));
    }

    /// Turns sharing on, and holds the master connection to `host`.
    pub fn hold_ssh_master(&self, host: &str) -> Login {
        self.share_ssh_connections();
        let login = self.log_in(host);
        assert_eq!(self.ssh_master(host), Some(login.process.pid()), "another ssh is the master");
        login
    }

    /// The process that holds the shared connection to `host`.
    pub fn ssh_master(&self, host: &str) -> Option<u32> {
        let answer = self.run(self.command("ssh").args(["-O", "check", host])).stderr;
        answer.split_once("pid=")?.1.split_once(')')?.0.parse().ok()
    }

    pub fn log_in(&self, host: &str) -> Login {
        let mut login = Login { process: self.spawn(self.command("ssh").args([host, "exec cat"])) };
        login.assert_works();
        login
    }
}

impl Login {
    /// A line still goes there and back.
    pub fn assert_works(&mut self) {
        let echoes = |text: &str| text.matches("still here").count();
        let before = echoes(&self.process.stdout());
        self.process.write("still here\n");
        wait_until("the login's echo", || self.process.stdout(), |text| echoes(text) > before);
    }

    /// Fails if ssh stays, as a master does while others go through it.
    pub fn log_out(mut self) {
        self.process.close_input();
        self.process.finish().success();
    }
}
