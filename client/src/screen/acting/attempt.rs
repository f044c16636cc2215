//! An action that is being typed for, or called.

use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::actions::{Answers, Asking, Offer, RunAction};

use super::form::Form;

#[derive(Debug)]
pub struct Attempt {
    pub offer: Offer,
    pub request: RunAction,
    /// What is asked for this call.
    pub(super) form: Form,
}

impl Attempt {
    /// The lines begin with the `draft` that they were left with.
    pub(super) fn new(offer: Offer, id: Option<InstanceId>, draft: Option<&Answers>) -> Box<Self> {
        let Asking { answers, mut asks } = offer.asking.clone();
        for ask in asks.iter_mut().filter(|ask| !ask.is_consent) {
            if let Some(text) = draft.and_then(|draft| draft.get(&ask.name)) {
                ask.text.clone_from(text);
            }
        }
        Box::new(Self {
            request: RunAction { action: offer.action.clone(), id, answers },
            offer,
            form: Form::new(asks),
        })
    }

    /// Goes on to the lines for another call.
    pub(super) fn asking(mut self: Box<Self>, Asking { answers, asks }: Asking) -> Box<Self> {
        (self.request.answers, self.form) = (answers, Form::new(asks));
        self
    }

    /// The person's own text, as opposed to a consent.
    pub(super) fn typed(&self) -> Option<&str> {
        self.form.first().filter(|ask| !ask.is_consent && !ask.text.trim().is_empty()).map(|ask| &*ask.text)
    }

    /// A form is followed by no consent.
    pub fn may_ask(&self) -> bool {
        self.offer.may_ask && !self.form.has_fields()
    }

    /// Says that it was not done, with any text that would otherwise be lost.
    pub fn failure(&self, cause: &str) -> String {
        pictl_view::actions::with_typed(cause, self.typed())
    }
}
