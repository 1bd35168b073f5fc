"""Fields and settings that say who wrote or ran something."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from packager.catalog import words
from packager.detect.decodings import plain
from packager.detect.identity.places import is_ordinary, is_placeholder
from packager.detect.identity.sighting import Pattern, Sighting
from packager.formats.pieces import Kind, Role, Text

AUTHOR = "identity.author_field"
ACCOUNT = "identity.account"
CREDIT = "identity.credit"

_ROLE_RULES = {
    Role.AUTHOR: AUTHOR,
    Role.ORGANIZATION: "identity.organization_field",
    Role.POSITION: "identity.position",
}
_PROJECT_FILE = re.compile(
    r"(?i)(?:^|/)(?:package\.json|composer\.json|codemeta\.json|\.zenodo\.json|dataset_description\.json"
    r"|[^/]*(?:croissant|metadata)[^/]*\.json|[^/]*\.(?:jsonld|ipynb|cff|toml)|setup\.(?:py|cfg)|conf\.py|mkdocs\.ya?ml"
    r"|DESCRIPTION|PKG-INFO|METADATA|meta\.ya?ml|_config\.ya?ml|Dockerfile|pom\.xml)\Z"
)
_HOSTS = re.compile(rb"(?i)(?:Harvard |Demo )?Dataverse|Root|Kaggle|Hugging ?Face|OpenML|Zenodo|figshare|PhysioNet")
_CITATION = re.compile(rb"@[A-Za-z]+ ?\{[^@]*\Z|\n(?:references|preferred-citation):(?:\r?\n(?:[ -][^\n]*+)?)*+\Z")
_CITED_IN_JSON = re.compile(rb'"(?:isBasedOn|citation|references?|prov:wasDerivedFrom|mainEntityOfPage)"\s*:\s*[\[{]')
_SET = rb"""["']?[ \t]*[:=][ \t]*"""
_VALUE = rb"""(?:[ru]?(?P<quote>["'])(?P<quoted>[^"\n\x1e]{2,200}?)(?P=quote)|(?P<bare>[^\s"'{\[(][^\n\x1e]{1,200}))"""
_ACCOUNT_VALUE = rb"""(?P<quote>["'])?(?P<who>[A-Za-z0-9][\w.-]{1,63})(?(quote)(?P=quote)|(?![\w.(\[-]))"""
_WORD = rb"(?P<who>[A-Za-z0-9][\w.-]{1,63})"
# A key, what follows it, and the paths in which it means an account.
_ACCOUNT_KEYS = (
    (
        rb"""(?:WANDB_ENTITY|WANDB_USERNAME|wandb[._-]entity|KAGGLE_USERNAME|mlflow\.user)["']?""",
        rb"\]?[ \t]*[:=,][ \t]*" + _ACCOUNT_VALUE,
        "",
    ),
    (rb"wandb\.init\(", rb"[^()]{0,300}?entity ?= ?" + _ACCOUNT_VALUE, ""),
    (rb"""\b(?:entity|username|host)["']?:""", rb"\s*(?:value: )?" + _ACCOUNT_VALUE, r"wandb|sweep|kaggle\.json"),
    (rb"\buser_id:", rb" " + _ACCOUNT_VALUE, r"meta\.yaml\Z"),
    (rb"hub_model_id", rb"""["']?[ :=]+["']?%s/""" % _WORD, ""),
    (rb"Currently logged in as: ", rb"(?:\x1b\[\d+m)?" + _WORD, ""),
    (rb"#(?:SBATCH|PBS) +(?:--account|-A|--mail-user)[= ]", rb" *%s(?![\w.@-])" % _WORD, ""),
    (rb"\b(?:UserId|SLURM_JOB_USER|SLURM_JOB_ACCOUNT|SLURM_SUBMIT_HOST|LOGNAME|SUDO_USER)=", _WORD, ""),
    (rb"(?:^|\n)(?:USER|USERNAME|HOSTNAME)=", _WORD, ""),
    (rb"events\.out\.tfevents\.[0-9]+\.", rb"(?P<who>[A-Za-z0-9][\w-]{1,63})", ""),
    (rb"<Name>(?:<!\[CDATA\[)?UserName", rb"(?:\]\]>)?</Name>\s*<Value>(?:<!\[CDATA\[)?" + _WORD, ""),
    (rb"\b(?:github|patreon|ko_fi):", rb" *\[?" + _ACCOUNT_VALUE, r"FUNDING\.ya?ml\Z"),
    (rb"[-dl]r[-w][-xs][-r][-w][-xs][-r][-w][-xt]", rb"[.+@]? +\d+ +%s +[\w.-]+ +\d" % _WORD, ""),
    (rb"wandb\.ai/", rb"(?P<who>[\w-]{2,63})/[\w.%-]+/(?:runs|sweeps)/", ""),
)
# In a decoded view, the `\t` of `\textbf` has become a tab, and `\\` at a line's end has joined two lines.
_TEX_STYLES = rb"(?:\s|(?:\\t|(?<=\t))ext(?:bf|it|sc|tt)\{|\{?\\(?:bf|bfseries|[lL]arge)\b)*+"
_TEX_JOINT = re.compile(rb"(?<=[a-z)])(?=[A-Z]|email)|ext(?:bf|it|sc|tt)\Z")
_OTHER_SYNTAXES = (
    (rb"\\author[\[{]", rb"(?P<key>\\author)(?:\[[^\]\n]{0,40}\])?\{%s(?P<quoted>[^{}\n\\]{3,120})" % _TEX_STYLES),
    (rb"(?-i)MAINTAINER ", rb"(?m:^)(?P<key>MAINTAINER) +(?P<bare>[A-Za-z][^\n\x1e]{1,80})"),
    (rb"Authors@R:", rb'(?P<key>Authors@R):[\sc(]*person\(\s*(?:given ?= ?)?"(?P<quoted>[^"\n]{2,80})"'),
    (rb"<developer>", rb"<(?P<key>developer)>\s*(?:<id>[^<>]*</id>\s*)?<name>(?P<quoted>[^<>\n]{2,80})"),
)
_ROSTERS = ("/AUTHORS", "/AUTHORS.md", "/AUTHORS.txt", "/CODEOWNERS", "/.mailmap", "/mlflow.user")
_DEPENDENCY = re.compile(r"(?:^|/)(?:libs?|deps|jars|wheels)/(?:[^/]+/)?[\w.-]+-\d+\.\d[^/]*/")
_CODE = re.compile(r"\.(?:py|pyi|js|ts|java|go|rs|c|cc|cpp|h|r|jl|m|ipynb)\Z", re.IGNORECASE)


def names_nobody(value: bytes) -> bool:
    """Whether an author field is empty, a placeholder, or what some program writes by default."""
    lower = re.sub(rb"<[^<>]*>|\S+@\S+|\w+://\S+", b" ", value.lower())
    if re.search(rb"\$\{?\w|\{[\w.]*\}|\{\{|%[s(]", lower) or lower.strip() in words.listed("template_authors"):
        return True
    pieces = set(re.findall(rb"[a-z\x80-\xff]{2,}", lower)) - words.listed("nobody")
    if b"anonym" in lower:
        return all(words.is_everyday(piece) or piece.startswith(b"anonym") for piece in pieces)
    return not pieces or is_placeholder(lower.strip())


def field_rule(text: Text) -> str:
    """The rule that a metadata field breaks by its meaning alone."""
    if text.role is Role.POSITION:
        return _ROLE_RULES[text.role] if re.search(rb"[1-9]|[A-Za-z]{3}", text.data) else ""
    if text.role in _ROLE_RULES:
        value = plain(text.data.decode("utf-8", "replace")).strip(b"\0 ")
        is_address = b"@" in value and not re.search(rb"(?i)anonym|example|noreply", value)
        return _ROLE_RULES[text.role] if is_address or not names_nobody(value) else ""
    if text.kind is Kind.PROSE and f"/{text.path}".endswith(_ROSTERS) and not is_vendored(text.path):
        listed = re.sub(rb"(?m)^#.*|^\S+[ \t]+@", b"", text.data)
        return "" if names_nobody(listed) else ACCOUNT if text.path.endswith(".user") else AUTHOR
    return ""


def _folders(path: str) -> list[bytes]:
    return re.sub(r"-(?:master|main)/", "/", path.lower()).encode("utf-8", "ignore").split(b"/")[:-1]


@lru_cache(maxsize=1024)
def is_library(path: str) -> bool:
    """Whether it lies in a copy of a public library, whose notices and links say nothing of who copied it."""
    return not words.listed("libraries").isdisjoint(_folders(path)) or bool(_DEPENDENCY.search(path))


@lru_cache(maxsize=1024)
def is_vendored(path: str) -> bool:
    """Whether it is probably somebody else's code."""
    return is_library(path) or not words.listed("vendored").isdisjoint(_folders(path))


def states_own_authors(path: str) -> bool:
    return bool(_PROJECT_FILE.search(path)) and not is_vendored(path)


def is_cited(seen: Sighting) -> bool:
    before = seen.before(4000)
    if (citation := _CITATION.search(before)) and not citation[0].startswith(b"\npreferred"):
        return citation[0][:1] != b"@" or citation[0].count(b"{") > citation[0].count(b"}")
    for key in _CITED_IN_JSON.finditer(before):
        depth = 1
        for bracket in re.findall(rb"[\[\]{}]", before[key.end() :]):
            depth += 1 if bracket in b"[{" else -1
            if not depth:
                break
        else:
            return True
    return False


def _author(found: re.Match[bytes], seen: Sighting) -> str:
    """An error where a project states its own authors. Elsewhere the same key may be data, or a variable."""
    group = "quoted" if found.groupdict().get("quoted") else "bare"
    value, key, path = found[group].strip(), found["key"].lower(), seen.text.path
    is_project_file = bool(_PROJECT_FILE.search(path))
    line = seen.before(200).rpartition(b"\n")[2]
    is_header = bool(re.fullmatch(rb"[\s#/*%!;:@.\"-]*", line)) and not line.endswith(b'"')
    if group == "bare":
        is_name = re.match(rb"(?:[A-Z\xc3-\xe9][^\s(\[=]* ){1,3}[A-Z\xc3-\xe9]", value)
        is_word = re.fullmatch(rb"[\w\x80-\xff-]+", value) and (
            key.startswith(b"@") or not _CODE.search(path) or bool(line.strip())
        )
        if not is_header or not (
            is_name or (is_word and not is_ordinary(value)) or (is_word and key.endswith(b"names"))
        ):
            return ""
    if key == b"\\author" and names_nobody(_TEX_JOINT.sub(b" ", value)):
        return ""
    if key == b"publisher" and _HOSTS.fullmatch(value):
        return ""
    if names_nobody(value) or (value.islower() and is_ordinary(value)) or is_cited(seen):
        return ""
    seen.start, seen.end = found.start(group), found.start(group) + len(value)
    states_own = (
        is_project_file
        or key.startswith(b"__")
        or (is_header and key.lstrip(b"@\\").startswith((b"author", b"maintainer", b"created", b"written")))
    )
    return AUTHOR if states_own and not is_vendored(path) else CREDIT


def _copyright(found: re.Match[bytes], seen: Sighting) -> str:
    holder = found["who"].strip(b" .\r")
    seen.start, seen.end = found.start("who"), found.start("who") + len(holder)
    is_team = any(library in holder.lower() for library in words.entries("library_teams"))
    return "" if names_nobody(holder) or is_team or is_library(seen.text.path) else CREDIT


def _account(paths: str, found: re.Match[bytes], seen: Sighting) -> str:
    """`paths` are the files in which the key means an account."""
    who = found["who"]
    if (
        not re.search(paths, seen.text.path)
        or names_nobody(who)
        or re.fullmatch(rb"[0-9a-f]{12}|localhost|null|[Tt]rue|[Ff]alse", who)
    ):
        return ""
    if is_ordinary(who) and not re.search(rb"\d{3}", who) and not words.is_common_given_name(who.lower()):
        return ""
    if "quote" in found.re.groupindex and not found["quote"] and _CODE.search(seen.text.path) and b"--" not in found[0]:
        return ""
    seen.start, seen.end = found.span("who")
    return CREDIT if is_vendored(seen.text.path) else ACCOUNT


def _cloud_account(found: re.Match[bytes], seen: Sighting) -> str:
    seen.start, seen.end = found.span("who")
    return ACCOUNT if len(set(found["who"])) > 3 and not found["who"].startswith(b"1234") else ""


def _colab(found: re.Match[bytes], seen: Sighting) -> str:
    seen.start, seen.end = found.span("who")
    return ACCOUNT if ".ipynb" in seen.text.path and (found["who"].isdigit() or not names_nobody(found["who"])) else ""


def _site(found: re.Match[bytes], seen: Sighting) -> str:
    """Converters copy these DICOM tags into a JSON file beside the image."""
    seen.start, seen.end = found.span("who")
    return "" if names_nobody(found["who"]) else _ROLE_RULES[Role.ORGANIZATION]


def author_patterns() -> Iterator[Pattern]:
    keys = (
        rb"(?:__(?:authors?|maintainers?|credits)__|site_author|authors?|maintainers?|creators?|publisher|contributors?"
        rb"|(?:family|given)-names|(?:family|given)Name|affiliation)"
    )
    # A list or a table may stand between the key and its first name.
    other_entry = rb"""(?!["']?name)["']?[@\w]+%s["'][^"'\n]*["'],\s*""" % _SET
    opening = rb"""(?=[\[({]|\r?\n\s*- (?!\w+-names))[\[({\s]*(?:%s){0,3}(?:-\s+)?(?:["']?name%s)?""" % (
        other_entry,
        _SET,
    )
    stated = rb"(?<![\w-])(?P<key>(?i:%s))\**%s(?:\*+ )?(?:%s)?%s" % (keys, _SET, opening, _VALUE)
    yield Pattern(keys + rb"""["'*]*[ \t]*[:=]""", stated, _author, also_in=_PROJECT_FILE)
    signed = rb"(?P<key>@author|Created by|Written by) +(?P<bare>[A-Za-z][^\n\x1e]{1,80})"
    yield Pattern(rb"(?:@author|created by|written by) ", signed, _author)
    for anchor, whole in _OTHER_SYNTAXES:
        yield Pattern(anchor, whole, _author)
    site = rb'"(?:InstitutionName|InstitutionAddress|InstitutionalDepartmentName|StationName)"'
    yield Pattern(site, site + rb'\s*:\s*"(?P<who>[^"\n]{2,200})"', _site)
    years = rb"(?:\([cC]\) *|\xc2\xa9 *)?(?:\d{4}[-, ]+)+(?:present,? |by )?"
    yield Pattern(rb"copyright[ :]", rb"(?i:copyright):? +%s(?P<who>[A-Z][^\n\x1e<\"]{2,80})" % years, _copyright)
    yield Pattern(rb"aws_account", rb"""(?i:aws_account(?:_id)?)["']?[ :=]+["']?(?P<who>\d{12})\b""", _cloud_account)
    colab = rb'"(?:displayName|userId|authorship_tag)"'
    yield Pattern(colab, colab + rb'\s*:\s*"(?P<who>[^"\n]{2,80})"', _colab, also_in=_PROJECT_FILE)
    for anchor, rest, paths in _ACCOUNT_KEYS:
        yield Pattern(b"(?-i)" + anchor, anchor + rest, partial(_account, paths), also_in=_PROJECT_FILE)
