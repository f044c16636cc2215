//! Prints the list of live agents.

use std::io::{self, Write};
use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::time::Timestamp;
use pictl_view::list::ListStyle;

use crate::caller;

/// The style of a printed list, on a terminal as wide as `room`.
pub fn style(rows: &[Arc<Instance>], room: Option<usize>) -> ListStyle {
    let own = caller::own_rows(&caller::locate(None), rows);
    ListStyle { own, now: Timestamp::now(), shows_ids: true, shows_cost: false, is_grouped: false, room }
}

pub fn write(output: &mut impl Write, rows: &[Arc<Instance>], style: &ListStyle) -> io::Result<()> {
    super::write_lines(output, style.lines(rows).iter().map(|line| &line.text))
}

pub fn print(rows: &[Arc<Instance>], is_grouped: bool, shows_cost: bool) -> io::Result<()> {
    let style = ListStyle { is_grouped, shows_cost, ..style(rows, super::terminal_width(io::stdout())) };
    write(&mut anstream::stdout(), rows, &style)
}
