//! Tasks. [`store`] keeps what git cannot know, [`sightings`] adds to that from the live list, and [`looks`] asks git the rest.
//!
//! git is asked when a run ends or someone looks, and never on a timer.

mod finding;
mod listing;
mod looks;
mod reading;
mod recording;
mod sightings;
mod store;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use pictl_protocol::ids::InstanceId;
use tokio::sync::Mutex;

pub use self::finding::Found;
pub use self::store::Repository;
use crate::server::Router;
use crate::services::Services;

pub struct Tasks {
    services: Rc<Services>,
    /// By their git directories.
    repositories: RefCell<BTreeMap<String, Rc<Repository>>>,
    /// Where each agent was when git was last asked about that. The lock is held while git is asked.
    places: RefCell<HashMap<InstanceId, Rc<Mutex<sightings::Place>>>>,
}

pub fn serve(router: &mut Router, services: &Rc<Services>) -> Rc<Tasks> {
    let tasks = Tasks { services: services.clone(), repositories: RefCell::default(), places: RefCell::default() };
    let tasks = Rc::new(tasks);
    tasks.load_new();
    tokio::task::spawn_local(tasks.clone().follow_agents());
    router.on_read(&tasks, listing::list);
    router.on_read(&tasks, listing::get);
    router.on_read(&tasks, reading::diff);
    router.on_read(&tasks, reading::read);
    router.on(&tasks, recording::open);
    router.on(&tasks, recording::record);
    tasks
}
