import functools
import itertools
import math

import pyomo.environ as pyo
import pytest
from pyomo.gdp import Disjunction

import epsnet
import epsnet.pyomo
from epsnet.pyomo import relax

# A warning may say that a solver's default gap passes eps, which leaves a dual bound valid.
pytestmark = pytest.mark.filterwarnings("ignore::epsnet.EpsnetWarning")
SLACK = 1e-5  # for the solver's tolerances


def dual_bound(model):
    solver = pyo.SolverFactory("appsi_highs")
    solver.options.update(threads=1)
    problem = solver.solve(model).problem
    return problem.lower_bound if problem.sense == pyo.minimize else problem.upper_bound


def formulas(model):
    return sorted(block.formula for block in model.epsnet.values())


@pytest.fixture
def compiled(monkeypatch):
    """Lists the formulas that are given to the command."""
    formulas, run_compile = [], epsnet.pyomo.run_compile
    monkeypatch.setattr(epsnet.pyomo, "run_compile", lambda request: formulas.append(request["formula"]) or run_compile(request))
    return formulas


def test_haverly():
    """Pooling (Haverly, 1978, case 1), whose optimum is -400."""
    m = pyo.ConcreteModel()
    for name, most in dict(A=300, B=300, Cx=100, Cy=200, Px=100, Py=200).items():
        m.add_component(name, pyo.Var(bounds=(0, most)))
    m.p = pyo.Var(bounds=(1, 3))
    m.flow = pyo.Constraint(expr=m.Px + m.Py == m.A + m.B)
    m.sulphur = pyo.Constraint(expr=m.p * (m.Px + m.Py) == 3 * m.A + m.B)
    m.demand_x = pyo.Constraint(expr=m.Px + m.Cx <= 100)
    m.demand_y = pyo.Constraint(expr=m.Py + m.Cy <= 200)
    m.quality_x = pyo.Constraint(expr=m.p * m.Px + 2 * m.Cx <= 2.5 * (m.Px + m.Cx))
    m.quality_y = pyo.Constraint(expr=m.Py * m.p + 2 * m.Cy <= 1.5 * (m.Py + m.Cy))
    m.cost = pyo.Objective(expr=6 * m.A + 16 * m.B + m.Cx - 5 * m.Cy - 9 * m.Px - 15 * m.Py)
    milp = relax(m, eps=0.01)
    bound = dual_bound(milp)
    print(f"Haverly's bound is {bound:.3f}")
    assert -404 <= bound <= -400 + SLACK
    assert formulas(milp) == ["Px*p", "Py*p"]
    assert milp.Py.value == pytest.approx(100, abs=1)
    assert (m.Py.value, m.sulphur.body.polynomial_degree(), m.component("epsnet")) == (None, 2, None)


def test_dispatch(compiled):
    """13 generators with valve points (Sinha, Chakrabarti and Chattopadhyay, 2003), whose optimum is 17963.83."""
    units = [(0, 680, 0.00028, 8.1, 550, 300, 0.035), (0, 360, 0.00056, 8.1, 309, 200, 0.042), (0, 360, 0.00056, 8.1, 307, 200, 0.042)]
    units += [(60, 180, 0.00324, 7.74, 240, 150, 0.063)] * 6
    units += [(40, 120, 0.00284, 8.6, 126, 100, 0.084)] * 2 + [(55, 120, 0.00284, 8.6, 126, 100, 0.084)] * 2
    m = pyo.ConcreteModel()
    m.P = pyo.Var(range(13), bounds=lambda m, i: units[i][:2])
    m.demand = pyo.Constraint(expr=sum(m.P.values()) == 1800)
    costs = zip(m.P.values(), units, strict=True)
    m.cost = pyo.Objective(expr=sum(a * P**2 + b * P + c + abs(e * pyo.sin(f * (lo - P))) for P, (lo, _, a, b, c, e, f) in costs))
    milp = relax(m, eps=2)
    bound = dual_bound(milp)
    print(f"the dispatch's bound is {bound:.2f}")
    assert 0.99 * 17963.83 <= bound <= 17963.83
    assert (len(milp.epsnet), len(compiled)) == (13, 5)


