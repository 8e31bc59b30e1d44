"""Effects against real Python: they are followed exactly, or what they can reach becomes unknown."""

import pytest

from tests.scanner.packages import PING, SERVER, doubted, found, scan

from .test_against_python import IMPORTS, PRELUDE, agrees, evaluate, real_values, snippets

START = PRELUDE + IMPORTS + "import bisect, heapq, itertools, logging, operator, threading, types\n"
START += "def run(f, *a): t = threading.Thread(target=f, args=a); t.start(); t.join()\n"
MANAGER = "p = []|@contextlib.contextmanager|def m(n):|  "

EXACT = rf"""
x = [1]; logging.getLogger('a').debug(x); json.dumps(x); print(end=''.join([])); os.path.join('a', *map(str, x))
x = [1]; y = []; run(lambda: y.append(len(x)))
x = ['a']; y = []|def f():|  for s in x: y.append(s.upper())|run(f)
x = [1]|def g(a): return a[0]|run(lambda: g(x))
t = ['a']; g = (s for s in t); t.append('b'); x = list(g), list(g)
x = []; map(x.append, [1]); (x.append(2) for _ in 'a')
x = []; any(x.append(n) or n for n in (0, 1, 2)); next(x.append(n) for n in (3, 4))
x = []|for n in (n for n in (1, 1, 2) if n not in x): x.append(n)
def f():|  d = {{}}|  for n in 'ab': d['k'] = n; yield d|x = [(i, d['k']) for i, d in enumerate(f())]
def f():|  n = 0|  while True: n += 1; yield n|for x in f():|  if x == 3: break
x = []|def f(): x.append(1); yield; x.append(2)|for _ in f(): break
d = {{'a': 1}}; k = d.keys(); d['b'] = 2; x = list(k), len(k)
{MANAGER}p.append(n)|  try: yield n * 2|  finally: p.pop()|with m('a') as v, m('b'): y = list(p)|x = y, v, p
class M:|  def __enter__(s): x.append(1); return 5|  def __exit__(s, *a): x.append(2)|x = []|with M() as v: x.append(v)
@functools.cache|def f(n): return []|f(1).append(1); x = f(1), f(2)
class C:|  @functools.cached_property|  def p(self): return []|c = C(); c.p.append(1); x = c.p, C().p
class C: pass|c = C(); vars(c)['a'] = 1; vars()['y'] = 2; x = c.a, y
x = [1, 2, 3]; y = 1; del (x[0], y); x.append('y' in globals())
x = []; assert not x.append(1)
"""
UNFOLLOWED = rf"""
x = [3, 1]; heapq.heapify(x); x = x[0]
d = {{'k': [1]}}; operator.setitem(d['k'], 0, 2); x = d['k'][0]
x = {{'a': 1}}; collections.ChainMap(x)['a'] = 2
x = [1]; list.clear(x)
x = [1]; run(x.clear)
x = [1]; run(list.clear, x)
x = [1]; run(functools.partial(lambda a: a.clear(), x))
x = 1|def f():|  global x; x = 2|run(f)
x = [1]|def g(a): a.clear()|def f(): y = x; g(a=y)|run(f)
x = {{'a': 1}}; t = {{'k': x}}|def f():|  for k, d in t.items(): d['a'] = 2|run(f)
x = [1]|def f(): heapq.heappop(x)|run(f)
class C:|  n = 1|  def f(self): self.n = 2|c = C(); run(c.f); x = c.n
class C: n = 1|c = C(); setattr(c, A and 'n' or 'n', 2); x = c.n
class C: n = 1|operator.methodcaller('__call__', C, 'n', 2)(setattr); x = C.n
class C: pass|c = C(); run(setattr, c, 'n', 2); x = getattr(c, 'n', 1)
class T(threading.Thread):|  def run(self): x.clear()|x = [1]; t = T(); t.start(); t.join()
class D(dict):|  def put(self, v): super().__setitem__('k', v)|x = [1]; d = D(); d.put(x); d['k'].clear()
n = types.SimpleNamespace(a=1); run(setattr, n, 'a', 2); x = n.a
x = 1; exec('x = 2')
x = 1; exec('x = 2', globals())
x = 1; globals().update(json.loads(A and '{{"x": 2}}' or '{{"x": 2}}'))
x = [1, 2]; del x[1:]
x = [1]; x.__imul__(0)
x = [1]; functools.reduce(lambda a, b: x.clear(), 'ab')
x = [1]; collections.deque(map(x.remove, [1]), maxlen=0)
x = [1]; list(itertools.starmap(x.remove, [(1,)]))
x = [1]; max([1], key=x.remove)
x = [1]; re.sub('a', lambda m: x.clear() or '', 'a')
x = [1]; json.loads('{{}}', object_hook=lambda d: x.clear())
r = iter([1, 2]); next(r); x = next(r)
def f():|  n = yield 1|  x.remove(n); yield 2|x = [1]; g = f(); next(g); g.send(1)
def f():|  d = {{}}|  for n in 'ab': d['k'] = n; yield d|x = ''.join(d['k'] for _, d in zip('12', f()))
x = [1]|match {{'k': x}}:|  case {{'k': y}}: y.clear()
{MANAGER}p.append(n); yield; p.pop()|with contextlib.ExitStack() as s: s.enter_context(m('a')); x = len(p)
{MANAGER}p.append(n)|  if A: yield 1|  else: yield 2|  p.pop()|with m('a'): x = len(p)
{MANAGER}try: yield|  except ValueError: pass|x = 1|with m('a'): int(A); x = 2
class M:|  def __enter__(s): pass|  def __exit__(s, *a): return True|x = 1|with M(): int(A); x = 2
f = lambda: 1|try: int(A)|except ValueError: f = lambda: 2|x = f()
try:|  int(A)|  def f(): return 1|except ValueError:|  def f(): return 2|x = f()
def f(a): return 1|try: x = f(1, 2)|except TypeError: x = 2
@functools.cache|def f(): return []|if A: f().append(1)|x = len(f())
"""


