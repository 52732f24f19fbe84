//! Resolves the names in the table, and expands each row into the arms of a `match`.

use proc_macro2::{Span, TokenStream};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Error, Expr, FieldPat, Ident, ItemEnum, Member, Pat, Path, Result, parse_quote};

use super::arms::{self, Arm};
use super::events::{Event, Events};
use super::states::StateTree;
use super::syntax::{self, Action, Declaration, Labels, Line, Next};
use super::{gather, pattern, respanned, unknown};

pub struct Table {
    pub start: Target,
    pub start_actions: Vec<Action>,
    pub hooks: Vec<Hook>,
    pub rows: Vec<Row>,
}

/// A state as a row names it, with the patterns for its fields.
#[derive(Clone)]
pub struct Source {
    pub state: usize,
    pub fields: Vec<FieldPat>,
}

pub struct Target {
    pub state: usize,
    pub written: syntax::Target,
}

/// An entry or exit action.
pub struct Hook {
    pub is_entry: bool,
    pub source: Source,
    pub actions: Vec<Action>,
    pub label: Option<String>,
}

pub struct Row {
    /// The tokens that errors point at.
    pub head: TokenStream,
    pub labels: Labels,
    pub sources: Vec<Source>,
    pub events: Vec<Event>,
    pub guard: Option<Expr>,
    pub actions: Vec<Action>,
    pub effect: Effect,
    /// The arms for which the rows above may leave something to match.
    pub arms: Vec<Arm>,
}

pub enum Effect {
    Go(Target),
    Stay,
    Reject(Box<Expr>),
}

impl Table {
    pub fn new(declaration: &Declaration, states: &StateTree) -> Result<Self> {
        let first = syntax::Target {
            name: states.nodes[0].name.clone(),
            fields: Vec::new(),
        };
        let start = Target {
            state: 0,
            written: first,
        };
        let mut table = Self {
            start,
            start_actions: Vec::new(),
            hooks: Vec::new(),
            rows: Vec::new(),
        };
        let names = Names {
            declaration,
            states,
            events: Events::new(declaration),
        };
        let mut has_start = false;
        gather(declaration.lines.iter().map(|line| {
            match line {
                Line::Start { word, .. } if std::mem::replace(&mut has_start, true) => {
                    return Err(Error::new(word.span(), "the table has a `start` already"));
                }
                Line::Start {
                    actions, target, ..
                } => {
                    (table.start, table.start_actions) =
                        (names.target(target)?, names.actions(actions)?);
                }
                Line::Hook {
                    word,
                    state,
                    actions,
                    labels,
                } => {
                    for state in pattern::alternatives(state) {
                        table.hooks.push(Hook {
                            is_entry: word == "entry",
                            source: names.source(state)?,
                            actions: names.actions(actions)?,
                            label: labels.action.clone(),
                        });
                    }
                }
                Line::Row(row) => {
                    table.rows.push(names.row(row)?);
                }
            }
            Ok(())
        }))?;
        arms::expand(&mut table.rows, declaration, states);
        Ok(table)
    }

    /// The entry or the exit actions of `state`, each with its index.
    pub fn hooks(&self, is_entry: bool, state: usize) -> impl Iterator<Item = (usize, &Hook)> {
        let all = self.hooks.iter().enumerate();
        all.filter(move |(_, hook)| hook.is_entry == is_entry && hook.source.state == state)
    }
}

impl Target {
    /// The fields of the next state that the row gives no value.
    pub fn left_out<'a>(&self, states: &'a StateTree) -> Vec<&'a Ident> {
        let given = |field: &Ident| {
            self.written
                .fields
                .iter()
                .any(|given| matches!(&given.member, Member::Named(name) if name == field))
        };
        states.nodes[states.entrance(self.state)]
            .field_names()
            .filter(|field| !given(field))
            .collect()
    }
}

impl Row {
    /// The patterns of an arm: those of the state's fields, and that of the event.
    pub fn patterns(&self, arm: &Arm) -> impl Iterator<Item = &Pat> {
        let fields = self.sources[arm.source].fields.iter();
        fields
            .map(|field| &*field.pat)
            .chain([&self.events[arm.event].pattern])
    }
}

struct Names<'a> {
    declaration: &'a Declaration,
    states: &'a StateTree,
    events: Events<'a>,
}