EXPRESSIONS = {
    "terms inside terms": lambda m: pyo.exp(pyo.sin(m.x * m.y) / 2) - pyo.sqrt(m.y + abs(m.x)),
    "quotients": lambda m: m.x / (2 * m.y) - (m.x + 1) / (m.y + 1) / 3 + 1 / (2 / m.y),
    "powers": lambda m: -((-m.x) ** 2) + m.y**-1.5 * 2 + 2**-m.x - (m.y**2) ** 0.5 + m.y**m.x,
    "factors": lambda m: -(m.a * (m.x * m.y - (m.x - 2 * m.y**2) * m.held) / 4 - 5) * 3,
    "an integer": lambda m: m.n * m.x - m.n**2 / 3 + m.n * pyo.log(m.y),
    "a shared product": lambda m: (m.x - 1) * (2 * m.y + 3) - 5 * m.y * m.x + m.x * (1 - m.x),
    "cases": lambda m: pyo.Expr_if(m.x <= 0, m.x**2, m.x) + pyo.Expr_if(m.a >= 1, m.y**2, m.x),
    "terms that cancel": lambda m: m.x * m.y - m.y * m.x + m.x,
    "parameters that make it linear": lambda m: (m.a - 1.5) * pyo.sin(m.x) + m.x ** (m.a - 0.5) + m.y ** (m.a - 1.5),
}


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_the_true_value_is_feasible_and_no_far_one_is(name):
    m = pyo.ConcreteModel()
    m.x, m.y, m.z = pyo.Var(bounds=(-1, 1)), pyo.Var(bounds=(0.5, 2)), pyo.Var()
    m.n, m.held = pyo.Var(domain=pyo.Integers, bounds=(-1, 4)), pyo.Var()
    m.held.fix(0.7)
    m.a = pyo.Param(initialize=1.5, mutable=True)
    m.named = pyo.Expression(expr=EXPRESSIONS[name](m))
    m.link = pyo.Constraint(expr=m.z == m.named)
    m.goal = pyo.Objective(expr=m.z)
    eps = 0.02
    milp = relax(m, eps)
    for x, y, n in (-1, 0.5, -1), (0.3, 1.7, 3), (1, 2, 4):
        milp.x.fix(x), milp.y.fix(y), milp.n.fix(n)
        true = pyo.value(milp.named)
        for sense in pyo.minimize, pyo.maximize:
            milp.goal.sense = sense
            pyo.SolverFactory("appsi_highs").solve(milp, options={"presolve": "off"})
            assert -SLACK <= int(sense) * (true - milp.z.value) <= 2 * eps * len(milp.epsnet) + SLACK


def test_blocks_parts_that_are_off_and_maximising(compiled):
    m = pyo.ConcreteModel()
    m.limit = pyo.Param(initialize=5.5, mutable=True)
    m.free = pyo.Var()
    m.trivial = pyo.Constraint(expr=m.free**2 <= m.free**2)

    @m.Block([1, 2, 3])
    def plant(b, i):
        b.n, b.y = pyo.Var(domain=pyo.Integers, bounds=(1, 4)), pyo.Var(bounds=(0, math.pi))
        b.gain = pyo.Expression(expr=b.n * pyo.sin(b.y))
        b.room = pyo.Constraint(expr=pyo.inequality(-9, b.n + 2 * b.y + b.gain / 100, m.limit))
        b.off = pyo.Constraint(expr=m.free**2 <= -1)
        b.off.deactivate()

    m.plant[3].off.activate()
    m.plant[3].deactivate()
    m.other = pyo.Objective(expr=pyo.exp(m.free))
    m.other.deactivate()
    m.gain = pyo.Objective(expr=m.plant[1].gain + m.plant[2].gain, sense=pyo.maximize)
    milp = relax(m, eps=0.01)
    assert (len(milp.epsnet), len(compiled)) == (2, 1)
    for limit in 5.5, 3:  # the limit is in no term, so it can still change
        milp.limit = limit
        grid = itertools.product(range(1, 5), (k / 1000 for k in range(3142)))
        best = 2 * max(n * math.sin(y) for n, y in grid if n + 2 * y + n * math.sin(y) / 100 <= limit)
        assert best - SLACK <= dual_bound(milp) <= best + 0.05


