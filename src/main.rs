//! The `privforge` program. The Python package's command calls the same function.

/// It keeps the memory of one page for the next, where the system's would hand it back and fault it in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    privforge::run_command_line(std::env::args_os()).into()
}
