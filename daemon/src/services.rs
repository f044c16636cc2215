//! What every capability is built from.

use std::rc::Rc;

use pictl_protocol::home::Home;

use crate::blocking;
use crate::history::History;
use crate::live_list::LiveList;
use crate::people::People;
use crate::problems::Problems;
use crate::settings::Settings;
use crate::sources::hosts::Hosts;
use crate::sources::shared_writers::SharedWriters;
use crate::sources::tmux_servers::TmuxServers;

pub struct Services {
    pub home: Home,
    pub problems: Rc<Problems>,
    pub settings: Rc<Settings>,
    pub tmux: Rc<TmuxServers>,
    pub hosts: Rc<Hosts>,
    pub live_list: Rc<LiveList>,
    pub history: Rc<History>,
    pub people: People,
    pub shared_writers: Rc<SharedWriters>,
}

impl Services {
    /// Starts the sources, and connects them to the live list.
    pub async fn start(home: &Home) -> Rc<Self> {
        let problems = Rc::new(Problems::default());
        tokio::task::spawn_local(blocking::name_faulty_paths(problems.clone()));
        let settings = Settings::load(home, &problems).await;
        let tmux = TmuxServers::new(&problems);
        let live_list = LiveList::start(home, &tmux, &problems);
        let history = History::start(home, &live_list, &problems);
        let list = live_list.clone();
        let hosts = Hosts::start(&settings, &problems, Rc::new(move |id, row| list.apply_remote_row(id, row)));
        let people = People::new(&settings, &live_list);
        let shared_writers = SharedWriters::new(home, &problems);
        shared_writers.start_missing();
        Rc::new(Self {
            home: home.clone(),
            problems,
            settings,
            tmux,
            hosts,
            live_list,
            history,
            people,
            shared_writers,
        })
    }
}
