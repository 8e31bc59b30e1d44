"""Reduce a tool's name and description to what it does, and to what."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from toollint.similarity.lexicon import (
    ACTIONS,
    FILLER,
    LEAD_IN,
    NAME_FILLER,
    PHRASE_ENDS,
    PREPOSITIONS,
    QUALIFIERS,
    READING,
    SYNONYMS,
)
from toollint.similarity.verbs import base_verb
from toollint.similarity.words import first_sentence, name_tokens, singular, stem, tokens

Concepts = frozenset[str]
"""Stems, without filler words, and with synonyms merged."""

_PROPER_NOUN = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z]+")
_LIST_OF = re.compile(r"(?<=\s)list of\b")
_PHRASAL_VERBS = {"look": "up", "shut": "down", "find": "out", "fill": "out", "set": "up", "pick": "up"}
_LONGEST_TEXT = 2000


@dataclass(frozen=True)
class ToolText:
    """What a model reads when it chooses a tool."""

    name: str
    description: str
    parameters: tuple[str, ...] = ()


class Profile:
    """One tool in comparable terms. What only the contrast step needs is worked out when it asks."""

    def __init__(self, text: ToolText, body: str | None = None) -> None:
        """`body` is the description without any banner."""
        self.text = text
        self.body = body or text.description
        self._opening = first_sentence(self.body)
        self._name = name_tokens(text.name)
        self._sentence = tokens(_LIST_OF.sub("all", self._opening))
        self._stated_at = _sentence_verb(self._sentence)
        self.stated_verb = None if self._stated_at is None else _verb(self._sentence[self._stated_at])
        self._named_at = _name_verb(self._name, self._sentence, self.stated_verb)
        self.named_verb = None if self._named_at is None else self._name[self._named_at]
        self.verb = self.named_verb or self.stated_verb
        self.action = action_of(self.verb)
        self.stated_action = action_of(self.stated_verb)
        self.name_words = _content((word for at, word in enumerate(self._name) if at != self._named_at), NAME_FILLER)
        self._predicate = self._sentence[0 if self._stated_at is None else self._stated_at + 1 :]
        if self.stated_verb in _PHRASAL_VERBS and self._predicate[:1] == [_PHRASAL_VERBS[self.stated_verb]]:
            self._predicate = self._predicate[1:]
        # A description may open with two verbs, as in "Move or rename".
        second = _verb(self._predicate[1]) if self._predicate[:1] == ["or"] and self._predicate[1:] else None
        self._predicate = self._predicate[2 if second else 0 :]
        self.verbs = frozenset(filter(None, (self.named_verb, self.stated_verb, second)))
        self.sentence_words = _content(self._predicate)
        self._object_phrase = _noun_phrase(self._predicate)
        self.object_words = _content(self._object_phrase)
        self.name = _concepts(self.name_words)
        self.sentence = _concepts(self.sentence_words)

    @property
    def verb_position(self) -> str:
        return {None: "absent", len(self._name) - 1: "last", 0: "first"}.get(self._named_at, "inside")

    @cached_property
    def namespace(self) -> tuple[str, ...]:
        """What stands before the verb in a name such as `jira_create_issue`."""
        return () if self._named_at in (None, len(self._name) - 1) else tuple(self._name[: self._named_at])

    @cached_property
    def subject(self) -> Concepts:
        """The name without its verb, its namespace, or a leading label that the description does not repeat."""
        label = _concepts(_content(self._name[:1])) - self.sentence if len(self._name) > 2 else frozenset()
        return self.name - _concepts(_content(self.namespace)) - label or self.name

    @cached_property
    def spelling(self) -> tuple[str, ...]:
        """The name's words, whatever its case and separators."""
        return tuple(self._name)

    @cached_property
    def head(self) -> Concepts:
        """The last noun of the name, before any preposition: what the tool is about."""
        before = self.name - self.selector
        return _concepts([word for word in map(stem, self._name) if SYNONYMS.get(word, word) in before][-1:])

    @cached_property
    def opening_word(self) -> str | None:
        return next(iter(self._sentence), None)

    @cached_property
    def first_word(self) -> str | None:
        return self._name[0] if len(self._name) > 1 else None

    @cached_property
    def headline(self) -> Concepts:
        """All of the name and the first sentence, verbs included."""
        return _concepts(map(stem, self._name + self._sentence))

    @cached_property
    def parameters(self) -> Concepts:
        return _concepts(_content(name_tokens(" ".join(self.text.parameters))))

    @cached_property
    def description(self) -> Concepts:
        return _concepts(_content(tokens(self.body[:_LONGEST_TEXT])))

    @cached_property
    def everything(self) -> Concepts:
        return self.headline | self.parameters | self.description

    @cached_property
    def object(self) -> Concepts:
        """What the sentence's verb acts on: "open issues" in "List the open issues of a project"."""
        return _concepts(self.object_words)

    @cached_property
    def modifiers(self) -> Concepts:
        """The word that says which kind of the name's thing is meant: "game" in "List the game sessions"."""
        meanings = [SYNONYMS.get(word, word) for word in self.object_words]
        return frozenset(first for first, second in pairwise(meanings) if second in self.head)

    @cached_property
    def compound_heads(self) -> Concepts:
        """Past the object, nouns that turn one thing into another: "member" in "from a team member"."""
        heads = (second for first, second in pairwise(self._predicate) if first not in FILLER)
        return _concepts(_content(heads)) - self.object

    @cached_property
    def is_plural(self) -> bool:
        """Whether it acts on many things."""
        if "list" in (self.action, self.stated_action) or {"all", "every"} & set(self._predicate[:2]):
            return True
        named = [word for word in self._object_phrase if _concepts([stem(word)]) == self.head]
        return any(singular(word) != word for word in (named or self._object_phrase)[-1:])

    @cached_property
    def plurals(self) -> Concepts:
        """What the name has in the plural."""
        return _concepts(_content(word for word in self._name if singular(word) != word))

    @cached_property
    def selector(self) -> Concepts:
        """What follows a preposition in the name, as in `get_user_by_email`."""
        at = next((at for at, word in enumerate(self._name) if word in PREPOSITIONS), len(self._name))
        return _concepts(_content(self._name[at:]))

    @cached_property
    def proper_nouns(self) -> Concepts:
        return _concepts(_content(tokens(" ".join(_PROPER_NOUN.findall(self._opening)))))

    @cached_property
    def qualifiers(self) -> Concepts:
        return _concepts(
            stem(word)
            for word in self._name + self._predicate
            if word != self.named_verb and (word in QUALIFIERS or word.isdigit())
        )

    @cached_property
    def directions(self) -> list[tuple[Concepts, Concepts]]:
        """The source and the target, for the name and for the sentence if they have a "to"."""
        found = []
        for words in (self._name, self._sentence):
            at = next((at for at, word in enumerate(words) if word in ("to", "into")), None)
            if at is not None:
                end = words.index("from", at) if "from" in words[at:] else len(words)
                found.append((_concepts(_content(words[:at] + words[end:])), _concepts(_content(words[at:end]))))
        return found


