"""Objects that change how Python treats them: the scan agrees with the real server, or says that it cannot tell."""

import asyncio
import sys
import types
from textwrap import dedent

import pytest

from tests.scanner.packages import scan

PRELUDE = """
import dataclasses, dataclasses as dc, enum, functools
from typing import *
from pydantic import *
from mcp.server.mcpserver import MCPServer
mcp = MCPServer("shop")
R = []
"""
HELPERS = {
    "show(": "def show(text): mcp.add_tool(lambda: 0, name='t', description=str(text))\n",
    "take(": "def take(kind):\n @mcp.tool()\n def t(x: kind): ...\n",
}
# One program to a line. `|` starts a new line, and a leading `!` postpones its annotations.
EXACT = """
class M: m: str|@dc.dataclass|class D(M):| c: ClassVar[int] = 0| a: str = 'a'|show(D('b').a)
@dc.dataclass|class D:| k: str = dc.field(default='k', kw_only=True)| a: str = 'a'|show(D('b').a)
@dc.dataclass|class D:| k: str = dc.field(default='k', init=False)| a: str = 'a'|show(D('b').a)
@dc.dataclass|class B:| _: dc.KW_ONLY| k: int = 0|\
@dc.dataclass|class D(B): a: int|show(D(1).k)
class B:| def __init__(s, a): s.a = 0|@dc.dataclass|class D(B): a: int|show(D(1).a)
@dc.dataclass|class B: a: int = 1|class D(B): a = 2|show(D().a)
@functools.cache|def f(): return len(R)|f(); R.append(1); f.cache_clear(); show(f())
N = 1|def f(): return N|f.__globals__['N'] = 2; show(f())
R.append(1)|try: raise ValueError(R.pop())|except ValueError: show(R)
class E(enum.IntEnum):| _ignore_ = 'V n'| V = vars()| for n in (1, 2): V[f'N{n}'] = n|take(E)
def a(): ...|def b(): ...|any(mcp.add_tool(each) for each in (a, b))
class M(BaseModel): a: 'K'|K = int|M.model_rebuild(_types_namespace={'K': K}); take(M)
class B:| __p = 'b'| def name(self): return self.__p|class C(B): __p = 'c'|show(C().name())
class C:| def __f(self): ...|mcp.add_tool(C()._C__f)
class A: d = 'a'|class P: d = 'p'|class L: ...|class X(L, A, P): ...|class Y(A): ...|class T(X, Y): ...|show(T.d)
U = 'outer'|class C:| U = 'inner'| D = [U for _ in (1,)]|show(C.D)
class E(str, enum.Enum):| _720P = 'a'| B = 'b'|take(E)
class E(enum.Enum):| _ignore_ = 'base'| base = 10| A = base + 1|take(E)
class K: ...|class E(enum.Enum):| A = 1, 2| B = 1, 2| C = K|show([e.name for e in E])
show(get_args(Literal[Literal['a', 'b'], Literal['b', 1]]))
class M(BaseModel): a: Any = []|m, n = M(), M(); m.a.append('x'); show(n.a)
class B:| def __init_subclass__(cls, n, **k): R.append(n)|class C(B, n='c'):| def __init_subclass__(cls, **k):\
 super().__init_subclass__(n='d')|class D(C): ...|show(R)
class D:| def __set_name__(self, owner, name): R.append(name)|class C: a = D()|show(R)
class D:| def __get__(self, o, t): return o.v|\
 def __set__(self, o, v): o.v = v * 2|class C: a = D()|c = C(); c.a = 2; show(c.a)
class C:| @functools.cached_property| def p(self): return []|c = C(); c.p.append(1); show(c.p)
class C:| def __getattr__(self, n): return getattr(R, n)|C().append(1); show(R)
class C:| def __setitem__(self, k, v): R.append(k)| def __getitem__(self, k): return R[k]|c = C(); c[7] = 1; show(c[0])
class C:| def __iter__(self): return iter(R)|R.append({'a': 1})|for d in C(): d['a'] = 2|show(R)
class C:| def __class_getitem__(cls, k): return list[k]|take(C[int])
T = TypeVar('T')|class B(Generic[T]): ...|class C(B[int]): ...|show(len(B.__subclasses__()))
class M(BaseModel): a: 'N'|class N(BaseModel): b: int|M.model_rebuild(force=True); take(M)
class C: ...|C.__name__ = 'D'; show(C.__name__)
class F(enum.Flag):| A = 0| B = 1|show(1 if F.A else 2)
class E(enum.Enum):| A = 1| @property| def name(self): return 'x'|show(E.A.name)
def f(x: int): ...|f.__annotations__['x'] = str; mcp.tool()(f)
def f(x: int): ...|f.__annotations__ = {'x': bool}; mcp.tool()(f)
def f(x: int): ...|del f.__annotations__['x']; mcp.tool()(f)
def f(x: int): ...|mcp.tool()(f); f.__annotations__['x'] = str; f.__doc__ = 'Late.'
def f(x: int): ...|@functools.wraps(f)|def w(*a): ...|w.__annotations__['x'] = str; mcp.tool()(w)
!def f(x: int, y: int): ...|f.__annotations__['x'] = str; mcp.tool(description=f.__annotations__['y'])(f)
R.append('a')|def f(x: Literal[tuple(R)]): ...|R.append('b'); mcp.tool()(f)
@mcp.tool()|@mcp.prompt()|def f(x: str): ...
@mcp.tool()|@mcp.resource('a://b')|def f(): ...
K = int|def f(x: list[K]): ...|K = str; mcp.tool()(f)
!K = int|def f(x: list[K]): ...|K = str; mcp.tool()(f); K = bool
K = int|def f(x: 'list[K]'): ...|K = str; mcp.tool()(f); K = bool
!K = int|class M(BaseModel): a: K|K = str|@mcp.tool()|def f(m: M): ...
class S: N = 1|class M(BaseModel): a: Annotated[int, Field(le=S.N)]|S.N = 2; take(M)
class W:| def __init__(self, f): functools.update_wrapper(self, f)| def __call__(self, *a): ...|\
@mcp.tool()|@W|def f(x: int): 'Doc.'
class M(BaseModel):| a: float = 1| b: str|m = M(b='b'); show([m.a, m.b])
class M(BaseModel): a: int|names = list(M.model_fields); take(M)
class C:| def __iadd__(self, x): R.append(x); return self|c = C(); c += 1; c += 2; show(R)
class C:| def __lshift__(self, f): mcp.add_tool(f); return self|def f(): ...|def g(): ...|c = C(); c <<= f; c << g
class C:| def __rmatmul__(self, f): mcp.add_tool(f)|def f(): ...|f @ C()
"""
LOUD = """
class B:| def __init_subclass__(c): R.append(c.__name__)|type('C', (B,), {}); show(R)
class B(BaseModel): ...|C = create_model('C', __base__=B); show(len(B.__subclasses__()))
class M(BaseModel):| @model_validator(mode='after')| def v(s): R.append(1); return s|M(); show(R)
class M(BaseModel):| def model_post_init(s, c): R.append(1)|M.model_validate({}); show(R)
import copy|class C:| a = 1| def __deepcopy__(s, m): s.a = 2; return s|show(copy.deepcopy(C()).a)
class A: d = 1|class B: d = 2|class C(A): ...|C.__bases__ = (B,); show(C.d)
class A:| def f(s): 'a'|class B:| def f(s): 'b'|a = A(); a.__class__ = B; mcp.add_tool(a.f)
@functools.singledispatch|def f(x): return 'a'|@f.register(int)|def _(x): return 'b'|show(f(1))
@functools.singledispatch|def f(x): return 'a'|@f.register|def _(x: int): return 'b'|show(f(1))
def f(): ...|def g():| while True: mcp.add_tool((yield))|r = g(); next(r); r.send(f)
def f(): ...|def g():| yield| mcp.add_tool(f)| yield|r = g(); next(r); next(r)
class M(BaseModel): a: 'K'|K = str|M.model_rebuild(_types_namespace={'K': int}); take(M)
from unittest.mock import patch|D = {'a': 1}|with patch.dict(D, a=2): show(D['a'])
import asyncio|async def a(): await asyncio.sleep(0); R.append(1)|async def b(): R.append(2)|\
async def both(): await asyncio.gather(a(), b())|asyncio.run(both()); show(R)
@mcp.tool(annotations={'readOnlyHint': 'true'})|def f(): ...
class C: __slots__ = ('a',)|show(hasattr(C, 'a'))
class A:| def __add__(s, o): return 1|class B(A):| def __radd__(s, o): return 2|show(A() + B())
class E(enum.IntEnum):| A = 10| B = 1| C = enum.auto()|take(E)
i = iter('abcd'); show(list(zip(i, i)))
i = iter('abcd'); list(zip(i, [1])); show(list(i))
i = iter('abcd'); 'b' in i; show(list(i))
@runtime_checkable|class P(Protocol): a: int|class C: a = 1|show(isinstance(C(), P))
import inspect|class B: 'Base.'|class C(B): ...|show(inspect.getdoc(C))
@dataclasses.dataclass|class C: a: int|show(C.__doc__)
def f(a: int): 'F.'|@functools.wraps(f, assigned=['__name__'])|def g(*a): ...|mcp.add_tool(g)
import abc|class B(abc.ABC):| @abc.abstractmethod| def f(s): ...|try: B(); R = 1|except TypeError: R = 2|show(R)
class M(BaseModel): a: int|try: M(); R = 1|except ValueError: R = 2|show(R)
@dataclasses.dataclass(frozen=True)|class C: a: int|c = C(1)|try: c.a = 2|except AttributeError: pass|show(c.a)
class M(BaseModel): a: int|show(getattr(M(a=1, b=2), 'b', 3))
class M(BaseModel): a: float = Field(3, validate_default=True)|show(M().a)
class T(type):| def __init__(cls, *a): R.append(a[0])|class C(metaclass=T): ...|show(R)
class T(type):| def __new__(m, n, b, d): return super().__new__(m, n, b, {'a': 2})|class C(metaclass=T): a = 1|show(C.a)
class T(type):| def __init__(cls, *a): cls.all.append(1)|class C(metaclass=T): all = []|show(C.all)
class T(type):| def __call__(cls): return 'x'|class C(metaclass=T): a = 1|show(getattr(C(), 'a', 0))
class T(type): a = 1|class C(metaclass=T): ...|show(getattr(C, 'a', 0))
class C:| def __new__(cls): R.append(1); return super().__new__(cls)|C(); show(R)
class C:| def __setattr__(self, k, v): self.__dict__[k] = v * 2|c = C(); c.a = 1; show(c.a)
class C:| a = 1| def __getattribute__(self, k): return 2|show(C().a)
class C:| def s(self, v): R.append(v)| p = property(None, s)|C().p = 1; show(R)
import os|class B: ...|if os.getenv('A'):| class C(B): ...|show(len(B.__subclasses__()))
class A: a = 1|class B: a = 2|o = A(); o.__class__ = B; show(o.a)
class C(dict): ...|c = C(); c['a'] = R; c['a'].append(1); show(R)
class C(dict): ...|c = C(a=R); c['a'].append(1); show(R)
class C(list): ...|c = C(); c.append(lambda: 1)|for f in c: mcp.tool(name='f')(f)
class C(dict): ...|c = C(); c.update(f=lambda: 1)|for n, f in c.items(): mcp.tool(name=n)(f)
class C:| def __rrshift__(self, x): x.append(1)|R >> C(); show(R)
class C:| def __len__(self): return 5| def __iter__(self): return iter([])|show(len(C()))
@dataclasses.dataclass(frozen=True)|class K: a: int|show({K(1): 'x'}.get(K(1), 'y'))
class K:| def __eq__(self, o): return True|show('a' in [K()])
class E(enum.Enum):| A = 1| def __init__(self, v): R.append(v)|show(R)
class E(enum.Enum):| A = 1| n = enum.nonmember(2)|take(E)
class E(enum.Enum):| A = 1, 'a'| def __init__(self, v, t): self._value_ = v|take(E)
class E(enum.Enum):| A = 1| B = 2| def __lt__(s, o): return s.value > o.value|show([e.name for e in sorted(E)])
def f(x: int = 1): ...|f.__defaults__ = (2,); mcp.tool()(f)
def f(*, x: int = 1): ...|f.__kwdefaults__['x'] = 2; mcp.tool()(f)
def f(x: list = R): ...|mcp.tool()(f); R.append(1)
def f(x: Annotated[int, Field(examples=R)]): ...|mcp.tool()(f); R.append(1)
def f(a: int, b: int): ...|mcp.tool()(functools.wraps(f)(functools.partial(f, 1)))
class M(BaseModel): a: int|M.model_fields['a'].description = 'A'; M.model_rebuild(force=True); take(M)
class M(BaseModel): a: int|for f in M.model_fields.values(): f.default = 1|M.model_rebuild(force=True); take(M)
class M(BaseModel): a: int|M.model_fields['a'].metadata.append(Strict(False)); del M.model_fields['a']|\
M.model_rebuild(force=True); take(M)
class M(BaseModel): a: int|M.model_config['extra'] = 'forbid'; M.model_rebuild(force=True); take(M)
class M(BaseModel): a: int = 1|M.a = 2; take(M)
F = Field(description='a')|class M(BaseModel): a: int = F|F.description = 'b'; take(M)
class M(BaseModel): a: int = Field(examples=R)|R.append(1); take(M)
class M(BaseModel): a: int|take(M); M.__doc__ = 'Late.'
from typing_extensions import TypedDict|class M(TypedDict): a: int|M.__annotations__['b'] = int; take(M)
!K = int|@dataclasses.dataclass|class M: a: K|K = str|@mcp.tool()|def f(m: M): ...
M = create_model('M', a=int); M.model_fields['a'].default = 1; M.model_rebuild(force=True); take(M)
class M(BaseModel): a: float|show(M(a=1).a)
class M(BaseModel): a: list[int]|show(M(a=['1']).a)
class M(BaseModel): a: int = Field(1, alias='b')|show(M(b=2).a)
class M(BaseModel):| a: int = 1| @model_validator(mode='after')| def v(s): s.a = 2; return s|\
@mcp.tool()|def f(m: M = M()): ...
class M(BaseModel): a: Annotated[int, AfterValidator(lambda v: v + 1)]|@mcp.tool()|def f(m: M = M(a=1)): ...
"""


