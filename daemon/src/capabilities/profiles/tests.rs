//! The store and the members' rules, on a real folder, with sleeping processes as the members.

use std::cell::RefCell;
use std::process::{Child, Command};

use pictl_os::process::{self, Process};
use pictl_protocol::home::Home;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::mail::Recipient;
use pictl_protocol::methods::membership::{Connect, OpenProfile, SummariseHandoff, SyncProfile, SyncedProfile};
use pictl_protocol::profile::{Conversation, HandoffOutcome, Window};
use serde_json::json;
use tempfile::TempDir;
use tokio::task::LocalSet;

use super::*;

struct Fixture {
    folder: TempDir,
    store: Rc<ProfileStore>,
    notified: Rc<RefCell<Vec<InstanceId>>>,
}

/// Killed when it is dropped.
struct Member {
    name: &'static str,
    child: Child,
    process: Process,
}

impl Member {
    fn start(name: &'static str) -> Self {
        let child = Command::new("sleep").arg("600").spawn().unwrap();
        Self { name, process: process::find(child.id()).unwrap(), child }
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Fixture {
    fn new() -> Self {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let home = Home::at(folder.path().into()).unwrap();
        let notified = Rc::new(RefCell::new(Vec::new()));
        let log = notified.clone();
        let store = ProfileStore::start(&home, &Rc::default(), move |id| log.borrow_mut().push(id.clone()), |_, _| ());
        let fixture = Self { folder, store, notified };
        fixture.dir().save(&ProfileState::new(Timestamp(0))).unwrap();
        fixture
    }

    fn dir(&self) -> ProfileDir {
        ProfileDir::of(&self.store.home, "work").unwrap()
    }

    fn conversation(&self, member: &Member) -> Conversation {
        Conversation { session_file: Some(self.folder.path().join(member.name).display().to_string()), cwd: "/".into() }
    }

    /// Whether the member has become the owner.
    async fn open(&self, member: &Member, connect: Connect) -> Result<bool, ErrorKind> {
        let conversation = self.conversation(member);
        let request =
            OpenProfile { profile: "work".into(), instance: member.name.into(), connect, headless: None, conversation };
        let caller = member.process;
        let opened = self.store.edit("work", move |dir, state| members::open(dir, state, caller, request)).await;
        opened.map(|opened| opened.owner).map_err(|error| error.kind())
    }

    async fn sync(&self, member: &Member, window: Option<&str>) -> Result<SyncedProfile, ErrorKind> {
        let window = window.map(|id| Window {
            id: id.into(),
            agent: true,
            from: 0,
            task: Some("a task".into()),
            parent: None,
            awaited: false,
            work: None,
        });
        let conversation = self.conversation(member);
        let request =
            SyncProfile { profile: "work".into(), instance: member.name.into(), window, conversation, have: vec![] };
        let caller = member.process;
        let synced = self.store.edit("work", move |dir, state| members::sync(dir, state, caller, request, 0)).await;
        synced.map_err(|error| error.kind())
    }

    async fn tell(&self, from: Option<&Member>, id: &str, to: Recipient) -> Result<(), ErrorKind> {
        let origin = Origin::new(from.map(|member| member.process), None);
        let id = MessageId::from(id);
        let told = self.store.edit("work", move |_, state| members::tell(state, &origin, id, to, "hello")).await;
        told.map(drop).map_err(|error| error.kind())
    }

    /// The first line of each item of the owner's mail.
    async fn owners_mail(&self, owner: &Member) -> Vec<String> {
        let mail = self.sync(owner, None).await.unwrap().mail;
        mail.iter().map(|mail| mail.text.lines().next().unwrap().into()).collect()
    }
}

fn run(test: impl AsyncFnOnce(Fixture)) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    LocalSet::new().block_on(&runtime, async { test(Fixture::new()).await });
}

#[test]
fn there_is_one_owner_until_it_exits() {
    run(async |fixture| {
        let [first, second] = ["first", "second"].map(Member::start);
        assert_eq!(fixture.open(&first, Connect::Join).await, Err(ErrorKind::Refused));
        assert_eq!(fixture.open(&first, Connect::Auto).await, Ok(true));
        assert_eq!(fixture.open(&second, Connect::Off).await, Err(ErrorKind::Busy));
        assert_eq!(fixture.open(&second, Connect::Auto).await, Ok(false));
        assert_eq!(fixture.sync(&second, None).await.err(), Some(ErrorKind::Refused));
        drop(first);
        assert_eq!(fixture.open(&second, Connect::Off).await, Ok(true));
    });
}

#[test]
fn mail_is_offered_until_it_is_in_the_session_file_and_a_repeat_is_dropped() {
    run(async |fixture| {
        let owner = Member::start("owner");
        fixture.open(&owner, Connect::Auto).await.unwrap();
        fixture.notified.take();
        for _ in 0..2 {
            fixture.tell(None, "m1", Recipient::Owner).await.unwrap();
        }
        assert_eq!(fixture.notified.take(), ["owner".into()]);
        for _ in 0..2 {
            assert_eq!(fixture.owners_mail(&owner).await, ["[Message from the user]"]);
        }

        let entry = json!({"type": "custom_message", "details": {"id": "m1"}});
        std::fs::write(fixture.conversation(&owner).session_file.unwrap(), format!("{entry}\n")).unwrap();
        fixture.tell(None, "m1", Recipient::Owner).await.unwrap();
        assert_eq!(fixture.dir().load().unwrap().mail, []);
    });
}

#[test]
fn a_window_that_exits_is_handed_off_and_its_unread_mail_goes_to_the_owner() {
    run(async |fixture| {
        let [owner, agent] = ["owner", "agent"].map(Member::start);
        fixture.open(&owner, Connect::Auto).await.unwrap();
        fixture.sync(&agent, Some("w1")).await.unwrap();
        fixture.tell(Some(&agent), "m1", Recipient::Owner).await.unwrap();
        fixture.tell(Some(&owner), "m2", Recipient::Window("w1".into())).await.unwrap();
        drop(agent);

        let expected = [
            "[Message from background agent w1]",
            "[Window w1 ended before it read this]",
            "[Handoff from background agent w1, unfinished, in /]",
        ];
        assert_eq!(fixture.owners_mail(&owner).await, expected);
        assert_eq!(fixture.tell(None, "m3", Recipient::Window("w1".into())).await, Err(ErrorKind::NotFound));
    });
}

#[test]
fn a_process_is_one_window_and_a_window_is_one_process() {
    run(async |fixture| {
        let [one, other] = ["one", "other"].map(Member::start);
        fixture.sync(&one, Some("w1")).await.unwrap();
        assert_eq!(fixture.sync(&other, Some("w1")).await.err(), Some(ErrorKind::Refused));
        fixture.sync(&one, Some("w2")).await.unwrap();
        assert_eq!(fixture.dir().handoff(&"w1".into()).unwrap().unwrap().outcome, HandoffOutcome::Interrupted);
        assert_eq!(fixture.dir().load().unwrap().windows.len(), 1);
    });
}

#[test]
fn a_message_can_never_take_the_place_of_a_handoff() {
    run(async |fixture| {
        let [early, late] = ["early", "late"].map(Member::start);
        fixture.sync(&early, Some("w1")).await.unwrap();
        assert_eq!(fixture.tell(None, "w1", Recipient::Owner).await, Err(ErrorKind::InvalidParams));
        fixture.tell(None, "w2", Recipient::Owner).await.unwrap();
        assert_eq!(fixture.sync(&late, Some("w2")).await.err(), Some(ErrorKind::Refused));
    });
}

#[test]
fn later_mail_waits_for_a_handoffs_summary_but_not_for_a_damaged_one() {
    run(async |fixture| {
        let owner = Member::start("owner");
        for id in ["deleted", "damaged", "intact"] {
            let agent = Member::start(id);
            std::fs::write(fixture.conversation(&agent).session_file.unwrap(), "{}\n").unwrap();
            fixture.sync(&agent, Some(id)).await.unwrap();
        }
        fixture.tell(None, "m1", Recipient::Owner).await.unwrap();
        let handoffs = fixture.store.home.profiles().join("work/handoffs");
        std::fs::remove_file(handoffs.join("deleted.json")).unwrap();
        std::fs::write(handoffs.join("damaged.json"), "{").unwrap();
        fixture.open(&owner, Connect::Auto).await.unwrap();

        let synced = fixture.sync(&owner, None).await.unwrap();
        assert_eq!(synced.mail.iter().map(|mail| mail.id.as_str()).collect::<Vec<_>>(), ["deleted", "damaged"]);
        let waiting = synced.unwritten.unwrap().handoff.id;
        let caller = owner.process;
        let request = SummariseHandoff { profile: "work".into(), id: waiting, text: None, cost: None, state: None };
        let summarise = move |dir: &ProfileDir, state: &mut _| members::summarise(dir, state, caller, request);
        fixture.store.edit("work", summarise).await.unwrap();

        let rest = ["[Handoff from background agent intact, unfinished, in /]", "[Message from the user]"];
        assert_eq!(fixture.owners_mail(&owner).await[2..], rest);
        assert_eq!(fixture.store.handoffs(fixture.dir(), String::new()).await.unwrap().len(), 1);
    });
}

#[test]
fn a_fallback_marks_a_result_that_is_cut_and_takes_no_task_from_the_unfiltered_session() {
    run(async |fixture| {
        let long = "é".repeat(16_001);
        let replies = [("long", &*long, "stop", "the transcript has the rest"), ("cut", "a", "length", "output limit")];
        for (id, reply, stop_reason, sign) in replies {
            let member = Member::start(id);
            let conversation = fixture.conversation(&member);
            let prompt = json!({"message": {"role": "user", "content": "use hunter2"}});
            let answer = json!({"message": {"role": "assistant", "content": reply, "stopReason": stop_reason}});
            std::fs::write(conversation.session_file.as_ref().unwrap(), format!("{{}}\n{prompt}\n{answer}\n")).unwrap();
            let sync = json!({"profile": "work", "instance": id, "window": {"id": id}, "have": [],
                "session_file": conversation.session_file, "cwd": "/"});
            let (caller, sync) = (member.process, serde_json::from_value(sync).unwrap());
            let end = move |dir: &ProfileDir, state: &mut _| {
                members::sync(dir, state, caller, sync, 0)?;
                members::leave(dir, state, caller)
            };
            fixture.store.edit("work", end).await.unwrap();

            let handoff = fixture.dir().handoff(&id.into()).unwrap().unwrap();
            assert_eq!(handoff.task, wording::UNKNOWN_TASK);
            assert!(handoff.text.contains(&format!("{sign}.]")) && !handoff.text.contains("hunter2"), "{id}");
        }
    });
}

#[test]
fn a_window_whose_files_cannot_be_written_or_read_holds_up_nothing() {
    run(async |fixture| {
        let [owner, first, second] = ["owner", "first", "second"].map(Member::start);
        fixture.open(&owner, Connect::Auto).await.unwrap();
        fixture.sync(&first, Some("w1")).await.unwrap();
        fixture.sync(&second, Some("w2")).await.unwrap();
        let folder = fixture.store.home.profiles().join("work");
        crate::store::replace(&folder.join("handoffs/w1.json"), &b"{"[..]).unwrap();
        std::fs::write(fixture.conversation(&second).session_file.unwrap(), "{}\n").unwrap();
        std::fs::write(folder.join("transcripts"), "not a folder").unwrap();
        drop([first, second]);

        let mail = fixture.owners_mail(&owner).await;
        assert!(mail[0].starts_with("[The handoff of window w1 cannot be read"), "{mail:?}");
        assert_eq!(mail[1..], ["[Handoff from background agent w2, unfinished, in /]"]);
    });
}

#[test]
fn an_edit_that_fails_changes_nothing() {
    run(async |fixture| {
        let before = fixture.dir().load().unwrap();
        let half_done = |_: &ProfileDir, state: &mut ProfileState| {
            state.created_at = Timestamp(7);
            Err::<(), _>(Error::new(ErrorKind::Refused, "no"))
        };
        assert!(fixture.store.edit("work", half_done).await.is_err());
        assert_eq!(fixture.dir().load().unwrap(), before);
    });
}

#[test]
fn a_name_is_measured_in_letters() {
    for name in ["界".repeat(22), "界".repeat(64), "𠀀".repeat(60)] {
        run(async |fixture| {
            let dir = ProfileDir::of(&fixture.store.home, &name).unwrap();
            dir.save(&ProfileState::new(Timestamp(0))).unwrap();
            assert_eq!(fixture.store.read_all().await.unwrap()[1].0.name, name);
        });
    }
    assert!(check_name(&"界".repeat(65)).unwrap_err().message.contains("up to 64 letters"));
    assert!(check_name(&"𠀀".repeat(64)).unwrap_err().message.contains("over 240 bytes"));
}

#[test]
fn a_profile_that_is_busy_holds_up_no_other() {
    run(async |fixture| {
        let (release, released) = std::sync::mpsc::channel();
        let stuck = fixture.store.with_lock("other", move |_| Ok(released.recv()));
        let tell = async {
            fixture.tell(None, "m1", Recipient::Owner).await.unwrap();
            release.send(()).unwrap();
        };
        let (stuck, ()) = tokio::join!(stuck, tell);
        assert_eq!(stuck.unwrap(), Ok(()));
    });
}
