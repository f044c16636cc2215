//! `pictl attach` to a Pi with a long conversation, until its end is shown.

use crate::measure::{Samples, cpu_ms, interleave, ms_since, report};
use crate::support::*;
use crate::terminal::Terminal;

const MESSAGE_BYTES: usize = 10_000;
const LAST_WORD: &str = "finis";

pub fn run() {
    let sandbox = Sandbox::new();
    let pis = [200, 20].map(|megabytes| pi_with(&sandbox, megabytes));
    let (mut large_cpu, mut small_cpu) = (Samples::default(), Samples::default());
    let attach = |pi: &RpcPi, cpu: &mut Samples| {
        let before = cpu_ms(pi.pid());
        let terminal = Terminal::open(&sandbox, &format!("attach {}", pi.pid()));
        terminal.await_drawn(LAST_WORD);
        cpu.0.push(cpu_ms(pi.pid()) - before);
        ms_since(terminal.opened)
    };
    let [large, small] =
        interleave(5, [&mut || attach(&pis[0], &mut large_cpu), &mut || attach(&pis[1], &mut small_cpu)]);
    report("`attach` to 200 MB, Pi's CPU", "ms", large_cpu.median(), ("to 20 MB", small_cpu.median()), Some(11.0));
    report("the same, until its end is shown", "ms", large.median(), ("to 20 MB", small.median()), Some(11.0));
}

fn pi_with(sandbox: &Sandbox, megabytes: usize) -> RpcPi {
    let text = "lorem ipsum dolor sit amet, consectetur adipiscing\n".repeat(MESSAGE_BYTES / 50);
    let session =
        (0..megabytes * 1_000_000 / text.len()).fold(sandbox.session("app"), |session, _| session.user(&text));
    let pi = sandbox.pi().args(["--session".into(), session.user(LAST_WORD).save()]).rpc();
    sandbox.wait_state(pi.pid(), "waiting/editor");
    pi
}
