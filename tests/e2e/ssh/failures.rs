//! When ssh fails, its own words are shown.

use super::*;

fn assert_named_by_the_list_and_by_new(machines: &Machines, words: &str) {
    let problem = machines.wait_problem("cannot be reached");
    assert!(problem.contains(words), "{problem}");
    let refusal = machines.near.pictl(["new", "--host", "box"]).stderr;
    assert!(refusal.contains(words), "{refusal}");
}

#[test]
fn a_quiet_or_a_verbose_entry_does_not_hide_the_cause() {
    for level in ["QUIET", "DEBUG3"] {
        let machines = Machines::new();
        machines.near.configure_ssh(&format!("LogLevel {level}\nPubkeyAuthentication no"));
        assert_named_by_the_list_and_by_new(&machines, "Permission denied");
    }
}

#[test]
fn a_jump_host_asks_no_question_and_its_failure_is_named() {
    let machines = Machines::new();
    machines.near.configure_ssh("Host box\nProxyJump gate\nHost gate\nUserKnownHostsFile /dev/null\nLogLevel QUIET");
    assert_named_by_the_list_and_by_new(&machines, "Host key verification failed");
}

#[test]
fn a_mistake_in_the_configuration_is_named() {
    let machines = Machines::new();
    machines.near.configure_ssh("Zeppelin yes");
    assert_named_by_the_list_and_by_new(&machines, "Bad configuration option: zeppelin");
}

#[test]
fn a_missing_pictl_is_named_with_the_setting_after_a_long_greeting() {
    let machines = Machines::new();
    machines.far.write(SHELL_START_UP, "seq 100000 >&2");
    machines.near.write(CONFIG, "hosts.box.pictl = '/nowhere/pictl'");
    assert_named_by_the_list_and_by_new(&machines, "set hosts.box.pictl");
    machines.wait_problem("/nowhere/pictl");
}

#[test]
fn a_shell_that_refuses_on_its_standard_output_is_quoted() {
    let machines = Machines::new();
    machines.far.write(SHELL_START_UP, "echo This account is currently not available.; exit 1");
    machines.wait_problem("cannot be reached: This account is currently not available");
}

/// The real ssh does this only now and then.
#[test]
fn words_that_come_after_the_connection_has_closed_are_waited_for() {
    let sandbox = Sandbox::bare();
    sandbox.script("bin/ssh", "read -r request; exec <&- >&-; sleep 0.05; echo 'Permission denied.' >&2; exit 255");
    sandbox.write(CONFIG, "[hosts.box]");
    let problem = wait_until("the failure", || sandbox.pictl(["ls"]).stderr, |text| text.contains("cannot be reached"));
    assert!(problem.contains("cannot be reached: Permission denied"), "{problem}");
}
