//! Asking for several values at once, and reading them back.
//!
//! A name or a folder may hold tabs and line breaks. So entries and their fields are separated by
//! random marks, which costs the server less than a substitution in each value would.

use std::sync::LazyLock;

/// What stands before each entry, and before each of its fields.
pub static MARKS: LazyLock<(String, String)> = LazyLock::new(|| {
    let random = uuid::Uuid::new_v4().as_fields().0;
    (format!("{random:08x}:"), format!("{random:08x},"))
});

/// The values that one command is to print for each session, pane or client.
pub struct Format<const N: usize> {
    /// Tells its entries from those of other formats in the same answer.
    pub tag: &'static str,
    /// tmux's names, such as `pane_id`.
    pub fields: [&'static str; N],
}

/// What one call printed, split into entries.
pub struct Answer<'a> {
    /// The first part of each is its format's tag.
    entries: Vec<Vec<&'a str>>,
}

impl<const N: usize> Format<N> {
    /// The argument of `-F`.
    pub fn text(&self) -> String {
        self.entry(self.fields.map(|field| format!("#{{{field}}}")))
    }

    /// An entry as tmux prints it, without its line feed.
    pub fn entry(&self, values: [impl AsRef<str>; N]) -> String {
        let (entry_mark, field_mark) = &*MARKS;
        let fields: String = values.iter().flat_map(|value| [field_mark, value.as_ref()]).collect();
        format!("{entry_mark}{}{fields}", self.tag)
    }
}

impl<'a> Answer<'a> {
    /// `None` unless `output` is whole entries and nothing else.
    pub fn parse(output: &'a str) -> Option<Self> {
        let (entry_mark, field_mark) = &*MARKS;
        let mut parts = output.split(entry_mark.as_str());
        parts.next().filter(|before_any| before_any.is_empty())?;
        let split = |entry: &'a str| Some(entry.strip_suffix('\n')?.split(field_mark.as_str()).collect());
        Some(Self { entries: parts.map(split).collect::<Option<_>>()? })
    }

    /// The values of each entry in `format`. `None` if one has too few or too many.
    pub fn entries<const N: usize>(&self, format: &Format<N>) -> Option<Vec<[&'a str; N]>> {
        let tagged = self.entries.iter().filter(|entry| entry[0] == format.tag);
        tagged.map(|entry| entry[1..].try_into().ok()).collect()
    }
}
