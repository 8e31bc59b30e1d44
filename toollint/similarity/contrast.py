"""Decide whether a model can tell two similar tools apart."""

import re
from enum import Enum

from toollint.similarity.lexicon import (
    ABOUT_A_THING,
    DETAILS,
    LIGHT_ACTIONS,
    NEAR_ACTIONS,
    OF_MEMBERSHIP,
    READING,
    SAME_VERBS,
    THE_THING_ITSELF,
)
from toollint.similarity.profile import Concepts, Profile, action_of
from toollint.similarity.words import stem

_MOSTLY = 0.8
"""The share of words in common above which one text reads as a copy of another."""
_HARDLY = 0.2


class Contrast(Enum):
    """How plainly two tools differ. Their similarity score is multiplied by the value.

    Only with NONE can the score reach the default threshold for an error.
    """

    CLEAR = 0.0
    LIKELY = 0.74
    """They name different things, unless their authors merely chose different words."""
    POSSIBLE = 0.84
    """One says something that the other does not, which may or may not matter."""
    NONE = 1.0


def contrast(a: Profile, b: Profile, topics: Concepts = frozenset(), *, same_meaning: bool = False) -> Contrast:
    """Compare two tools. Their order does not matter.

    `topics` are the words that recur in the names of their catalog.
    With `same_meaning`, a model reads them as paraphrases, so other words alone do not prove another thing.
    """
    if any(differs(a, b) for differs in _CLEAR_DIFFERENCES) or _topic(a, b, topics):
        return Contrast.CLEAR
    if _object(a, b) or _kind(a, b) or _detail(a, b):
        is_paraphrase = same_meaning and not _are_siblings(a, b)
        return Contrast.LIKELY if is_paraphrase else Contrast.CLEAR
    if _adds_object(a, b) or _adds_object(b, a) or _speak_of_other_things(a, b):
        return Contrast.LIKELY
    return Contrast.POSSIBLE if _may_differ(a, b) else Contrast.NONE


def copied_share(a: Profile, b: Profile) -> float:
    """Return the share of words in common if one description reads as a copy of the other, else 0.

    It is no copy if it swaps one word for another, or explains what differs in the names.
    """
    if a.stated_action != b.stated_action or (a.name ^ b.name) & (a.description | b.description):
        return 0.0
    share = _share(a.description, b.description)
    return share if share >= _MOSTLY and (a.description <= b.description or b.description <= a.description) else 0.0


def _action(a: Profile, b: Profile) -> bool:
    """Tell whether the tools do different things, as create_event and delete_event do."""
    if a.action == b.action:
        return False
    if {a.action, b.action} == {"get", "list"}:
        lister, getter = (a, b) if a.action == "list" else (b, a)
        return not getter.is_plural or bool(lister.plurals - getter.plurals)
    if _share_namespace(a, b):
        return True
    if _spells_out(a, b) or _spells_out(b, a):
        return False
    if a.action is None or b.action is None:
        return (a.action or b.action) not in READING
    if a.is_plural != b.is_plural:
        return True
    if _are_near(a.verb, b.verb):
        return False
    # A name's verb may be a figure of speech, which the description puts in plain words.
    agree = any(action_of(one) == action_of(other) or _are_near(one, other) for one in a.verbs for other in b.verbs)
    return not agree or _are_one_family(a, b) or a.qualifiers != b.qualifiers


def _spells_out(tool: Profile, other: Profile) -> bool:
    """Tell whether one tool's noun is the other's verb, as in create_refund and refund_payment."""
    return (tool.named_verb is None or tool.action in LIGHT_ACTIONS) and stem(other.verb or "") in tool.name


def _are_near(one: str | None, other: str | None) -> bool:
    return any({x, y} in NEAR_ACTIONS for x in (one, action_of(one)) for y in (other, action_of(other)))


def _object(a: Profile, b: Profile) -> bool:
    """Tell whether the names act on different things, as delete_rows and delete_columns do."""
    only_a, only_b = a.name - b.headline, b.name - a.headline
    if a.verb and b.verb and not (_are_one_family(a, b) or (a.namespace and b.namespace)):
        # Two authors name one thing differently, so a word counts only if the tool's sentence has it too.
        only_a, only_b = only_a & a.sentence, only_b & b.sentence
    return bool((only_a and only_b) or _singles_out(a, b) or _singles_out(b, a)) and not copied_share(a, b)


