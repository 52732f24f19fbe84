use std::ops::Range;

/// Maps `numbers` in order: on rayon's current pool if `worth_it`, and with the feature `parallel`.
pub(crate) fn map<T: Send>(
    numbers: Range<u64>,
    worth_it: bool,
    job: &(dyn Fn(u64) -> T + Sync),
) -> Vec<T> {
    #[cfg(feature = "parallel")]
    if worth_it {
        use rayon::prelude::*;
        let count = (numbers.end - numbers.start) as usize;
        return (0..count)
            .into_par_iter()
            .map(|index| job(numbers.start + index as u64))
            .collect();
    }
    let _ = worth_it;
    numbers.map(job).collect()
}
