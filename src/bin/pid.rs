fn main() -> std::process::ExitCode {
    pictl_daemon::main()
}
