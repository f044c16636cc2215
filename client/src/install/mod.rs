//! What set-up puts among the user's own files: each agent's plugin, the service, the tmux plugin and a link on the PATH.

pub mod marker;
pub mod obstacles;
pub mod path_link;
pub mod plugin;
mod plugin_list;
pub mod service;
pub mod tmux_conf;
pub mod tmux_plugin;
pub mod users_file;
