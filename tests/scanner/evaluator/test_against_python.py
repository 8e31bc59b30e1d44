"""The evaluator against real Python: a value is either right for every run-time input, or unknown."""

import itertools
import os
import random
from unittest import mock

import pytest

from toollint.scanner.evaluator.machine import Machine
from toollint.scanner.evaluator.modules import Modules
from toollint.scanner.evaluator.plain_data import leaves
from toollint.scanner.evaluator.values import MISSING, SCALARS, Unknown
from toollint.scanner.inputs import SourceFile
from toollint.scanner.scan import room_to_walk

PRELUDE = "import os\nA = os.getenv('INPUT_A')\nB = os.getenv('INPUT_B')\n"
IMPORTS = "import collections, re\n"
IMPORTS += "import contextlib, copy, dataclasses, enum, functools, inspect, json, string, sys, textwrap, typing\n"


class EmptyHost:
    def knows(self, *_):
        return False

    def replacement(self, *_, **__):
        return MISSING

    is_framework = matters = tools_found = defined = initialise = note_probe = knows
    call_external = outside_attribute = replacement


def evaluate(source, **others):
    texts = {"main": source, **others}
    modules = Modules([SourceFile(f"{name}.py", f"{name}.py", text.encode) for name, text in texts.items()])
    machine = Machine(modules, EmptyHost())
    with room_to_walk():
        scope = modules.load(machine, "main").scope
    assert not modules.faults
    return machine.look_up("x", scope, None)


def is_known(value):
    return all(isinstance(leaf, SCALARS) for leaf in leaves(value))


def real_values(source):
    code = compile(source, "main.py", "exec")
    for a, b in itertools.product(["", "a", "123"], repeat=2):
        names = {"__name__": "main"}
        with mock.patch.object(os, "getenv", {"INPUT_A": a, "INPUT_B": b}.get):
            try:
                exec(code, names)
            except (ArithmeticError, LookupError, ValueError):
                continue
        yield names["x"]


def agrees(value, real):
    """What is claimed of a partly known value must hold too: its options, and the entries that are certain."""
    if isinstance(value, Unknown):
        return not value.options or any(agrees(option, real) for option in value.options)
    if is_known(value):
        return type(value) is type(real) and value == real
    if isinstance(value, dict):
        return all(key in real and real[key] == each for key, each in value.items() if is_known([key, each]))
    return not isinstance(value, list) or all(each in real for each in value if is_known(each))


