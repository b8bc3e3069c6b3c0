fn main() -> std::process::ExitCode {
    ecbv::run()
}
