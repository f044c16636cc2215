//! Nobody but the user reaches the daemon.

use std::fs;

use crate::support::*;

#[test]
#[ignore = "needs root, to be another user"]
fn another_user_is_refused_even_when_the_modes_are_loosened_and_so_is_their_home() {
    use std::os::unix::fs::{PermissionsExt, chown};
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65534;
    let sandbox = Sandbox::bare();
    let mut daemon = sandbox.start_daemon();
    for path in sandbox.socket_path().ancestors().take_while(|path| path.starts_with(sandbox.path(""))) {
        fs::set_permissions(path, fs::Permissions::from_mode(if path.is_dir() { 0o755 } else { 0o777 })).unwrap();
    }
    let ask = r#"use IO::Socket::UNIX; $SIG{PIPE} = "IGNORE"; my $s = IO::Socket::UNIX->new(Peer => $ARGV[0]) or die $!;
        print $s qq({"jsonrpc":"2.0","id":1,"method":"hello"}\n); print scalar <$s>"#;
    let ask_as = |uid| {
        sandbox
            .run(sandbox.command("perl").args(["-e", ask]).arg(sandbox.socket_path()).current_dir("/").uid(uid))
            .success()
    };

    assert!(ask_as(0).stdout.contains("protocol"));
    assert_eq!(ask_as(NOBODY).stdout, "");
    signal(daemon.pid(), Signal::TERM);
    assert!(daemon.finish().stderr.contains("refused a client"));

    chown(sandbox.pictl_home(), Some(NOBODY), None).unwrap();
    for program in ["pictl", "pid"] {
        assert!(sandbox.run(&mut sandbox.command(program)).stderr.contains("belongs to another user"));
    }
}
