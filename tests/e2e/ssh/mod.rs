//! The user's ssh configuration, and their shell on the other machine. ssh and sshd are real.

mod configuration;
mod failures;
mod jumps;
mod shells;

use std::fs;
use std::process::Command;

use crate::support::*;

const CONFIG: &str = "home/.pi/pictl/config.toml";

/// `near` knows `far` as `box`, where one Pi waits in a pane with a dialog. No daemon runs yet.
struct Machines {
    near: Sandbox,
    far: Sandbox,
    sshd: Sshd,
    pi: Fake,
    pane: Pane,
}

/// As typed inside the client's server, which the daemon may not know, because it has no Pi.
fn jump_command(near: &Sandbox, id: &str, client: &Client) -> Command {
    let mut command = near.command("pictl");
    command.args(["jump", id, "--client", &client.name]).env("TMUX", client.format("#{socket_path},#{pid},0"));
    command
}

impl Machines {
    fn new() -> Self {
        let near = Sandbox::bare();
        let far = Sandbox::bare();
        let sshd = Sshd::start(&near, "box", &far);
        let pane = far.tmux().window("work");
        let pi = far.fake().in_pane(&pane).state("waiting/dialog").start();
        Self { near, far, sshd, pi, pane }
    }

    fn id(&self) -> String {
        format!("box:{}", self.pi.id)
    }

    fn wait_linked(&self) {
        let beat_and_list = || {
            self.pi.beat();
            self.near.rows()
        };
        let is_listed = |row: &Value| state(row) == "waiting/dialog" && row["tmux"]["pane"] == self.pane.id;
        wait_until("the remote row", beat_and_list, |rows| rows.iter().any(is_listed));
    }

    /// A client of the near tmux, in a shell's window.
    fn client(&self) -> Client {
        self.near.tmux().window("main");
        self.near.tmux().attach("main")
    }

    fn jump(&self, client: &Client) -> Output {
        self.near.run(&mut jump_command(&self.near, &self.id(), client))
    }

    /// Nothing is awaited: a jump that has succeeded has arrived.
    fn assert_jump_arrives(&self, client: &Client) {
        self.jump(client).success();
        let viewed = self.far.tmux().run(["list-clients", "-F", "#{pane_id}"]);
        assert!(viewed.lines().any(|pane| pane == self.pane.id), "{viewed:?}");
    }

    /// The link, a jump and `pictl new --host` each get there. Only pictl there can tell that the folder is missing.
    fn assert_every_ssh_works(&self) -> Client {
        self.wait_linked();
        let client = self.client();
        self.assert_jump_arrives(&client);
        let refusal = self.near.pictl(["new", "--host", "box", "-C", "nowhere"]).stderr;
        assert_eq!(refusal, "pictl: on box: there is no folder nowhere\n");
        client
    }

    fn wait_problem(&self, words: &str) -> String {
        wait_until("the host's problem", || self.near.pictl(["ls"]).stderr, |text| text.contains(words))
    }
}
