use std::io;

use rustix::io::Errno;

/// Whether a call failed for lack of descriptors or memory. That says nothing about the file, and it passes.
pub fn is_shortage(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE | Errno::NOMEM))
}
