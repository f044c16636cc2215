//! One process on macOS, asked of the kernel. sysinfo would list every process for this, and that can fail.

#![allow(unsafe_code, reason = "no safe crate has these calls without needing a C compiler's headers")]

use std::ffi::OsString;
use std::io;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::ptr::null_mut;

use nix::libc::{self, c_int, proc_bsdinfo, proc_taskinfo};
use pictl_protocol::ids::Pid;
use pictl_protocol::record::Record;

use super::{kernel_arguments, program_of};
use crate::process::{HIDDEN_BIRTH, Process, Program};

pub fn find(pid: Pid) -> Option<Process> {
    match bsd_info(pid) {
        Ok(info) => (info.pbi_status != libc::SZOMB).then(|| Process {
            pid,
            parent: info.pbi_ppid,
            birth: info.pbi_start_tvsec,
            suspended: info.pbi_status == libc::SSTOP,
            program: program_of(arguments(pid).first().map_or("", String::as_str).as_ref()),
        }),
        Err(error) if error.raw_os_error() == Some(libc::ESRCH) => None,
        // It is another user's.
        Err(_) => Some(Process { pid, parent: 0, birth: HIDDEN_BIRTH, suspended: false, program: Program::named(b"") }),
    }
}

/// The file itself. The path that it was started by may be a link, which an upgrade points elsewhere.
pub fn executable(pid: Pid) -> Option<PathBuf> {
    let mut path = vec![0_u8; libc::PROC_PIDPATHINFO_MAXSIZE.try_into().ok()?];
    // SAFETY: the buffer has the size that is given.
    let length =
        unsafe { libc::proc_pidpath(pid.try_into().ok()?, path.as_mut_ptr().cast(), path.len().try_into().ok()?) };
    path.truncate(length.try_into().ok()?);
    Some(PathBuf::from(OsString::from_vec(path))).filter(|path| path.is_file())
}

pub fn arguments(pid: Pid) -> Vec<String> {
    let read = || {
        let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.try_into().ok()?];
        let mut size = 0;
        // SAFETY: the name has three parts, and with no buffer only the size is written.
        let sized = unsafe { libc::sysctl(name.as_mut_ptr(), 3, null_mut(), &mut size, null_mut(), 0) };
        let mut block = (sized == 0).then(|| vec![0_u8; size])?;
        // SAFETY: the buffer has the size that is given.
        let filled = unsafe { libc::sysctl(name.as_mut_ptr(), 3, block.as_mut_ptr().cast(), &mut size, null_mut(), 0) };
        block.truncate(size);
        (filled == 0).then_some(block)
    };
    read().map(|block| kernel_arguments::parse(&block)).unwrap_or_default()
}

pub fn foreground_group(pid: Pid) -> Option<Pid> {
    Some(bsd_info(pid).ok()?.e_tpgid).filter(|&group| group != 0)
}

/// A number that changes whenever the process has run: its time on a processor.
pub fn activity(pid: Pid) -> Option<u64> {
    // SAFETY: this is the structure of that flavour.
    let task: proc_taskinfo = unsafe { info(pid, libc::PROC_PIDTASKINFO) }.ok()?;
    Some(task.pti_total_user.wrapping_add(task.pti_total_system))
}

pub fn owner(pid: Pid) -> Option<u32> {
    Some(bsd_info(pid).ok()?.pbi_uid)
}

/// A record with Linux's fields comes from a container or another machine.
pub fn is_of_this_machine(record: &Record) -> bool {
    record.boot_id.is_none() && record.pid_ns.is_none()
}

pub fn bsd_info(pid: Pid) -> io::Result<proc_bsdinfo> {
    // SAFETY: this is the structure of that flavour.
    unsafe { info(pid, libc::PROC_PIDTBSDINFO) }
}

/// # Safety
///
/// `T` must be the structure that the kernel fills for `flavour`.
unsafe fn info<T>(pid: Pid, flavour: c_int) -> io::Result<T> {
    let pid = pid.try_into().map_err(|_| io::Error::from_raw_os_error(libc::ESRCH))?;
    let size = size_of::<T>() as c_int;
    let mut info = MaybeUninit::<T>::uninit();
    // SAFETY: the buffer has the size that is given.
    if unsafe { libc::proc_pidinfo(pid, flavour, 0, info.as_mut_ptr().cast(), size) } != size {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the kernel has filled all of it.
    Ok(unsafe { info.assume_init() })
}
