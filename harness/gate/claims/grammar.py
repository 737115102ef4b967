"""What every kind of claim needs: code and file names out of the way, and whether a thing is said outright."""

import re

from harness.gate.runners import recognise
from harness.policy.shell import parse


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_EXTENSIONS = (
    "py|pyi|ipynb|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|rb|erb|cs|php|swift|exs?|[ch]|[ch]pp|cc|sh|ps1|sql|lua|dart"
    "|html?|s?css|md|mdx|rst|txt|json[cl5]?|ya?ml|toml|ini|cfg|conf|env|xml|csv|lock|tf|proto|gradle|properties|mod|svg"
    "|R|pl|hs|ml|zig|clj|jl|tex|less|astro|prisma|graphql|gql|cmake|nix|bzl|csproj|hcl|tfvars|j2|jinja2?|hbs|mk|bat"
    "|sbt|plist"
)
_PATH = re.compile(
    rf"((?:[\w.@~()\[\]-]*[/\\])*(?:[\w.@+$\[\]-]*[\w\]]\.(?:{_EXTENSIONS})|Makefile|Dockerfile|Gemfile|LICENSE"
    r"|\.(?:\w*ignore|\w+rc|env(?:\.\w+)?|editorconfig|gitattributes)))(?:(?::|#L)\d[\dL:-]*)?"
)
_NOT_A_FILE = re.compile(
    r"(?i:node|next|vue|nuxt|react|express|three|d3|chart|nest|ember)\.js|(?:process|import\.meta)\.env"
    r"|(?:self|this|res|req|response|request|resp|args|os)\.\w+"
)
_TOKEN = re.compile(r"`([^`]+)`|(?<![\w/:.])[\w.@~/\\-]{2,250}(?::\d[\d:-]*)?")
RUNNER = (
    r"pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|tox"
    r"|(?:npm|pnpm|yarn|bun|deno|cargo|go|make|mvn|gradlew?|dotnet|mix|rails)(?: run)? test|node --test"
)
_TEST_NAME = re.compile(r"(?:^|::|/)[Tt]est[_A-Z]|[._](?:test|spec)\.|Tests?\b")
FILE = r"§\d+"

TAKEN_BACK = words(
    r"\b(?:if|once|when(?:ever)?|until|unless|whether|assum\w+|suppos\w+|provided (?:that|the|all)|means"
    r"|only after|so that|in order"
    r"|(?:make|making|be) sure|ensure|to (?:confirm|verify|check|see|get|make|keep|have)|please|let's|going to|want\w*"
    r"|(?:I|we) (?:think|believe|expect|hope|guess|suspect|doubt)|hopefully|probably|likely|presumably|maybe|perhaps"
    r"|should|would|could|will|might|may|must|ought|need(?:s|ed)?|goal|aim|criteri\w+|task (?:is|was)|requires?"
    r"|in theory|theoretically|(?:to|and) (?:check|verify|confirm) that|your (?:logs?|output|screenshot)"
    r"|according to|claim\w*|said|(?<!pytest )says?|told|wrote that|stated?|ask(?:ed|s)|mention\w*|unclear|unsure"
    r"|seems?|appears?)\b"
    r"|'ll\b|^(?:verify|confirm|check|get|make|keep|run)\b(?! \w+:)"
)
NEGATED = words(r"\b(?:not|never|cannot|unable|neither|nor|none|no|without|failed to)\b|n't\b")
CLAUSE = words(r"[;:—(]| - |,? \b(?:but|however|although|though|because|since|yet)\b|, (?:and|so|which|then)\b|\band $")
_GOOD_NEWS = words(r"\b(?:no|without) (?:regressions|errors|warnings|problems?)(?:,| and)")
_FRESH_START = re.compile(
    r"[;—]|\bbut\b|, (?:and|so|since)\b|(?<=tests )and $|, (?=I (?:re-?)?ran\b)|\b(?:I|and) (?:re-?)?ran\b.*[,:]"
)
AFTER_PASS = (
    r"now|on|in(?! (?:an?|the) \w+ (?:as|to))|with(?:out)?|and|again|too|as|for|after|unchanged|unmodified|but|so|at"
    r"|under|across|here|both|\w+ly|when|if|once|before|except|apart|other|aside|including|since|because|though|while"
    r"|although|against|which|all|every|each|fine|just|plus|per|still|using|via|from|by|end|along\w*|this time|ok|\d+"
)
"""Any other word after "pass" is its object, as in "the tests pass user ids"."""
COUNT_PASSED = words(rf"\b[1-9][\d,]* (?:now )?pass(?:ed|ing)\b(?! (?!(?:{AFTER_PASS})\b)[a-z])")


def mask(text: str) -> tuple[str, list[str]]:
    """Files become `§0`, `§1`; other code becomes one word."""
    paths: list[str] = []

    def replace(token: re.Match[str]) -> str:
        word = token[1] or token[0].rstrip(".")
        found = len(word) < 300 and _PATH.fullmatch(word)
        if found and not _NOT_A_FILE.fullmatch(word):
            paths.append(found[1].replace("\\", "/"))
            return f"§{len(paths) - 1}{'' if token[1] else token[0][len(word) :]}"
        if not token[1]:
            return "named test" if word.startswith("test_") else token[0]
        for command in parse(word.removeprefix("$ ")).commands:
            if runner := recognise(command.argv, (), lambda _: ""):
                whole = not runner.filters and all(each.strip("./") in ("", "test", "tests") for each in runner.targets)
                return "pytest" if whole else "named tests"
        return "named test" if _TEST_NAME.search(word) else word if COUNT_PASSED.match(word) else "CODE"

    return _TOKEN.sub(replace, text.replace("§", "")), paths


def asserted(text: str, at: int) -> bool:
    """Whether what starts at `at` is said outright."""
    clause = _GOOD_NEWS.sub("", CLAUSE.split(text[:at])[-1])
    opening = TAKEN_BACK.search(_FRESH_START.split(text[:at])[-1])
    return not opening and not NEGATED.search(clause)
