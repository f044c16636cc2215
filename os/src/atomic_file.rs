//! Replacing a file so that a reader, a crash or a power cut finds all of the new content or all of the old.

use std::fs::{DirBuilder, File};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

/// A draft's name is this mark and some random characters. The daemon's begin with it, and the others end with it.
const DRAFT_MARK: &str = ".tmp";
const RANDOM_CHARS: usize = 6;

/// Whose file it is, which decides its mode and who may delete a draft that was left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// Only the user can read the file. The next daemon deletes a draft at once.
    Daemon,
    /// Only the user can read the file. A daemon that starts meanwhile leaves the draft alone.
    Command,
    /// The file is among the user's settings. A link to it stays a link, and it keeps its mode.
    User,
}

impl Owner {
    /// The owner that a draft's name tells of. `None` if the name is no draft's.
    pub fn of_draft(name: &str) -> Option<Self> {
        let is_daemons = name.strip_prefix(DRAFT_MARK).is_some_and(|rest| rest.len() == RANDOM_CHARS);
        if is_daemons { Some(Self::Daemon) } else { name.ends_with(DRAFT_MARK).then_some(Self::Command) }
    }
}

/// Makes the file's folder if need be, and returns once both are on the disk.
pub fn write(path: &Path, mut content: impl Read, owner: Owner) -> io::Result<()> {
    let is_users = owner == Owner::User;
    let path = is_users.then(|| path.canonicalize().ok()).flatten().unwrap_or(path.into());
    // A masked unit is a link to `/dev/null`, which root could replace.
    if is_users && path.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::other(format!("{} is not a plain file; remove it, or the link to it", path.display())));
    }
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let allowed = if is_users { 0o777 } else { 0o700 };
    make_folder(folder, allowed)?;
    // The folder is opened first, so that a lack of descriptors cannot fail a write that has taken effect.
    let open_folder = File::open(folder)?;
    // The library's own way to create the draft would hide the error's number, by which a shortage is known.
    let create = |draft: &Path| File::options().write(true).create_new(true).mode(allowed & 0o666).open(draft);
    let suffix = if owner == Owner::Daemon { "" } else { DRAFT_MARK };
    let mut draft =
        tempfile::Builder::new().prefix(DRAFT_MARK).rand_bytes(RANDOM_CHARS).suffix(suffix).make_in(folder, create)?;
    if is_users && let Ok(old) = path.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    io::copy(&mut content, draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    open_folder.sync_all()
}

/// A new folder's own name has to reach the disk too.
fn make_folder(folder: &Path, mode: u32) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let parent = folder.parent().ok_or(io::ErrorKind::InvalidInput)?;
    make_folder(parent, mode)?;
    DirBuilder::new().recursive(true).mode(mode).create(folder)?;
    File::open(parent)?.sync_all()
}

#[cfg(test)]
mod tests {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    use super::*;

    #[test]
    fn what_a_link_leads_to_is_replaced_only_if_it_is_a_plain_file() {
        let folder = tempfile::tempdir().unwrap();
        let [socket, link] = ["socket", "link"].map(|name| folder.path().join(name));
        let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
        symlink(&socket, &link).unwrap();

        let refusal = write(&link, &b"new"[..], Owner::User).unwrap_err();

        assert!(refusal.to_string().contains("not a plain file") && !socket.is_file(), "{refusal}");
    }

    #[test]
    fn a_users_file_keeps_its_link_and_its_mode() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();

        write(&link, &b"new"[..], Owner::User).unwrap();

        assert!(link.is_symlink());
        assert_eq!((fs::read(&file).unwrap(), file.metadata().unwrap().mode() & 0o777), (b"new".into(), 0o640));
    }

    /// Names the draft that is in the folder while the content is read.
    struct Onlooker<'a>(&'a Path, Option<String>);

    impl Read for Onlooker<'_> {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            self.1 = self.0.read_dir()?.next().unwrap()?.file_name().into_string().ok();
            Ok(0)
        }
    }

    #[test]
    fn a_private_file_is_the_users_alone_and_its_draft_tells_its_owner() {
        for owner in [Owner::Daemon, Owner::Command] {
            let top = tempfile::tempdir().unwrap();
            let (folder, file) = (top.path().join("new"), top.path().join("new/file"));
            let mut onlooker = Onlooker(&folder, None);

            write(&file, &mut onlooker, owner).unwrap();

            assert!(Owner::of_draft(&onlooker.1.unwrap()) == Some(owner));
            assert_eq!([&folder, &file].map(|path| path.metadata().unwrap().mode() & 0o777), [0o700, 0o600]);
        }
    }
}
