"""Say why `new RegExp(pattern, "u")` would throw."""

import re

from toollint.runtime.patterns.engine import searcher
from toollint.runtime.patterns.syntax import PatternSyntaxError, parse

# ECMAScript takes only these spellings, in this case. Rust takes many more, so it cannot be asked alone.
_CATEGORIES = """
    L LC Lu Ll Lt Lm Lo M Mn Mc Me N Nd Nl No P Pc Pd Ps Pe Pi Pf Po S Sm Sc Sk So Z Zs Zl Zp C Cc Cf Cs Co Cn
    Letter Cased_Letter Uppercase_Letter Lowercase_Letter Titlecase_Letter Modifier_Letter Other_Letter Mark
    Combining_Mark Nonspacing_Mark Spacing_Mark Enclosing_Mark Number Decimal_Number digit Letter_Number Other_Number
    Punctuation punct Connector_Punctuation Dash_Punctuation Open_Punctuation Close_Punctuation Initial_Punctuation
    Final_Punctuation Other_Punctuation Symbol Math_Symbol Currency_Symbol Modifier_Symbol Other_Symbol Separator
    Space_Separator Line_Separator Paragraph_Separator Other Control cntrl Format Surrogate Private_Use Unassigned
"""
_BINARY_PROPERTIES = """
    Any ASCII Assigned ASCII_Hex_Digit AHex Alphabetic Alpha Bidi_Control Bidi_C Bidi_Mirrored Bidi_M Case_Ignorable
    CI Cased Changes_When_Casefolded CWCF Changes_When_Casemapped CWCM Changes_When_Lowercased CWL
    Changes_When_NFKC_Casefolded CWKCF Changes_When_Titlecased CWT Changes_When_Uppercased CWU Dash
    Default_Ignorable_Code_Point DI Deprecated Dep Diacritic Dia Emoji Emoji_Component EComp Emoji_Modifier EMod
    Emoji_Modifier_Base EBase Emoji_Presentation EPres Extended_Pictographic ExtPict Extender Ext Grapheme_Base Gr_Base
    Grapheme_Extend Gr_Ext Hex_Digit Hex IDS_Binary_Operator IDSB IDS_Trinary_Operator IDST ID_Continue IDC ID_Start IDS
    Ideographic Ideo Join_Control Join_C Logical_Order_Exception LOE Lowercase Lower Math Noncharacter_Code_Point NChar
    Pattern_Syntax Pat_Syn Pattern_White_Space Pat_WS Quotation_Mark QMark Radical Regional_Indicator RI
    Sentence_Terminal STerm Soft_Dotted SD Terminal_Punctuation Term Unified_Ideograph UIdeo Uppercase Upper
    Variation_Selector VS White_Space WSpace space XID_Continue XIDC XID_Start XIDS
"""
_SCRIPT = re.compile(r"(?:Script|sc|Script_Extensions|scx)=(?:[A-Z][a-z]+_?)+")


def refusals(pattern: str) -> list[str]:
    """Return a clause for each thing in the pattern that JavaScript's Unicode mode refuses."""
    try:
        parsed = parse(pattern)
    except PatternSyntaxError as error:
        return [str(error)]
    except RecursionError:
        return []
    unknown = [f"it knows no property {name}" for name in parsed.properties if not _is_property(name)]
    return list(dict.fromkeys([*(f"it does not take {piece}" for piece in parsed.foreign), *unknown]))


def _is_property(name: str) -> bool:
    if _SCRIPT.fullmatch(name):
        return searcher(rf"\p{{{name}}}") is not None
    key, equals, value = name.partition("=")
    if equals:
        return key in ("General_Category", "gc") and value in _CATEGORIES.split()
    return name in (_CATEGORIES + _BINARY_PROPERTIES).split()
