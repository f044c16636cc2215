//! Reading and answering an agent's dialog. The agent itself decides which of two answers came first.

use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::agent::Verb;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{AnswerQuestion, GetQuestion, MAX_KEYS, PressKeys};
use pictl_protocol::methods::link::{LinkAnswer, LinkDialog, LinkPress, LinkQuestion, LinkReply};
use pictl_protocol::methods::{Done, check_length};
use pictl_protocol::question::{Question, QuestionKind, dialog_id};
use pictl_protocol::rpc::{Error, ErrorKind};

use super::link::{Links, check_offers};
use crate::live_list::TextMatch;
use crate::server::{Call, Router};
use crate::services::Services;

struct Questions {
    services: Rc<Services>,
    links: Rc<Links>,
}

pub fn serve(router: &mut Router, services: &Rc<Services>, links: &Rc<Links>) {
    let questions = Rc::new(Questions { services: services.clone(), links: links.clone() });
    router.on_read(&questions, question);
    router.on(&questions, answer);
    router.on(&questions, press);
}

async fn question(questions: &Rc<Questions>, _: &Call, request: GetQuestion) -> Result<Option<Question>, Error> {
    let GetQuestion { target, whole_name, width } = request;
    let text_match = if whole_name { TextMatch::WholeName } else { TextMatch::Anywhere };
    let row = questions.services.live_list.resolve(&target, text_match).await?;
    let Some(asker) = questions.asker(&row, row.question.as_deref()) else { return Ok(None) };
    let question = match owner_to_ask(&asker) {
        Some(owner) => questions.links.call_once(owner, |_| LinkQuestion { pid: asker.pid }).await?,
        None if asker.question.is_none() || !pictl_agents::offers(&asker, Verb::Answer) => Some(only_in_pane(&asker)),
        None => match questions.links.call_once(&asker.id, |_| LinkDialog { width }).await {
            Err(error) if error.kind() == ErrorKind::NoExtension => Some(only_in_pane(&asker)),
            answer => answer?,
        },
    };
    Ok(question.map(|question| as_shown(question, &asker, &row)))
}

async fn answer(questions: &Rc<Questions>, call: &Call, request: AnswerQuestion) -> Result<Done, Error> {
    let AnswerQuestion { target, question, reply } = request;
    questions.services.people.refuse_agents(call).await?;
    check_length("answer", reply.as_deref().unwrap_or_default())?;
    let row = questions.services.live_list.resolve(&target, TextMatch::WholeName).await?;
    let asker = questions.asker(&row, Some(dialog_id(&question))).ok_or_else(no_longer_open)?;
    check_offers(&asker, Verb::Answer)?;
    match owner_to_ask(&asker) {
        Some(owner) => questions.links.call_once(owner, |expires_at| LinkAnswer { question, reply, expires_at }).await,
        None if asker.question.is_none() => Err(answer_in_pane()),
        None => questions.links.call_once(&asker.id, |expires_at| LinkReply { question, reply, expires_at }).await,
    }
}

async fn press(questions: &Rc<Questions>, call: &Call, request: PressKeys) -> Result<Option<Question>, Error> {
    let PressKeys { target, question, keys, sender, width } = request;
    questions.services.people.refuse_agents(call).await?;
    if keys.len() > MAX_KEYS {
        return Err(Error::new(ErrorKind::TooLarge, "that is over 10,000 keys; send them in parts"));
    }
    let row = questions.services.live_list.resolve(&target, TextMatch::WholeName).await?;
    let asker = questions.asker(&row, Some(dialog_id(&question))).ok_or_else(no_longer_open)?;
    if asker.question.is_none() {
        return Err(answer_in_pane());
    }
    let request = |expires_at| LinkPress { question, keys, sender, width, expires_at };
    let after = questions.links.call_once(&asker.id, request).await?;
    Ok(after.map(|question| as_shown(question, &asker, &row)))
}

impl Questions {
    /// Of `row` and the agents below it, the one that has the question `id`; else the first that asks anything.
    fn asker(&self, row: &Arc<Instance>, id: Option<&str>) -> Option<Arc<Instance>> {
        let mut asking = self.services.live_list.rows(Instance::is_asking);
        asking.retain(|other| self.services.live_list.self_and_ancestors(other).any(|above| above.id == row.id));
        asking.into_iter().min_by_key(|other| (other.question.as_deref() != id, other.id != row.id))
    }
}

/// A background agent names no question if it knows its dialog only by an event. Its owner, the RPC host, has that dialog.
fn owner_to_ask(asker: &Instance) -> Option<&InstanceId> {
    asker.parent.as_ref().filter(|_| asker.is_background_agent() && asker.question.is_none())
}

/// The question of an agent that cannot be asked for it, as when another program wrote its record.
fn only_in_pane(asker: &Instance) -> Question {
    Question {
        id: asker.question.clone().unwrap_or_else(|| asker.status_since.unwrap_or_default().0.to_string()),
        text: asker.detail.clone().unwrap_or_else(|| "A dialog is open.".into()),
        kind: QuestionKind::InPane,
        ..Question::default()
    }
}

/// Another extension drew the screen, so it may hold any escape sequence.
fn as_shown(question: Question, asker: &Instance, target: &Instance) -> Question {
    let screen = question.screen.as_deref().map(pictl_tmux::keep_only_colours);
    let asked_by = (asker.id != target.id).then(|| pictl_view::question::asked_by(asker));
    Question { screen, instance: asker.id.clone(), asked_by, ..question }
}

fn no_longer_open() -> Error {
    Error::new(ErrorKind::NotFound, "that question is no longer open, so nothing was answered")
}

fn answer_in_pane() -> Error {
    Error::new(ErrorKind::Refused, "that question cannot be answered from here; answer in its pane")
}
