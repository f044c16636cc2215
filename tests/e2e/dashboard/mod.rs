//! Both dashboards, read from the screen, and what the daemon serves them.

mod in_pi;
mod in_terminal;
mod popup;
mod prompts;
mod served;
mod tasks;
