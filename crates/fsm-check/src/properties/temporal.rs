//! Checks a temporal formula: looks in the labelled state graph for a run that violates it.

use std::collections::HashSet;

use fsm_core::support::StopCondition;

use super::audit::{Basis, conclude};
use super::fairness::StateFairness;
use super::labels::{Atoms, PropertyOf, TypedAtoms, asymmetric_atom, emitting_rejection, label};
use super::safety::undecided;
use crate::explore::state_graph::StateGraph;
use crate::explore::walk::{Run, Walk};
use crate::explore::{Boundary, Plan, search};
use crate::graph::fair_cycle::FairCycles;
use crate::limits::{Limit, Limits, Progress};
use crate::ltl::buchi::Buchi;
use crate::ltl::monitor::bad_prefix;
use crate::ltl::product::{Labelled, Path, Product};
use crate::ltl::{Error, Ltl};
use crate::model::{AnyModel, Checkable, Model};
use crate::report::verdict::{Answer, Finding};

/// The states of a first, short search. It finds a shallow fault in a space that is too large.
const PROBE: usize = 1 << 15;

pub(crate) fn satisfies<A: Checkable>(
    model: &Model<'_, A>,
    plan: Plan<'_>,
    property: &PropertyOf<'_, A>,
) -> Answer {
    let search = |plan: Plan<'_>| search(model, plan, Boundary::None);
    let atoms = &mut TypedAtoms::new(model, property);
    let checked = property.check_atoms();
    checked
        .and_then(|()| answer(model, plan, &property.formula, &search, atoms))
        .unwrap_or_else(|error| refusal(&error))
}

fn refusal(error: &Error) -> Answer {
    let mut answer = Answer::new(Finding::Stopped(Limit::Formula), Progress::default());
    answer.notes.push(error.to_string());
    answer
}

fn answer(
    model: &dyn AnyModel,
    plan: Plan<'_>,
    formula: &Ltl,
    search: &dyn Fn(Plan<'_>) -> StateGraph,
    atoms: &mut dyn Atoms,
) -> Result<Answer, Error> {
    let (names, plan) = (formula.atoms(), plan.with_edges());
    let reduces = plan
        .reduction
        .as_ref()
        .is_some_and(|reduction| !reduction.groups.is_empty());
    if reduces && let Some(&name) = names.get(atoms.step_atoms().trailing_zeros() as usize) {
        return Err(Error::StepAtomUnderSymmetry(name.to_owned()));
    }
    let automata = Automata::new(formula, &names)?;
    let (stop, max_memory) = (plan.stop, plan.limits.max_memory);
    let question = Question {
        model,
        formula,
        names,
        automata,
        stop,
        max_memory,
    };
    if plan.limits.max_states > PROBE {
        let mut limits = Limits {
            max_states: PROBE,
            ..plan.limits.clone()
        };
        // Progress never goes back, so only the full search reports it.
        limits.control.progress = None;
        let graph = search(Plan {
            limits: &limits,
            ..plan.clone()
        });
        let (answer, conclusive) = question.judge(&graph, atoms);
        if conclusive || graph.limit() != Some(Limit::States) {
            return Ok(answer);
        }
    }
    Ok(question.judge(&search(plan), atoms).0)
}

/// The automata that decide one formula.
struct Automata {
    /// It accepts the runs that violate the formula.
    violations: Buchi,
    /// It accepts those that satisfy it. This one only shortens the evidence, so it may be missing.
    models: Option<Buchi>,
    /// Whether every violation has a bad prefix, so that cycles need no search.
    safety: bool,
}

impl Automata {
    fn new(formula: &Ltl, atoms: &[&str]) -> Result<Self, Error> {
        let violations = Buchi::new(formula, atoms, true)?;
        let models = Buchi::new(formula, atoms, false).ok();
        let safety = models.is_some() && Buchi::is_safety(formula, atoms);
        Ok(Self {
            violations,
            models,
            safety,
        })
    }
}

struct Counterexample {
    finding: Finding,
    run: Run,
    /// False of a bad prefix if a search of more states might find a shorter one.
    conclusive: bool,
}

struct Question<'q> {
    model: &'q dyn AnyModel,
    formula: &'q Ltl,
    names: Vec<&'q str>,
    automata: Automata,
    stop: StopCondition<'q>,
    max_memory: usize,
}