def _detail(a: Profile, b: Profile) -> bool:
    """Tell whether two related tools have different names, and each first sentence says something of its own."""
    names_differ = a.name != b.name or _plain_verb(a) != _plain_verb(b)
    return names_differ and _are_one_family(a, b) and bool(a.sentence - b.everything and b.sentence - a.everything)


def _topic(a: Profile, b: Profile, topics: Concepts) -> bool:
    """Tell whether one name has a topic word that the other lacks, and each sentence says something of its own."""
    differing = (a.subject - b.name) | (b.subject - a.name)
    return bool(differing & topics and a.sentence - b.everything and b.sentence - a.everything)


def _singles_out(tool: Profile, other: Profile) -> bool:
    added = tool.subject - other.name - other.object
    if not added:
        return False
    if _are_siblings(tool, other):
        if added & (tool.object | tool.selector):
            return True
        return tool.sentence != other.sentence and (_share_namespace(tool, other) or bool(added - other.headline))
    # The last word of a name is the thing itself, where an earlier one may only say whose it is.
    return bool(added & tool.object & (tool.head | tool.selector) - other.headline)


def _order(a: Profile, b: Profile) -> bool:
    """Tell whether the names differ by word order, as list_user_groups and list_group_users do."""
    return a.name == b.name and a.head != b.head and a.object != b.object and _are_siblings(a, b)


def _kind(a: Profile, b: Profile) -> bool:
    """Tell whether the sentences name different kinds of one thing, such as game sessions and debate sessions."""
    shared = a.object & b.object & a.name & b.name
    return bool(shared and a.modifiers - b.everything and b.modifiers - a.everything)


def _aspect(a: Profile, b: Profile) -> bool:
    """Tell whether one tool is about a thing's content and the other about its metadata."""
    aspects = {(bool(tool.headline & ABOUT_A_THING), bool(tool.headline & THE_THING_ITSELF)) for tool in (a, b)}
    return aspects == {(True, False), (False, True)}


def _qualifier(a: Profile, b: Profile) -> bool:
    """Tell whether a word narrows the tools differently, as in open issues and closed issues, or v1 and v2."""
    only_a, only_b = a.qualifiers - b.qualifiers, b.qualifiers - a.qualifiers
    return bool((only_a and only_b) or only_a & a.name or only_b & b.name)


def _number(a: Profile, b: Profile) -> bool:
    """Tell whether one tool acts on one thing and the other on many, as get_order and get_orders do."""
    if ("all" in a.spelling) != ("all" in b.spelling):
        return a.is_plural != b.is_plural
    differing = (a.plurals ^ b.plurals) & a.subject & b.subject & set(a.name_words) & set(b.name_words)
    if not differing or a.action == "search":
        return False
    if a.is_plural != b.is_plural:
        return a.action in READING or _are_siblings(a, b)
    return _share_namespace(a, b)


def _direction(a: Profile, b: Profile) -> bool:
    """Tell whether the tools work in opposite directions, as csv_to_json and json_to_csv do."""
    return any(
        (source - target) & other_target and (other_source - other_target) & target
        for source, target in a.directions
        for other_source, other_target in b.directions
    )


def _product(a: Profile, b: Profile) -> bool:
    """Tell whether the tools serve different products: each names its own, or one does and the sentences differ."""
    only_a, only_b = a.sentence - b.everything, b.sentence - a.everything
    named = [tool for tool, other in ((a, b), (b, a)) if tool.proper_nouns - other.everything]
    return len(named) == 2 or bool(named and only_a and only_b and _share(a.sentence, b.sentence) < _HARDLY)


def _cross_reference(a: Profile, b: Profile) -> bool:
    """Tell whether one description names the other tool, which shows a model when to use which."""
    return a.text.name != b.text.name and (_mentions(a, b.text.name) or _mentions(b, a.text.name))


_CLEAR_DIFFERENCES = (_action, _qualifier, _order, _aspect, _number, _direction, _product, _cross_reference)


def _adds_object(tool: Profile, other: Profile) -> bool:
    """Tell whether a name adds an object that the other tool lacks, as add_user_to_group does to create_user."""
    return bool(tool.subject & (tool.object | tool.selector) - other.headline)


def _speak_of_other_things(a: Profile, b: Profile) -> bool:
    return bool(a.object - b.everything and b.object - a.everything) and _share(a.sentence, b.sentence) < _HARDLY


