//! How a line of code takes up columns. Whatever a terminal would obey or hide is spelt out.

use std::borrow::Cow;
use std::ops::Range;

use pictl_protocol::text::sanitize;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

const TAB: &str = "    ";

pub struct Glyph<'a> {
    /// Its first byte.
    pub at: usize,
    pub shown: Cow<'a, str>,
    /// It stands for a character that cannot be seen.
    pub is_sign: bool,
}

pub fn of(text: &str) -> impl Iterator<Item = Glyph<'_>> {
    let mut column = 0;
    text.grapheme_indices(true).map(move |(at, grapheme)| {
        let is_sign = grapheme != "\t" && (sanitize(grapheme) != grapheme || grapheme.width() == 0);
        let shown = match grapheme {
            "\t" => TAB[column % TAB.len()..].into(),
            _ if is_sign => grapheme.chars().take(2).map(sign).collect::<String>().into(),
            _ => Cow::from(grapheme),
        };
        column += shown.width();
        Glyph { at, shown, is_sign }
    })
}

fn sign(character: char) -> String {
    match u8::try_from(character) {
        Ok(byte) if byte.is_ascii_control() => format!("^{}", char::from(byte ^ 0x40)),
        _ => format!("<U+{:04X}>", u32::from(character)),
    }
}

/// No fewer than the columns that `text` takes.
pub fn most_columns(text: &str) -> usize {
    if text.bytes().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(&byte)) {
        text.len()
    } else if text.is_ascii() {
        text.bytes().map(|byte| if byte.is_ascii_control() { TAB.len() } else { 1 }).sum()
    } else {
        of(text).map(|glyph| glyph.shown.width()).sum()
    }
}

/// The parts of `text` that each fit in `width`. One ends after a space, if there is one near its end.
pub fn split(text: &str, width: usize) -> Vec<Range<usize>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    loop {
        let rest = &text[start..];
        let length = fitting(rest, width.max(1));
        if length == rest.len() {
            parts.push(start..text.len());
            return parts;
        }
        let length = rest[..length].rfind(' ').filter(|at| *at > length * 2 / 3).map_or(length, |at| at + 1);
        parts.push(start..start + length);
        start += length;
    }
}

/// The bytes that fit, and at least one glyph.
fn fitting(text: &str, width: usize) -> usize {
    if text.bytes().take(width + 1).all(|byte| (b' '..=b'~').contains(&byte)) {
        return width.min(text.len());
    }
    let mut used = 0;
    let overflows = |glyph: &Glyph| {
        used += glyph.shown.width();
        used > width && glyph.at > 0
    };
    of(text).find(overflows).map_or(text.len(), |glyph| glyph.at)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> String {
        of(text).map(|glyph| glyph.shown).collect()
    }

    #[test]
    fn what_cannot_be_seen_is_spelt_out() {
        assert_eq!(shown("a\tb\x1b[2J\u{202e}x\u{200b}\u{9b}é日\r"), "a   b^[[2J<U+202E>x<U+200B><U+009B>é日^M");
    }

    #[test]
    fn a_long_line_loses_nothing_and_each_part_fits() {
        for text in ["日本語のテキスト".repeat(9), "\tif a { b }\x07 ".repeat(9), "x".repeat(100), String::new()]
        {
            assert!(most_columns(&text) >= shown(&text).width());
            for width in [4, 11, 40] {
                let parts: Vec<_> = split(&text, width).into_iter().map(|part| &text[part]).collect();
                assert_eq!(parts.concat(), text);
                assert!(parts.iter().all(|part| shown(part).width() <= width), "{parts:?}");
            }
        }
    }
}
