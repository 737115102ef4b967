"""What the arguments of everyday programs are."""

from typing import Literal, NamedTuple

from harness.policy.locations import Mode


class Program(NamedTuple):
    """Lists of options are as `scan` takes them. The value of any other `--option=value` may be a file."""

    operands: Mode | Literal["text", "url", "host"]
    text: str = ""
    """Options whose value is no file."""
    reads: str = ""
    writes: str = ""
    script: str | None = None
    """The first operand is a pattern or a script, unless one of these options gives it."""
    deep: str | bool = False
    """Options that make it go through folders; True if it always does."""
    edits: str = ""
    """Options that make it change its operands."""
    last: Literal["into", "write"] | None = None
    """The last operand is written; `into` if it may be a folder that receives the others."""


_GREP = Program(
    "read",
    "-e -m -A -B -C -d -D --regexp --include --exclude --exclude-dir --color= --max-count --directories --label",
    "-f --file --exclude-from",
    script="-e -f --regexp --file",
    deep="-r -R -d --recursive --dereference-recursive --directories",
)
_RIPGREP = Program(
    "read",
    "-e -m -A -B -C -g -t -T -r -j -M --regexp --glob --iglob --type --type-not --replace --max-count --color= --sort",
    "-f --file --ignore-file",
    script="-e -f --regexp --file --files",
    deep=True,
)
_AWK = Program("read", "-F -v -e -i", "-f --file", script="-f -e --file", edits="-i")
CURL_HOSTS = "--url -x --proxy --preproxy --socks4 --socks4a --socks5 --socks5-hostname --doh-url"
_COPY = Program("read", "-S --suffix", deep="-r -R -a -l -s --recursive --archive --link", last="into")

