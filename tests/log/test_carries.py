import numpy as np
import pytest

from whenwhy.log.carries import as_words, carried


@pytest.mark.parametrize("seed", range(40))
def test_a_carry_runs_to_the_end_of_its_episode_across_any_number_of_words(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.choice([1, 63, 64, 65, 128, 1_000]))
    holds, continues = rng.random(size) < rng.choice([0.002, 0.3]), rng.random(size) > rng.choice([0, 0.003, 0.3])
    expected = [False]
    for here, goes_on in zip(holds[:-1], continues, strict=False):
        expected.append(bool((expected[-1] or here) and goes_on))
    assert carried(holds, as_words(continues)).tolist() == expected
    assert carried(holds, as_words(continues), is_inclusive=True).tolist() == (holds | expected).tolist()
