//! The network simplex method, as Gansner, Koutsofios, North and Vo use it for ranks and coordinates.

/// After this many looks at a variable or a bound the solution is taken as it is. It is always feasible.
const MOST_WORK: usize = 200_000_000;

/// A variable plus a constant.
#[derive(Clone, Copy, Debug, Default)]
pub struct Term {
    variable: usize,
    offset: i32,
}

impl Term {
    pub fn plus(self, more: i32) -> Self {
        Self {
            offset: self.offset + more,
            ..self
        }
    }

    pub fn value(self, solution: &[i32]) -> i32 {
        solution[self.variable] + self.offset
    }
}

/// `high - low >= gap`.
#[derive(Clone, Copy)]
struct Bound {
    low: usize,
    high: usize,
    gap: i32,
}

/// A linear program whose bounds and costs are all on differences of two variables.
#[derive(Default)]
pub struct Program {
    /// What a unit of each variable costs.
    costs: Vec<i32>,
    bounds: Vec<Bound>,
}

impl Program {
    pub fn variable(&mut self) -> Term {
        self.costs.push(0);
        Term {
            variable: self.costs.len() - 1,
            offset: 0,
        }
    }

    /// Requires `low <= high`, and charges `weight` for each unit between them. The bounds must
    /// not contradict each other.
    pub fn keep_below(&mut self, low: Term, high: Term, weight: i32) {
        let (gap, low, high) = (low.offset - high.offset, low.variable, high.variable);
        self.bounds.push(Bound { low, high, gap });
        self.costs[low] -= weight;
        self.costs[high] += weight;
    }

    /// Charges `weight` for each unit between the two, whichever is greater.
    pub fn attract(&mut self, one: Term, other: Term, weight: i32) {
        let lesser = self.variable();
        self.keep_below(lesser, one, weight);
        self.keep_below(lesser, other, weight);
    }

    /// The values of least cost.
    pub fn solve(self) -> Vec<i32> {
        let mut tree = Tree::feasible(self);
        let (variables, bounds) = (tree.values.len(), tree.bounds.len());
        for _ in 0..(20 * variables).min(MOST_WORK / (variables + bounds)) {
            if tree.improve().is_none() {
                break;
            }
        }
        tree.values
    }
}

/// A solution, with a spanning tree of bounds that it meets exactly. The root is one more
/// variable, the last, which is 0 and below all others.
struct Tree {
    bounds: Vec<Bound>,
    values: Vec<i32>,
    /// For each variable but the root: its parent, and the bound that ties them.
    parents: Vec<(usize, usize)>,
    /// What it costs to raise a variable and all under it by one.
    costs: Vec<i32>,
}

impl Tree {
    /// The least values, by longest paths.
    fn feasible(Program { costs, mut bounds }: Program) -> Self {
        let (root, own) = (costs.len(), bounds.len());
        let mut parents: Vec<_> = (0..root).map(|high| (root, own + high)).collect();
        bounds.extend((0..root).map(|high| Bound {
            low: root,
            high,
            gap: 0,
        }));
        let mut values = vec![0; root + 1];
        for _ in 0..root {
            let mut is_settled = true;
            for (index, &Bound { low, high, gap }) in bounds[..own].iter().enumerate() {
                if values[high] < values[low] + gap {
                    (values[high], parents[high]) = (values[low] + gap, (low, index));
                    is_settled = false;
                }
            }
            if is_settled {
                break;
            }
        }
        let mut tree = Self {
            bounds,
            values,
            parents,
            costs: vec![0; root],
        };
        for (variable, cost) in costs.into_iter().enumerate() {
            tree.charge(variable, cost);
        }
        tree
    }

    fn charge(&mut self, mut variable: usize, cost: i32) {
        while let Some(&(parent, _)) = self.parents.get(variable) {
            self.costs[variable] += cost;
            variable = parent;
        }
    }

