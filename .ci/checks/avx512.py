"""Rewrites the AVX-512 kernels for a processor that has only AVX2: avx512.py < IN.s > OUT.s.

The wide registers live in one global array, so only one thread may run the result. Each instruction is done once for each half.
"""
import re
import sys

NARROW_NAMES = {"VPANDD": "VPAND", "VPANDND": "VPANDN", "VPXORD": "VPXOR"}


def halves(opcode, operands):
    for offset in (0, 32):
        places, narrow = {}, []
        for operand in operands:
            if re.fullmatch(r"Z\d+", operand):
                narrow.append(f"Y{10 + len(narrow)}")
                places[narrow[-1]] = f"wide<>+{64 * int(operand[1:]) + offset}(SB)"
            elif operand.startswith("$") or opcode.startswith("VBROADCAST"):
                narrow.append(operand)
            else:
                start, base = operand.split("(", 1)
                narrow.append(f"{int(start or 0) + offset}({base}")
        yield from (f"VMOVUPS {place}, {register}" for register, place in places.items())
        yield f"{NARROW_NAMES.get(opcode, opcode)} {', '.join(narrow)}"
        if narrow[-1] in places:
            yield f"VMOVUPS {narrow[-1]}, {places[narrow[-1]]}"


for line in sys.stdin:
    if re.search(r"\bZ\d+\b", line):
        opcode, operands = line.split(None, 1)
        line = "".join(f"\t{half}\n" for half in halves(opcode, operands.strip().split(", ")))
    sys.stdout.write(line)
print("GLOBL wide<>(SB), NOPTR, $2048")
