//! Both dashboards, read from the screen.

mod in_pi;
mod in_terminal;