def test_disjuncts():
    m = pyo.ConcreteModel()
    m.x = pyo.Var(bounds=(0, 4))
    m.either = Disjunction(expr=[[m.x**2 <= 2], [pyo.exp(m.x) <= 3]])
    m.goal = pyo.Objective(expr=m.x, sense=pyo.maximize)
    milp = relax(m, eps=0.01)
    pyo.TransformationFactory("gdp.bigm").apply_to(milp)
    assert math.sqrt(2) - SLACK <= dual_bound(milp) <= math.sqrt(2.02)


def test_a_term_that_is_defined_only_where_the_constraints_hold():
    m = pyo.ConcreteModel()
    m.x = pyo.Var(["a", "b"], bounds=(0, 2))
    m.goal = pyo.Objective(expr=pyo.log(m.x["a"] - m.x["b"]))
    with pytest.raises(epsnet.InputError, match=r"^goal, in the term log\(x\[a\] - x\[b\]\): .*x\[a\]"):
        relax(m, eps=0.01)
    m.apart = pyo.Constraint(expr=m.x["a"] >= m.x["b"] + 0.5)
    assert math.log(0.5) - 0.02 <= dual_bound(relax(m, eps=0.01)) <= math.log(0.5) + SLACK


def test_a_relative_band():
    m = pyo.ConcreteModel()
    m.x = pyo.Var(bounds=(0, 10))
    m.goal = pyo.Objective(expr=pyo.exp(m.x) + pyo.exp(2 - m.x))
    assert 2 * math.e * 0.97 <= dual_bound(relax(m, rel="1%")) <= 2 * math.e + SLACK


def test_a_warning_names_its_term():
    m = pyo.ConcreteModel()
    m.x = pyo.Var(bounds=(0, 1))
    m.goal = pyo.Objective(expr=m.x**2)
    with pytest.warns(epsnet.EpsnetWarning, match=r"^goal, in the term x\^2: the term is accurate to .* solvers' usual tolerances"):
        relax(m, eps=1e-6)


def test_each_variable_without_a_bound_is_named():
    m = pyo.ConcreteModel()
    m.x, m.y, m.linear = pyo.Var([1, 2], domain=pyo.NonNegativeReals), pyo.Var(bounds=(-math.inf, None)), pyo.Var()
    m.x[1].setub(1)
    m.c = pyo.Constraint(expr=m.x[1] * m.x[2] + m.y**2 <= m.linear)
    with pytest.raises(epsnet.InputError) as refusal:
        relax(m, eps=0.1)
    assert str(refusal.value).splitlines()[1:] == [
        "  x[2] has no upper bound (c, in the term x[1]*x[2])",
        "  y has no lower or upper bound (c, in the term y^2)",
    ]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (lambda m: pyo.floor(m.x), "^c, in the term floor"),
        (lambda m: pyo.sin(m.x * m.unset), "^c: unset has no finite value"),
        (lambda m: functools.reduce(lambda e, _: pyo.sin(e), range(400), m.x), "^c is nested 401 deep"),
        (lambda m: m.outside(m.x), "^c: formulas have nothing like outside"),
        (lambda m: pyo.Expr_if(m.x == 0, 1, m.x**2), "not an inequality"),
    ],
)
def test_refusals(expression, message):
    m = pyo.ConcreteModel()
    m.x, m.unset, m.outside = pyo.Var(bounds=(0, 2)), pyo.Param(mutable=True), pyo.ExternalFunction(math.sin)
    m.c = pyo.Constraint(expr=expression(m) <= 1)
    with pytest.raises(epsnet.InputError, match=message):
        relax(m, eps=0.1)


def test_requests_that_cannot_be_served():
    for model, eps, message in (pyo.AbstractModel(), 1, "abstract"), (pyo.ConcreteModel(), None, "tolerance"), ("m.lp", 1, "a str"):
        with pytest.raises(epsnet.InputError, match=message):
            relax(model, eps)
