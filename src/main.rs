fn main() -> std::process::ExitCode {
    kustochart::main()
}
