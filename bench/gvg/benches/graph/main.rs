//! Measures the code graph beside the cost of only parsing, and beside codegraph and rg if they are installed.
//!
//! `cargo bench -p gvg --bench graph -- REPOSITORY...` prints the table of docs/reference/performance.md.

mod floor;
mod indexing;
mod nearby;
mod peer;
mod process;
mod queries;
mod subject;
mod table;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use subject::Subject;
use table::Table;

#[derive(Parser)]
struct Args {
    /// The repositories' folders. Each is copied, and only the copy is changed
    repositories: Vec<PathBuf>,
    /// How often each measurement is taken; the table shows the median
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// How many copies of a repository the scaling rows index; 0 leaves them out
    #[arg(long, default_value_t = 10)]
    copies: u32,
    /// The codegraph program
    #[arg(long, default_value = "codegraph")]
    codegraph: PathBuf,
    /// Only parse the files that this file lists
    #[arg(long, hide = true)]
    floor: Option<PathBuf>,
    /// Given by `cargo bench`, and not by `cargo test --benches`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if let Some(list) = &args.floor {
        return floor::parse_all(list);
    }
    if !args.bench {
        return Ok(());
    }
    anyhow::ensure!(!args.repositories.is_empty(), "give at least one repository's folder, after `--`");
    // Cargo starts a benchmark in its package's folder, but leaves PWD as the shell set it.
    let shell_folder = PathBuf::from(std::env::var_os("PWD").unwrap_or_default());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let runs = args.runs.into();

    let mut table = Table::default();
    for repository in &args.repositories {
        let subject = Subject::copy(&shell_folder.join(repository))?;
        table.start_column(&subject.name);
        table.add("Source files; lines", format!("{}; {}", subject.files, subject.lines));
        let cold = indexing::measure(&subject, runs, &mut table)?;
        runtime.block_on(queries::measure(&subject, runs, &mut table))?;
        nearby::measure(&subject, runs, cold, &mut table)?;
        if args.copies > 0 {
            indexing::measure_copies(&subject, args.copies, cold, &mut table)?;
        }
        peer::measure(&args.codegraph, &subject, runs, cold, &mut table)?;
    }
    println!("{table}");
    Ok(())
}