def source_of(program):
    future = "from __future__ import annotations" if program[0] == "!" else ""
    helpers = "".join(text for call, text in HELPERS.items() if call in program)
    return future + PRELUDE + helpers + program.lstrip("!").replace("|", "\n")


def untitled(schema):
    if not isinstance(schema, dict):
        return schema
    return {key: untitled(value) for key, value in schema.items() if key != "title"}


def listed(source, monkeypatch):
    monkeypatch.setitem(sys.modules, "served", module := types.ModuleType("served"))
    exec(source, vars(module))
    tools = asyncio.run(module.mcp.list_tools())
    return {tool.name: (tool.description or "", untitled(tool.input_schema)) for tool in tools}


@pytest.mark.parametrize("program", EXACT.strip().splitlines())
def test_exact(program, monkeypatch):
    catalog = scan(source_of(program))
    assert [finding.message for finding in catalog.findings] == []
    tools = [entry.spec.to_mcp() for entry in catalog.entries]
    scanned = {tool["name"]: (tool.get("description", ""), untitled(tool["inputSchema"])) for tool in tools}
    assert scanned == listed(source_of(program), monkeypatch)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("program", LOUD.strip().splitlines())
def test_loud(program, monkeypatch):
    if "nonmember" in program and sys.version_info < (3, 11):
        pytest.skip("enum.nonmember needs Python 3.11")
    assert listed(source_of(program), monkeypatch)
    assert "unresolved" in [finding.check for finding in scan(source_of(program)).findings]


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("T", {}),
        ("T: int", {"type": "integer"}),
        ("T: (int, str)", {"anyOf": [{"type": "integer"}, {"type": "string"}]}),
        ("\n T: list[int],  # ]\n", {"type": "array", "items": {"type": "integer"}}),
        ("T = bool", {"type": "boolean"}),
    ],
)
def test_a_type_parameter_that_is_given_no_type_stands_for_its_limit(parameters, expected):
    code = f"class M[{parameters}](BaseModel): a: T\ntype L[{parameters.split('#')[0].strip()}] = list[T]\n"
    [entry] = scan(PRELUDE, code, "@mcp.tool()\ndef f(m: M, n: L): ...").entries
    made = untitled(entry.spec.input_schema["$defs"])
    assert made["M"]["properties"]["a"] == made["L"]["items"] == expected


