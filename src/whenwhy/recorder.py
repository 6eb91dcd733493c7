"""A Gymnasium wrapper that records any agent's steps as a log."""

import json
from copy import deepcopy
from typing import Any, SupportsFloat

import numpy as np

from . import files
from .errors import WhenwhyError

try:
    import gymnasium
except ImportError as error:
    raise WhenwhyError("recording needs Gymnasium: pip install 'whenwhy[gym]'") from error


class Recorder(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Pairs each action with the observation it was chosen on.

    `whenwhy.load(recorder.pairs)` questions the steps so far. With a `path`, closing the environment
    also writes them as JSON Lines, with their episodes.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], path: files.PathLike | None = None) -> None:
        super().__init__(env)
        self.path = path
        self.pairs: list[tuple[Any, Any]] = []
        self._episodes: list[int] = []
        self._episode = -1
        self._observation: Any = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._observation = deepcopy(observation)  # some environments reuse one buffer
        self._episode = self._episodes[-1] + 1 if self._episodes else 0
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        result = self.env.step(action)
        self.pairs.append((self._observation, np.asarray(action).tolist()))
        self._episodes.append(self._episode)
        self._observation = deepcopy(result[0])
        return result

    def save(self, path: files.PathLike) -> None:
        with files.replacing(path) as file:
            for episode, (state, action) in zip(self._episodes, self.pairs, strict=True):
                row = {"episode": episode, "state": state, "action": action}
                file.write(json.dumps(row, default=lambda value: value.tolist()).encode() + b"\n")

    def close(self) -> None:
        try:
            if self.path is not None:
                self.save(self.path)
        finally:
            super().close()
