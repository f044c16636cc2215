//! Which process listens on a TCP port.

use pictl_protocol::ids::Pid;

/// Those of `suspects` that listen on `port` of the IPv4 loopback address.
#[cfg(target_os = "linux")]
pub fn listeners_among(suspects: &[Pid], port: u16) -> std::io::Result<Vec<Pid>> {
    use std::io::{BufRead, BufReader};
    const LISTENING: &str = "0A";

    // The kernel prints the address's bytes as a number of this machine's.
    let address = format!("{:08X}:{port:04X}", u32::from_ne_bytes(std::net::Ipv4Addr::LOCALHOST.octets()));
    let mut sockets = Vec::new();
    for line in BufReader::new(std::fs::File::open("/proc/net/tcp")?).lines() {
        if let [_, local, _, LISTENING, _, _, _, _, _, inode, ..] = line?.split_whitespace().collect::<Vec<_>>()[..]
            && local == address
        {
            sockets.push(std::path::PathBuf::from(format!("socket:[{inode}]")));
        }
    }
    let listens = |pid: &Pid| crate::process::open_files(*pid).iter().any(|file| sockets.contains(file));
    Ok(suspects.iter().copied().filter(listens).collect())
}

/// Those of `suspects` that listen on `port` of the IPv4 loopback address. Every Mac has `lsof`.
#[cfg(not(target_os = "linux"))]
pub fn listeners_among(suspects: &[Pid], port: u16) -> std::io::Result<Vec<Pid>> {
    use crate::subprocess::{self, Failure};

    let pids = Vec::from_iter(suspects.iter().map(Pid::to_string)).join(",");
    let mut lsof = std::process::Command::new("/usr/sbin/lsof");
    // With `-b` it makes no call that a dead mount could block.
    lsof.args(["-bwnPta", "-sTCP:LISTEN", &format!("-i4TCP@127.0.0.1:{port}"), "-p", &pids]);
    match subprocess::run(&mut lsof, &[], std::time::Duration::from_secs(10)) {
        Ok(printed) => Ok(printed.lines().filter_map(|line| line.parse().ok()).collect()),
        // It fails when it has found nothing.
        Err(Failure::Exit { .. }) => Ok(Vec::new()),
        Err(failure) => Err(std::io::Error::other(failure)),
    }
}

#[cfg(all(test, not(feature = "portable-processes")))]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn only_the_process_that_listens_is_found_and_only_while_it_does() {
        let suspects = [std::os::unix::process::parent_id(), std::process::id()];
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let connected = TcpStream::connect(address).unwrap();
        assert_eq!(listeners_among(&suspects, address.port()).unwrap(), suspects[1..]);
        assert!(listeners_among(&suspects, connected.local_addr().unwrap().port()).unwrap().is_empty());
        drop(listener);
        assert!(listeners_among(&suspects, address.port()).unwrap().is_empty());
    }
}
