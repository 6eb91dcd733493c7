import json
import sys

import numpy as np
import pytest
from log_views import actions, column, values

from whenwhy.errors import LogError
from whenwhy.log.steps import Role
from whenwhy.readers.sources import read_steps

minari = pytest.importorskip("minari")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def dataset(tmp_path, monkeypatch, data_format="hdf5"):
    """Written by Minari itself. Eleven episodes, so that the eleventh would come early if they were sorted as text."""
    from gymnasium import spaces
    from minari.data_collector import EpisodeBuffer

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    inner = spaces.Tuple([spaces.Discrete(20), spaces.Box(0, 1, (2,))])
    space = spaces.Dict(inner=inner, mission=spaces.Text(9), image=spaces.Box(0, 255, (32, 32, 3), np.uint8))
    buffers = [
        EpisodeBuffer(
            observations={
                "inner": (np.array([number, 12, 13]), np.full((3, 2), 0.7, np.float32)),
                "mission": ["go", "stop", "end"],
                "image": np.zeros((3, 32, 32, 3), np.uint8),
            },
            actions=np.array([0, 2]),
            rewards=[0.5, float(number)],
            terminations=[False, number > 0],
            truncations=[False, number == 0],
            infos={"cost": [2, 3, 4], "action_mask": np.array([[1, 0, 0], [0, 1, 1], [0, 0, 0]], np.int8)},
        )
        for number in range(11)
    ]
    options = {"observation_space": space, "action_space": spaces.Discrete(3), "data_format": data_format}
    minari.create_dataset_from_buffers("toy-v0", buffers, **options)
    return tmp_path / "toy-v0"


@pytest.mark.parametrize("data_format", ["hdf5", "arrow", "parquet"])
def test_rewards_end_flags_and_nested_spaces(tmp_path, monkeypatch, data_format):
    steps = read_steps(dataset(tmp_path, monkeypatch, data_format))
    assert list(steps.episodes.names) == [str(number) for number in range(11)]
    assert steps.episodes.returns.tolist() == [number + 0.5 for number in range(11)]
    assert values(steps.episodes.ending) == ["truncated"] + ["terminated"] * 10
    assert actions(steps)[:2] == ["0", "2"]
    assert values(steps.columns["inner[0]"].as_numbers())[:4] == [0, 12, 1, 12]
    assert column(steps, "mission")[:2] == ["go", "stop"]
    assert values(steps.columns["info.cost"].as_numbers())[:2] == [3, 4]
    assert [column(steps, name)[0] for name in steps.having_role(Role.MASK)] == [True, False, False]
    assert len(steps.state) == 4
    assert "compressed images" in dict(steps.origin.left_out)["observation.image"]


def test_the_environment_that_a_dataset_names_is_not_imported(tmp_path, monkeypatch):
    folder = dataset(tmp_path, monkeypatch)
    (tmp_path / "named_by_the_log.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    spec = {"id": "Toy-v0", "entry_point": "named_by_the_log:Env", "additional_wrappers": []}
    metadata = {"data_format": "hdf5", "total_episodes": 11, "env_spec": json.dumps(spec)}
    (folder / "data/metadata.json").write_text(json.dumps(metadata))
    for source in (folder, folder / "data", folder / "data/main_data.hdf5"):
        assert len(read_steps(source)) == 22
    assert "named_by_the_log" not in sys.modules


def test_a_link_to_another_file_and_a_damaged_file_are_refused(tmp_path, monkeypatch):
    import h5py

    path = dataset(tmp_path, monkeypatch) / "data/main_data.hdf5"
    with h5py.File(path, "a") as file:
        file["episode_0/infos/more"] = h5py.ExternalLink("beside.hdf5", "/data")
    with pytest.raises(LogError, match="elsewhere"):
        read_steps(path)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(LogError, match="damaged"):
        read_steps(path)
