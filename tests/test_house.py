"""The layers, and the public names."""

import ast
import inspect
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from traitlets import TraitType

import exalted_mc as mc
from exalted_mc.model import Model

PACKAGE = Path(mc.__file__).parent
LAYERS = [
    {"errors", "display", "english"},
    {"limits"},
    {"geometry"},
    {"model"},
    {"presets", "reference"},
    {"engine"},
    {"rules"},
    {"tactics"},
    {"battle"},
    {"analysis", "files"},
    {"views"},
    {"panes"},
    {"table"},
    {"widgets", "hosting"},
    {""},  # the package's top
    {"cli"},
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}
PARTS = sorted(
    {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")} - {"__init__"}
)


def module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")


SOURCES = {module_name(path): ast.parse(path.read_text("utf-8")) for path in sorted(PACKAGE.rglob("*.py"))}


def imports_in(tree):
    """Our own modules that this code imports, at its top or inside a function."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in SOURCES)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                if node.module in SOURCES:
                    yield submodule if submodule in SOURCES else node.module


def part_of(module):
    return module.partition(".")[2].partition(".")[0]


def parts_used_by(part):
    return {part_of(used) for name, tree in SOURCES.items() if part_of(name) == part for used in imports_in(tree)}


@pytest.mark.parametrize("part", PARTS)
def test_imports_point_down(part):
    assert {other for other in parts_used_by(part) - {part} if RANK[other] >= RANK[part]} == set()


def test_the_engine_imports_no_rule():
    assert parts_used_by("engine").isdisjoint({"rules", "tactics"})


def test_imports_make_no_cycle():
    """But the engine's types refer to each other, so there an import only for the type checker may point back."""
    graph = {}
    for name, tree in SOURCES.items():
        statements = tree.body
        if part_of(name) == "engine":
            statements = [node for node in statements if not ast.unparse(node).startswith("if TYPE_CHECKING")]
        graph[name] = {used for node in statements for used in imports_in(node)}
    TopologicalSorter(graph).prepare()  # a CycleError names the modules


def test_nothing_is_imported_by_string():
    by_string = re.compile(r"\b(import_module|__import__|spec_from_file_location|run_module|sys\.modules)\b")
    assert [name for name, tree in SOURCES.items() if by_string.search(ast.unparse(tree))] == []


NAMED_TUPLE = {"_replace", "_fields", "_asdict", "_field_defaults"}


def is_private(name):
    return name.startswith("_") and not name.endswith("_") and name not in NAMED_TUPLE


def private_names_used(node, own=frozenset()):
    """Underscore names that this code imports, or reads from anything but itself or another of its own class."""
    if isinstance(node, ast.ClassDef):
        own = set(re.findall(r"(?:\bself\.|\bdef )(_\w+)", ast.unparse(node)))
    match node:
        case ast.ImportFrom(names=names):
            yield from (alias.name for alias in names if is_private(alias.name))
        case (
            ast.Attribute(value=owner, attr=name)
            | ast.Call(func=ast.Name("getattr" | "setattr" | "hasattr"), args=[owner, ast.Constant(str(name)), *_])
        ) if is_private(name) and name not in own and ast.unparse(owner) not in ("self", "cls", "super()"):
            yield f"{ast.unparse(owner)}.{name}"
    for child in ast.iter_child_nodes(node):
        yield from private_names_used(child, own)


def test_nothing_uses_anothers_underscore_names():
    used = {name: sorted(private_names_used(tree)) for name, tree in SOURCES.items()}
    for template in PACKAGE.rglob("*.html"):
        used[template.name] = [*filter(is_private, re.findall(r"[\w)\]]\.(_\w+)", template.read_text("utf-8")))]
    assert {name: names for name, names in used.items() if names} == {}


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("battle._state", ["battle._state"]),
        ("from cards import _face", ["_face"]),
        ("getattr(battle, '_frame', None)", ["battle._frame"]),
        ("class A:\n def f(self): self._stepper._buttons", ["self._stepper._buttons"]),
        ("class A:\n def f(self, other): self._size + other._size", []),
        ("one._replace(health=0).__class__", []),
    ],
)
def test_underscore_names_are_found(code, found):
    assert list(private_names_used(ast.parse(code))) == found