def action_of(verb: str | None) -> str | None:
    """Return the class of a verb, such as `get` for "retrieve"."""
    return None if verb is None else ACTIONS.get(verb, verb)


def _concepts(stems: Iterable[str]) -> Concepts:
    return frozenset(SYNONYMS.get(word, word) for word in stems)


def _content(words: Iterable[str], filler: frozenset[str] = FILLER) -> tuple[str, ...]:
    return tuple(dict.fromkeys(stem(word) for word in words if word not in filler))


def _noun_phrase(words: list[str]) -> list[str]:
    phrase: list[str] = []
    for word in words[2:] if words[:1] == ["and"] else words:
        # Until something is named, as in "details of a", the phrase has not begun.
        if phrase and (word in PHRASE_ENDS or (word.endswith(("ed", "ing")) and phrase[-1].endswith("s"))):
            break
        if word not in FILLER:
            phrase.append(word)
    return phrase


def _verb(word: str) -> str | None:
    return word if word in ACTIONS else base_verb(word)


def _sentence_verb(sentence: list[str]) -> int | None:
    """Find the verb, passing over an opening such as "Use this tool to"."""
    for at, word in enumerate(sentence):
        is_lead_in = word in LEAD_IN
        if not is_lead_in and _verb(word):
            return at
        if not (is_lead_in or word.endswith("ly")):
            break
    return None


def _may_be_verb(name: list[str], at: int, sentence: list[str], stated: str | None) -> bool:
    if action_of(stated) in READING and stem(name[at]) in map(stem, sentence):
        return False  # It is what is read, as in `project_files`: "List a project's files".
    return (at == 0 or (at == len(name) - 1 and stated is None)) and base_verb(name[at]) == name[at]


def _name_verb(name: list[str], sentence: list[str], stated: str | None) -> int | None:
    """Many verbs are nouns too, so prefer one that the description agrees with, then a common one, then the first."""
    ranked = [
        (action_of(word) != action_of(stated), word not in ACTIONS, at)
        for at, word in enumerate(name)
        if word in ACTIONS or word == stated or (len(name) > 1 and _may_be_verb(name, at, sentence, stated))
    ]
    return min(ranked)[2] if ranked else None
