//! Handoffs, in a table or one at a time.

use std::io;

use pictl_protocol::methods::profiles::ListedHandoff;
use pictl_protocol::profile::HandoffOutcome;
use pictl_protocol::text::{sanitize, sanitize_lines};
use pictl_protocol::time::Timestamp;
use pictl_view::table::{Column, Table};
use pictl_view::words::{dollars, short_duration, tilde};
use pictl_view::{BOLD, Cell, MUTED, PLAIN, STOPPED, SUCCESS, WARNING};

use super::say;

pub fn print(listed: &ListedHandoff) -> io::Result<()> {
    let handoff = &listed.handoff;
    let state = format!("{}, {}, in {}", handoff.outcome, delivery(listed), sanitize(&tilde(&handoff.cwd)));
    say!("{BOLD}{}{BOLD:#} of {}: {state}", handoff.id, listed.profile)?;
    say!("{MUTED}Task:{MUTED:#} {}", sanitize_lines(&handoff.task))?;
    for (name, fact) in pictl_view::handoffs::facts(handoff) {
        say!("{MUTED}{name}:{MUTED:#} {}", sanitize(&fact))?;
    }
    say!("\n{}", sanitize_lines(&handoff.text))?;
    if let Some(path) = &listed.transcript {
        say!("\n{MUTED}Transcript:{MUTED:#} {}", sanitize(path))?;
    }
    Ok(())
}

fn delivery(listed: &ListedHandoff) -> &'static str {
    if listed.delivered { "delivered" } else { "pending" }
}

pub fn table(found: &[ListedHandoff]) -> Table {
    let columns = vec![
        Column::whole("ID", 9),
        Column::whole("PROFILE", 4),
        Column::whole("AGE", 3),
        Column::whole("OUTCOME", 7),
        Column::whole("DELIVERY", 6),
        Column::whole("COST", 2),
        Column { title: "TASK", min_width: 16, importance: 8 },
    ];
    let cells = |listed @ ListedHandoff { profile, handoff, .. }: &ListedHandoff| {
        vec![
            Cell::new(handoff.id.as_str(), MUTED),
            Cell::new(profile, PLAIN),
            Cell::new(&short_duration(Timestamp::now().since(handoff.ended_at)), MUTED),
            Cell::new(
                &handoff.outcome.to_string(),
                if handoff.outcome == HandoffOutcome::Completed { SUCCESS } else { STOPPED },
            ),
            Cell::new(delivery(listed), if listed.delivered { MUTED } else { WARNING }),
            Cell::new(&dollars(handoff.cost).unwrap_or_default(), MUTED),
            Cell::new(&handoff.task, PLAIN).cut_to(80),
        ]
    };
    Table { columns, rows: found.iter().map(cells).collect() }
}
