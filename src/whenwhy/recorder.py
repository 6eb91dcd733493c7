"""Gymnasium wrappers that record any agent's steps as a log."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, SupportsFloat

import numpy as np

from . import files, recording
from .errors import WhenwhyError
from .recording import Pair, Pairs, SharedLog, plain

try:
    import gymnasium
    from gymnasium.vector import VectorEnv, VectorWrapper
    from gymnasium.vector.utils import iterate
except ImportError as error:
    raise WhenwhyError("recording needs Gymnasium: pip install 'whenwhy[gym]'") from error

Info = dict[str, Any]


class _Recording:
    """What both recorders do. A lone environment is number 0."""

    def __init__(self, path: files.PathLike | None, info_keys: Sequence[str]) -> None:
        self.path = path
        self.pairs = Pairs()
        self._info_keys = [info_keys] if isinstance(info_keys, str) else list(info_keys)
        self._log = None if path is None else SharedLog(path)
        self._seen: dict[int, tuple[Any, Any]] = {}  # each environment's latest observation and action mask
        self._episode_of: dict[int, int] = {}  # for those whose episode has had a step
        self._episodes = 0

    def save(self, path: files.PathLike) -> None:
        """Write the steps so far as JSON Lines."""
        if self._log is not None and Path(path).resolve() == self._log.path:
            self._update_log()
        else:
            recording.write(self.pairs, path)

    def _update_log(self) -> None:
        if self._log is not None and self.pairs:
            self._log.update(self.pairs)

    def _observe(self, number: int, observation: Any, info: Info) -> None:
        self._seen[number] = deepcopy(observation), plain(info.get("action_mask"))  # some reuse one buffer

    def _end_episode(self, number: int) -> None:
        self._episode_of.pop(number, None)

    def _record(self, number: int, action: Any, reward: Any, terminated: Any, truncated: Any, info: Info) -> None:
        if number not in self._seen:
            raise WhenwhyError("reset the recorder before its first step, so that it sees the first observation")
        if number not in self._episode_of:
            self._episode_of[number] = self._episodes
            self._episodes += 1
        observation, mask = self._seen[number]
        pair = Pair((observation, action))
        pair.facts = {"episode": self._episode_of[number], "reward": plain(reward)}
        pair.facts |= {"terminated": bool(terminated), "truncated": bool(truncated)}
        if mask is not None:
            pair.facts["action_mask"] = mask
        pair.facts |= {f"info.{key}": plain(info.get(key)) for key in self._info_keys}
        self.pairs.append(pair)
        if terminated or truncated:
            self._end_episode(number)


class Recorder(_Recording, gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """Pairs each action with the observation it was chosen on, and keeps its reward, end flags and action mask.

    `whenwhy.load(recorder.pairs)` questions the steps so far. With a `path`, closing the environment also writes them
    as JSON Lines. `info_keys` are the entries of each step's `info` to keep. A vector environment gets a
    `VectorRecorder`.
    """

    def __new__(cls, env: Any = None, *arguments: Any, **options: Any) -> Any:
        if isinstance(env, VectorEnv):
            return VectorRecorder(env, *arguments, **options)
        return super().__new__(cls)

    def __init__(self, env: Any, path: files.PathLike | None = None, info_keys: Sequence[str] = ()) -> None:
        # Without the path, so that an environment remade from this one's spec does not write to its log.
        gymnasium.utils.RecordConstructorArgs.__init__(self, info_keys=info_keys)
        gymnasium.Wrapper.__init__(self, env)
        _Recording.__init__(self, path, info_keys)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._end_episode(0)
        self._observe(0, observation, info)
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        chosen = plain(action)  # before the environment can clip it in place
        only_resets = _is_about_to_reset(self.env)
        observation, reward, terminated, truncated, info = result = self.env.step(action)
        if not only_resets:
            self._record(0, chosen, reward, terminated, truncated, info)
        self._observe(0, observation, info)
        return result

    def close(self) -> None:
        try:
            self._update_log()
        finally:
            self.env.close()


class VectorRecorder(_Recording, VectorWrapper):  # type: ignore[type-arg, unused-ignore]
    """A `Recorder` for each environment of a vector, in any autoreset mode. Episodes are numbered as they begin."""

    def __init__(self, env: Any, path: files.PathLike | None = None, info_keys: Sequence[str] = ()) -> None:
        VectorWrapper.__init__(self, env)
        _Recording.__init__(self, path, info_keys)
        # Vectors of one kind of environment may share their metadata, so the vector's own word comes first.
        mode = getattr(env.unwrapped, "autoreset_mode", None) or env.metadata.get("autoreset_mode", "NextStep")
        self._resets_on_next_step = getattr(mode, "value", mode) == "NextStep"
        self._only_resets = np.zeros(env.num_envs, bool)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        is_reset = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))  # resetting removes it
        observations, infos = self.env.reset(seed=seed, options=options)
        for number, observation in enumerate(iterate(self.observation_space, observations)):
            if is_reset[number]:
                self._end_episode(number)
                self._observe(number, observation, _info_of(infos, number))
                self._only_resets[number] = False
        return observations, infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        chosen = [plain(action) for action in iterate(self.action_space, actions)]
        observations, rewards, terminations, truncations, infos = result = self.env.step(actions)
        for number, observation in enumerate(iterate(self.observation_space, observations)):
            info = _info_of(infos, number)
            if not self._only_resets[number]:
                own = info.get("final_info", info)  # where the same step has also reset the environment
                self._record(number, chosen[number], rewards[number], terminations[number], truncations[number], own)
            self._observe(number, observation, info)
            self._only_resets[number] = self._resets_on_next_step and (terminations[number] or truncations[number])
        return result

    def close(self, **options: Any) -> None:
        try:
            self._update_log()
        finally:
            self.env.close(**options)


def _is_about_to_reset(env: Any) -> bool:
    """After an episode's end, `Autoreset` ignores the next action and gives a first observation."""
    while isinstance(env, gymnasium.Wrapper):
        if isinstance(env, gymnasium.wrappers.Autoreset):
            return bool(env.autoreset)
        env = env.env
    return False


def _info_of(infos: Any, number: int) -> Info:
    """One environment's share. Under `_key`, a vector says which of its environments gave `key`."""
    if not isinstance(infos, Mapping):
        return dict(infos[number])  # as `DictInfoToList` leaves them
    return {
        key: _info_of(values, number) if isinstance(values, Mapping) else values[number]
        for key, values in infos.items()
        if f"_{key}" in infos and infos[f"_{key}"][number]
    }
