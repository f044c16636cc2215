//! Reads one line of JSON as a stream. A JSON library would hold a 50 MB string whole.

use std::io::{self, BufRead};
use std::ops::Deref;

use pictl_protocol::json;

use super::Reader;

/// What was said is passed on in pieces of about this size.
const PIECE_BYTES: usize = 32 * 1024;
/// No wanted value lies deeper.
const DEPTH: usize = 6;
const WORD_BYTES: usize = 47;
/// No path is longer.
const MAX_STRING_BYTES: usize = 4096;

/// The start of a text that is only to be compared.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    bytes: [u8; WORD_BYTES],
    length: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    Whole,
    /// A line is left as soon as it is plain that nothing is said in it.
    Hurried,
}

pub struct Json<'a, 'source> {
    input: &'a mut Reader<'source>,
    on_said: &'a mut dyn FnMut(&str),
    pace: Pace,
    keys: Word,
    /// For each level of nesting, how much of `keys` leads to it, and whether it is an object.
    levels: [(u8, bool); DEPTH],
    depth: usize,
    expects_key: bool,
    is_at_string: bool,
    has_said: bool,
    is_left: bool,
    /// The line's outermost value has been closed.
    pub(super) is_whole: bool,
}

impl<'a, 'source> Json<'a, 'source> {
    pub(super) fn new(input: &'a mut Reader<'source>, pace: Pace, on_said: &'a mut dyn FnMut(&str)) -> Self {
        Self {
            input,
            on_said,
            pace,
            keys: Word::EMPTY,
            levels: [(0, false); DEPTH],
            depth: 0,
            expects_key: false,
            is_at_string: false,
            has_said: false,
            is_left: false,
            is_whole: false,
        }
    }

    /// Goes to the next string or `true`, and returns the keys that lead to it, such as `.message.content[].text`.
    pub fn next_value(&mut self) -> io::Result<Option<Word>> {
        if self.is_left {
            return Ok(None);
        }
        self.take_string(|_| ())?;
        while let Some(byte) = self.input.next_in_line()? {
            match (byte, self.levels.get(self.depth.wrapping_sub(1)).copied()) {
                (b'{' | b'[', _) => {
                    self.expects_key = byte == b'{';
                    if let Some(level) = self.levels.get_mut(self.depth) {
                        *level = (self.keys.length, self.expects_key);
                        self.keys.push(if self.expects_key { b"" } else { b"[]" });
                    }
                    self.depth += 1;
                    self.is_whole = false;
                }
                (b'}' | b']', level) => {
                    self.keys.length = level.map_or(self.keys.length, |(length, _)| length);
                    self.is_whole = self.depth == 1;
                    self.depth = self.depth.saturating_sub(1);
                }
                (b',', level) => self.expects_key = level.is_some_and(|(_, is_object)| is_object),
                (b':', _) => self.expects_key = false,
                (b'"', None) => string(self.input, |_| ())?,
                (b'"', Some((length, _))) if self.expects_key => {
                    self.keys.length = length;
                    self.keys.push(b".");
                    string(self.input, |bytes| self.keys.push(bytes))?;
                }
                (b'"' | b't', Some(_)) => {
                    self.is_at_string = byte == b'"';
                    return Ok(Some(self.keys));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// Tells that nothing is said in this line.
    pub fn hurry(&mut self) {
        self.is_left = self.pace == Pace::Hurried;
    }

    pub fn word(&mut self) -> io::Result<Word> {
        let mut word = Word::EMPTY;
        self.take_string(|bytes| word.push(bytes))?;
        Ok(word)
    }

    /// `None` if it is too long for a path.
    pub fn short_string(&mut self) -> io::Result<Option<String>> {
        let mut raw = vec![b'"'];
        self.take_string(|bytes| raw.extend(bytes.iter().take(MAX_STRING_BYTES - raw.len())))?;
        raw.push(b'"');
        Ok(json::parse(&raw).ok().filter(|_| raw.len() <= MAX_STRING_BYTES))
    }

    /// Passes the value on as something that was said.
    pub fn say(&mut self) -> io::Result<()> {
        self.say_unwrapped(|_| None)
    }

    /// The same. `unwrap` sees the value's start, and may return what is to be passed on in place of the whole.
    pub fn say_unwrapped(&mut self, unwrap: fn(&str) -> Option<String>) -> io::Result<()> {
        if !std::mem::take(&mut self.is_at_string) {
            return Ok(());
        }
        if std::mem::replace(&mut self.has_said, true) {
            (self.on_said)("\n");
        }
        let mut is_replaced = None;
        text(self.input, |piece| {
            let replace = || unwrap(piece).map(|inside| (self.on_said)(&inside)).is_some();
            if !*is_replaced.get_or_insert_with(replace) {
                (self.on_said)(piece);
            }
        })
    }

    fn take_string(&mut self, take: impl FnMut(&[u8])) -> io::Result<()> {
        if std::mem::take(&mut self.is_at_string) { string(self.input, take) } else { Ok(()) }
    }
}

impl Word {
    const EMPTY: Self = Self { bytes: [0; WORD_BYTES], length: 0 };

    fn push(&mut self, bytes: &[u8]) {
        let room = &mut self.bytes[self.length.into()..];
        let fitting = bytes.len().min(room.len());
        room[..fitting].copy_from_slice(&bytes[..fitting]);
        self.length += fitting as u8;
    }
}

impl Deref for Word {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

/// Reads to the closing quote, and passes on the bytes before it: plain runs, and each escape whole.
fn string(input: &mut Reader, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    loop {
        let buffer = input.fill_buf()?;
        let plain = memchr::memchr3(b'"', b'\\', b'\n', buffer).unwrap_or(buffer.len());
        if plain > 0 {
            take(&buffer[..plain]);
            input.consume(plain);
        } else if input.next_in_line()? == Some(b'\\') {
            // An escape is two bytes long, or six for `\uXXXX`.
            let mut escape = [b'\\'; 6];
            let mut length = 1;
            while length < if escape[1] == b'u' { 6 } else { 2 } {
                let Some(byte) = input.next_in_line()? else { return Ok(()) };
                escape[length] = byte;
                length += 1;
            }
            take(&escape[..length]);
        } else {
            return Ok(());
        }
    }
}

/// Decodes a string of any length, and passes it on in pieces.
fn text(input: &mut Reader, mut on_said: impl FnMut(&str)) -> io::Result<()> {
    let mut decode = |raw: &[u8]| {
        let quoted = format!("\"{}\"", String::from_utf8_lossy(raw));
        on_said(&json::parse::<String>(quoted.as_bytes()).unwrap_or_default());
    };
    let mut raw = Vec::new();
    string(input, |mut bytes| {
        // A piece never ends inside a character, or between the halves of a surrogate pair.
        let is_low_half = matches!(bytes, [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F', ..]);
        let boundary = bytes.iter().position(|byte| byte & 0xc0 != 0x80).filter(|_| !is_low_half);
        // Text that is not UTF-8 may have no boundary, and must not be held without limit.
        let boundary = boundary.or((raw.len() > 2 * PIECE_BYTES).then_some(0));
        if raw.len() > PIECE_BYTES
            && let Some(at) = boundary
        {
            raw.extend(&bytes[..at]);
            decode(&raw);
            raw.clear();
            bytes = &bytes[at..];
        }
        raw.extend(bytes);
    })?;
    decode(&raw);
    Ok(())
}
