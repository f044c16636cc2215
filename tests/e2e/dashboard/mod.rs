//! Both dashboards, read from the screen, and what the daemon serves them.

mod in_pi;
mod in_terminal;
mod served;
mod tasks;
