"""Study files: versioned TOML."""

import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from catlab import validate
from catlab.files import write_new
from catlab.resources import DATA
from catlab.studies.specification import study_from_plain, to_plain
from catlab.studies.study import Study
from catlab.version import __version__

FORMAT = 1
_LARGEST_FILE = 50_000_000


def study_names() -> list[str]:
    """The studies that come with catlab."""
    return sorted(path.stem for path in (DATA / "studies").glob("*.toml"))


def load_study(source: str | Path) -> Study:
    """One of `study_names()`, or a TOML file."""
    if source in study_names():
        source = DATA / "studies" / f"{source}.toml"
    elif not Path(source).expanduser().is_file():
        hint = validate.suggestion(source, study_names())
        raise ValueError(f"There is no study or file {str(source)!r}. {hint}")
    return read_study(Path(source).expanduser())[0]


def save_study(study: Study, path: str | Path) -> None:
    """Write the study as a TOML file, which must not exist yet."""
    if not write_new(Path(path).expanduser(), study_text(study).encode()):
        raise ValueError(f"{path} exists already. Choose another name.")


def study_text(study: Study) -> str:
    plain = to_plain(study)
    del plain["kind"]
    return tomli_w.dumps({"format": FORMAT, "catlab": __version__} | plain)


def read_study(path: Path) -> tuple[Study, Any]:
    """The study, and the version of catlab that wrote the file, if one did."""
    if path.stat().st_size > _LARGEST_FILE:
        raise ValueError(f"{path} is over {_LARGEST_FILE // 10**6} MB, too large for a study file.")
    try:
        plain = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{path} is not valid TOML: {error}.") from None
    try:
        stated = plain.pop("format", None)
        if stated != FORMAT:
            newer = isinstance(stated, int) and stated > FORMAT
            raise ValueError(
                f"format {stated} is newer than this catlab reads. Upgrade catlab."
                if newer
                else f"a study file begins with the line format = {FORMAT}, unquoted."
            )
        version, extends, only = (plain.pop(key, None) for key in ("catlab", "extends", "only"))
        if extends is not None and extends not in study_names():
            hint = validate.suggestion(extends, study_names())
            raise ValueError(f"extends must name a published study, not {extends!r}. {hint}")
        if extends is not None:
            plain.setdefault("description", "")
        base = None if extends is None else load_study(extends)
        if only is not None:
            validate.kind("only", only, dict, "{ length = [10, 20] }")
            if base is None or "factors" in plain:
                raise ValueError("only picks among the levels of the study that this one extends.")
            base = base.at(**only)
        study = study_from_plain({"name": path.stem} | plain, base)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None
    return study, version