def test_fighting_a_battle_loads_no_heavy_library():
    code = "import sys, exalted_mc as mc; mc.Battle(mc.example('field')).run(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"numpy", "pandas", "plotly", "ipywidgets"}.isdisjoint(loaded)


def arguments(name, function):
    """A line for each argument, so that a new option adds a line and changes none."""
    yield f"{name}()"
    given = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(given):
        where = "keyword" if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD) else f"argument {place + 1}"
        yield f"{name} {where}: {each.replace(annotation=each.empty)}"


# The rest of the package uses these, but users are not promised them.
INTERNAL = {
    "Battle": {"from_journal", "latest_rolls", "set_orders", "take_back", "plan", "skip_idle_ticks", "state"},
    "ExaltedError": {"in_python"},
}

STUDY = {"basis", "forecasts"}
SWEEP = STUDY | {"axes", "chances", "original", "points"}
INTERNAL |= {
    "Outlook": {"bands", "basis", "changes_by_unit", "duration", "endings", "explanation", "length_quantile"}
    | {"margin_for", "state", "tally", "unit_rows", "character_rows", "notable_characters", "verdict"}
    | {"by_engine", "way_rows", "notable_ways"},
    "Sweep": SWEEP,
    "Balance": SWEEP | {"between", "hint", "may_come_nearer", "trait", "wanted"},
    "Sensitivity": STUDY | {"gains"},
    "Absences": STUDY | {"absences"},
    "Comparison": STUDY,
    "Matchups": {"pairs", "state"},
    "Distribution": {"label"},
    "AttackOdds": {"strikes"},
    "Forecaster": {"resume"},
    "LiveTable": {"held", "keep_secret", "refused", "subscribe", "typed_ahead"},
}


def is_promised(name, key):
    return key[0] != "_" and key not in INTERNAL.get(name, ())


def members(name, kind):
    yield from (f"{name}.{key}" for key in getattr(kind, "__dataclass_fields__", ()) if is_promised(name, key))
    for key in dir(kind):
        owner = next((base for base in kind.__mro__ if key in vars(base)), object)
        ours = owner.__module__.startswith("exalted_mc") and (not issubclass(kind, Model) or key == "replace")
        if (
            not is_promised(name, key)
            or not ours
            or (isinstance(value := vars(owner)[key], TraitType) and value.metadata.get("sync"))
        ):
            continue
        yield from arguments(f"{name}.{key}", value) if inspect.isfunction(value) else [f"{name}.{key}"]


def results():
    """One of each kind of result. Most of their attributes are set on the object, where `members` would miss them."""
    ford, few = mc.example("ford"), {"runs": 2, "seed": 1, "max_ticks": 2, "progress": False}
    yield mc.forecast(ford, **few)
    yield mc.sweep(ford, {"Ford Pikes.drill": [2]}, **few)
    yield mc.balance(ford, "Ford Pikes.drill", values=[2], **few)
    yield mc.what_matters(ford, **few)
    yield mc.what_matters(ford, of="units", **few)
    yield mc.compare(ford, **few)
    yield mc.matchups(ford, progress=False)
    yield mc.rally_odds(3)
    yield mc.attack_odds(ford, "Ford Pikes", mc.Attack(ford.units[-1].name))


def public_api():
    for result in results():
        name = type(result).__name__
        yield from members(name, type(result))
        yield from (f"{name}.{key}" for key in vars(result) if is_promised(name, key))
    battle = mc.Battle(mc.example("ford"))
    yield from members("battle[name]", type(battle["Ford Pikes"]))
    # Users keep their copies of the notebooks, so the private names that those use are promised too.
    written = "".join(path.read_text("utf-8") for path in (PACKAGE.parent / "notebooks").rglob("*.ipynb"))
    for module, name in re.findall(r"\b(lesson|presets)\.(\w+)", written):
        yield f"for the notebooks: {module}.{name}"
    for name in mc.__all__:
        thing = getattr(mc, name)
        # These are given to users, who never make one.
        yield from [name] if name in ("Distribution", "ExaltedError", "Outlook", "Roll") else arguments(name, thing)
        if inspect.isclass(thing):
            yield from members(name, thing)


def test_the_public_api_is_the_promised_one():
    promised = Path(__file__).with_name("public_api.txt").read_text("utf-8").splitlines()
    assert sorted({*public_api()}) == promised


if __name__ == "__main__":
    print(*sorted({*public_api()}), sep="\n")
