//! A window's layout, and what it becomes when a sidebar comes or goes. Pure.
//!
//! tmux takes a new pane's columns from all the others, and gives a closed pane's to one neighbour.

use pictl_protocol::ids::PaneId;

/// tmux allows far more, but nobody splits a window so deeply.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// By [`Axis`].
    size: [u32; 2],
    content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Content {
    Pane(PaneId),
    /// A border of one cell is between each two parts.
    Split(Axis, Vec<Layout>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Axis {
    Across,
    Down,
}

use Axis::{Across, Down};

impl Layout {
    /// Reads `#{window_layout}`, such as `a1b2,80x24,0,0{40x24,0,0,1,39x24,41,0,2}`.
    pub fn parse(text: &str) -> Option<Self> {
        let (_checksum, mut rest) = text.split_once(',')?;
        Self::parse_part(&mut rest, 0).filter(|_| rest.is_empty())
    }

    /// As `select-layout` takes it. tmux ignores the ids, and fills the places with its panes in their order.
    pub fn text(&self) -> String {
        let text = self.text_at([0, 0]);
        let checksum = text.bytes().fold(0_u16, |sum, byte| sum.rotate_right(1).wrapping_add(byte.into()));
        format!("{checksum:04x},{text}")
    }

    pub fn width(&self) -> u32 {
        self.size[Across as usize]
    }

    /// From left to right, and from top to bottom.
    pub fn panes(&self) -> Vec<&PaneId> {
        match &self.content {
            Content::Pane(id) => vec![id],
            Content::Split(_, parts) => parts.iter().flat_map(Self::panes).collect(),
        }
    }

    pub fn width_of(&self, pane: &PaneId) -> Option<u32> {
        match &self.content {
            Content::Pane(id) => (id == pane).then(|| self.width()),
            Content::Split(_, parts) => parts.iter().find_map(|part| part.width_of(pane)),
        }
    }

    /// With `sidebar` at the left edge, and the rest narrowed in proportion. `None` if there is no room.
    pub fn with_sidebar(&self, sidebar: &PaneId, width: u32) -> Option<Self> {
        let mut parts = vec![Self { size: [width, self.size[Down as usize]], content: Content::Pane(sidebar.clone()) }];
        match self.narrowed_by(width)? {
            Self { content: Content::Split(Across, rest), .. } => parts.extend(rest),
            rest => parts.push(rest),
        }
        Some(Self { size: self.size, content: Content::Split(Across, parts) })
    }

    /// What this would be had the sidebar never come. The window was as `before` when it came, with this `width`.
    ///
    /// `None` if the sidebar has no pane beside it.
    pub fn without_sidebar(&self, sidebar: &PaneId, before: &Self, width: u32) -> Option<Self> {
        let opened = before.with_sidebar(sidebar, width);
        if opened.is_some_and(|opened| opened.resized(self.size) == *self) {
            return Some(before.resized(self.size)).filter(|layout| layout.size == self.size);
        }
        // A border that nobody has moved goes back to exactly where it was.
        let narrowed = before.narrowed_by(width);
        let is_as_wide = self.width() == before.width() && self.width_of(sidebar) == Some(width);
        let borders = narrowed.filter(|_| is_as_wide).map(|narrowed| narrowed.borders(0)).unwrap_or_default();
        self.without(sidebar, &borders.into_iter().zip(before.borders(0)).collect::<Vec<_>>())
    }

    fn without(&self, pane: &PaneId, known_borders: &[(u32, u32)]) -> Option<Self> {
        let Content::Split(axis, parts) = &self.content else { return None };
        let at = parts.iter().position(|part| part.width_of(pane).is_some())?;
        let mut parts = parts.clone();
        if *axis == Down || matches!(parts[at].content, Content::Split(..)) {
            parts[at] = parts[at].without(pane, known_borders)?;
            return Some(Self { size: self.size, content: Content::Split(*axis, parts) });
        }
        let size = [self.width().checked_sub(parts.remove(at).width() + 1)?, self.size[Down as usize]];
        let rest =
            if parts.len() == 1 { parts.remove(0) } else { Self { size, content: Content::Split(Across, parts) } };
        rest.scaled(self.width(), known_borders)
    }

    fn narrowed_by(&self, sidebar_width: u32) -> Option<Self> {
        self.scaled(self.width().checked_sub(sidebar_width + 1)?, &[])
    }

    /// Each of `known_borders` is a column, and the one that a border there moves to.
    fn scaled(&self, width: u32, known_borders: &[(u32, u32)]) -> Option<Self> {
        let moved = |column: u32| match known_borders.iter().find(|(from, _)| *from == column) {
            Some((_, to)) => *to,
            None => (f64::from(column) * f64::from(width) / f64::from(self.width())).round() as u32,
        };
        (width >= self.least(Across)).then(|| self.stretched(0, 0, width, &moved))
    }

    /// Its left edge goes from column `from` to `to`, and each border as near to where it is `moved` as fits.
    fn stretched(&self, mut from: u32, mut to: u32, width: u32, moved: &impl Fn(u32) -> u32) -> Self {
        let content = match &self.content {
            Content::Pane(_) => self.content.clone(),
            Content::Split(Down, parts) => {
                Content::Split(Down, parts.iter().map(|part| part.stretched(from, to, width, moved)).collect())
            }
            Content::Split(Across, parts) => {
                let end = to + width;
                let stretch = |(at, part): (usize, &Self)| {
                    let latest = end - parts[at + 1..].iter().map(|later| later.least(Across) + 1).sum::<u32>();
                    let earliest = if at + 1 == parts.len() { end } else { to + part.least(Across) };
                    let border = moved(from + part.width()).clamp(earliest, latest);
                    let stretched = part.stretched(from, to, border - to, moved);
                    (from, to) = (from + part.width() + 1, border + 1);
                    stretched
                };
                Content::Split(Across, parts.iter().enumerate().map(stretch).collect())
            }
        };
        Self { size: [width, self.size[Down as usize]], content }
    }

    /// The column to the right of each pane.
    fn borders(&self, mut left: u32) -> Vec<u32> {
        let Content::Split(axis, parts) = &self.content else { return vec![left + self.width()] };
        let mut borders = Vec::new();
        for part in parts {
            borders.extend(part.borders(left));
            left += if *axis == Across { part.width() + 1 } else { 0 };
        }
        borders
    }

    /// As tmux itself would resize it.
    fn resized(&self, size: [u32; 2]) -> Self {
        let mut layout = self.clone();
        for axis in [Across, Down] {
            let wanted = size[axis as usize].max(self.least(axis));
            layout.grow(axis, wanted as i32 - self.size[axis as usize] as i32);
        }
        layout
    }

    /// tmux deals the change out to the parts, a cell at a time.
    fn grow(&mut self, axis: Axis, mut change: i32) {
        self.size[axis as usize] = self.size[axis as usize].saturating_add_signed(change);
        let Content::Split(own_axis, parts) = &mut self.content else { return };
        if *own_axis != axis {
            return parts.iter_mut().for_each(|part| part.grow(axis, change));
        }
        while change != 0 {
            for part in parts.iter_mut() {
                if change > 0 || change < 0 && part.size[axis as usize] > part.least(axis) {
                    part.grow(axis, change.signum());
                    change -= change.signum();
                }
            }
        }
    }

    fn least(&self, axis: Axis) -> u32 {
        match &self.content {
            Content::Pane(_) => 1,
            Content::Split(own, parts) if *own == axis => {
                parts.iter().map(|part| part.least(axis) + 1).sum::<u32>() - 1
            }
            Content::Split(_, parts) => parts.iter().map(|part| part.least(axis)).max().unwrap_or(1),
        }
    }

    fn text_at(&self, mut corner: [u32; 2]) -> String {
        let head = format!("{}x{},{},{}", self.size[0], self.size[1], corner[0], corner[1]);
        let (axis, parts) = match &self.content {
            Content::Pane(id) => return format!("{head},{}", id.as_str().trim_start_matches('%')),
            Content::Split(axis, parts) => (*axis, parts),
        };
        let mut texts = Vec::new();
        for part in parts {
            texts.push(part.text_at(corner));
            corner[axis as usize] += part.size[axis as usize] + 1;
        }
        let (open, close) = axis.brackets();
        format!("{head}{open}{}{close}", texts.join(","))
    }

    fn parse_part(rest: &mut &str, depth: usize) -> Option<Self> {
        let size = [take_number::<u16>(rest, "")?, take_number(rest, "x")?].map(u32::from);
        let _corner: [u32; 2] = [take_number(rest, ",")?, take_number(rest, ",")?];
        if size.contains(&0) || depth > MAX_DEPTH {
            return None;
        }
        let Some(axis) = [Across, Down].into_iter().find(|axis| take(rest, axis.brackets().0)) else {
            let id: u32 = take_number(rest, ",")?;
            return Some(Self { size, content: Content::Pane(format!("%{id}").into()) });
        };
        let mut parts = vec![Self::parse_part(rest, depth + 1)?];
        while take(rest, ",") {
            parts.push(Self::parse_part(rest, depth + 1)?);
        }
        let (along, other) = (axis as usize, 1 - axis as usize);
        let is_filled = parts.iter().map(|part| u64::from(part.size[along]) + 1).sum::<u64>()
            == u64::from(size[along]) + 1
            && parts.iter().all(|part| part.size[other] == size[other]);
        (is_filled && take(rest, axis.brackets().1)).then_some(Self { size, content: Content::Split(axis, parts) })
    }
}

impl Axis {
    fn brackets(self) -> (&'static str, &'static str) {
        if self == Across { ("{", "}") } else { ("[", "]") }
    }
}

fn take(rest: &mut &str, start: &str) -> bool {
    rest.strip_prefix(start).map(|after| *rest = after).is_some()
}

fn take_number<T: std::str::FromStr>(rest: &mut &str, before: &str) -> Option<T> {
    let text = rest.strip_prefix(before)?;
    let (digits, after) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    *rest = after;
    digits.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A pane beside a column, whose lower half is split again.
    const NESTED: &str =
        "0000,120x40,0,0{70x40,0,0,1,49x40,71,0[49x20,71,0,2,49x19,71,21{45x19,71,21,3,3x19,117,21,4}]}";

    fn widths(layout: &Layout) -> Vec<u32> {
        layout.panes().into_iter().filter_map(|pane| layout.width_of(pane)).collect()
    }

    #[test]
    fn a_sidebar_narrows_each_pane_in_proportion_or_does_not_fit() {
        let (layout, sidebar) = (Layout::parse(NESTED).unwrap(), "%9".into());
        assert_eq!(widths(&layout.with_sidebar(&sidebar, 34).unwrap()), [34, 50, 34, 31, 2]);
        assert_eq!(widths(&layout.with_sidebar(&sidebar, 114).unwrap()), [114, 1, 3, 1, 1]);
        assert_eq!(layout.with_sidebar(&sidebar, 115), None);
    }

    #[test]
    fn a_border_that_was_moved_stays_in_proportion_and_the_others_go_back() {
        let moved = "0000,120x40,0,0{34x40,0,0,9,50x40,35,0,1,34x40,86,0[34x20,86,0,2,34x19,86,21{17x19,86,21,3,16x19,104,21,4}]}";
        let after = Layout::parse(moved).unwrap().without_sidebar(&"%9".into(), &Layout::parse(NESTED).unwrap(), 34);
        assert_eq!(widths(&after.unwrap()), [70, 49, 25, 23]);
    }

    proptest::proptest! {
        #![proptest_config(pictl_fuzz::seeded())]

        #[test]
        fn whatever_is_read_gives_layouts_that_add_up(damaged in pictl_fuzz::damaged(NESTED.to_owned()), width in 1..130_u32) {
            let (whole, sidebar) = (Layout::parse(NESTED).unwrap(), "%999".into());
            let before = Layout::parse(&String::from_utf8_lossy(&damaged)).unwrap_or(whole.clone());
            if let Some(opened) = whole.with_sidebar(&sidebar, width) {
                let closed = opened.without_sidebar(&sidebar, &before, 34).unwrap();
                proptest::prop_assert_eq!(Layout::parse(&opened.text()), Some(opened));
                proptest::prop_assert_eq!(Layout::parse(&closed.text()), Some(closed));
            }
        }
    }
}
