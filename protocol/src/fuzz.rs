//! What has to hold for any bytes in a stored file or on the socket. `scripts/fuzz` looks for bytes where it does not.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::marks::MarksFile;
use crate::methods::{self, Catalogue};
use crate::profile::{Handoff, ProfileState};
use crate::record::Record;
use crate::restore::{FlagAnswers, RestoreEntry, RestoreNote};
use crate::rpc::{self, Message, Method, Notification};
use crate::served::ServedFrom;
use crate::{json, versioned};

/// Whatever is read as a record or as a file in `state/` can be written, and read again.
pub fn stored(input: &[u8]) {
    fn check<T: Serialize + DeserializeOwned>(input: &[u8]) {
        let Ok(value) = versioned::parse::<T>(input, 1) else { return };
        let written = serde_json::to_vec(&value).unwrap();
        versioned::parse::<T>(&written, 1).unwrap();
    }
    check::<Record>(input);
    check::<MarksFile>(input);
    check::<ProfileState>(input);
    check::<Handoff>(input);
    check::<RestoreEntry>(input);
    check::<RestoreNote>(input);
    check::<FlagAnswers>(input);
    check::<ServedFrom>(input);
}

/// Whatever is read from a line can be passed on as one line, and read again. No method is run.
pub fn request(input: &[u8]) {
    let line = json::replace_lone_surrogates(input);
    let Ok(message) = serde_json::from_slice::<Message>(&line) else { return };
    if let Some(error) = &message.error {
        assert_is_one_message(&rpc::failure(&message.id.clone().unwrap_or_default(), error));
    }
    // The method's name chooses the type of a result too, although a real answer has none.
    methods::describe(&mut Received(&message));
}

struct Received<'a>(&'a Message<'a>);

impl Received<'_> {
    fn pass_on<T: Serialize + DeserializeOwned>(&self, name: &str, payload: Option<&RawValue>) {
        let Some(payload) = payload.filter(|_| self.0.method.as_deref() == Some(name)) else { return };
        let Ok(value) = serde_json::from_str::<T>(payload.get()) else { return };
        assert_is_one_message(&rpc::request_by_name(1, name, &value));
        serde_json::from_slice::<T>(&serde_json::to_vec(&value).unwrap()).unwrap();
    }
}

impl Catalogue for Received<'_> {
    fn method<M: Method>(&mut self) {
        self.pass_on::<M>(M::NAME, self.0.params);
        self.pass_on::<M::Output>(M::NAME, self.0.result);
    }

    fn callback<M: Method>(&mut self) {
        self.pass_on::<M>(M::NAME, self.0.params);
        self.pass_on::<M::Output>(M::NAME, self.0.result);
    }

    fn notification<N: Notification>(&mut self) {
        self.pass_on::<N>(N::NAME, self.0.params);
    }
}

fn assert_is_one_message(line: &[u8]) {
    assert_eq!(memchr::memchr(b'\n', line), Some(line.len() - 1));
    serde_json::from_slice::<Message>(line).unwrap();
}

#[test]
fn the_samples_pass() {
    pictl_fuzz::replay("stored", stored);
    pictl_fuzz::replay("request", request);
}
