//! `init`: its arguments, and how each kind of copy is passed back in.

use std::path::{Path, PathBuf};

use clap::Args;
use privforge::{BuiltinContent, ContentKind};

use super::say::{self, word};
use super::{DONE, Outcome};

#[derive(Args)]
pub struct Init {
    #[arg(value_name = "RECIPE|KIND", required_unless_present = "list", help = recipes_and_kinds())]
    kind: Option<String>,
    /// Which one of that kind; KIND/NAME is the same
    name: Option<String>,
    /// The file to write, which must not exist [default: one named after the content]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// List all that can be copied
    #[arg(long, conflicts_with_all = ["kind", "out"])]
    list: bool,
}

fn recipes_and_kinds() -> String {
    let kinds: Vec<String> = ContentKind::all().map(|kind| kind.to_string()).collect();
    format!("A recipe ({}) or a kind of content ({})", ContentKind::Recipe.names().join(", "), kinds.join(", "))
}

pub fn run(args: Init) -> Outcome {
    let Some(kind) = args.kind else {
        say::print_lines(ContentKind::all().map(|kind| format!("{kind:<12}{}", kind.names().join(", "))))?;
        say::next("privforge init KIND NAME");
        return Ok(DONE);
    };
    let content = BuiltinContent::find(&kind, args.name.as_deref())?;
    let path = args.out.unwrap_or_else(|| content.file_name().into());
    content.write(&path)?;
    say::wrote([&path]);
    say::next(format_args!("edit it, then run privforge {}", command_that_takes(&content, &path)));
    Ok(DONE)
}

fn command_that_takes(content: &BuiltinContent, path: &Path) -> String {
    // Without `./`, a name such as `loan` would mean the built-in content. No built-in name ends in `.toml`.
    let may_be_builtin = path.parent() == Some(Path::new("")) && path.extension().is_none_or(|own| own != "toml");
    let file = if may_be_builtin { word(Path::new(".").join(path)) } else { word(path) };
    let (name, benchmark) = (content.name, content.benchmark.unwrap_or_default());
    match (content.kind, name) {
        (ContentKind::Wording, _) => format!("build {benchmark} --set locale={name} --set wording={file}"),
        (ContentKind::Questions, _) => format!("build {benchmark} --set {name}.questions={file}"),
        (ContentKind::Vocabulary, "verdicts") => format!("claims CLAIMS --verdicts {file}"),
        (ContentKind::Vocabulary, "fields") => format!("template import FORM --out DIR --vocabulary {file}"),
        (ContentKind::Vocabulary, _) => format!("score DATASET RESPONSES --vocabulary {file}"),
        (ContentKind::Judge, _) => format!("score DATASET RESPONSES --judge PROVIDER:NAME --judge-prompt {file}"),
        (ContentKind::Taxonomy, _) => format!("prompts CLAIMS --taxonomy {file}, or set the recipe key `taxonomy`"),
        (ContentKind::Frame, _) => format!("prompts CLAIMS --languages {file}, or set the recipe key `languages`"),
        (ContentKind::Template, _) => format!("forms {file} -n 10"),
        (ContentKind::Source, _) => format!("crawl {file} --limit 10"),
        _ => format!("build {file}"),
    }
}
