"""HiGHS, CBC and GLPK read every shape of model, whatever its names, and agree on its optimum."""
from common import epsnet
from solvers import SOLVERS

# Readers of MPS guess between the fixed and the free format from the lengths of names.
NAMES = ["n" * length for length in range(1, 17)] + ["n" * 64, "n" * 65, "F", "E", "st", "end", "RHS", "free", "inflow", "e1", "obj", "UP"]
# Each has the minimum 1.
CASES = [(f"1+abs({name}-0.5)", f"{name}=0:2", "relu") for name in NAMES] + [
    ("1", "x=0:1", "relu"),
    ("x", "x=1:2", "relu"),
    ("1+abs(x)", "x=-1:1,unused=-5e8:-3", "relu"),
    ("x+abs(y)", "x=1:1,y=-1:1", "relu"),
    ("10*x+abs(y)", "x=0.1:0.1,y=-1:1", "relu"),
    ("1+(x/1e6)^2", "x=-1e6:2e6", "leaky-relu:0.1"),
    ("1+(x-5000)^2", "x=4999:5002", "pwl:-1:0,0:0,6:6,7:6"),
]
EPS = 0.05

for formula, box, activation in CASES:
    epsnet("compile", formula, "--box", box, "--eps", str(EPS), "--activation", activation, "--method", "structural", "-o", "net.json")
    for path in ("net.lp", "net.mps"):
        for flags, truth in (([], 0), (["--minimize"], 1)):
            epsnet("export", "net.json", "-o", path, *flags)
            for name, solve in SOLVERS.items():
                found = solve(path)
                assert abs(found - truth) <= EPS, f"{name}, {path} {flags} of {formula} on {box}: {found}, but the truth is {truth}"
print(f"{len(CASES)} models load in {', '.join(SOLVERS)}")
