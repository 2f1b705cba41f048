//! Options that cross threads.

use quatkern::crowd::AnimateOptions;
use quatkern::*;

#[test]
fn shared_options_give_what_plain_ones_do() {
    let turns = [Quat::IDENTITY, Quat::new(0.6, 0.0, 0.0, 0.8), Quat::new(0.0, 0.8, 0.0, 0.6)];
    let average = |options: &AverageOptions| Kernels::fastest().average(turns, 1.0, options);
    let shared: SyncOptions<AverageOptions> = AverageMethod::Logarithmic.into();
    let on_a_thread = || [average(&shared), average(&shared.with_reference(&turns[1]))];
    let found = std::thread::scope(|scope| scope.spawn(on_a_thread).join().unwrap());
    let plain = AverageOptions::from(AverageMethod::Logarithmic);
    assert_eq!(found, [average(&plain), average(&plain.with_reference(&turns[1]))]);
    assert_ne!(found[0], found[1]);
}

#[test]
fn options_that_hold_a_view_are_refused_at_any_depth() {
    let mut options = AnimateOptions::default();
    assert!(SyncOptions::new(options).is_ok());
    options.blend.average.reference = Some((&Quat::IDENTITY).into());
    assert_eq!(SyncOptions::new(options).unwrap_err().kind(), ErrorKind::InvalidOption);
}
