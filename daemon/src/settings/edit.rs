//! Changing one setting in a file that a person wrote.

use std::fmt::Display;
use std::path::Path;

use pictl_protocol::config::{self, Config};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;
use toml_edit::{DocumentMut, Item, Value};

use crate::store;

/// Blocks until the change is on the disk.
#[expect(clippy::disallowed_methods, reason = "its caller makes it through the disk")]
pub fn write_number(path: &Path, table: &str, key: &str, number: i64) -> Result<(), Error> {
    let text = config::read_text(path).map_err(refusal)?;
    let edited = with_number(path, &text, table, key, number)?;
    // The file may be a link into a repository of dotfiles, and the link has to stay.
    let target = if path.is_symlink() { path.canonicalize().map_err(refusal)? } else { path.into() };
    Ok(store::replace(&target, edited.as_bytes())?)
}

/// The text with `table.key` set. A text that has a mistake is refused, and so is never written over.
pub fn with_number(path: &Path, text: &str, table: &str, key: &str, number: i64) -> Result<String, Error> {
    Config::parse(path, text).map_err(refusal)?;
    let mut document: DocumentMut = text.parse().map_err(refusal)?;
    let settings = document.entry(table).or_insert(toml_edit::table()).as_table_like_mut();
    let settings = settings.ok_or_else(|| refusal(format!("{}: {table} is not a table", path.display())))?;

    let mut value = Value::from(number);
    match settings.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            // The comment at the end of the line belongs to the value.
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => {
            settings.insert(key, value.into());
        }
    }
    Ok(document.to_string())
}

fn refusal(cause: impl Display) -> Error {
    Error::new(ErrorKind::Storage, sanitize(&cause.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_page(text: &str) -> Result<String, Error> {
        with_number("config.toml".as_ref(), text, "sessions", "page", 10)
    }

    #[test]
    fn the_comments_and_the_form_of_the_table_stay() {
        for text in ["[sessions]\n# above\npage = 5 # beside\n", "sessions.page = 5\n", "sessions = { page = 5 }\n"] {
            assert_eq!(with_page(text).unwrap(), text.replace('5', "10"));
        }
    }

    #[test]
    fn a_file_with_a_mistake_is_refused() {
        for text in ["sessions = []", "sessions = 1", "[[sessions]]", "[sessions", "oops = 1"] {
            assert!(with_page(text).unwrap_err().message.starts_with("config.toml, line 1: "), "{text}");
        }
    }
}
