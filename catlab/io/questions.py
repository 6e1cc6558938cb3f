"""What a file leaves open, asked so that a person, a command line or a widget can answer."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Options = Mapping[str, Any]


def as_arguments(options: Options) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())


def as_flags(flag: str, options: Options) -> str:
    """For a command that takes a reader's options as `flag NAME=VALUE`."""
    pairs = (f"{name}={value!r}" for name, value in options.items())
    # A shell needs no escapes for double quotes inside single ones.
    return shlex.join(
        x for text in pairs for x in (flag, text if '"' in text else text.replace("'", '"'))
    )


@dataclass(frozen=True)
class Question:
    cause: str
    #: What each answer means, and the reader's options that give it.
    answers: Mapping[str, Options]
    #: Options whose value only the user can type: an example, and what it means.
    typed: Mapping[str, tuple[str, str]] = field(default_factory=dict)

    def text(self, spell: Callable[[Options], str] = as_arguments) -> str:
        examples = {meaning: {name: example} for name, (example, meaning) in self.typed.items()}
        lines = (
            f"\n  {spell(x)}   {meaning}" for meaning, x in (examples | {**self.answers}).items()
        )
        opening = "" if self.cause.endswith(":") else " Choose one of these:"
        return f"{self.cause}{opening}{''.join(lines)}"


class Unsettled(ValueError):
    """The file can be read in more than one way, and the ways give different numbers."""

    def __init__(self, file: str, questions: Sequence[Question]) -> None:
        super().__init__(file, questions)
        self.file, self.questions = file, list(questions)

    def text(self, spell: Callable[[Options], str] = as_arguments) -> str:
        return f"{self.file}: " + "\n".join(question.text(spell) for question in self.questions)

    def __str__(self) -> str:
        return self.text()
