//! A sort for the code outside the inner loops.

/// A stable sort by `key`.
///
/// The standard sorts are compiled anew for each element type and closure, some 6 KB each time.
/// All callers of this function share one copy.
pub(crate) fn sort_by_number<T: Clone>(items: &mut Vec<T>, key: impl Fn(&T) -> u64) {
    let mut order: Vec<(u64, usize)> = items.iter().map(key).zip(0..).collect();
    order.sort_unstable();
    *items = order.iter().map(|&(_, at)| items[at].clone()).collect();
}