_TABLE = {
    ": echo printf true false test [ [[ sleep seq expr basename dirname which type whereis command kill pkill pgrep ps "
    "export unset set read local declare readonly exit return shift wait cd pushd popd pwd whoami id uname "
    "printenv env tr yes help df jobs umask ulimit": Program("text"),
    "man history hostname": Program("use"),
    "ls dir realpath readlink": Program("list", "-I --ignore --format --color= --sort"),
    "stat": Program("list", "-c --format --printf"),
    "du": Program("list", "-d --max-depth --exclude"),
    "tree": Program("list", "-I -L -P", writes="-o"),
    "cat tac nl wc rev less more bat strings od hexdump file cmp comm join paste column fold expand md5 md5sum sha1sum "
    "sha256sum sha512sum shasum cksum zcat yamllint": Program("read"),
    "source .": Program("read"),
    "head tail": Program("read", "-n -c --lines --bytes"),
    "cut": Program("read", "-d -f -c -b --delimiter --fields"),
    "date": Program("text", reads="-f --file"),
    "base64": Program("read", "-w", writes="-o"),
    "sort": Program("read", "-k -t -S --key --field-separator", writes="-o --output"),
    "uniq": Program("read", "-f -s -w", last="write"),
    "xxd": Program("read", "-c -s -l -g", last="write"),
    "diff": Program("read", "-U -x -I --exclude --label", deep=True),
    "grep egrep fgrep zgrep": _GREP,
    "rg ag ack": _RIPGREP,
    "sed gsed": Program(
        "read", "-e -l --expression", "-f --file", script="-e -f --expression --file", edits="-i --in-place"
    ),
    "awk gawk mawk": _AWK,
    "jq": Program("read", "--arg --argjson --indent", "-f --from-file", script="-f --from-file"),
    "yq": Program("read", "-o -p", edits="-i --inplace"),
    "rm": Program("remove", deep="-r -R --recursive"),
    "trash rimraf": Program("remove", deep=True),
    "rmdir unlink": Program("remove"),
    "mkdir mkfifo": Program("write", "-m --mode"),
    "touch": Program("write", "-d -t --date", "-r --reference"),
    "truncate shred": Program("write", "-s -n --size", "-r --reference"),
    "tee sponge": Program("write"),
    "chmod chown chgrp chattr": Program("write", script="--reference", deep="-R --recursive"),
    "gzip gunzip bzip2 bunzip2 xz unxz zstd": Program("edit", deep="-r --recursive"),
    "vi vim nvim nano ed ex emacs": Program("edit", "-c"),
    "cp": _COPY,
    "install": Program("read", "-m -o -g --mode --owner --group", last="into"),
    "mv": Program("move", "-S --suffix", deep=True, last="into"),
    # Whatever is done to a link later in the line is done to its source.
    "ln link": Program("edit", "-S --suffix", deep=True, last="into"),
    "rsync": Program("read", "-e -f --rsh --exclude --include --filter", deep=True, last="into"),
    "scp": Program("read", "-P -o -J -l", "-i -F", deep="-r", last="into"),
    "zip 7z": Program("use", "-x", deep=True),
    "unzip": Program("read", "-x", writes="-d"),
    "patch": Program("edit", "-p -F", "-i --input", "-o --output"),
    "curl": Program(
        "url",
        "-A -C -E -F -H -K -X -Y -b -d -e -m -r -u -w -y -z --request --header --user --user-agent --referer --data "
        "--data-raw --data-binary --data-ascii --data-urlencode --json --form --form-string --cookie --write-out "
        "--max-time --connect-timeout --retry --retry-delay --retry-max-time --max-redirs --proto --range --limit-rate "
        "--resolve --connect-to --config --unix-socket --oauth2-bearer --noproxy --cert --max-filesize --speed-time "
        f"--speed-limit --continue-at --proxy-user --keepalive-time --parallel-max --aws-sigv4 {CURL_HOSTS}",
        "-T --upload-file --cacert --key --netrc-file",
        "-o -D -c --output --output-dir --dump-header --cookie-jar --trace",
    ),
    "wget": Program(
        "url",
        "-t -T -U -w -l -A -R -e -i --tries --timeout --header --user-agent --post-data --method --input-file "
        "--execute --level --wait --waitretry --accept --reject --user --password --limit-rate --max-redirect",
        "--post-file --body-file",
        "-O -o -a -P --output-document --output-file --directory-prefix",
    ),
    "ssh sftp": Program("host", "-p -P -l -o -J -L -R -D -W -b -c -e -m", "-i -F", "-E"),
    "nc ncat netcat": Program("host", "-i -p -w -W -q -s -x -X"),
    "ping ping6": Program("host", "-c -i -w -W -s -t"),
    "telnet traceroute ftp nslookup host whois": Program("host"),
}
PROGRAMS = {name: facts for names, facts in _TABLE.items() for name in names.split()}

INTERPRETERS = {"python": "-c", "node": "-e -p --eval --print", "perl": "-e -E", "ruby": "-e", "php": "-r", "bun": "-e"}
"""The options that carry program text."""

GIT_CHANGES_THE_TREE = {"clean", "reset", "checkout", "restore", "switch", "stash", "rm", "mv", "apply", "pull"}
GIT_CHANGES_THE_TREE |= {"merge", "rebase", "commit", "add", "init", "cherry-pick", "revert"}
GIT_READS = {"add", "diff", "show", "log", "blame", "grep", "commit", "cat-file", "hash-object", "archive", "stash"}
GIT_LISTS = {"status", "ls-files", "check-ignore", "ls-tree", "rev-parse", "branch", "tag", "reset"}
GIT_CONNECTS = {"clone", "fetch", "pull", "push", "ls-remote", "remote", "submodule"}
GIT_CONNECTION = "-o -c -j --origin --config --push-option --jobs --repo --reference --template --filter --upload-pack"
"""More options with a value, for the subcommands that connect."""
GIT_TEXT = "-m -S -G -b -B -e --message --grep --author --format --pretty --since --until --exclude --depth --branch"

ONLY_READ_FILES = {"harness", "inspect", "pytest", "mypy", "gh"}
"""Programs with arguments of many kinds, which don't change the files that they are given."""
