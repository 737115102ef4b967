"""A program's arguments, told apart as GNU's `getopt_long` would."""

from collections.abc import Sequence

from harness.policy.shell.model import Word

Options = list[tuple[str, Word | None]]


def scan(words: Sequence[Word], valued: Sequence[str]) -> tuple[Options, list[Word]]:
    """Options and operands. `valued` names the options with a value; `--color=` has one only after an equals sign."""
    options: Options = []
    operands: list[Word] = []
    rest = enumerate(words, 1)

    def following() -> Word | None:
        return next(rest, (0, None))[1]

    for at, word in rest:
        text = word.text
        if text == "--":
            operands += [each for _, each in rest]
        elif text[:1] != "-" or text == "-":
            operands.append(word)
        elif text[1] == "-":
            name, equals, _ = text.partition("=")
            full = min((each for each in valued if len(name) > 2 and each.startswith(name)), default=name, key=len)
            if equals:
                options.append((full, after(word, len(name) + 1)))
            elif name in valued:
                options.append((name, following()))
            else:
                options.append((name, None))
                # Either short for `full` or a flag of its own, so the next word is read both ways.
                if full.rstrip("=") != name and at < len(words) and "://" not in words[at].text:
                    options.append((full, words[at]))
        else:
            for end, letter in enumerate(text[1:], 2):
                if f"-{letter}" in valued:
                    options.append((f"-{letter}", after(word, end) if text[end:] else following()))
                    break
                options.append((f"-{letter}", None))
    return options, operands


def after(word: Word, at: int) -> Word:
    return word._replace(text=word.text[at:], glob=None, prefix=word.prefix[at:])


def has(options: Options, names: str | bool | None) -> bool:
    if not isinstance(names, str):
        return bool(names)
    wanted = names.split()
    return any(name == each or (len(name) > 2 and each.startswith(name)) for name, _ in options for each in wanted)


def values(options: Options, names: str) -> list[Word]:
    return [value for name, value in options if value is not None and name in names.split()]
