//! Lets a client ask whether it counts as a person, and an agent vouch for a command that a person has given it.

use std::rc::Rc;

use pictl_protocol::methods::Done;
use pictl_protocol::methods::people::{CheckPerson, Person, Vouch};

use crate::server::{Call, Router};
use crate::services::Services;

pub fn serve(router: &mut Router, services: &Rc<Services>) {
    router.on_read(services, async |services: &Rc<Services>, call: &Call, CheckPerson {}| {
        services.people.refuse_agents(call).await?;
        Ok(Person { is_vouched_for: services.people.is_vouched_for(call) })
    });
    router.on(services, async |services: &Rc<Services>, call: &Call, Vouch { pid }| {
        services.people.vouch(call, pid).await.map(|()| Done {})
    });
}
