use super::*;

#[test]
fn a_name_goes_to_the_session_and_its_window_as_text_and_outlasts_the_label() {
    let sandbox = Sandbox::new();
    let pi = pi_in(&sandbox, &sandbox.folder("app"));
    let name = "-fix #{pane_id} #(id) 'it' 日本;";
    let call = Gate::default();
    sandbox.model().on_label("hello", Reply::text(model::LABEL).held(&call));
    pi.run("hello");
    call.wait_reached();

    let row = sandbox.pictl(["rename", "--json", &pi.id(), "--", name]).json();
    assert_eq!([&row["name"], &row["tmux"]["window"]], [name, name]);
    call.release();
    pi.wait_label();
    assert_eq!(pi.pane.format("#{window_name}"), name);
    assert_eq!(sandbox.pictl(["sessions", "--json"]).json()[0]["name"], name);

    assert_fails(&sandbox.pictl(["rename", &pi.id(), "two\nlines"]), 1, "one line");
    assert_fails(&sandbox.pictl(["rename", &pi.id(), " "]), 1, "one line");
    assert_fails(&sandbox.pictl(["rename", &pi.id(), &"x".repeat(201)]), 1, "200 characters");
    assert_fails(&sandbox.pictl(["rename", "fix", "other"]), 3, "whole name");
    assert_eq!(pi.row()["name"], name);

    let mut socket = sandbox.connect();
    for round in 0..5 {
        let names = [1, 2, 3, 4].map(|n| format!("name {round}.{n}"));
        let asked =
            names.clone().map(|name| socket.request("instances.rename", json!({"target": pi.id(), "name": name})));
        for (id, name) in asked.into_iter().zip(names) {
            let row = socket.response(id).unwrap();
            assert_eq!([&row["name"], &row["tmux"]["window"]], [&name, &name]);
        }
        assert_eq!(pi.row()["name"], pi.pane.format("#{window_name}"));
    }
}