def test_a_functions_type_parameter_hides_a_global_of_its_name():
    [entry] = scan(PRELUDE, "T = str\n@mcp.tool()\ndef f[T: int](x: T): ...").entries
    assert untitled(entry.spec.input_schema["properties"]) == {"x": {"type": "integer"}}


@pytest.mark.parametrize("start", ["T = str|", "", "!T = str|", "!"])
@pytest.mark.parametrize("annotation", ["'T'", "list['T']"])
def test_a_type_parameter_in_quotes_or_postponed_is_unresolved(start, annotation):
    annotation = annotation.replace("'", "") if "!" in start else annotation
    catalog = scan(source_of(f"{start}@mcp.tool()|def f[T: int](x: {annotation}): ..."))
    assert [finding.check for finding in catalog.findings] == ["unresolved"]


@pytest.mark.parametrize(("decorator", "is_trusted"), [("tenacity.retry", True), ("wiring.inject", False)])
def test_a_decorator_from_another_distribution_is_trusted_only_if_known_or_declared(decorator, is_trusted):
    source = PRELUDE + dedent(f"""
        import tenacity, wiring
        @mcp.tool()
        @{decorator}
        def ping(host: str): ...
    """)
    assert (not scan(source).findings) == is_trusted
    assert not scan(source, settings={"decorators": {decorator: "unchanged"}}).findings
