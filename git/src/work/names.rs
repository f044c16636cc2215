//! A file's name may be any bytes. As text, an odd one is in double quotes, with git's escapes.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use pictl_protocol::text::sanitize;

/// The name as it is shown and sent.
pub fn written(name: &[u8]) -> String {
    match str::from_utf8(name) {
        Ok(plain) if !plain.starts_with('"') && sanitize(plain) == plain => plain.into(),
        _ => quoted(name),
    }
}

/// The file that a [`written`] name stands for.
pub fn path(written: &str) -> PathBuf {
    OsString::from_vec(bytes(written)).into()
}

/// An entry of `paths` that means only this file, even if its [`written`] name looks like a pattern.
pub fn exactly(written: &str) -> String {
    quoted(&bytes(written))
}

/// The order of every list of files. A folder's own files stay together, before its folders.
pub fn order(path: &Path) -> (Option<&Path>, Option<&OsStr>) {
    (path.parent(), path.file_name())
}

/// Puts files that have [`written`] names in that order.
pub fn sort<T>(files: &mut [T], name: impl Fn(&T) -> &str) {
    files.sort_by_cached_key(|file| {
        let path = path(name(file));
        let (folder, name) = order(&path);
        (folder.map(PathBuf::from), name.map(OsString::from))
    });
}

pub(super) fn pathspec(entry: &str) -> OsString {
    unquoted(entry).map_or(entry.into(), |name| OsString::from_vec([b":(literal)", &name[..]].concat()))
}

pub(super) fn bytes(written: &str) -> Vec<u8> {
    unquoted(written).unwrap_or(written.into())
}

fn quoted(name: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b'"' | b'\\' | b'\n' | b'\t' => byte.escape_ascii().to_string(),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", name.iter().map(escape).collect::<String>())
}

fn unquoted(text: &str) -> Option<Vec<u8>> {
    let mut rest = text.strip_prefix('"')?.strip_suffix('"')?.as_bytes();
    let mut name = Vec::new();
    loop {
        let (byte, length) = match *rest {
            [] => return Some(name),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte @ (b'"' | b'\\'), ..] => (byte, 2),
            [b'\\', ..] => (u8::from_str_radix(str::from_utf8(rest.get(1..4)?).ok()?, 8).ok()?, 4),
            [byte, ..] => (byte, 1),
        };
        name.push(byte);
        rest = &rest[length..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_comes_back_from_its_text() {
        assert_eq!(written("日本 a\\b*.txt".as_bytes()), "日本 a\\b*.txt");
        assert_eq!(written(b"caf\xe9\n\x1b"), r#""caf\351\n\033""#);
        for name in [&b"caf\xe9\n\t\\"[..], b"\"quoted\"", b"a\\351", b"[id]*"] {
            assert_eq!(bytes(&written(name)), name);
            assert_eq!(pathspec(&exactly(&written(name))).into_vec(), [b":(literal)", name].concat());
        }
    }
}