impl Names<'_> {
    fn row(&self, row: &syntax::Row) -> Result<Row> {
        let sources = gather(
            pattern::alternatives(&row.source)
                .into_iter()
                .map(|source| self.sources(source)),
        )?
        .concat();
        let events = gather(
            pattern::alternatives(&row.event)
                .into_iter()
                .map(|event| self.events.resolve(event)),
        )?;
        let effect = match &row.next {
            Next::Go(target) => Effect::Go(self.target(target)?),
            Next::Stay => Effect::Stay,
            Next::Reject(reason) if self.declaration.rejection.is_none() => {
                return Err(Error::new_spanned(
                    reason,
                    "to reject with a reason of your own, declare `type Rejection = …;`",
                ));
            }
            Next::Reject(reason) => Effect::Reject(reason.clone().into()),
        };
        let (labels, guard, actions) = (
            row.labels.clone(),
            row.guard.clone(),
            self.actions(&row.actions)?,
        );
        refuse_early_exit(|finder| guard.iter().for_each(|guard| finder.visit_expr(guard)))?;
        Ok(Row {
            head: row.head(),
            labels,
            sources,
            events,
            guard,
            actions,
            effect,
            arms: Vec::new(),
        })
    }

    fn sources(&self, written: &Pat) -> Result<Vec<Source>> {
        let nodes = &self.states.nodes;
        if let Pat::Wild(_) = written {
            let open = (0..nodes.len())
                .filter(|&state| nodes[state].parent.is_none() && !nodes[state].is_final);
            return Ok(open
                .map(|state| Source {
                    state,
                    fields: Vec::new(),
                })
                .collect());
        }
        let source = self.source(written)?;
        let node = &nodes[source.state];
        if node.is_final {
            return Err(Error::new_spanned(
                written,
                format!("`{}` is final, so no row can start from it", node.name),
            ));
        }
        Ok(vec![source])
    }

    fn source(&self, written: &Pat) -> Result<Source> {
        let (name, fields): (&Ident, Vec<FieldPat>) = match written {
            Pat::Ident(name) => (&name.ident, Vec::new()),
            Pat::Path(unit) => (pattern::last_name(&unit.path), Vec::new()),
            Pat::Struct(state) => (
                pattern::last_name(&state.path),
                state.fields.iter().cloned().collect(),
            ),
            _ => {
                return Err(Error::new_spanned(
                    written,
                    "expected a state, as in `Idle` or `Busy { count }`",
                ));
            }
        };
        let state = self.states.find(name)?;
        for field in &fields {
            self.check_field(state, &field.member)?;
            if let Some(copy) = pattern::bindings(&field.pat)
                .iter()
                .find(|name| name.mutability.is_some() && name.by_ref.is_none())
            {
                let message = format!(
                    "this would change a copy; to change the state, write `ref mut {}`",
                    copy.ident
                );
                return Err(Error::new_spanned(copy, message));
            }
        }
        Ok(Source { state, fields })
    }

    fn target(&self, written: &syntax::Target) -> Result<Target> {
        let state = self.states.find(&written.name)?;
        for field in &written.fields {
            self.check_field(self.states.entrance(state), &field.member)?;
            refuse_early_exit(|finder| finder.visit_expr(&field.expr))?;
        }
        Ok(Target {
            state,
            written: written.clone(),
        })
    }

    fn check_field(&self, state: usize, member: &Member) -> Result<()> {
        let node = &self.states.nodes[state];
        match member {
            Member::Named(name) if node.field_names().any(|known| known == name) => Ok(()),
            Member::Named(name) if !node.fields.is_empty() => {
                Err(unknown("field", name, node.field_names()))
            }
            _ => Err(Error::new_spanned(
                member,
                format!("`{}` has no such field", node.name),
            )),
        }
    }

    fn actions(&self, written: &[Action]) -> Result<Vec<Action>> {
        gather(written.iter().cloned().map(|mut action| {
            match &mut action {
                Action::Block(block) => refuse_early_exit(|finder| finder.visit_block(block))?,
                Action::Emit { output, condition } => {
                    refuse_early_exit(|finder| {
                        condition
                            .iter()
                            .chain([&*output])
                            .for_each(|part| finder.visit_expr(part))
                    })?;
                    if let (Some(item), Some(path)) =
                        (self.declaration.outputs.item(), output_path(output))
                        && let Some(name) = path.get_ident()
                        && (pattern::is_variant_name(name)
                            || item.variants.iter().any(|variant| variant.ident == *name))
                    {
                        *path = variant_path("output", item, name)?;
                    }
                }
            }
            Ok(action)
        }))
    }
}

pub fn variant_path(kind: &str, item: &ItemEnum, name: &Ident) -> Result<Path> {
    let known = || item.variants.iter().map(|variant| &variant.ident);
    if !known().any(|variant| variant == name) {
        return Err(unknown(kind, name, known()));
    }
    let owner = respanned(&item.ident, name.span());
    Ok(parse_quote!(#owner::#name))
}

/// The path that an output starts with, as in `Beep`, `Send(byte)` or `Move { floor }`.
pub fn output_path(output: &mut Expr) -> Option<&mut Path> {
    match output {
        Expr::Path(unit) => Some(&mut unit.path),
        Expr::Call(call) => output_path(&mut call.func),
        Expr::Struct(fields) => Some(&mut fields.path),
        _ => None,
    }
}

/// Finds a `return` or `?` that would leave the step function.
struct EarlyExit(Option<Span>);

impl Visit<'_> for EarlyExit {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Return(exit) => self.0 = Some(exit.return_token.span()),
            Expr::Try(exit) => self.0 = Some(exit.question_token.span()),
            Expr::Closure(_) | Expr::Async(_) => {}
            _ => syn::visit::visit_expr(self, expr),
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

fn refuse_early_exit(search: impl FnOnce(&mut EarlyExit)) -> Result<()> {
    let mut finder = EarlyExit(None);
    search(&mut finder);
    let message =
        "this would leave the step half done; to refuse an event, use a guard or a `reject` row";
    finder
        .0
        .map_or(Ok(()), |span| Err(Error::new(span, message)))
}
