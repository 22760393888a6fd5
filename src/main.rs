//! The `mdaccept` binary.

fn main() -> std::process::ExitCode {
    mdaccept::__private::cli()
}
