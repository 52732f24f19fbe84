//! An asynchronous Boolean transition system.
//!
//! A state gives each variable a value, and *lasts* if no variable is `urgent`. In one step any
//! set of variables flips whose `quick` is true. If the state lasts, then either one hand or any
//! set of variables whose `slow` is true may flip with them.

use super::{Aig, Lit, Node};

/// A variable's place in [`System::vars`], which is also its number as an input of the graph.
pub(crate) type VarId = u32;

/// A disjunction of literals of variables.
pub(crate) type Clause = Vec<Lit>;

#[derive(Clone, Debug)]
pub(crate) struct Var {
    pub lit: Lit,
    pub start: bool,
    pub is_hand: bool,
    /// A button: runs mostly release it right after a press.
    pub springs_back: bool,
    pub quick: Lit,
    pub slow: Lit,
    /// `quick` or `slow`.
    pub pending: Lit,
    /// Implies `quick`.
    pub urgent: Lit,
    /// The nanoseconds that it takes to turn on, and to turn off. Only runs read them.
    pub delays: [u64; 2],
    /// If it is pending at the start, the nanoseconds that are left.
    pub head_start: Option<u64>,
    /// Whether every move that the system allows it is one that the circuit allows.
    pub is_exact: bool,
}

impl Var {
    pub fn is_free_hand(&self) -> bool {
        self.is_hand && self.slow == Lit::TRUE
    }

    /// A variable that never moves.
    pub fn new(lit: Lit, start: bool) -> Self {
        Self {
            lit,
            start,
            is_hand: false,
            springs_back: false,
            quick: Lit::FALSE,
            slow: Lit::FALSE,
            pending: Lit::FALSE,
            urgent: Lit::FALSE,
            delays: [0; 2],
            head_start: None,
            is_exact: true,
        }
    }
}

/// States to find, or to prove unreachable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    /// The literal is true in a state that lasts and has no short.
    Lasting(Lit),
    /// The literal is true in any state that has no short.
    Passing(Lit),
    /// The literal is true in any state.
    Ever(Lit),
}

impl Goal {
    pub fn condition(self) -> Lit {
        let (Self::Lasting(lit) | Self::Passing(lit) | Self::Ever(lit)) = self;
        lit
    }
}

#[derive(Clone, Debug)]
pub(crate) struct System {
    pub aig: Aig,
    pub vars: Vec<Var>,
    /// No run is followed past a state in which this is true.
    pub short: Lit,
    /// No step leaves a state in which this is true. It implies `short`.
    pub halted: Lit,
}

impl System {
    /// The variable of a literal in a clause.
    #[inline]
    pub fn var_of(&self, lit: Lit) -> VarId {
        match self.aig.nodes()[lit.node()] {
            Node::Input(var) => var,
            _ => unreachable!("a clause holds only variables"),
        }
    }

    #[inline]
    pub fn var(&self, var: VarId) -> &Var {
        &self.vars[var as usize]
    }

    pub fn starts_with(&self, lit: Lit) -> bool {
        self.var(self.var_of(lit)).start != lit.is_negated()
    }

    /// The cone of influence: the variables whose moves can change `roots`, sooner or later.
    pub fn cone(&self, roots: &[Lit]) -> Vec<VarId> {
        let mut marked = vec![false; self.aig.nodes().len()];
        let mut cone = self.aig.support(roots, &mut marked);
        let mut done = 0;
        while let Some(&var) = cone.get(done) {
            let var = self.var(var);
            let guards = [var.quick, var.slow, var.urgent];
            cone.extend(self.aig.support(&guards, &mut marked));
            done += 1;
        }
        cone
    }

    /// Lets states last although these variables are pending. That only adds steps.
    pub fn loosen(&mut self, vars: &[VarId]) {
        for &var in vars {
            let var = &mut self.vars[var as usize];
            (var.urgent, var.is_exact) = (Lit::FALSE, false);
        }
    }
}

/// The system as a synchronous circuit, with one free input for each variable that asks it to flip.
#[derive(Debug)]
pub(crate) struct Transition {
    /// The system's graph, with more inputs and gates.
    pub aig: Aig,
    /// By variable.
    pub asks: Vec<Lit>,
    pub next: Vec<Lit>,
    lasts: Lit,
    halted: Lit,
}

impl Transition {
    pub fn new(system: &System) -> Self {
        let mut aig = system.aig.clone();
        let calm: Vec<Lit> = system.vars.iter().map(|var| !var.urgent).collect();
        let lasts = aig.all(&calm);
        let asks: Vec<Lit> = system.vars.iter().map(|_| aig.input()).collect();
        // Of the hands that are asked, the first moves.
        let (mut granted, mut by_hand) = (asks.clone(), Lit::FALSE);
        for (var, ask) in system.vars.iter().zip(&mut granted) {
            if var.is_hand {
                (*ask, by_hand) = (aig.and(*ask, !by_hand), aig.or(*ask, by_hand));
            }
        }
        let next = system.vars.iter().zip(granted).map(|(var, ask)| {
            let its_turn = if var.is_hand { Lit::TRUE } else { !by_hand };
            let slow = aig.all(&[var.slow, lasts, its_turn]);
            let may = aig.or(var.quick, slow);
            let flips = aig.all(&[may, ask, !system.halted]);
            aig.mux(flips, !var.lit, var.lit)
        });
        Self {
            next: next.collect(),
            aig,
            asks,
            lasts,
            halted: system.halted,
        }
    }

    /// The literals that are all true in the states of `goal`.
    pub fn meets(&self, goal: Goal) -> Vec<Lit> {
        match goal {
            Goal::Lasting(lit) => vec![lit, self.lasts, !self.halted],
            Goal::Passing(lit) => vec![lit, !self.halted],
            Goal::Ever(lit) => vec![lit],
        }
    }
}