impl Question<'_> {
    /// What `graph` shows, and whether a search of more states would add nothing to that.
    fn judge(&self, graph: &StateGraph, atoms: &mut dyn Atoms) -> (Answer, bool) {
        let stopped = |limit| (undecided(self.model, graph, limit), false);
        self.try_judge(graph, atoms).unwrap_or_else(stopped)
    }

    fn try_judge(
        &self,
        graph: &StateGraph,
        atoms: &mut dyn Atoms,
    ) -> Result<(Answer, bool), Limit> {
        graph.broken_rule().map_or(Ok(()), Err)?;
        if let Some(atom) = asymmetric_atom(graph, atoms, self.stop)? {
            return Ok((
                refusal(&Error::AsymmetricAtom(self.names[atom].to_owned())),
                true,
            ));
        }
        if atoms.step_atoms() != 0
            && let Some((state, offer)) = emitting_rejection(graph, atoms, self.stop)?
        {
            let run = Run {
                rejected: Some(offer),
                ..Walk::to(self.model, graph, state)?.run
            };
            let finding = Finding::Stopped(Limit::DirtyRejection);
            return Ok((Answer::shown_by(finding, Ok(run), graph.progress()), true));
        }
        let labelled = label(graph, atoms, self.stop, self.room(graph.memory())?)?;
        // A counterexample among the expanded states is real even if the search was cut short.
        if let Some(found) = self.counterexample(&self.automata, graph, &labelled)? {
            return Ok((
                Answer::shown_by(found.finding, Ok(found.run), graph.progress()),
                found.conclusive,
            ));
        }
        graph.limit().map_or(Ok(()), Err)?;
        // The atoms were tested above.
        let mut proof = conclude(
            self.model,
            graph,
            Finding::Proved,
            Basis::Fairness(&|_, _| true),
        );
        if proof.finding == Finding::Proved {
            proof.notes = self.idle_premises(graph, &labelled);
        }
        Ok((proof, true))
    }

    fn room(&self, used: usize) -> Result<usize, Limit> {
        self.max_memory.checked_sub(used).ok_or(Limit::Memory)
    }

    fn counterexample(
        &self,
        automata: &Automata,
        graph: &StateGraph,
        labelled: &Labelled<'_>,
    ) -> Result<Option<Counterexample>, Limit> {
        let room = self.room(graph.memory() + labelled.memory())?;
        let mut lasso = None;
        if !automata.safety {
            lasso = self.lasso(&automata.violations, graph, labelled, room)?;
            // Only where the graph stops short can a bad prefix have no lasso to go with it.
            if lasso.is_none() && graph.limit().is_none() {
                return Ok(None);
            }
        }
        // Any finite run can go on fairly, so a bad prefix refutes the formula under any fairness.
        match automata
            .models
            .as_ref()
            .map(|models| bad_prefix(labelled, models, self.stop, room))
        {
            Some(Ok(Some(prefix))) => Ok(Some(Counterexample {
                finding: if prefix.ends {
                    Finding::FormulaFailsAtEnd
                } else {
                    Finding::Violation
                },
                run: self.walk(graph, &prefix.path)?.run,
                conclusive: prefix.shortest,
            })),
            Some(Err(limit)) if lasso.is_none() => Err(limit),
            _ => Ok(lasso),
        }
    }

    fn lasso(
        &self,
        violations: &Buchi,
        graph: &StateGraph,
        labelled: &Labelled<'_>,
        room: usize,
    ) -> Result<Option<Counterexample>, Limit> {
        let product = Product::new(labelled, violations, self.stop, room)?;
        let mut of_graph = StateFairness::new(self.model, graph);
        let mut fairness = product.fairness(&mut of_graph);
        let (region, room) = (&product.region, product.room);
        let mut cycles = FairCycles::new(
            &product.edges,
            region.universe(),
            &mut fairness,
            self.stop,
            room,
        );
        let Some(component) = cycles.find(region, usize::MAX)? else {
            return Ok(None);
        };
        let mut at = component.entry as usize;
        let stem = self.walk(graph, &product.path(at))?;
        let (finding, run) = if labelled.is_dead_end(product.state(at)) {
            (Finding::FormulaFailsAtEnd, stem.run)
        } else {
            let mut legs = cycles.cycle(&component, &stem.who)?;
            for leg in &mut legs {
                let from = std::mem::replace(&mut at, product.edges.target(leg.edge));
                leg.edge = product
                    .followed(from, leg.edge)
                    .expect("no cycle leaves a dead end");
            }
            let run = stem.close_loop(&legs, &|edge| graph.edges.offer(edge), self.stop, room)?;
            (
                Finding::FormulaFailsOnLoop {
                    fair: !self.model.families().is_empty(),
                },
                run,
            )
        };
        Ok(Some(Counterexample {
            finding,
            run,
            conclusive: true,
        }))
    }

    fn walk<'w>(&'w self, graph: &'w StateGraph, path: &Path) -> Result<Walk<'w>, Limit> {
        let mut walk = Walk::to(self.model, graph, path.root)?;
        path.edges
            .iter()
            .try_for_each(|&edge| walk.take(graph.edges.offer(edge)))?;
        Ok(walk)
    }

    /// A warning for each implication whose conclusion plays no part in the proof.
    fn idle_premises(&self, graph: &StateGraph, labelled: &Labelled<'_>) -> Vec<String> {
        let warning = |(premise, emptied): (Ltl, Ltl)| {
            let automata = self
                .stop
                .check()
                .ok()
                .and_then(|()| Automata::new(&emptied, &self.names).ok());
            match automata.map(|automata| self.counterexample(&automata, graph, labelled)) {
                Some(Ok(Some(_))) => None,
                Some(Ok(None)) => Some(format!(
                    "it holds vacuously: the premise `{premise}` never comes where it would matter"
                )),
                _ => Some(format!(
                    "a limit left it open whether the premise `{premise}` ever comes"
                )),
            }
        };
        let (warnings, mut given) = (self.formula.premises().filter_map(warning), HashSet::new());
        warnings.filter(|text| given.insert(text.clone())).collect()
    }
}
