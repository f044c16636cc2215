//! Every public name of release 0.1 can still be imported. This list is frozen: if it does not compile, add an alias.

#![allow(deprecated, unused_imports, reason = "importing the old names is the test")]

mod config_hosts {
    use pictl_protocol::config::hosts::Host;
}

mod config {
    use pictl_protocol::config::{Config, ConfigError, MAX_BYTES, VERSION};
}

mod config_naming {
    use pictl_protocol::config::naming::NamingSettings;
}

mod config_notify {
    use pictl_protocol::config::notify::Notify;
}

mod config_profiles {
    use pictl_protocol::config::profiles::ProfilesSettings;
}

mod config_sessions {
    use pictl_protocol::config::sessions::SessionsSettings;
}

mod conversation {
    use pictl_protocol::conversation::{
        Activity, ChatMessage, ChatUpdate, Draft, OpenDialog, Question, QueuedMessage, Speaker, ToolCall, ToolProgress,
    };
}

mod filter {
    use pictl_protocol::filter::{Filter, StatusPattern, mentions, searchable};
}

mod home {
    use pictl_protocol::home::{Home, HomeError, MAX_SOCKET_PATH};
}

mod ids {
    use pictl_protocol::ids::{InstanceId, MessageId, PaneId, Pid, TmuxSessionId, WindowId};
}

mod instance {
    use pictl_protocol::instance::{Attention, Children, Instance, Location};
}

mod json {
    use pictl_protocol::json::{mend_surrogates, parse};
}

mod lib {
    use pictl_protocol::{PROTOCOL, VERSION};
}

mod methods_attention {
    use pictl_protocol::methods::attention::{
        Alert, AlertEvent, Back, Badge, Count, Counts, IsViewed, Mark, MarksFile, Next, Paint, Returned, StoredMark,
    };
}

mod methods_clean {
    use pictl_protocol::methods::clean::{CleanTrees, Kept, ListTrees, Tidied, TidyForks, Tree, Trees};
}

mod methods_daemon {
    use pictl_protocol::methods::daemon::{GetSettings, Greeting, Hello};
}

mod methods_instances {
    use pictl_protocol::methods::instances::{Caller, Changed, Get, Jump, Jumped, List, Scope, Snapshot, Subscribe};
}

mod methods_link {
    use pictl_protocol::methods::link::{
        Answer, AnswerQuestion, Attach, Chat, Delivery, Detached, Excerpt, GetQuestion, GetReceipt, Interrupt,
        Interrupted, LinkAnswer, LinkFollow, LinkInterrupt, LinkQuestion, LinkRead, LinkReceipt, LinkSend,
        LinkTakeBack, MAX_TEXT_BYTES, Obstacle, ReadChat, Receipt, RegisterLink, Relay, SendMessage, Stage, TakeBack,
        TakenBack, WaitUntil,
    };
}

mod methods {
    use pictl_protocol::methods::Done;
}

mod methods_preview {
    use pictl_protocol::methods::preview::{PaneScreen, Preview};
}

mod methods_profiles {
    use pictl_protocol::methods::profiles::{
        Accepted, CreateProfile, FiledHandoff, ListHandoffs, ListProfiles, Profile, RemoveProfile, Tell,
    };
}

mod methods_restore {
    use pictl_protocol::methods::restore::{
        Attempt, ForgetEntry, ListRestorable, Moved, Namer, Restorable, RestoreEntry, RestoreNote, RestoreState,
        TakeEntry, TmuxPlace, VERSION,
    };
}

mod methods_seats {
    use pictl_protocol::methods::seats::{
        CompleteWindow, Connect, LeaveSeat, Mail, OpenSeat, Seated, SeatsChanged, Summarise, SyncSeat, Synced,
    };
}

mod methods_sessions {
    use pictl_protocol::methods::sessions::{
        Choice, Claim, ClaimSession, FindSession, Flaw, Holder, ListSessions, MAX_SEARCH_BYTES, Paging, PickSession,
        Picked, ReleaseSession, SavedSession, SessionPage, SetPaging, Shelf,
    };
}

mod problem {
    use pictl_protocol::problem::{Problem, ProblemKind, Source};
}

mod profile {
    use pictl_protocol::profile::{
        Author, Conversation, Ending, Handoff, Ledger, Letter, Membership, Occupant, OpenWindow, Role, VERSION, Window,
    };
}

mod record {
    use pictl_protocol::record::{
        ContextUse, KernelNumber, MAX_BYTES, Mode, PaneClaim, Record, RecordError, RexPlace, STALE_AFTER, VERSION,
    };
}

mod roster {
    use pictl_protocol::roster::Roster;
}

mod rpc {
    use pictl_protocol::rpc::{
        Error, ErrorData, ErrorKind, MAX_LINE_BYTES, Message, Method, Notification, failure, notification, request,
        request_by_name, result_in, success,
    };
}

mod schema {
    use pictl_protocol::schema::generate;
}

mod status {
    use pictl_protocol::status::{LastRun, Outcome, Reason, Status, describe};
}

mod text {
    use pictl_protocol::text::{inert, inert_lines, shell_line, shell_word, tmux_argument, tmux_literal, tmux_message};
}

mod time {
    use pictl_protocol::time::Timestamp;
}

#[test]
fn the_functions_that_were_replaced_answer_as_they_did() {
    use pictl_protocol::methods::attention::Counts;
    use pictl_protocol::rpc::{self, Error, ErrorKind};

    let line = String::from_utf8(rpc::success(&12.into(), &["}"])).unwrap();
    assert_eq!([12, 1].map(|id| rpc::result_in(&line, id)), [Some(r#"["}"]"#), None]);

    let error = Error::new(ErrorKind::NoClient, "none").with("argv", ["tmux"]);
    assert_eq!(error.detail("argv"), Some(vec![String::from("tmux")]));
    assert_eq!(error.details().argv, error.detail("argv"));

    let counts = Counts { dialogs: 1, running: 3, ..Counts::default() };
    assert_eq!(counts.for_tmux(), "#[fg=black,bg=yellow] ?1 #[default]#[fg=black,bg=cyan] ▸3 #[default]");
}
