//! What a Pi's pane shows.

#![allow(unused)]

use std::rc::Rc;

use pictl_protocol::home::Home;

use crate::fleet::Fleet;
use crate::server::Router;
use crate::settings::Settings;

pub fn serve(router: &mut Router, fleet: &Rc<Fleet>) {}
