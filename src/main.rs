//! The `incong` program.

fn main() -> std::process::ExitCode {
    incong::main()
}