    /// Moves the branch that gains most by leaving its parent, until another bound stops it.
    fn improve(&mut self) -> Option<()> {
        let (mut gain, mut choice) = (0, None);
        for (variable, &(_, bound)) in self.parents.iter().enumerate() {
            let way = if self.bounds[bound].high == variable {
                1
            } else {
                -1
            };
            if -way * self.costs[variable] > gain {
                (gain, choice) = (-way * self.costs[variable], Some((variable, way)));
            }
        }
        let (top, way) = choice?;
        let moves = self.branch(top);
        let mut stop = (i32::MAX, None);
        for (index, &Bound { low, high, gap }) in self.bounds.iter().enumerate() {
            let (inner, outer) = if way == 1 { (low, high) } else { (high, low) };
            if moves[inner] && !moves[outer] {
                let slack = self.values[high] - self.values[low] - gap;
                if slack < stop.0 {
                    stop = (slack, Some((inner, (outer, index))));
                }
            }
        }
        let (mut variable, mut parent) = stop.1?;
        for (value, _) in self.values.iter_mut().zip(moves).filter(|pair| pair.1) {
            *value += way * stop.0;
        }

        // The branch hangs from its new bound, so the path from there to its top turns over.
        let (whole, mut below) = (self.costs[top], 0);
        self.charge(self.parents[top].0, -whole);
        self.charge(parent.0, whole);
        loop {
            let (next, bound) = std::mem::replace(&mut self.parents[variable], parent);
            below = std::mem::replace(&mut self.costs[variable], whole - below);
            if variable == top {
                return Some(());
            }
            (parent, variable) = ((variable, bound), next);
        }
    }

    /// For each variable: whether it is `top` or under it.
    fn branch(&self, top: usize) -> Vec<bool> {
        let root = self.parents.len();
        let (mut known, mut inside) = (vec![false; root + 1], vec![false; root + 1]);
        (known[root], known[top], inside[top]) = (true, true, true);
        for mut variable in 0..root {
            let mut above = variable;
            while !known[above] {
                above = self.parents[above].0;
            }
            while variable != above {
                (known[variable], inside[variable]) = (true, inside[above]);
                variable = self.parents[variable].0;
            }
        }
        inside
    }
}

#[cfg(test)]
mod tests {
    use fsm_core::support::mix;

    use super::Program;

    #[test]
    fn the_solution_is_as_cheap_as_the_best_of_all() {
        for seed in 0..200 {
            let draw = |salt: u64, below: u64| (mix(seed * 100 + salt) % below) as i32;
            // Four variables in a row, and pulls between any two of them.
            let gaps = [0, 1, 2].map(|at| draw(at, 3));
            let pulls = [10, 20, 30, 40, 50].map(|at| {
                let ends = [at, at + 1].map(|salt| draw(salt, 4) as usize);
                (ends, draw(at + 2, 7) - 3, draw(at + 3, 5))
            });
            let cost = |values: [i32; 4]| {
                let pull = |([a, b], shift, weight): ([usize; 2], i32, i32)| {
                    weight * (values[a] + shift - values[b]).abs()
                };
                let fits = (0..3).all(|at| values[at] + gaps[at] <= values[at + 1]);
                fits.then(|| pulls.map(pull).iter().sum::<i32>())
            };
            let mut program = Program::default();
            let terms = [(); 4].map(|()| program.variable());
            for at in 0..3 {
                program.keep_below(terms[at].plus(gaps[at]), terms[at + 1], 0);
            }
            for ([a, b], shift, weight) in pulls {
                program.attract(terms[a].plus(shift), terms[b], weight);
            }
            let solution = program.solve();
            let all = (0..1000).filter_map(|n| cost([0, n % 10, n / 10 % 10, n / 100]));
            assert_eq!(
                cost(terms.map(|term| term.value(&solution))),
                all.min(),
                "seed {seed}"
            );
        }
    }
}
