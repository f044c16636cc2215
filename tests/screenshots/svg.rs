//! A captured screen as a picture.

use ansi_to_tui::IntoText;
use ratatui_core::style::{Color, Modifier};
use unicode_width::UnicodeWidthChar;

const CELL: (usize, usize) = (12, 23);
const MARGIN: usize = 20;

/// A terminal's colours: black (its background) to white (its text).
pub struct Palette([u32; 8]);

pub const DARK: Palette = Palette([0x1b1d23, 0xf0717a, 0x98c379, 0xe5c07b, 0x61afef, 0xc678dd, 0x56b6c2, 0xd7dae0]);
pub const LIGHT: Palette = Palette([0xfafafa, 0xd03030, 0x2e8540, 0xa86a00, 0x2060d0, 0xa626a4, 0x0184a0, 0x24292f]);

impl Palette {
    fn rgb(&self, colour: Color) -> Option<u32> {
        use Color::*;
        let named = [Black, Red, Green, Yellow, Blue, Magenta, Cyan, Gray];
        let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
        match colour {
            Rgb(red, green, blue) => Some(u32::from_be_bytes([0, red, green, blue])),
            Indexed(index @ ..16) => Some(self.0[usize::from(index % 8)]),
            Indexed(index @ 232..) => Some(u32::from(8 + 10 * (index - 232)) * 0x01_0101),
            Indexed(index) => {
                self.rgb(Rgb(level((index - 16) / 36), level((index - 16) / 6 % 6), level((index - 16) % 6)))
            }
            _ => named.iter().position(|name| *name == colour).map(|at| self.0[at]),
        }
    }
}

pub fn draw(screen: &str, columns: usize, palette: &Palette) -> String {
    let text = screen.into_text().unwrap();
    let [paper, .., ink] = palette.0;
    let mut backgrounds = String::new();
    let mut letters = String::new();
    for (row, line) in text.lines.iter().enumerate() {
        let mut x = MARGIN;
        let y = MARGIN + row * CELL.1;
        for (letter, style) in
            line.spans.iter().flat_map(|span| span.content.chars().map(|letter| (letter, span.style)))
        {
            let has = |modifier| style.add_modifier.contains(modifier);
            let colour =
                |colour: Option<Color>, default| colour.and_then(|colour| palette.rgb(colour)).unwrap_or(default);
            let fore = colour(style.fg, ink);
            let back = colour(style.bg, paper);
            let (fore, back) = if has(Modifier::REVERSED) { (back, fore) } else { (fore, back) };
            let width = letter.width().unwrap_or(0) * CELL.0;
            let height = CELL.1;
            backgrounds +=
                &format!(r##"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="#{back:06x}"/>"##);
            letters += &format!(
                r##"<text x="{x}" y="{}" fill="#{fore:06x}" font-weight="{}" fill-opacity="{}">&#{};</text>"##,
                y + 18,
                if has(Modifier::BOLD) { "bold" } else { "normal" },
                if has(Modifier::DIM) { 0.6 } else { 1.0 },
                u32::from(letter),
            );
            x += width;
        }
    }
    let width = columns * CELL.0 + 2 * MARGIN;
    let height = text.lines.len() * CELL.1 + 2 * MARGIN;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="DejaVu Sans Mono" font-size="20">
        <rect width="100%" height="100%" rx="12" fill="#{paper:06x}"/>{backgrounds}{letters}</svg>"##
    )
}
