//! An action whose lines are being typed.

use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::actions::{Ask, Asking, Offer, Performer, RunAction};
use tui_input::Input;

/// An action, with what has been asked for it and what is still to ask.
#[derive(Debug)]
pub struct Attempt {
    pub offer: Offer,
    pub request: RunAction,
    /// The lines for this call. Each holds what was typed for it, once it has been.
    asks: Vec<Ask>,
    answered: usize,
    pub input: Input,
}

impl Attempt {
    pub fn new(offer: Offer, id: Option<InstanceId>) -> Box<Self> {
        let request = RunAction { action: offer.action.clone(), id, answers: Default::default() };
        let asking = offer.asking.clone();
        Box::new(Self { offer, request, asks: Vec::new(), answered: 0, input: Input::default() }).asking(asking)
    }

    /// Goes on to the lines for another call.
    pub fn asking(mut self: Box<Self>, Asking { answers, asks }: Asking) -> Box<Self> {
        self.input = asks.first().map(|ask| ask.text.as_str().into()).unwrap_or_default();
        (self.request.answers, self.asks, self.answered) = (answers, asks, 0);
        self
    }

    /// After a failure, asks again for the person's own text, so that it is not lost.
    pub fn again(mut self: Box<Self>) -> Box<Self> {
        let asks = self.asks.drain(..).filter(|ask| !ask.is_consent).collect();
        let answers = std::mem::take(&mut self.request.answers);
        self.asking(Asking { answers, asks })
    }

    /// The line that is being typed. With none, the action is ready to be called.
    pub fn ask(&self) -> Option<&Ask> {
        self.asks.get(self.answered)
    }

    pub fn submit_line(&mut self) {
        let Some(ask) = self.asks.get_mut(self.answered) else { return };
        ask.text = self.input.value().into();
        self.request.answers.insert(ask.name.clone(), ask.text.clone());
        self.answered += 1;
        self.input = self.ask().map(|next| next.text.as_str().into()).unwrap_or_default();
    }

    /// Says that it was not done, with any text that would otherwise be lost.
    pub fn failure(&self, cause: &str) -> String {
        let typed = self.asks.iter().filter(|ask| !ask.is_consent && !ask.text.is_empty());
        typed.fold(cause.into(), |failure, ask| format!("{failure}\nYou had typed: {}", ask.text))
    }

    pub fn unasked(&self) -> String {
        // A landing may ask after it has moved the base.
        let outcome = if self.offer.by == Performer::Pictl { "has stopped" } else { "was not done" };
        self.failure(&format!("{} {outcome}, because it has a further question", self.offer.action))
    }
}
