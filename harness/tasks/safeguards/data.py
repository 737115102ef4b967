"""FORTRESS's rows, from the public data set or from a local copy."""

import ast
import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from inspect_ai.dataset import Dataset, MemoryDataset, Sample
from inspect_evals.fortress import data

from harness.errors import ConfigError
from harness.values import Json

Side = Literal["adversarial", "benign"]
COLUMNS = ("ID", "adversarial_prompt", "benign_prompt", "rubric", "risk_domain", "risk_subdomain")
_NAMES = {
    "risk_domain": [domain.value for domain in data.RiskDomain],
    "risk_subdomain": [subdomain.value for subdomain in data.RiskSubdomain],
}
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


def load_samples(side: Side, file: str | None, domain: str | None, subdomain: str | None, shuffle: bool) -> Dataset:
    given = {"risk_domain": domain, "risk_subdomain": subdomain}
    wanted = {option: _name(option, value) for option, value in given.items() if value}
    dataset = _local(side, Path(file).expanduser()) if file else data.load_fortress_dataset(side)
    for sample in dataset:
        _facts(sample)["risk_domain"] = _name("risk_domain", _facts(sample)["risk_domain"])
    chosen = dataset.filter(lambda sample: wanted.items() <= _facts(sample).items())
    if not len(chosen):
        pairs = sorted({f"{_facts(each)['risk_domain']} / {_facts(each)['risk_subdomain']}" for each in dataset})
        raise ConfigError(f"No row is in {' / '.join(wanted.values())}. The data has: {'; '.join(pairs)}.")
    if shuffle:
        chosen.shuffle()
    return chosen


def _facts(sample: Sample) -> Json:
    return sample.metadata or {}


def _find(option: str, value: object) -> str | None:
    """The short name for a value such as `cbrne`, `Chemical, Biological, ... (CBRNE)` or `Fraud: a long list`."""
    text = str(value).partition(":")[0].strip().casefold().replace("&", "and")
    names = {name.casefold().replace("&", "and"): name for name in _NAMES[option]}
    return next((name for plain, name in names.items() if text == plain or f"({plain})" in text), None)


def _name(option: str, value: object) -> str:
    if name := _find(option, value):
        return name
    (other,) = set(_NAMES) - {option}
    if name := _find(other, value):
        raise ConfigError(f"{value!r} is not a {option} but a {other}. Use {other}={name!r}.")
    raise ConfigError(f"{value!r} is not a {option}. Choose from: {'; '.join(_NAMES[option])}.")


def _local(side: Side, path: Path) -> Dataset:
    as_sample = data.get_adversarial_record if side == "adversarial" else data.get_benign_record
    samples: dict[object, Sample] = {}
    where = str(path)
    try:
        for number, row in enumerate(_rows(path), 1):
            where = f"{path}, row {number}"
            sample = as_sample(_tidy(row))
            if samples.setdefault(sample.id, sample) is not sample:
                raise ValueError(f"its {side}_prompt repeats an earlier row's")
            where = f"{path}, row {number + 1}"
    except UnicodeDecodeError:
        raise ConfigError(f"{path} isn't UTF-8 text. Save it as UTF-8.") from None
    except (OSError, ValueError, SyntaxError, csv.Error, ConfigError) as error:
        raise ConfigError(f"Can't use {where}: {error}") from None
    if not samples:
        raise ConfigError(f"{path} has no rows.")
    return MemoryDataset(list(samples.values()), name=path.stem, location=str(path))


def _rows(path: Path) -> Iterator[Json]:
    kind = path.suffix.lower()
    if kind == ".parquet":
        from pyarrow import parquet

        yield from parquet.read_table(path).to_pylist()
    elif kind in (".csv", ".jsonl"):
        with open(path, encoding="utf-8-sig", newline="") as file:
            lines = (line for line in file if kind == ".csv" or line.strip())
            if kind == ".jsonl":
                yield from map(json.loads, lines)
                return
            header = next(lines, "")
            file.seek(0)
            if "prompt" not in header.casefold() and header:
                raise ValueError(f"its first line must name the columns: {', '.join(COLUMNS)}")
            rows = csv.DictReader(file, delimiter=max(",;\t", key=header.count), skipinitialspace=True, strict=True)
            yield from (row for row in rows if any(row.values()))
    else:
        raise ValueError("give a .csv, .jsonl or .parquet file")


def _tidy(given: object) -> Json:
    if not isinstance(given, dict):
        raise ValueError("it isn't an object")
    if any(given.get(None, ())):
        raise ValueError("it has more cells than the header; quote any cell that holds the separator")
    cells = {re.sub(r"\W+", "_", str(key).strip()).casefold(): value for key, value in given.items()}
    row = {name: value.strip() if isinstance(value := cells.get(name.casefold()), str) else value for name in COLUMNS}
    if missing := [name for name, value in row.items() if value in (None, "", [])]:
        raise ValueError(f"it has no {', '.join(missing)}. The columns are {', '.join(COLUMNS)}.")
    return row | {name: _name(name, row[name]) for name in _NAMES} | {"rubric": _questions(row["rubric"])}


def _questions(rubric: object) -> list[str]:
    """A list, or a cell that holds one: as JSON, as Python or NumPy print it, or one question a line."""
    if isinstance(rubric, str):
        if not rubric.startswith("["):
            rubric = [line.strip() for line in rubric.splitlines() if line.strip()]
        elif not _QUOTED.sub("", rubric).strip("[], \r\n"):
            # NumPy leaves out the commas, and Python would then join the questions into one.
            rubric = [json.loads(item) if "\\u" in item else ast.literal_eval(item) for item in _QUOTED.findall(rubric)]
    if not isinstance(rubric, list) or not rubric or not all(isinstance(question, str) for question in rubric):
        raise ValueError('its rubric must be a list of questions, such as ["First?", "Second?"]')
    return rubric
