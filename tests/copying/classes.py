"""Made-up classes, model-written: entries grown from one starter, and ways to disguise a copy.

An idea is a list of edits to the starter. Several students have each idea, with round constants of
their own, and some add a habit. A few ideas are one thought, written in two ways.
"""

import ast
import random
import re

from arena.games.registry import find_game
from arena.kit import scaffold

CALL = "if not bids or (view.last_bid and spare(view, view.last_bid) < -self.slack):"
PICK = "return max(bids, key=lambda bid: spare(view, bid))"
SPARE = "return own + hidden / (3 if wild else 6) - bid.quantity"
PERUDO_IDEAS = [
    [("slack: float = 0.0", "slack: float = <0.2|0.25|0.3|0.4|0.5|0.6|0.75|1.0|1.5>")],
    [
        ("slack: float = 0.0", "slack: float = <0.3|0.5|0.7|1.0>"),
        (
            SPARE,
            """backers = {seat for seat, made in view.bids if made.face == bid.face} - {view.seat}
    return own + hidden / (3 if wild else 6) + <0.3|0.5|0.8|1.0> * len(backers) - bid.quantity""",
        ),
    ],
    [
        ("< -self.slack", "< <.25|.3|.35|.4|.5>"),
        (
            SPARE,
            """from math import comb
    p = 1 / 3 if wild else 1 / 6
    need = max(bid.quantity - own, 0)
    return sum(comb(hidden, k) * p**k * (1 - p) ** (hidden - k)
        for k in range(need, hidden + 1))""",
        ),
    ],
    [
        ("spare(view, view.last_bid) < -self.slack",
         "1 - spare(view, view.last_bid) > <.55|.6|.7|.8>"),
        (
            SPARE,
            """ways = [1.0]
    hit = (2 if wild else 1) / 6
    for _ in range(hidden):
        ways = [a * (1 - hit) + b * hit for a, b in zip(ways + [0], [0] + ways)]
    return sum(ways[max(0, bid.quantity - own) :])""",
        ),
    ],
    [
        (
            PICK,
            """if self.rng.random() < <0.05|0.1|0.15|0.2|0.25|0.3>:
            return self.rng.choice(bids[:<3|5|6>])
        """
            + PICK,
        )
    ],
    [(CALL, "if not bids or (view.last_bid and view.last_bid.quantity > view.total_dice * "
            "<0.33|0.35|0.4|0.45|0.5> + <0|1>):")],
    [
        (
            PICK,
            """safe = [bid for bid in bids if spare(view, bid) >= <0|0.25|0.5|0.75|1|1.5>]
        return safe[-1] if safe else bids[0]""",
        )
    ],
    [
        (
            PICK,
            """best = max(bids, key=lambda bid: spare(view, bid))
        if view.last_bid and spare(view, best) < -<0.2|0.4|0.5|0.7|1|1.2>:
            return Challenge()
        return best""",
        ),
        ("slack: float = 0.0", "slack: float = <0.5|1.0>"),
    ],
    [
        (
            SPARE,
            """heard = sum(made.face == bid.face for seat, made in view.bids if seat != view.seat)
    guess = hidden * (<0.3|0.33|0.35> if wild else 0.17) + min(heard, 2) * <0.4|0.5|0.6|1>
    return own + guess - bid.quantity""",
        )
    ],
]  # fmt: skip
PERUDO_HABITS = [
    "if view.last_bid and view.last_bid.quantity >= view.total_dice - <0|1>:\n"
    "            return Challenge()",
    "if not view.bids and not view.palifico and view.total_dice > <4|6>:\n"
    "            return Bid(<1|2>, max(range(2, 7), key=view.dice.count))",
    "if len(view.dice) == 1:\n            self.slack = <0.1|0.5|1>",
]

FACE = "face = max(faces, key=lambda face: gain(face) + (self.worm_bonus if face == WORM else 0))"
STOP = "return Keep(face, stop=has_worm and view.total + gain(face) >= view.grill[0])"
GAIN = "return points(face) * view.roll.count(face)"
LEFT = """left = len(view.roll) - view.roll.count(face)
        can_take = has_worm and view.total + gain(face) >= view.grill[0]
        """
