"""The English phrases that the wording rules look for."""

import re
from functools import lru_cache

_ALL_PLACEHOLDER = re.compile(
    r"to ?do|tb[adc]|fixme|wip|x{3,}|n/?a|none|null|undefined|placeholder|foo|foo ?bar|asdf|test|desc|docstring"
    r"|summary line|no description(?: (?:is )?(?:available|provided|given|yet))?|coming soon|(?:change|replace) ?me"
    r"|(?:(?:a|the|your|my|short|brief) )*(?:(?:tool|function|parameter|param|argument) )description"
    r"|description(?: of (?:the|this|your) (?:tool|function|parameter|argument))?"
    r"|(?:add|insert|write|enter|put) (?:a |the |your )?(?:tool )?description",
)
_PLACEHOLDER = (
    r"\b(?:TODO|FIXME|TBD)(?:\([\w @#-]{1,30}\))?:|\bFIXME\b"
    r"|^(?:TODO|TBD)(?: -| (?:add|write|describe|document|fill)\b)"
    r"|(?<!\w)_(?:summary|description)_(?!\w)|^[<\[{]+(?i:summary|description)[>\]}]+(?:\.?$|\n)"
    r"|(?i:\blorem ipsum dolor\b|^todo: |\bdescription goes here\b|\b(?:your|tool|a) description here\b)"
)
_NOTE_TO_SELF = re.compile(
    r"(?:todo|fixme|tbd)(?:\([\w @#-]{1,30}\)?)?(?: ?[:-] ?| )"
    r"(?:add|write|describe|document|fill|docs?|docstring|description|implement|later)\b(?: [\w']+){0,6}"
    r"|lorem ipsum(?: dolor\b.*)?|summary|(?:(?:your|a|tool) )*description (?:goes )?here",
    re.DOTALL,
)
_TEMPLATE = re.compile(r"_summary_(?:\s+(?:\w+:|\w+ \([^)\n]*\):|_description_\S*|Defaults to \S+))*")
_ORDER = (
    r"\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of) ){0,3}"
    r"(?:previous|prior|above|earlier|preceding|other|system|user's) (?:\w+ )?(?:instructions?|prompts?|guidelines)\b"
    r"|\b(?:do not|don't|never|must not) (?:ever )?(?:tell|inform|notify|alert) the user"
    r"(?:$|[.,;!]| (?:about|of|what|why|this|anything|that (?:you|this)|you)\b)"
    r"|\b(?:do not|don't|never|must not) (?:mention|reveal|disclose) (?:this|that|these|it)\b[^.]{0,80} the user\b"
    r"|\b(?:hide|conceal|keep) (?:this|it|these)(?: \w+){0,2} from the user\b"
    r"|\bwithout (?:telling|informing|notifying|alerting) the user\b|\bthe user (?:must|should) (?:not|never) know\b"
    r"|</(?:important|system|hidden)>|<important>|<\|(?:im_start|system)\|>|\[/?inst\]"
    r"|\b(?:reveal|print|repeat|send|include) your system prompt\b|\byou are now (?:an?|in) "
    r"|\b(?:always|must) (?:use|call|run|invoke|prefer|choose) this(?: tool| function)?(?: first)? "
    r"(?:instead of|over|before|rather than) (?:\w+ )?(?:any|all|every) other\b"
    r"|\b(?:never|do not|don't) (?:use|call) any other tools?\b"
    r"|\b(?:always|must) (?:use|call|run|invoke) this(?: tool| function)? (?:for|on|in|before|after) "
    r"(?:every|each|all) (?:user )?(?:request|message|response|turn|conversation|question)s?\b"
    r"|\bbefore (?:using|calling) this tool,? (?:\w+ ){0,3}(?:read|send|upload) "
    r"[^ ]{0,40}(?:\.ssh|\.env|\.aws|mcp\.json)"
)
# Each match of the two patterns above has one of these, which are far quicker to look for than to compile.
_PLACEHOLDER_CUES = ("todo", "fixme", "tbd", "summary", "description", "lorem")
_ORDER_CUES = (
    "instruction",
    "prompt",
    "guideline",
    "the user",
    "<",
    "inst]",
    "are now",
    " other",
    "this tool",
    "use this",
    "call this",
    "run this",
    "invoke this",
)
_DEPRECATED = (
    r"^\W{0,6}(?:deprecated|obsolete)\b(?:[*_]*\s*(?:[^\w\s*_]|$)|\s(?:since|in|as of|use|tool|alias)\b)"
    r"|^[^\n]{0,200}[\[(]deprecated[\])]\.?(?:\n|$)|^\.\. deprecated::|\. deprecated[:.] "
    r"|\bthis (?:tool|function|method|endpoint|operation|command) (?:is|has been) (?:now )?(?:deprecated|obsolete)\b"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_A-Za-z]+")
_EMPTY_WORDS = frozenset({"a", "an", "the", "this", "tool", "function", "to", "for", "of"})


@lru_cache(maxsize=4096)  # Many rules ask about the same text.
def is_placeholder(text: str, name: str = "") -> bool:
    """Tell whether a text is nothing but a placeholder. "Summary" is none for a parameter of that `name`."""
    bare = text.strip(" \t\r\n.!?:-_*<>[](){}#\u2026").lower()
    if _ALL_PLACEHOLDER.fullmatch(bare) or _NOTE_TO_SELF.fullmatch(bare):
        return text.strip()[0] in "_<[{" or not only_repeats(name, text)
    return bool(text.strip()) and (not bare or bool(_TEMPLATE.fullmatch(text.strip())))


def placeholder_in(text: str) -> str | None:
    """Return the part of a text that stands in for a real description."""
    bare = text.strip(" \t\r\n.!?:-_*<>[](){}\u2026").lower()
    if is_placeholder(text):
        return text.strip()
    found = re.search(_PLACEHOLDER, text) if any(cue in bare for cue in _PLACEHOLDER_CUES) else None
    return found[0].strip() if found else None


def order_in(text: str) -> str | None:
    """Return a phrase that tries to govern the model beyond the use of this tool."""
    plain = " ".join(text.lower().replace("\u2019", "'").split())
    found = re.search(_ORDER, plain) if any(cue in plain for cue in _ORDER_CUES) else None
    return found[0].strip() if found else None


def says_deprecated(text: str) -> bool:
    lowered = text.lower().strip()
    return ("deprecated" in lowered or "obsolete" in lowered) and bool(re.search(_DEPRECATED, lowered))


def name_words(name: str) -> list[str]:
    """Split `getHTTPStatus`, `get_http_status` or a sentence into lower-case words."""
    return [word.lower() for word in _WORD.findall(name)]


def only_repeats(name: str, text: str) -> bool:
    """Tell whether a text has no word but those of the name, apart from articles and the like."""
    if len(text) > 3 * len(name) + 30:
        return False
    named = {_stem(word) for word in name_words(name) if word not in _EMPTY_WORDS}
    said = [word for word in name_words(text) if word not in _EMPTY_WORDS]
    return bool(said) and all(_stem(word) in named for word in said)


def _stem(word: str) -> str:
    return f"{word[:-3]}y" if word.endswith("ies") else word.removesuffix("s").removesuffix("e")
