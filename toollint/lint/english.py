"""The little that the wording rules need to know about English."""

import re
from functools import cache
from pathlib import Path

from toollint.similarity.verbs import is_verb
from toollint.similarity.words import LEADING_TAGS

_WORD = re.compile(r"[^\W\d_]+(?:['\u2019-][^\W\d_]+)*")
_LABEL = re.compile(r"\W*(?:[\w-]+ ){0,2}[\w-]+:\W+")
_SAMPLE_LENGTH = 600


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DETERMINERS = _words("a an the all any every each your its their one this these those")
_FUNCTION_WORDS = _DETERMINERS | _words(
    "and or of to for from with by in on at as is are be it if when that which you we not into about only also here "
    "there how what where while after before given using via without"
)
# Common in Spanish, Portuguese, French, Italian, German, Dutch, the Nordic languages, Polish, Turkish and Indonesian.
_FOREIGN_WORDS = _words(
    "el la los las un una del de en y por para con que se su uma um dos das em ao pelo pela le les des du et une "
    "pour dans avec sur est il di della delle degli gli che der die das und ein eine einen einer eines mit von zu den "
    "dem nach aus auf im ist het een van voor naar och att av som og af na dla oraz ve bir ile dan yang untuk dari "
    # A description of two or three words may have none of those, but it has its verb.
    "obtener obtiene devuelve buscar busca crear crea listar lista eliminar elimina enviar envia consultar consulta "
    "actualizar actualiza calcular calcula obter retorna criar cria atualizar atualiza excluir obtenir retourne "
    "rechercher recherche chercher cherche lister liste supprimer supprime envoyer envoie afficher affiche ajouter "
    "ottieni restituisce cerca elenca invia aggiorna abrufen liefert gibt holt suchen sucht erstellen erstellt senden "
    "sendet anzeigen zeigt auflisten listet berechnet ophalen haalt zoek zoeken maakt geeft pobierz pobiera zwraca "
    "renvoie wyszukaj getir getirir mencari mendapatkan membuat mengambil"
)


def is_foreign(text: str) -> bool:
    """Tell whether a text shows more signs of another language than of English."""
    words = _WORD.findall(text[:_SAMPLE_LENGTH].lower())
    if text.isascii() and _FOREIGN_WORDS.isdisjoint(words):
        return False
    other_script = sum(character > "\u024f" for word in words for character in word)
    if other_script * 4 > sum(map(len, words)):
        return True
    foreign = sum(word in _FOREIGN_WORDS or not word.replace("\u2019", "").isascii() for word in words)
    return foreign > sum(word in _FUNCTION_WORDS for word in words) + any(map(is_verb, words[:1]))


def starts_with_verb(text: str) -> bool:
    """Tell whether a verb comes first, passing over markup, labels such as `[beta]` or `Admin:`, and one adverb."""
    tags = LEADING_TAGS.match(text)
    opening = text[tags.end() if tags else 0 : _SAMPLE_LENGTH].lower()
    label = _LABEL.match(opening[:80])
    return _opens_with_verb(opening) or bool(label and _opens_with_verb(opening[label.end() :]))


def _opens_with_verb(text: str) -> bool:
    words = _WORD.findall(text[:120])
    if words and (words[0].endswith("ly") or words[0] in ("batch", "bulk")) and not is_verb(words[0]):
        words = words[1:]
    if not words or words[0] in _FUNCTION_WORDS:
        return False
    # No list holds every verb, but little else stands first and before a determiner, as in "Mulch the bed".
    takes_object = len(words) > 1 and words[1] in _DETERMINERS and not words[0].endswith("ing")
    return takes_object or is_verb(words[0]) or _is_everyday_verb(words[0])


def _is_everyday_verb(word: str) -> bool:
    """Also accept everyday verbs, such as water or brew, which the overlap search's software verbs lack."""
    forms = {word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)}
    return any(form in _common_verbs() or (len(form) > 7 and form.endswith("ate")) for form in forms)


@cache
def _common_verbs() -> frozenset[str]:
    return _words(Path(__file__).with_name("common_verbs.txt").read_text(encoding="utf-8"))