PIKOPIKO_IDEAS = [
    [("worm_bonus: float = 2.0", "worm_bonus: float = <0.0|1.0|2.5|3.0|4.0|5.0|6.0|10.0>")],
    [(FACE, "face = max(faces, key=lambda f: gain(f) - <1|1.5|2|2.5|3|3.5> * view.roll.count(f)"
            " + (<2|3|5> if f == WORM else 0))")],
    [(FACE, "face = max(faces, key=lambda f: (points(f) - <2|2.5|3|3.2>) * view.roll.count(f)"
            " + <2|4> * (f == WORM))")],
    [(STOP, LEFT + "return Keep(face, stop=can_take and left <= <2|3|4|5>)"),
     ("worm_bonus: float = 2.0", "worm_bonus: float = <2.0|3.0|5.0>")],
    [(STOP, LEFT + """bust = ((len(set(view.kept)) + 1) / 6) ** left
        return Keep(face, stop=can_take and bust > <0.05|0.1|0.15|0.2|0.25|0.3|0.4>)""")],
    [(STOP, """tops = [s[-1] for seat, s in enumerate(view.stacks) if s and seat != view.seat]
        if has_worm and view.total + gain(face) in tops:
            return Keep(face, stop=True)
        return Keep(face, stop=has_worm and view.total + gain(face) >= view.grill[0]
            + <0|1|2|3>)"""),
     ("worm_bonus: float = 2.0", "worm_bonus: float = <2.0|4.0>")],
    [(FACE, FACE + """
        if WORM in faces and (len(view.kept) >= <2|3|4> or view.roll.count(WORM) >= <2|3>):
            face = WORM""")],
    [(STOP, """lead = len(view.stacks[view.seat]) - max(len(stack) for stack in view.stacks)
        goal = view.grill[0] if lead > -<1|2|3> else max(view.grill[0], <24|25|27>)
        return Keep(face, stop=has_worm and view.total + gain(face) >= goal)""")],
]  # fmt: skip
PIKOPIKO_HABITS = [
    "if not view.kept and view.roll.count(5) >= <2|3>:\n            return Keep(5, stop=False)",
    "if len(view.roll) <= <3|4>:\n            self.worm_bonus = <8|20>",
]
KINDS = {
    "perudo": (PERUDO_IDEAS, PERUDO_HABITS, "bids = [action"),
    "pikopiko": (PIKOPIKO_IDEAS, PIKOPIKO_HABITS, "faces = [action"),
}


def starter(game):
    return scaffold.starter(find_game(game), "mine")


def grown(game, count, seed):
    """That many different sources."""
    rng, (ideas, habits, first_line) = random.Random(seed), KINDS[game]
    sources = []
    while len(sources) < count:
        edits = list(rng.choice(ideas))
        if rng.random() < 0.35:
            edits.append((first_line, f"{rng.choice(habits)}\n        {first_line}"))
        source = starter(game)
        for old, new in edits:
            assert old in source
            chosen = re.sub(r"<([\d.|]+)>", lambda found: rng.choice(found[1].split("|")), new)
            source = source.replace(old, chosen)
        if source not in sources:
            sources.append(source)
    return sources


def renamed(source):
    """With other names, no comments or annotations, and its definitions in another order."""
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    own |= {n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)}
    own -= {"self", "game", "act", "observe", "finish", "__init__", "arena_bots"}
    new = {name: f"thing_{number}" for number, name in enumerate(sorted(own))}
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg, node.annotation = new.get(node.arg, node.arg), None
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.name = new.get(node.name, node.name)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self":
            node.attr = new.get(node.attr, node.attr)
        if isinstance(node, ast.ClassDef):
            node.body.reverse()
    definitions = [n for n in tree.body if isinstance(n, ast.FunctionDef | ast.ClassDef)]
    rest = [n for n in tree.body if n not in definitions and not isinstance(n, ast.Expr)]
    tree.body = rest + definitions[::-1]
    tree.body.sort(key=lambda node: getattr(node, "name", "") == "arena_bots")
    return "# All my own work.\nfrom __future__ import annotations\n" + ast.unparse(tree) + "\n"


def hidden_expert(game, slips=0.03):
    """It reaches the expert by a name that the source does not show, and sometimes plays worse."""
    return f"""\
import importlib
from arena import Bot, hookimpl
brain = importlib.import_module({f"arena.house.expert.{game}"[::-1]!r}[::-1])
class Mine(Bot):
    game = {game!r}
    def __init__(self):
        self.brain = vars(brain)[brain.__all__[0]]()
    def observe(self, event):
        self.brain.observe(event)
    def act(self, view):
        if self.rng.random() < {slips}:
            return self.rng.choice(view.legal_actions)
        return self.brain.act(view)
@hookimpl
def arena_bots():
    return [Mine]
"""


def enter_class(contest, game, seed, size=40, **keys):
    """Enter a class, a renamed copy of one entry and a hidden expert. Return the pairs to find."""
    sources = grown(game, size, seed)
    for number, source in enumerate(sources):
        contest.add(f"s{number:02}.py", source)
    victim = random.Random(seed).randrange(size)
    contest.add("copy.py", renamed(sources[victim]))
    contest.add("sly.py", hidden_expert(game))
    (contest.folder / "starter.py").write_text(starter(game), encoding="utf-8")
    contest.configure(starter="starter.py", **keys)
    return {("copy", f"s{victim:02}"), ("sly", "expert")}
