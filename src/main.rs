#[global_allocator]
static ALLOCATOR: ecbv::Allocator = ecbv::ALLOCATOR;

fn main() -> std::process::ExitCode {
    ecbv::run()
}
