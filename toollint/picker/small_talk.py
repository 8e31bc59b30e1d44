"""Recognise greetings and thanks, and the question that an assistant leaves open."""

import re

from toollint.picker.terms import words

_COURTESY = (
    r"(many )?(thanks|thank you|thx|ty|cheers)( a lot| so much| very much| again)?( for (the|your) help)?"
    r"|(much )?appreciated|(i )?appreciate it|(hi|hello|hey)( there)?|good (morning|afternoon|evening|night)"
    r"|how are you( doing)?( today)?|(good)?bye|see you( later| tomorrow)?|have a (good|great|nice) (day|one)"
    r"|that( s| is| was| will be) (all|it)( for (now|today))?|never mind|lol|haha"
    r"|merci( beaucoup)?|(muchas )?gracias|danke|grazie|obrigad[oa]|bonjour|hola|hallo"
)
_PRAISE = r"(that( s| is| was) )?(great|perfect|awesome|cool|nice|excellent|brilliant|(very )?helpful)|got it|i see"
_ONLY_COURTESY = re.compile(rf"(no )?(({_COURTESY}) )+")
_COURTESY_OR_PRAISE = re.compile(rf"((ok|okay|alright|no|oh) )*(({_COURTESY}|{_PRAISE}) )+")
_MOST_WORDS = 16
_QUESTION = re.compile(r"(?:[^.!?\n\u3002\uff01\uff1f]|\.(?=\w))+[?\uff1f]")
_CLOSING_LENGTH = 300


def is_small_talk(message: str, last_answer: str = "") -> bool:
    """Tell whether a message is only courtesy. After a question, "great" or "ok, thanks" may mean "go ahead"."""
    said = words(message)
    pattern = _ONLY_COURTESY if closing_question(last_answer) else _COURTESY_OR_PRAISE
    return len(said) <= _MOST_WORDS and pattern.fullmatch(" ".join([*said, ""])) is not None


def closing_question(answer: str) -> str:
    """Return the questions near the end of an assistant's answer, such as "Shall I delete it?"."""
    return "".join(_QUESTION.findall(answer[-_CLOSING_LENGTH:])).strip()
