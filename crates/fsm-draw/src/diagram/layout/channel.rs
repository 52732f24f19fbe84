//! The room between two layers, where each line that is not straight runs sideways on a track.

/// Upright lines that are nearer to each other than this read as one.
const NEAR: i32 = 6;

/// The track of each line, counted from the top, given where it enters and leaves the channel.
///
/// A straight line needs none. Nor does one that can only go aslant, because it trades places
/// with another and they would lie on each other whichever turned first.
pub fn tracks(lines: &[[i32; 2]]) -> Vec<Option<i32>> {
    // Of two lines that go the same way, the one in front turns first, so that they do not cross.
    let in_front = |(line, &[from, to]): (usize, &[i32; 2])| {
        let key = if from < to {
            -i64::from(from)
        } else {
            (1 << 32) + i64::from(from)
        };
        (from != to).then_some((key, line))
    };
    let mut waiting: Vec<(i64, usize)> = lines.iter().enumerate().filter_map(in_front).collect();
    waiting.sort_unstable();
    let span = |[from, to]: [i32; 2]| (from.min(to) - NEAR, from.max(to) + NEAR);
    let mut tracks = vec![None; lines.len()];
    while !waiting.is_empty() {
        // A line may come down only where no other has still to turn.
        let is_clear = |&(_, line): &(i64, usize)| {
            let blocks = |other: usize| (lines[other][0] - lines[line][1]).abs() < NEAR;
            !waiting.iter().any(|&(_, it)| it != line && blocks(it))
        };
        let next = waiting.iter().position(is_clear);
        let (_, line) = waiting.remove(next.unwrap_or(0));
        let (left, right) = span(lines[line]);
        let below = |(&other, track): (&[i32; 2], &Option<i32>)| {
            let (start, end) = span(other);
            Some(track.filter(|_| start < right && left < end)? + 1)
        };
        let track = lines.iter().zip(&tracks).filter_map(below).max();
        tracks[line] = next.map(|_| track.unwrap_or(0));
    }
    tracks
}
