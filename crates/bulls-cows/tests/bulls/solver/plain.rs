//! The strategies as they are defined, one pair at a time. The tuned path must agree with them.

use std::collections::BTreeMap;

use bulls_cows::{Board, Candidates, Code, Node, Reply, Strategy, Tree};

/// Scores by pairing off symbols, and so shares nothing with the crate's scorers.
pub fn score(secret: Code, guess: Code) -> (usize, usize) {
    let (mut left, mut bulls, mut cows) = ([0; 36], 0, 0);
    for (own, guessed) in secret.symbols().zip(guess.symbols()) {
        if own == guessed {
            bulls += 1;
            continue;
        }
        let (own, guessed) = (usize::from(own), usize::from(guessed));
        cows += usize::from(left[own] < 0) + usize::from(left[guessed] > 0);
        left[own] += 1;
        left[guessed] -= 1;
    }
    (bulls, cows)
}

/// The parts that are not empty, in the order of their replies.
pub fn parts(candidates: &[Code], guess: Code) -> Vec<((usize, usize), usize)> {
    let side = guess.length() + 1;
    let mut sizes = [0; 121];
    for &secret in candidates {
        let (bulls, cows) = score(secret, guess);
        sizes[bulls * side + cows] += 1;
    }
    let found = (0..side * side).filter(|&index| sizes[index] > 0);
    found
        .map(|index| ((index / side, index % side), sizes[index]))
        .collect()
}

/// A way to play.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub strategy: Strategy,
    /// A merit of the sizes, in place of the strategy.
    pub measure: Option<fn(&[usize]) -> f64>,
    pub candidates_only: bool,
}

impl Rule {
    pub fn new(strategy: Strategy) -> Self {
        Self {
            strategy,
            measure: None,
            candidates_only: false,
        }
    }

    fn merit(self, sizes: &[usize]) -> f64 {
        let total = sizes.iter().sum::<usize>() as f64;
        let each = sizes.iter().map(|&size| size as f64);
        match (self.measure, self.strategy) {
            (Some(measure), _) => measure(sizes),
            (_, Strategy::Minimax) => -each.fold(0.0, f64::max),
            (_, Strategy::Expected) => -each.map(|size| size * size).sum::<f64>(),
            (_, Strategy::Parts) => sizes.len() as f64,
            (_, Strategy::First) => 0.0,
            _ => each.map(|size| size / total * (total / size).log2()).sum(),
        }
    }

    fn guesses(self, board: &Board, candidates: &[Code], made: usize) -> Vec<Code> {
        if self.strategy == Strategy::Structural && made >= 2 && candidates.len() > 10 {
            let structure = |code: Code| code.symbols().fold(0u64, |set, symbol| set | 1 << symbol);
            let mut sizes = BTreeMap::new();
            for &code in candidates {
                *sizes.entry(structure(code)).or_insert(0) += 1;
            }
            let largest = sizes.values().max().unwrap();
            let members = candidates.iter().copied();
            members
                .filter(|&code| sizes[&structure(code)] == *largest)
                .collect()
        } else if self.candidates_only || self.strategy == Strategy::First {
            candidates.to_vec()
        } else {
            board.codes().collect()
        }
    }

    /// The `top` best guesses; with `useful`, only of those that split the candidates.
    pub fn rank(
        self,
        board: &Board,
        candidates: &[Code],
        made: usize,
        top: usize,
        useful: bool,
    ) -> Vec<Code> {
        let mut rated = Vec::new();
        for guess in self.guesses(board, candidates, made) {
            let sizes: Vec<usize> = parts(candidates, guess).iter().map(|part| part.1).collect();
            if sizes.len() > 1 || !useful {
                rated.push((
                    self.merit(&sizes),
                    candidates.binary_search(&guess).is_err(),
                    guess,
                ));
            }
        }
        let mut ranked = Vec::new();
        while ranked.len() < top && !rated.is_empty() {
            let best = rated.iter().map(|guess| guess.0).fold(f64::MIN, f64::max);
            let equals = rated.extract_if(.., |guess| guess.0 >= best - 1e-9);
            let mut equals: Vec<_> = equals
                .map(|(_, cannot_win, guess)| (cannot_win, guess))
                .collect();
            equals.sort();
            ranked.extend(equals.iter().map(|guess| guess.1));
        }
        ranked.truncate(top);
        ranked
    }

    pub fn pick(self, board: &Board, candidates: &[Code], made: usize) -> Code {
        if candidates.len() <= 2 || self.strategy == Strategy::First {
            return candidates[0];
        }
        self.rank(board, candidates, made, 1, true)[0]
    }

    /// Says where `tree` first strays from this rule, if it does.
    pub fn audit(
        self,
        tree: &Tree,
        start: &Candidates,
        opening: Option<Code>,
    ) -> Result<(), String> {
        let candidates: Vec<Code> = start.iter().collect();
        self.audit_node(
            start.board(),
            tree.root(),
            &candidates,
            start.clues().len(),
            opening,
        )
    }

    fn audit_node(
        self,
        board: &Board,
        node: Node<'_>,
        candidates: &[Code],
        made: usize,
        forced: Option<Code>,
    ) -> Result<(), String> {
        let guess = forced.unwrap_or_else(|| self.pick(board, candidates, made));
        if (node.guess(), node.can_win()) != (guess, candidates.contains(&guess)) {
            return Err(format!(
                "{:?} in place of {guess:?} for {candidates:?}",
                node.guess()
            ));
        }
        let mut parts: BTreeMap<Reply, Vec<Code>> = BTreeMap::new();
        for &secret in candidates.iter().filter(|&&secret| secret != guess) {
            parts.entry(secret.score(guess)).or_default().push(secret);
        }
        if !node
            .children()
            .map(|child| child.0)
            .eq(parts.keys().copied())
        {
            return Err(format!("wrong replies to {guess:?} for {candidates:?}"));
        }
        (node.children().zip(parts.values()))
            .try_for_each(|((_, child), part)| self.audit_node(board, child, part, made + 1, None))
    }
}
