//! The SAT solver, and the Tseitin encoding of as much of a graph as is asked about.

use batsat::{Callbacks, Solver, SolverInterface, SolverOpts, lbool};
use fsm_core::StopReason;
use fsm_core::support::{Meter, StopCondition};

use super::{Aig, Lit, Node};

pub(super) type SatLit = batsat::Lit;

struct Interrupt<'a>(Meter<'a>);

impl Callbacks for Interrupt<'_> {
    fn stop(&self) -> bool {
        self.0.spend(1).is_err()
    }
}

pub(super) struct Sat<'a> {
    aig: &'a Aig,
    solver: Solver<Interrupt<'a>>,
    stop: StopCondition<'a>,
    /// By node.
    encoded: Vec<Option<SatLit>>,
    clause: Vec<SatLit>,
}

impl<'a> Sat<'a> {
    pub fn new(aig: &'a Aig, stop: StopCondition<'a>) -> Self {
        Self {
            aig,
            solver: Solver::new(SolverOpts::default(), Interrupt(Meter::new(stop, 4096))),
            stop,
            encoded: vec![None; aig.nodes().len()],
            clause: Vec::new(),
        }
    }

    pub fn fresh(&mut self) -> SatLit {
        SatLit::new(self.solver.new_var_default(), true)
    }

    /// A fresh literal that the solver tries to leave false.
    pub fn fresh_unlikely(&mut self) -> SatLit {
        SatLit::new(self.solver.new_var(lbool::FALSE, true), true)
    }

    pub fn add(&mut self, clause: impl IntoIterator<Item = SatLit>) {
        self.clause.clear();
        self.clause.extend(clause);
        self.solver.add_clause_reuse(&mut self.clause);
    }

    /// Adds a clause of literals of the graph, which binds only while `guard` is true.
    pub fn add_lits(&mut self, guard: Option<SatLit>, lits: impl Iterator<Item = Lit>) {
        let clause: Vec<SatLit> = lits.map(|lit| self.lit(lit)).collect();
        self.add(clause.into_iter().chain(guard.map(|guard| !guard)));
    }

    pub fn is_encoded(&self, lit: Lit) -> bool {
        self.encoded[lit.node()].is_some()
    }

    #[inline]
    fn known(&self, lit: Lit) -> Option<SatLit> {
        self.encoded[lit.node()].map(|sat| if lit.is_negated() { !sat } else { sat })
    }

    /// Encodes the literal, with all that it depends on.
    #[inline]
    pub fn lit(&mut self, lit: Lit) -> SatLit {
        self.known(lit).unwrap_or_else(|| self.encode(lit))
    }

    fn encode(&mut self, root: Lit) -> SatLit {
        let mut stack = vec![root.node()];
        while let Some(&node) = stack.last() {
            if self.encoded[node].is_some() {
                stack.pop();
                continue;
            }
            self.encoded[node] = match self.aig.nodes()[node] {
                Node::False => {
                    let lit = self.fresh();
                    self.add([!lit]);
                    Some(lit)
                }
                Node::Input(_) => Some(self.fresh()),
                Node::And([a, b]) => {
                    let (Some(a), Some(b)) = (self.known(a), self.known(b)) else {
                        stack.extend([a.node(), b.node()]);
                        continue;
                    };
                    // Once the inputs are decided, the gates follow by propagation.
                    let gate = SatLit::new(self.solver.new_var(lbool::UNDEF, false), true);
                    self.add([!gate, a]);
                    self.add([!gate, b]);
                    self.add([gate, !a, !b]);
                    Some(gate)
                }
            };
        }
        self.known(root).expect("the root was just encoded")
    }

    /// Whether the clauses can be satisfied with all `assumptions` true.
    pub fn solve(&mut self, assumptions: &[SatLit]) -> Result<bool, StopReason> {
        match self.solver.solve_limited(assumptions) {
            answer if answer == lbool::TRUE => Ok(true),
            answer if answer == lbool::FALSE => Ok(false),
            _ => Err(self.stop.reason().unwrap_or(StopReason::Cancelled)),
        }
    }

    /// In the last solution.
    #[inline]
    pub fn is_true(&self, lit: SatLit) -> bool {
        self.solver.value_lit(lit) == lbool::TRUE
    }

    /// The value of an encoded literal in the last solution.
    #[inline]
    pub fn value(&self, lit: Lit) -> bool {
        self.is_true(self.known(lit).expect("the literal is encoded"))
    }

    /// Whether the last refutation used this assumption.
    pub fn needed(&self, assumption: SatLit) -> bool {
        self.solver.unsat_core_contains_lit(!assumption)
    }

    /// A measure of the work so far that does not depend on the machine.
    pub fn work(&self) -> u64 {
        self.solver.num_propagations()
    }
}
