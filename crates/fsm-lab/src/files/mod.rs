//! Every file that a command reads or writes goes through here.
//!
//! A command calls [`reserve`] for each output before its work, and [`write()`] after it. All
//! inputs and outputs are noted by their identity, so that no output can replace another file of
//! the same command, however its path is spelt.

mod atomic;
mod target;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use self::target::{Identity, Stream, Target};
use crate::failure::Failure;
use crate::terminal::{self, Screen};

const MAX_BYTES: u64 = 1 << 30;

/// The files of this command, each with its role and the path by which it was named.
static USED: Mutex<BTreeMap<Identity, (Role, PathBuf)>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Input,
    Output,
}

fn used() -> MutexGuard<'static, BTreeMap<Identity, (Role, PathBuf)>> {
    USED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Notes the role of a file. Only inputs may be the same file.
fn claim(identity: Identity, role: Role, path: &Path) -> Result<(), Failure> {
    let earlier = used().insert(identity, (role, path.to_owned()));
    let (output, other, other_role) = match (&earlier, role) {
        (None, _) | (Some((Role::Input, _)), Role::Input) => return Ok(()),
        (Some((Role::Output, output)), Role::Input) => (&**output, path, "the input"),
        (Some((Role::Input, input)), Role::Output) => (path, &**input, "the input"),
        (Some((Role::Output, other)), Role::Output) => (path, &**other, "another output,"),
    };
    let cause = format!("it is the same file as {other_role} {}", other.display());
    Err(refusal(output, io::Error::other(cause)))
}

fn refusal(path: &Path, error: io::Error) -> Failure {
    Failure::bad_input(format_args!("cannot write {}: {error}", name(path)))
}

/// Whether the output `path` is `-`, which stands for standard output.
pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What a message calls the output `path`.
pub fn name(path: &Path) -> String {
    if is_stdout(path) {
        "standard output".into()
    } else {
        path.display().to_string()
    }
}

/// Reads a text file in UTF-8 or UTF-16, of at most 1 GiB.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    if let Some(identity) = Identity::of(path) {
        if path.is_file() && Target::Stream(Stream::Out).identity().as_ref() == Some(&identity) {
            let cause = format!("it is the same file as the input {}", path.display());
            return Err(refusal(Path::new("-"), io::Error::other(cause)));
        }
        claim(identity, Role::Input, path)?;
    }
    let name = path.display();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Failure::bad_input(format_args!("cannot read {name}: {error}")))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Failure::limit(format_args!(
            "{name} is larger than the limit of 1 GiB"
        )));
    }
    match fsm_core::text::decode(&bytes) {
        Ok(text) => Ok(text.into_owned()),
        Err(error) => Err(Failure::bad_input(format_args!("{name}: {error}"))),
    }
}

/// Claims `path` as an output, and refuses at once what [`write()`] would refuse after long work.
pub fn reserve(path: &Path) -> Result<(), Failure> {
    let target = Target::find(path).map_err(|error| refusal(path, error))?;
    let is_kept = match is_stdout(path) {
        true => !terminal::yield_stdout(),
        false => target.is_stdout() && terminal::is_stdout_kept(),
    };
    if is_kept {
        let cause = "--json keeps it for the report; name a file";
        return Err(refusal(path, io::Error::other(cause)));
    }
    if let Some(identity) = target.identity() {
        claim(identity, Role::Output, path)?;
    }
    target.probe().map_err(|error| refusal(path, error))
}

/// Makes a folder, and [reserves](reserve) the files of these `names` in it.
pub fn reserve_folder(
    folder: &Path,
    names: &mut dyn Iterator<Item = String>,
) -> Result<(), Failure> {
    // An output that is still to be written must not find a folder in its place.
    for ancestor in folder.ancestors().filter(|path| !path.exists()) {
        if let Some(identity) = Identity::of_new(ancestor) {
            claim(identity, Role::Output, ancestor)?;
        }
    }
    fs::create_dir_all(folder).map_err(|error| {
        let folder = folder.display();
        Failure::bad_input(format_args!("cannot make the folder {folder}: {error}"))
    })?;
    for name in names {
        reserve(&folder.join(name))?;
    }
    Ok(())
}

/// Writes an output that was [reserved](reserve): a file whole or not at all, and a stream, a pipe
/// or a device by appending to it.
pub fn write(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    deliver(path, Box::new(contents)).map_err(|error| refusal(path, error))
}

type Contents<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

fn deliver(path: &Path, contents: Contents<'_>) -> io::Result<()> {
    let fill = |out: &mut dyn Write, is_terminal: bool| {
        let mut out = BufWriter::new(out);
        if is_terminal {
            contents(&mut Screen::new(&mut out))?;
        } else {
            contents(&mut out)?;
        }
        out.flush()
    };
    let filled = match Target::find(path)? {
        Target::File(path) => return atomic::replace(&path, |mut file| fill(&mut file, false)),
        Target::Special(path) => {
            let file = File::options().append(true).open(path)?;
            return fill(&mut &file, file.is_terminal());
        }
        Target::Stream(Stream::Out) => fill(&mut io::stdout(), io::stdout().is_terminal()),
        Target::Stream(Stream::Err) => fill(&mut io::stderr(), io::stderr().is_terminal()),
    };
    match filled {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
