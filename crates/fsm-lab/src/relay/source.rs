//! Loads netlists and scripts, and shows what is wrong with them.

use std::fmt::Display;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use fsm_core::support::plural;
use relay_sim::{Circuit, Diagnostic, Diagnostics, PartId, Script, library};

use crate::failure::{Exit, Failure};
use crate::files;
use crate::terminal::{self, WARN, escape, trust};

/// The library's circuit of this name, unless a file has the name.
pub fn library_entry(file: &Path) -> Option<&'static library::Entry> {
    library::get(file.to_str()?).filter(|_| !file.exists() || file.is_dir())
}

/// Compiles a netlist file or a circuit of the library. Warnings go to standard error.
pub fn load(file: &Path) -> Result<Circuit, Failure> {
    load_with_warnings(file, usize::MAX)
}

/// As [`load`], but it only counts the warnings past the first few.
pub fn load_briefly(file: &Path) -> Result<Circuit, Failure> {
    load_with_warnings(file, 3)
}

fn load_with_warnings(file: &Path, most: usize) -> Result<Circuit, Failure> {
    let compile = |origin: &str, text: &str| compile_with_warnings(origin, text, most);
    match library_entry(file) {
        Some(entry) => compile(entry.name(), entry.netlist()),
        None if file.extension().is_none() && matches!(file.try_exists(), Ok(false)) => {
            let names: Vec<_> = library::all().iter().map(library::Entry::name).collect();
            Err(Failure::bad_input(format_args!(
                "there is no file \"{}\", and the library has only {}",
                file.display(),
                names.join(", ")
            )))
        }
        None => compile(&file.display().to_string(), &files::read_text(file)?),
    }
}

/// Compiles the netlist from `origin`, beside which its includes lie. Warnings go to standard error.
pub fn compile(origin: &str, text: &str) -> Result<Circuit, Failure> {
    compile_with_warnings(origin, text, usize::MAX)
}

fn compile_with_warnings(origin: &str, text: &str, most: usize) -> Result<Circuit, Failure> {
    let circuit = Circuit::parse_with(text, origin, read_included)
        .map_err(|errors| refusal(origin, &errors))?;
    if circuit.parts().len() == 0 {
        return Err(Failure::bad_input(format_args!("{origin} has no parts")));
    }
    for warning in circuit.warnings().iter().take(most) {
        terminal::note(render(Level::WARNING, origin, warning) + "\n");
    }
    if let more @ 1.. = circuit.omitted_warnings() + circuit.warnings().len().saturating_sub(most) {
        warn(format_args!(
            "and {} in {origin}\n",
            plural(more, "more warning")
        ));
    }
    Ok(circuit)
}

/// A netlist may not make the program wait for a pipe, or read a device.
fn read_included(path: &Path) -> Result<String, String> {
    match path.metadata() {
        Ok(found) if !found.is_file() => Err(format!("{} is not a plain file", path.display())),
        _ => files::read_text(path).map_err(Failure::into_message),
    }
}

pub fn warn(message: impl Display) {
    terminal::note(format_args!("{WARN}warning{WARN:#}: {message}"));
}

/// The script in `script`, or else the one that comes with a circuit of the library.
pub fn load_script(
    file: &Path,
    script: Option<&Path>,
    circuit: &Circuit,
) -> Result<Option<Script>, Failure> {
    Ok(load_script_with_text(file, script, circuit)?.map(|(script, _)| script))
}

pub fn load_script_with_text(
    file: &Path,
    script: Option<&Path>,
    circuit: &Circuit,
) -> Result<Option<(Script, String)>, Failure> {
    let (origin, text) = match (script, library_entry(file)) {
        (Some(script), _) => (script.display().to_string(), files::read_text(script)?),
        (None, Some(entry)) => (entry.name().into(), entry.script().into()),
        (None, None) => return Ok(None),
    };
    let script = Script::parse(&text, circuit).map_err(|errors| refusal(&origin, &errors))?;
    Ok(Some((script, text)))
}

/// The parts that a repeatable flag names. Each value is one name first, whatever signs it holds,
/// and else a list.
pub fn find_parts(circuit: &Circuit, values: &[String]) -> Result<Vec<PartId>, Failure> {
    let mut parts = Vec::new();
    for value in values {
        match circuit.part(value) {
            Some(part) => parts.push(part),
            None => parts.extend(circuit.find_list(value).map_err(Failure::bad_input)?),
        }
    }
    Ok(parts)
}

fn refusal(origin: &str, errors: &Diagnostics) -> Failure {
    let mut count = plural(errors.errors().len() + errors.omitted(), "error") + " in " + origin;
    if errors.omitted() > 0 {
        count += &format!(
            "; the first {} that were found follow",
            errors.errors().len()
        );
    }
    let shown: Vec<_> = errors
        .errors()
        .iter()
        .map(|error| render(Level::ERROR.no_name(), origin, error))
        .collect();
    let exit = if errors.is_limit() {
        Exit::Limit
    } else {
        Exit::BadInput
    };
    Failure::new(exit, format_args!("{count}\n\n{}", shown.join("\n\n")))
}

fn render(level: Level<'static>, origin: &str, found: &Diagnostic) -> String {
    let included = found.file().map(|file| file.display().to_string());
    let snippet = Snippet::source(found.text())
        .line_start(found.line())
        .path(escape(included.as_deref().unwrap_or(origin)))
        .annotation(
            AnnotationKind::Primary
                .span(found.span())
                .label(escape(found.hint())),
        );
    let title = format!("line {}: {}", found.line(), escape(found.message()));
    // The renderer replaces the ASCII control characters of the source line itself.
    trust(&Renderer::styled().render(&[level.primary_title(title).element(snippet)]))
}