CONSTANT = r"""
x = 'a' 'b' + 'c' * 2 + f'{1 + 2:03d}{"q"!r}{3:>{2}}' + '%s-%d' % ('a', 1) + '{0}{k}'.format(1, k=2)
x = textwrap.dedent('  a\n  b').strip().upper().replace('A', 'c').split(), inspect.cleandoc(' a'), json.dumps({'a': 1})
d = {'a': 1, **{'b': 2}} | dict(c=3); d['e'] = 4; del d['a']; d.update(f=5); x = d, list(d), d.get('z', 0), d.pop('b')
x = ', '.join(f'{k}={v}' for k, v in sorted({'b': 1, 'a': 2}.items()) if v), sorted(s.upper() for s in {'a', 'b'})
a, *b, c = range(5); p, q = 'pq'; x = [a, b, c, *b[::-1], p, q, -a, +True, 1 < 2 <= 2, None or 0 or 'z']
x = sum(n for n in range(4)), max([1, 2]), len({1, 2}), list(zip('ab', map(str, [1, 2]))), dict(enumerate('ab'))
x = next(n for n in [1, 2] if n > 1), any([0, 1]), 'a' in frozenset('ab'), [y := n for n in (1, 2)], y
x = y = [1]; y += [2]; y *= 2; y.insert(0, 3); y.sort(); z = copy.deepcopy(y); z.clear()
x = y = {1, 2}; y -= {1}
a = []; x = copy.deepcopy([a, a]); x[0].append(1)
x = json.dumps([{'b': 1, 'a': 'é'}], indent=1, sort_keys=True), sum([[1], [2]], []), round(2.55, 1), 'é'.encode()
x = textwrap.fill('a b c d', 4, subsequent_indent=' '), textwrap.indent('a\nb', '> '), '%(a)5s%%' % {'a': [1]}
x = re.sub(r'\s+', ' ', ' a \n  b' * 300), re.sub(r'(?P<a>\w)-', r'\g<a>\1', 'a-b-', count=1), re.escape('a.b')
p = re.compile('^a.*?c', re.I | re.DOTALL); x = p.sub('', 'Ab\ncd'), re.split(r',\s*', 'a, b'), p.split('acd')
P = collections.namedtuple('P', 'a b', defaults=[2]); p = P(1); a, b = p; x = p.a, p[1], a, b, P(b=3, a=4).b
class Q(collections.namedtuple('P', ['a', 'b'])): pass|x = list(Q(1, 2))
x = [1]|for n in x:|  if n < 3: x.append(n + 1)|else: x.append(0)
x = 0|while True:|  x += 1|  if x < 3: continue|  break
x = 0|for a in (1, 2):|  for b in (): pass|  else: break|  x = 1
def f(a, b=2, *c, d=4, **e): return a, b, c, d, e|x = f(1), f(*[1, 2, 3], **{'d': 5, 'z': 6})
x = functools.partial(lambda a, b: a - b, 1)(3)
def f():|  n = 0|  def g():|    nonlocal n; global x; n += 1; x = n|  g(); g()|f()
def f():|  yield 1|  yield from [2]|x = list(f())
def d(f): return functools.wraps(f)(lambda: f() + 1)|@d|def g(): 'Doc'; return 1|x = g(), g.__name__, g.__doc__
class E(str, enum.Enum): P = 'p'; Q = 'q'; R = 'p'|x = [e.value for e in E], E('q').name, E['P'] == 'p', '/'.join(E)
class P:|  n = 1|  def f(self): return self.n|class C(P):|  n = 2|  def f(self): return super().f() + 1|x = C().f()
class C:|  @property|  def p(self): return self.q|  @p.setter|  def p(self, v): self.q = v + 1|c = C(); c.p = 1; x = c.p
@dataclasses.dataclass|class C: a: int; b: int = dataclasses.field(default=3)|x = C(1).a, C(1).b
class C: a = 1|c = C(); copy.copy(c).a = 2; x = c.a
x = typing.get_args(typing.Literal['a', 'b']), isinstance(1, int), getattr('', 'nope', 1)
if A: x = 'same'|else: x = 'same'
x = 1|if A: x = 2; raise ValueError
try: x = 1|except ValueError: x = 2|finally: x += 1
try: x = 1; raise KeyError|except KeyError: x += 1
match 'b':|  case 'a': x = 1|  case 'b': x = 2|  case _: x = 3
def f(**k): return k['a']|x = f(a=1, **json.loads(A and '{}' or '{}'))
"""
DOUBTFUL = r"""
x = []; A and x.append(1)
x = []; x.append(1) if A else None
x = []; [x.append(1) for _ in A]
x = []; (x.append if A else len)('a')
x = [1]; (x if A else [2]).clear()
x = [1]; y = x if A else []; y += [2]
x = [1]; {'k': x}.get(A or 'k', []).append(2)
x = [1]; [x, []][len(A) > 0].pop()
d = {'a': 1}; d[A] = 2; x = d['a']
x = {'a': 1}; x.pop(A, 0)
x = {'a': 1, **{A: 2}}
x = ['a', '']|if A in x: x.remove(A)
x = y = None|for _ in A: x = y; y = 1
x = 0; seen = []|for _ in A:|  if seen: x = 1|  seen.append(1)
x = n = 0|while n < len(A):|  if n == 2: x = 1|  n += 1
x = 0|try: x = 1; int(A); x = 0|except ValueError: pass
x = 0|try:|  if A: raise ValueError|except ValueError: x = 1
try: x = (1,); int(A)|except ValueError: x = (2,)
try: x = {}.pop('a')|except KeyError: x = 1
x = 0|with contextlib.suppress(ValueError): int(A); x = 1
x = 0|try: import not_installed; x = 1|except ImportError: pass
def f():|  n = 1|  if A: n = 2; return lambda: n|  return lambda: n|x = f()()
def f(a=1): return a is None|k = {}|if A: k['a'] = None|x = f(**k)
class C: n = 0|a, b = C(), C(); (a if A else b).n = 1; x = a.n
g = (n for n in [1]); list(g); x = list(g)
x = str({'a': 1}.keys()), str(range(2))
x = isinstance(range(2), list)
x = re.sub('a', A, 'abc')
x = re.sub('a', lambda m: 'z', 'abc')
class Q(collections.namedtuple('P', 'a')):|  def __new__(c, a): return super().__new__(c, a + 1)|x = Q(1).a
s = []|if A: s += {'a', 'b'}|x = sorted(s)
x = sorted(c for c in {'a', 'b'} for _ in A)
x = {'0123456789': 1}.get(string.digits)
x = sys.dont_write_bytecode is sys.flags.dont_write_bytecode.__bool__(), sys.dont_write_bytecode is False
x = 1 if sys.argv[99:] else 2
x = '{1}'.format(*A, 'p', 'q')
x = []|def f(n):|  x.append(n)|  if n: f(n - 1)|f(30); x = len(x)
x = 0|def f():|  global x|  for n in range(50000): x = n|f()
"""


def snippets(table):
    """A bar with no space before it stands for a line break."""
    return [line.replace(" | ", "\0").replace("|", "\n").replace("\0", " | ") for line in table.strip().split("\n")]


@pytest.mark.parametrize("snippet", snippets(CONSTANT))
def test_constant_idioms_are_known(snippet):
    source = PRELUDE + IMPORTS + snippet
    assert repr(evaluate(source)) == repr(next(real_values(source)))


@pytest.mark.parametrize("snippet", snippets(DOUBTFUL))
def test_doubt_is_never_taken_for_knowledge(snippet):
    source = PRELUDE + IMPORTS + snippet
    value, real = evaluate(source), list(real_values(source))
    assert real
    assert all(agrees(value, each) for each in real)


