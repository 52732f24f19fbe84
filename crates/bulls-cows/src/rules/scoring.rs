//! The replies that a board gives, and those that it cannot.

use itertools::Either;

use super::{Board, Clue, Code, Error, Replies, Reply};

impl Board {
    /// Refuses a clue with a guess of another board, or a reply of another rule or length.
    pub(crate) fn check_clue(&self, clue: Clue) -> Result<Clue, Error> {
        let reply = clue.reply();
        self.check(clue.guess())?;
        let fits = reply.kind() == self.reply_kind()
            && (reply.colours()).is_none_or(|colours| colours.count() == self.length);
        fits.then_some(clue).ok_or(Error::ForeignReply { reply })
    }

    /// The reply that `secret` gives to `guess`, by this board's rule.
    ///
    /// # Errors
    ///
    /// [`Error::ForeignCode`] unless both are among the [`guesses`](Self::guesses).
    pub fn score(&self, secret: Code, guess: Code) -> Result<Reply, Error> {
        Ok(self.answer(self.check(secret)?, self.check(guess)?))
    }

    /// As [`score`](Self::score), for codes that are known to be this board's.
    #[inline]
    pub(crate) fn answer(&self, secret: Code, guess: Code) -> Reply {
        let Some(list) = self.list() else {
            return secret.score(guess);
        };
        let index = |code| list.index(code).expect("the code was checked");
        list.reply(list.score(index(secret), index(guess)))
    }

    /// Whether `secret` is a secret of this board that would have given the reply of `clue`.
    pub fn admits(&self, clue: Clue, secret: Code) -> bool {
        self.contains(secret) && self.score(secret, clue.guess()) == Ok(clue.reply())
    }

    /// The reply to the right guess.
    pub fn winning_reply(&self) -> Reply {
        match self.list() {
            Some(list) => list.reply(list.winning_id()),
            None => Reply::new(self.length as u8, 0),
        }
    }

    /// The replies that some secret gives to some guess, in order.
    ///
    /// That is exact where secrets and guesses are all codes of one kind and the replies are by
    /// counts. In other games, these are the replies of the right form, and some may never come.
    pub fn replies(&self) -> impl Iterator<Item = Reply> + Clone {
        let all = match self.list().filter(|list| list.replies() != Replies::Counts) {
            Some(list) => Either::Left((0..=list.winning_id()).map(|id| list.reply(id))),
            None => Either::Right(Reply::up_to(self.length)),
        };
        all.filter(|reply| {
            reply.kind() == Replies::Custom
                || self.why_impossible(reply.bulls(), reply.cows()).is_none()
        })
    }

    /// The reply with these numbers of bulls and cows.
    ///
    /// # Errors
    ///
    /// [`Error::ImpossibleReply`] if no two codes of this board give it, or if its replies are not
    /// by counts.
    pub fn reply(&self, bulls: usize, cows: usize) -> Result<Reply, Error> {
        let other_rule = (self.reply_kind() != Replies::Counts)
            .then_some("the replies of this game are not by counts");
        match other_rule.or_else(|| self.why_impossible(bulls, cows)) {
            Some(reason) => Err(Error::ImpossibleReply {
                bulls,
                cows,
                reason,
            }),
            None => Ok(Reply::new(bulls as u8, cows as u8)),
        }
    }

    pub(super) fn why_impossible(&self, bulls: usize, cows: usize) -> Option<&'static str> {
        let (length, symbols) = (self.length, self.symbols());
        if bulls.saturating_add(cows) > length {
            Some("bulls and cows together cannot outnumber the places")
        } else if bulls + 1 == length && cows == 1 {
            Some("when all other places are bulls, the last symbol has nowhere else to be")
        } else if !self.is_classic() {
            None
        } else if self.code_count() == 1 && bulls < length {
            Some("this board has only one code")
        } else if !self.repeats && bulls + cows + symbols < 2 * length {
            Some("with so few symbols, any two codes share more of them")
        } else if symbols == 2 && cows % 2 == 1 {
            Some("with two symbols, cows come in pairs")
        } else if symbols == 2 && !self.leading_zero && bulls == 0 {
            Some("all codes of this board start alike")
        } else {
            None
        }
    }
}
