import random

import pytest

from toolstep.core.wire import Usage
from toolstep.experiments.evaluation.baseline import paired
from toolstep.experiments.evaluation.case import Case
from toolstep.experiments.evaluation.scores import Scores
from toolstep.experiments.evaluation.stats import Tally, interval, sign_test, stratified_test


def once_each(hits, total):
    return [Tally(1, 1)] * hits + [Tally(0, 1)] * (total - hits)


@pytest.mark.parametrize(
    ("hits", "total", "bounds"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611))],
)
def test_one_trial_each_gives_wilsons_interval(hits, total, bounds):
    assert interval(once_each(hits, total)) == pytest.approx(bounds, abs=5e-5)


def test_repeats_that_always_agree_add_no_certainty():
    repeated = [Tally(50 * hits, 50) for hits, _ in once_each(7, 10)]
    assert interval(repeated) == pytest.approx(interval(once_each(7, 10)))
    assert interval([Tally(50, 50)] * 10) == pytest.approx(interval(once_each(10, 10)))


def test_repeats_that_partly_agree_count_in_part():
    # The rates 0.9, 0.7, 0.3 and 0.1 have a mean of 0.5 with a variance of 0.4 / 3 / 4 = 1 / 30.
    # That is 0.25 * 30 = 7.5 trials' worth, and 0.5 ± 1.96 / (2 * sqrt(7.5 + 1.96²)).
    tallies = [Tally(hits, 10) for hits in (9, 7, 3, 1)]
    assert interval(tallies) == pytest.approx((0.2090, 0.7910), abs=5e-5)


@pytest.mark.parametrize("shape", [(0.4, 0.1), (2, 1), (30, 10)])
def test_the_interval_covers_the_truth_about_95_times_in_100(shape):
    draw, truth, covered = random.Random(1), shape[0] / sum(shape), 0
    for _ in range(1000):
        rates = [draw.betavariate(*shape) for _ in range(20)]
        low, high = interval([Tally(sum(draw.random() < p for _ in range(5)), 5) for p in rates])
        covered += low <= truth <= high
    assert 925 <= covered <= 985


def test_the_sign_test_is_the_binomial_tail():
    assert sign_test(8, 2) == sign_test(2, 8) == 2 * (1 + 10 + 45) / 1024
    assert (sign_test(5, 0), sign_test(3, 3), sign_test(0, 0)) == (1 / 16, 1, 1)


def test_the_stratified_test_agrees_with_r():
    # The rabbits and penicillin of R's mantelhaen.test: X-squared 3.9286, p 0.04747.
    cured = [
        ((0, 6), (0, 5)),
        ((3, 6), (0, 6)),
        ((6, 6), (2, 6)),
        ((5, 6), (6, 6)),
        ((2, 2), (5, 5)),
    ]
    pairs = [(Tally(*one), Tally(*other)) for one, other in cured]
    assert stratified_test(pairs) == pytest.approx(0.04747, abs=5e-6)


def scores(*hits):
    questions = {Case(str(n)): Tally(count, 10) for n, count in enumerate(hits)}
    return Scores(questions, {}, [], Tally(0, 0), 0, 0, Usage(), [])


@pytest.mark.parametrize(
    ("after", "verdict", "better", "worse", "change"),
    [
        ((5, 5, 5, 5, 5, 5), "noise", 0, 0, 0),
        ((6, 4, 7, 5, 5, 5), "noise", 2, 1, 2 / 60),
        ((10, 10, 10, 5, 5, 5), "these_questions", 3, 0, 0.25),
        ((1, 2, 1, 0, 3, 2), "real", 0, 6, -0.35),
        ((7, 7), "noise", 2, 0, 0.2),
    ],
)
def test_a_change_is_judged_question_by_question(after, verdict, better, worse, change):
    found = paired(scores(*[5] * 6), scores(*after))
    assert (found.verdict, len(found.better), len(found.worse)) == (verdict, better, worse)
    assert found.change == pytest.approx(change)
