"""HiGHS reads .lp and .mps files, and their feasible points are the network's graph."""
import highspy
import numpy as np

from common import EPSNET, epsnet, run


def load(path):
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("mip_rel_gap", 0)
    assert solver.readModel(path) != highspy.HighsStatus.kError, path
    return solver


def optimum(solver):
    solver.run()
    assert solver.getModelStatus() == highspy.HighsModelStatus.kOptimal, solver.getModelStatus()
    return solver.getObjectiveValue()


def check_optimum(formula, box, eps, flag, truth):
    bound = epsnet("compile", formula, "--box", box, "--eps", eps, "-o", "net.json")["bound"]
    for path in ("net.lp", "net.mps"):
        epsnet("export", "net.json", "-o", path, flag)
        solver = load(path)
        found = optimum(solver)
        assert abs(found - truth) <= bound + 1e-6, f"{formula}, {path}: {found}, but the truth is {truth} ± {bound}"
    binaries = sum(kind == highspy.HighsVarType.kInteger for kind in solver.getLp().integrality_)
    print(f"{formula} {flag}: {found:.5f} ± {bound:.2g} holds {truth:.5f}; {binaries} binaries")


def check_graph(activation):
    """With the inputs fixed, the least and the greatest feasible output are both the network's."""
    epsnet("compile", "inflow*sin(e1)", "--box", "inflow=1:4,e1=-1:3,end=0:1", "--eps", "0.01",
           "--activation", activation, "-o", "net.json")
    points = [*np.random.default_rng(1).uniform([1, -1, 0], [4, 3, 1], (6, 3)).tolist(), [1, -1, 0], [4, 3, 1]]
    table = "inflow,e1,end\n" + "".join(",".join(map(repr, point)) + "\n" for point in points)
    values = [float(line.split(",")[-1]) for line in run(EPSNET, "eval", "net.json", input=table, text=True).split()[1:]]
    for path in ("net.lp", "net.mps"):
        for flag in ("--minimize", "--maximize"):
            epsnet("export", "net.json", "-o", path, flag)
            for point, value in zip(points, values, strict=True):
                solver = load(path)
                for name, x in zip(("v1_inflow", "v2_e1", "v3_end"), point):
                    solver.changeColBounds(solver.getLp().col_names_.index(name), x, x)
                found = optimum(solver)
                assert abs(found - value) < 1e-4, f"{activation}, {path} {flag} at {point}: {found}, but the network gives {value}"
    print(f"{activation}: the feasible points are the network's graph")


check_optimum("x*sin(y)", "x=1:4,y=0.05:3.1", "0.05", "--maximize", 4)
check_optimum("low = x^4-2*x^2; low; high = 3-(x-1)^2; high", "x=-2:2", "0.001", "--minimize=low", -1)
check_optimum("2*x-y", "x=0:1,y=0:1", "0.001", "--maximize", 2)
for activation in ("relu", "leaky-relu:0.1", "pwl:-1:0,0:0,6:6,7:6", "pwl:-2:1,-1:0,0:0.5,0.3:2,1:0.7"):
    check_graph(activation)