def _may_differ(a: Profile, b: Profile) -> bool:
    """Tell whether a difference might matter. None does if one tool says all that the other does, plus detail."""
    only_a, only_b = a.sentence - b.everything, b.sentence - a.everything
    if only_a and only_b:
        return True
    if a.name_words == b.name_words and sorted(a.spelling) == sorted(b.spelling):
        return False
    if a.qualifiers != b.qualifiers or (a.is_plural != b.is_plural and a.action != "search") or not _same_verb(a, b):
        return True
    if _are_one_family(a, b) and a.parameters - b.everything and b.parameters - a.everything:
        return True
    if _share_namespace(a, b) and a.sentence != b.sentence:
        return True
    return _name_adds(a, b) or _name_adds(b, a) or _sentence_adds(a, b, only_a) or _sentence_adds(b, a, only_b)


def _name_adds(tool: Profile, other: Profile) -> bool:
    """Tell whether a name has a word that the other tool lacks. A synonym counts only if it uses both."""
    if tool.name == other.name and (set(other.name_words) - set(tool.name_words)) & set(tool.object_words):
        return False
    added = set(tool.spelling) - {*other.spelling, tool.named_verb, "tool"}
    if not (other.namespace or _are_one_family(tool, other) or other.sentence - tool.everything):
        added -= set(tool.namespace)  # A prefix on one tool does not say when to use the other.
    if other.headline & DETAILS:
        added = {word for word in added if stem(word) not in DETAILS}
    return any(stem(word) not in other.object_words + other.name_words for word in added)


def _sentence_adds(tool: Profile, other: Profile, added: Concepts) -> bool:
    """Tell whether what one sentence says and the other does not could be more than detail."""
    if added & tool.modifiers or (added and tool.verb != other.verb and tool.verb in OF_MEMBERSHIP):
        return True
    if not added or (tool.parameters and tool.parameters == other.parameters):
        return False
    takes_more = _are_one_family(tool, other) and tool.parameters - other.everything
    return bool(takes_more or added & (tool.object | tool.compound_heads))


def _same_verb(a: Profile, b: Profile) -> bool:
    if _plain_verb(a) == _plain_verb(b):
        return True
    if {*map(action_of, a.verbs)} != {*map(action_of, b.verbs)} or a.action != b.action:
        return False
    if a.named_verb is None or b.named_verb is None or a.stated_verb == b.stated_verb:
        return True
    # "Read" often means content where "get" means details, so it takes the same text to equate them.
    same_text = a.description ^ b.description <= {*map(stem, a.verbs | b.verbs)}
    return same_text and {_plain_verb(a), _plain_verb(b)} == {"get", "read"}


def _plain_verb(tool: Profile) -> str | None:
    return SAME_VERBS.get(tool.verb or "", tool.verb)


def _are_one_family(a: Profile, b: Profile) -> bool:
    """Tell whether two tools look written together, so that their author knew of both when choosing the words."""
    return _share_namespace(a, b) or not set(a.text.parameters).isdisjoint(b.text.parameters)


def _share_namespace(a: Profile, b: Profile) -> bool:
    return a.first_word is not None and a.first_word == b.first_word and a.first_word not in (a.verb, b.verb)


def _are_siblings(a: Profile, b: Profile) -> bool:
    """Tell whether two tools follow one pattern, so that what differs in their names was put there on purpose."""
    if _share_namespace(a, b):
        return True
    if a.verb != b.verb or a.verb_position != b.verb_position:
        return False
    shorter, longer = sorted((a.spelling, b.spelling), key=len)
    return a.opening_word == b.opening_word or (len(shorter) > 1 and longer[: len(shorter)] == shorter)


def _share(first: Concepts, second: Concepts) -> float:
    return len(first & second) / (len(first | second) or 1)


def _mentions(tool: Profile, name: str) -> bool:
    if name not in tool.text.description:
        return False
    escaped = re.escape(name)
    # A name that is an ordinary word counts only where it is marked as a name.
    is_word = name.isalpha() and (name.islower() or name.istitle())
    pattern = rf"[`'\"]{escaped}[`'\"(]|\b(?:[Uu]se|[Pp]refer|[Uu]nlike) {escaped}\b|\b{escaped} (?:tool|instead)\b"
    return re.search(pattern if is_word else rf"(?<![\w-]){escaped}(?![\w-])", tool.text.description) is not None
