//! Reading a small file whole, and saying what to do when a file cannot be read or written.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rustix::fs::OFlags;
use rustix::io::Errno;

/// The content of a regular file, or `None` if nothing has that name.
///
/// A link that leads nowhere is an error, because its file may only be out of reach for now.
pub fn read(path: &Path, max_mib: u64) -> io::Result<Option<Vec<u8>>> {
    // A pipe of that name must not block.
    let file = match File::options().read(true).custom_flags(OFlags::NONBLOCK.bits().cast_signed()).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => return Ok(None),
        opened => opened?,
    };
    let found = file.metadata()?;
    let max_bytes = max_mib * 1024 * 1024;
    if !found.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    if found.len() > max_bytes {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("over the limit of {max_mib} MiB")));
    }
    let mut content = Vec::with_capacity(found.len() as usize);
    file.take(max_bytes).read_to_end(&mut content)?;
    Ok(Some(content))
}

/// Whether a call failed for lack of descriptors or memory. That says nothing about the file, and it passes.
pub fn is_shortage(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE | Errno::NOMEM))
}

/// What the user can do about `error`.
pub fn advice(error: &io::Error) -> &'static str {
    match error.kind() {
        _ if is_disk_full(error) => "free some space on its disk",
        _ if is_shortage(error) => "close some programs, or try again later",
        io::ErrorKind::PermissionDenied => "check its owner and permissions, and those of its folder",
        io::ErrorKind::ReadOnlyFilesystem => "make its disk writable",
        _ => "repair it or move it away",
    }
}

/// Whether a write failed for lack of space.
pub fn is_disk_full(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}
