"""Three classic nonconvex models, whose nonlinear terms epsnet writes as .lp files, solved in HiGHS on one thread.

All three minimise. solvers.py runs them.
"""
import functools
import math
import os
import subprocess
import tempfile
import time

import highspy

EPSNET, FOLDER = os.environ["EPSNET"], tempfile.TemporaryDirectory()


@functools.cache
def compiled(formula, box, flags):
    path = FOLDER.name + "/term.lp"
    subprocess.run([EPSNET, "compile", formula, "--box", box, *flags, "-o", path], check=True, stdout=subprocess.DEVNULL)
    term = new_model()
    term.readModel(path)
    return term


def new_model():
    model = highspy.Highs()
    model.silent()
    model.setOptionValue("threads", 1)
    return model


def add_term(model, formula, inputs, *flags):
    """Joins a term's file to the model by the names of its inputs, whose bounds are the box. Returns its variables by name."""
    own = model.getLp()
    box = ",".join(f"{name}={own.col_lower_[x.index]}:{own.col_upper_[x.index]}" for name, x in inputs.items())
    term = compiled(formula, box, flags)
    lp, variables = term.getLp(), dict(inputs)
    kinds = lp.integrality_ or [highspy.HighsVarType.kContinuous] * lp.num_col_
    for name, lo, hi, kind in zip(lp.col_names_, lp.col_lower_, lp.col_upper_, kinds):
        if name not in inputs:
            variables[name] = model.addVariable(lo, hi, type=kind)
    columns = [variables[name].index for name in lp.col_names_]
    for row, (lo, hi) in enumerate(zip(lp.row_lower_, lp.row_upper_)):
        _, entries, weights = term.getRowEntries(row)
        model.addRow(lo, hi, len(entries), [columns[j] for j in entries], weights)
    return variables


def dispatch(model):
    """13 generators with valve points that must give 1800 MW (Sinha, Chakrabarti and Chattopadhyay, 2003)."""
    units = [(0, 680, .00028, 8.1, 550, 300, .035), (0, 360, .00056, 8.1, 309, 200, .042), (0, 360, .00056, 8.1, 307, 200, .042)]
    units += [(60, 180, .00324, 7.74, 240, 150, .063)] * 6
    units += [(40, 120, .00284, 8.6, 126, 100, .084)] * 2 + [(55, 120, .00284, 8.6, 126, 100, .084)] * 2
    powers, costs = [], []
    for lo, hi, a, b, c, e, f in units:
        powers.append(model.addVariable(lo, hi))
        costs.append(add_term(model, f"{a}*x^2+{b}*x+{c}+abs({e}*sin({f}*({lo}-x)))", dict(x=powers[-1]), "--eps", "1")["f"])
    model.addConstr(sum(powers) == 1800)
    return sum(costs)


def haverly(model):
    """Pooling (Haverly, 1978, case 1). The pool's quality p multiplies its two outflows."""
    a, b, cx, cy, px, py = (model.addVariable(0, most) for most in (300, 300, 100, 200, 100, 200))
    p = model.addVariable(1, 3)
    wx, wy = (add_term(model, "p*q", dict(p=p, q=flow), "--eps", "0.1", "--band")["f"] for flow in (px, py))
    model.addConstrs([a + b == px + py, 3 * a + b == wx + wy, px + cx <= 100, py + cy <= 200,
                      wx + 2 * cx <= 2.5 * (px + cx), wy + 2 * cy <= 1.5 * (py + cy)])
    return 6 * a + 16 * b + cx - 5 * cy - 9 * px - 15 * py


def reactor(model):
    """The Williams-Otto reactor, in component flows. Its three rates are one formula of six inputs."""
    box = dict(T=(343, 373), F=(5, 8), A=(.2, 1.2), B=(1, 4), C=(.02, .3), P=(.2, 1))
    inputs = {name: model.addVariable(*side) for name, side in box.items()}
    kinetics = [(1.6599e6, 6666.7, "A*B"), (7.2117e8, 8333.3, "B*C"), (2.6745e12, 11111, "C*P")]
    formula = ";".join(f"r{i + 1}=2105*{k}*exp(-{energy}/T)*{pair}/F^2" for i, (k, energy, pair) in enumerate(kinetics))
    v, feed = add_term(model, formula, inputs, "--rel", "0.05%", "--band"), 1.8275
    flow, a, b, c, p, r1, r2, r3 = (v[name] for name in "F A B C P r1 r2 r3".split())
    model.addConstrs([a + r1 == feed, b + r1 + r2 == flow - feed, c == 2 * r1 - 2 * r2 - r3, p == r2 - .5 * r3])
    return -1143.38 * p - 51.84 * r2 + 114.34 * (flow - feed) + 76.23 * feed


# Each model's published optimum, its CPU-seconds, and its goal, given whether it was solved and its dual bound.
ROUNDING = 0.005  # of the published optima
GOALS = {
    dispatch: (17963.83, 5, "solved, and within 13 eps and the gap", lambda solved, bound: solved and abs(bound - 17963.83) <= 15),
    haverly: (-400, 10, "a valid bound", lambda solved, bound: -math.inf < bound <= -400 + ROUNDING),
    reactor: (-190.98, 10, "a valid bound within 3%", lambda solved, bound: -190.98 * 1.03 <= bound <= -190.98 + ROUNDING),
}
MODELS = {build.__name__: build for build in GOALS}


def solve(build):
    optimum, seconds, goal, meets = GOALS[build]
    model = new_model()
    model.setObjective(build(model), highspy.ObjSense.kMinimize)
    binaries = sum(kind == highspy.HighsVarType.kInteger for kind in model.getLp().integrality_)
    start = time.process_time()
    model.cbMipInterrupt.subscribe(lambda event: event.interrupt(time.process_time() - start > seconds))
    model.run()
    spent, bound = time.process_time() - start, model.getInfo().mip_dual_bound
    solved = model.getModelStatus() == highspy.HighsModelStatus.kOptimal and spent <= seconds
    print(f"| {build.__name__} | {optimum} | {binaries} | {bound:.2f} | {'yes' if solved else 'no'} | {spent:.1f} of {seconds} "
          f"| {goal}: {'met' if meets(solved, bound) else 'MISSED'} |", flush=True)
    return meets(solved, bound)


def report(names):
    """Prints a table of some models, and returns whether all meet their goals."""
    print("| model | optimum | binaries | dual bound | solved | CPU-s | goal |\n|---|---|---|---|---|---|---|")
    met = [solve(MODELS[name]) for name in names]
    print()
    return all(met)
