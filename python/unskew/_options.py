"""The keyword arguments that every fix takes, and their form in a request."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypedDict

from unskew._bridge import Json
from unskew._paths import local_path
from unskew._results import Finding, Plan, Profile

Names = str | Sequence[str]
SavedProfile = Profile | str | os.PathLike[str]
SavedPlan = Plan | str | os.PathLike[str]


class Options(TypedDict, total=False):
    """`hot_keys`, `profile` and `plan` spare the profiling job. So does a `remedy` whose rewrite names no key."""

    remedy: str
    """Apply this remedy, and not the best."""
    hot_keys: Iterable[object]
    """Values that are known to be hot: tuples for a composite key, and None for NULL."""
    hot_side: Literal["left", "right", "both"]
    """The side of a join that has `hot_keys`. By default, the one that Spark takes to be larger."""
    profile: SavedProfile | Sequence[SavedProfile | None]
    """A profile or its file. A join takes one for each side, with None for a side that has none."""
    plan: SavedPlan
    """A plan or its file."""
    finding: Finding
    """What `diagnose` said of this operation. It tells what follows a join, and which keys a sample must not miss."""
    sample: float
    """The share of the rows to count. 1 counts all."""
    deterministic: bool
    """Whether the inputs give the same rows each time they are read. By default, their plans decide."""
    keep_references: bool
    """False also allows the remedies after which the inputs' aliases and `df["column"]` stop resolving."""
    salt_columns: Names
    """The columns that a salt hashes."""
    salts: int
    """The number of salts for each hot key."""
    broadcast_budget: int | str
    """The most memory that a broadcast may take, in bytes or as "64m"."""


def encode(options: Options) -> dict[str, Any]:
    if unknown := sorted(options.keys() - Options.__annotations__.keys()):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if "hot_keys" in given:
        keys = [given["hot_keys"]] if isinstance(given["hot_keys"], str | bytes) else given["hot_keys"]
        given["hot_keys"] = [_key(key) for key in keys]
    if "profile" in given:
        given["profiles"] = saved_profiles(given.pop("profile"))
    if "plan" in given:
        given["plan"] = saved_text(given["plan"])
    if finding := given.pop("finding", None):
        given["suspects"] = finding.data["hot_keys"]
        given["grouped"] = any(obstacle["reason"] == "extra_shuffle" for obstacle in finding.data["aqe"])
    if "salt_columns" in given:
        given["salt_columns"] = names(given["salt_columns"])
    if "broadcast_budget" in given:
        given["broadcast_budget"] = str(given["broadcast_budget"])
    return given


def names(given: Names) -> list[str]:
    listed = list(given) if isinstance(given, list | tuple) else [given]
    if not all(isinstance(name, str) for name in listed):
        raise TypeError('pass names or SQL as strings, such as "placed_at desc"; a Column cannot be rewritten here')
    return [str(name) for name in listed]


def saved_text(saved: SavedProfile | SavedPlan) -> str:
    return saved.json if isinstance(saved, Profile | Plan) else local_path(saved).read_text(encoding="utf-8-sig")


def saved_profiles(given: SavedProfile | Sequence[SavedProfile | None]) -> list[str | None]:
    listed = [given] if isinstance(given, Profile | str | os.PathLike) else given
    return [None if saved is None else saved_text(saved) for saved in listed]


def _key(key: object) -> Json:
    """The bytes of each value as Spark would cast it to a string."""
    values = key if isinstance(key, tuple | list) else [key]
    return {"values_hex": [None if value is None else _bytes(value).hex() for value in values]}


def _bytes(value: object) -> bytes:
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    return (str(value).lower() if isinstance(value, bool) else str(value)).encode()
