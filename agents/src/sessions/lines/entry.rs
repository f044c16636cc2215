//! What a line can be, in any agent's format.

use std::io::{self, BufRead};

use super::{Json, Pace, Reader, Word};

/// How one agent writes its lines.
#[derive(Clone, Copy)]
pub struct Format {
    /// Passes on what is said in the line. That counts only if the line's role turns out to be a speaker's.
    pub read_line: fn(&mut Json) -> io::Result<SessionLine>,
    /// Bytes of which a session usually has one near its start. One that has none is looked at more closely.
    pub marks: &'static [&'static str],
}

/// What is known of a line besides its text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SessionLine {
    pub role: Role,
    pub has_image: bool,
    /// The model reached its output limit in this message.
    pub is_cut_off: bool,
    /// The line is a `!command` that the user ran.
    pub is_users_command: bool,
    /// False for a line that was cut off, or is not JSON.
    pub whole: bool,
    pub id: Option<Word>,
    /// The entry that it follows. In a session with branches, that need not be the line before it.
    pub parent: Option<Word>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
    /// A name that was given.
    Name,
    /// A generated label.
    Label,
    /// What was typed to make the next prompt.
    Request,
    /// The agent's own copy of something that was said.
    Echo,
    #[default]
    Other,
}

impl Format {
    /// Reads to the end of the line, and gives `on_said` the text of a message. `None` at the end of the source.
    pub fn read(
        self,
        input: &mut Reader,
        pace: Pace,
        on_said: &mut dyn FnMut(&str),
    ) -> io::Result<Option<SessionLine>> {
        if input.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let mut json = Json::new(input, pace, on_said);
        let line = (self.read_line)(&mut json)?;
        let whole = json.is_whole;
        input.skip_line()?;
        Ok(Some(SessionLine { whole, ..line }))
    }
}
