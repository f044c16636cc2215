fn main() -> std::process::ExitCode {
    pictl_client::main()
}