class Programs:
    """Well-typed programs over strings, numbers, lists and dicts."""

    def __init__(self, seed):
        self.rng = random.Random(seed)

    def fill(self, template, depth):
        for _ in range(template.count("$")):
            head, _, tail = template.partition("$")
            template = head + self.expression(tail[0], depth) + tail[1:]
        return template

    def expression(self, kind, depth):
        simple, compound = {
            "S": ("s;t;'a';'';'7';A", "$S + $S;$S.upper();$S or $S;'-'.join($L);d.get($S, $S);str($N);$L[0];d[$S]"),
            "N": ("n;0;1;2", "$N + $N;len($L);len($S);len(d);int($S);$N if $C else $N"),
            "L": ("p;q;[];['a', 'b']", "[$S, *$L];$L + $L;$L[1:];sorted($L);[c for c in $L if $C];$L or $L;list($S)"),
            "C": ("A;B;s;p;n;d", "not $C;$C and $C;$C or $C;$S in $L;$S in d;$N < $N;$S == $S;d.get($S) is None"),
        }[kind]
        if depth == 0 or self.rng.random() < 0.55:
            return self.rng.choice(simple.split(";"))
        return f"({self.fill(self.rng.choice(compound.split(';')), depth - 1)})"

    def block(self, depth, exits):
        simple = "s = $S;t += $S;n = $N;n += 1;p = $L;q = $L;p += $L;p.append($S);q.clear();q.pop();d[$S] = $S"
        simple += ";d.pop($S, 0);d.setdefault($S, $S);s, t = t, s;$C and q.append($S);p.reverse();p[0] = $S"
        compound = ["if $C:", "if $C:|else:", "for s in tuple($L)[:3]:|else:", "for _ in B:", "try:|except Exception:"]
        lines = []
        for _ in range(self.rng.randint(1, 3)):
            if depth == 0 or self.rng.random() < 0.55:
                lines.append(self.fill(self.rng.choice(simple.split(";") + exits), 2))
                continue
            for heading in self.rng.choice([*compound, "for t in ('a', 'b'):"]).split("|"):
                inner = [*exits, "break", "continue"] if heading.startswith("for") else exits
                lines += [self.fill(heading, 1), *(f"  {line}" for line in self.block(depth - 1, inner))]
        return lines

    def program(self):
        function = ["def f():", "  global s, t, n, p, q", *(f"  {line}" for line in self.block(2, ["return"]))]
        lines = ["s, t, n, p, q, d = 'a', '', 0, ['a'], [], {'a': 'b'}", *function, *self.block(2, ["raise KeyError"])]
        return PRELUDE + "\n".join([*lines, "f()", "x = s, t, n, p, q, d"])


def test_generated_programs():
    known = 0
    for seed in range(500):
        source = Programs(seed).program()
        values = evaluate(source)
        for real in real_values(source):
            assert all(map(agrees, values, real)), source
        known += sum(map(is_known, values))
    assert known > 1500


def test_imports():
    others = {"a": "from b import *\nY = Z + 'y'", "b": "__all__ = ['Z']\nZ = 'z'\nW = 1"}
    assert evaluate("Z = W = 0\nfrom b import *\nimport a as m\nx = m.Y, Z, W", **others) == ("zy", "z", 0)


@pytest.mark.parametrize("statement", ["from {} import x", "from {} import *", "import {} as m\nx = m.x"])
def test_import_cycles_end(statement):
    assert not is_known(evaluate(statement.format("a") + "\nx = x", a=statement.format("main")))


def test_a_long_chain_of_imports_ends():
    chain = {f"m{n}": f"from m{n + 1} import y\nx = y\ny = x" for n in range(500)}
    assert not is_known(evaluate("from m0 import y\nx = y", **chain))


EXTREME = r"""
x = y; y = x
x = 'x' * 10**10
x = 9**9**9, 1 << 10**10
x = round(1, -10**9)
x = 'a'.ljust(10**10), f'{1:9999999999}', '%9999999999d' % 1, b'%9999999999d' % 1
x = list(range(10**10)), list(range(10**30))
x = [0] * 999999; x.append(x); x = str(x)
x = 0|while True: x += 1
x = [0]|for n in x: x.append(n)
def f(): return f() + f() + f() + f()|x = f()
class C:|  @property|  def p(self): return self.p|x = C().p
class C: pass|c = C(); c.__call__ = c; x = c()
"""
DOUBLING = ["x + x", "f'{x}{x}'", "[x, x]", "(x, x)", "[*x, *x]", "{1: x, 2: x}", "x.replace('a', x)", "x.join([x, x])"]


@pytest.mark.parametrize(
    "source", snippets(EXTREME) + ["x = 'aa'\n" + f"x = {each}\n" * 40 for each in DOUBLING], ids=lambda text: text[:30]
)
def test_extremes_end_as_unknown(source):
    assert not is_known(evaluate(source))


def test_percent_formatting_does_not_take_an_enum_member_for_its_value():
    source = "import enum\nclass E(str, enum.Enum): P = 'p'\nx = '%s' % E.P"
    assert isinstance(evaluate(source), Unknown)