@pytest.mark.parametrize("snippet", snippets(EXACT))
def test_what_is_pure_or_modelled_stays_known(snippet):
    assert repr(evaluate(START + snippet)) == repr(next(real_values(START + snippet)))


@pytest.mark.parametrize("snippet", snippets(UNFOLLOWED))
def test_an_effect_that_is_not_followed_is_not_taken_for_none(snippet):
    value, real = evaluate(START + snippet), list(real_values(START + snippet))
    assert real
    assert all(agrees(value, each) for each in real)


def test_spoiling_again_adds_nothing():
    once, often = (evaluate(START + "x = [1], {1: 2}\n" + "if A: heapq.merge(x)\n" * count) for count in (2, 50))
    assert list(map(len, once)) == list(map(len, often))


@pytest.mark.parametrize(("spoilt", "names"), [("WORDS", [["ping"]]), ("OTHERS", [])])
def test_a_spoilt_value_is_an_error_only_where_it_reaches_a_tool(spoilt, names):
    start = f"import other\nWORDS, OTHERS = ['a'], ['b']\nother.edit({spoilt})\n"
    catalog = scan(SERVER, start, "@mcp.tool(description=' '.join(WORDS))\n", PING)
    assert list(map(list, doubted(catalog))) == names


def test_a_way_to_register_that_is_handed_over_is_an_error():
    assert doubted(scan(SERVER, PING, "import other\nother.for_each(mcp.tool, [ping])\n"))


def test_a_registering_function_that_is_given_up_is_an_error():
    source = """
        def add(depth):
            mcp.tool(ping, name=f"ping_{depth}")
            if depth:
                add(depth - 1)
        add(60)
    """
    assert doubted(scan(SERVER, PING, source))


def test_a_generator_that_nothing_calls_is_still_explored():
    source = "async def start():\n    mcp.tool(ping)\n    yield\n"
    assert found(scan(SERVER, PING, source)) == {"ping": "Ping a host."}
