"""From a source to a `Policy`: read, compile, or open a saved one."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from . import limits
from .answer import Answer
from .circuit.compiled import compile_log
from .circuit.encoding import Encoding
from .errors import LogError, QuestionError
from .files import PathLike
from .log.evaluation import truth
from .log.log import Log
from .log.steps import Steps
from .logic.glossary import Glossary
from .logic.queries import Diff
from .policy import Policy
from .readers.sources import read_steps, saved_policy_in

GlossarySource = PathLike | Mapping[str, Any] | None
EncodingSpec = Encoding | str | Iterable[str] | None


def read_log(source: Any, **reading: Any) -> Log:
    """Read a path, a glob, a list of paths, a data frame, records, or an iterable of (state, action) pairs.

    The keywords are `action`, `state`, `ignore`, `episode`, `count`, `names`, `predicates` and `keep_columns`.
    """
    return Log.of(read_steps(source, **reading))


def compile(
    log: Log,
    *,
    encoding: EncodingSpec = None,
    compiler: str | None = None,
    glossary: GlossarySource = None,
    success: str | None = None,
    time_limit: float = limits.COMPILER_SECONDS,
) -> Policy:
    """Compile a log.

    `encoding` is any of "amoa,aloa,oh,imp" or "none", and `time_limit` is for an external compiler. `success` is a
    condition in words: an episode is a success if it holds at some step.
    """
    if not isinstance(log, Log):
        raise LogError("compile takes what read_log returns; load does both")
    compiled = compile_log(log, Encoding.parse(encoding), compiler or "native", time_limit)
    return _with_words(Policy(compiled, Glossary()), glossary, success)


def load(
    source: Any,
    *,
    encoding: EncodingSpec = None,
    compiler: str | None = None,
    glossary: GlossarySource = None,
    success: str | None = None,
    time_limit: float = limits.COMPILER_SECONDS,
    **reading: Any,
) -> Policy:
    """Open a saved policy, or read and compile a log. The other keywords are those of `read_log`."""
    chosen = None if encoding is None else Encoding.parse(encoding)  # a mistake shows before the log is read
    if (path := saved_policy_in(source)) is None:
        log = source if isinstance(source, Log) else read_log(source, **reading)
        return compile(
            log, encoding=chosen, compiler=compiler, glossary=glossary, success=success, time_limit=time_limit
        )

    from .saved import file

    if fixed := [option for option, value in reading.items() if value]:
        raise LogError(f"{path}: a saved policy was read when it was compiled, so {fixed[0]} cannot change")
    compiled, phrases = file.load(path)
    wanted = compiled.encoding if chosen is None else chosen, compiler or compiled.compiler
    if wanted != (compiled.encoding, compiled.compiler):
        compiled = compile_log(compiled.log, *wanted, time_limit)
    return _with_words(Policy(compiled, phrases, [path]), glossary, success)


def diff(old: Any, new: Any, *, full: bool = False, **options: Any) -> Answer:
    """What changed between two agents. Each is a source or a `Policy`; the keywords are those of `load`."""
    return pooled(old, new, **options).answer(Diff(), full=full)


def pooled(old: Any, new: Any, **options: Any) -> Policy:
    """Both logs as one policy, whose questions can name `old` and `new`."""
    from .log.pooling import pool
    from .readers.assembly.actions import recut

    words = {name: options.pop(name, None) for name in ("glossary", "success")}
    compiling = {name: options.pop(name) for name in ("encoding", "compiler", "time_limit") if name in options}
    sides = [_side(source, options) for source in (old, new)]
    both = compile(Log.of(recut(pool(sides[0][0], sides[1][0]))), **compiling)
    policies = [policy for _, policy in sides if policy]
    inputs = [path for policy in policies for path in policy.inputs]
    return _with_words(Policy(both.compiled, policies[-1].glossary if policies else Glossary(), inputs), **words)


def _side(source: Any, reading: dict[str, Any]) -> tuple[Steps, Policy | None]:
    """The steps of one of two logs. They are compiled together, so only what is compiled already has a policy."""
    if saved_policy_in(source):
        source = load(source)
    if isinstance(source, Policy | Log):
        return source.steps, source if isinstance(source, Policy) else None
    return read_steps(source, **reading), None


def _with_words(policy: Policy, glossary: GlossarySource, success: str | None) -> Policy:
    """What is given in words needs the log's names, so it comes last."""
    settings = dict(policy.steps.origin.settings)
    if glossary is not None:
        from .readers.glossary import read_glossary

        files = [] if isinstance(glossary, Mapping) else [glossary]
        settings["glossary"] = Path(files[0]).name if files else "given in Python"
        policy = Policy(policy.compiled, read_glossary(glossary, policy.steps), [*policy.inputs, *files])
    steps = policy.steps
    if success is not None:
        settings["success"] = success
        steps = _with_success(policy, success)
    elif glossary is None:
        return policy
    steps = replace(steps, origin=steps.origin._replace(settings=tuple(settings.items())))
    compiled = replace(policy.compiled, log=replace(policy.log, steps=steps))
    return Policy(compiled, policy.glossary, policy.inputs)


def _with_success(policy: Policy, condition: str) -> Steps:
    steps, episodes = policy.steps, policy.steps.episodes
    try:
        steps.require_episodes()
        known = truth(steps, policy.parser.condition(condition))
    except QuestionError as error:
        raise LogError(f"--success: {error}") from error
    # A column that is filled in only at the last step still settles the episode.
    is_settled = episodes.having(known.true | known.false)
    return replace(steps, episodes=replace(episodes, success=np.where(is_settled, episodes.having(known.true), np.nan)))
