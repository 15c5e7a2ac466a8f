package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These equal the constants of the same names in package kernel.
const (
	dotsDown, dotsAcross = 3, 4 // their sums, 3 vectors of one side and one of the other fill AVX2's 16 registers
	lineBytes            = 64
)

// dots emits a dotsFunc. Each sum is kept in lineBytes of lanes whatever the width, so that all sets agree:
// a narrower set takes the parts of a line in separate passes.
func (e *emitter) dots() string {
	name := e.begin("Dots", "sums, lanes []T, x0, x1, x2, y0, y1, y2, y3 []T")
	var rows []operand.Mem
	for k := range dotsDown {
		rows = append(rows, e.pointer(fmt.Sprint("x", k)))
	}
	for k := range dotsAcross {
		rows = append(rows, e.pointer(fmt.Sprint("y", k)))
	}
	lanes := e.pointer("lanes")
	for part := 0; part < lineBytes; part += e.width {
		sums, offset := e.vectors(dotsDown*dotsAcross), e.GP64()
		e.fill(e.constant(0), sums)
		e.MOVQ(operand.U32(part), offset)
		e.repeat(fmt.Sprint("line", part), e.length("x0"), lineBytes/e.size, func() {
			xs := e.vectors(dotsDown)
			for i, x := range xs {
				e.vmove(rows[i].Idx(offset, 1), x)
			}
			for j, row := range rows[dotsDown:] {
				y := e.vector()
				e.vmove(row.Idx(offset, 1), y)
				for i, x := range xs {
					e.vaccumulate(x, y, sums[i*dotsAcross+j])
				}
			}
			e.ADDQ(operand.U32(lineBytes), offset)
		})
		for k, sum := range sums {
			e.vmove(sum, lanes.Offset(k*lineBytes+part))
		}
	}
	totals := e.pointer("sums")
	for i := range dotsDown {
		e.totalLines(lanes.Offset(i*dotsAcross*lineBytes), totals.Offset(i*dotsAcross*e.size))
	}
	e.end()
	return name
}

// totalLines adds up the lanes of each of four lines, with the same instructions in every set.
func (e *emitter) totalLines(lines, totals operand.Mem) {
	const halfLine, quarterLine = lineBytes / 2, lineBytes / 4
	var halves [dotsAcross]reg.VecVirtual
	for k := range halves {
		halves[k] = e.YMM()
		e.vmove(lines.Offset(k*lineBytes), halves[k])
		e.vadd(lines.Offset(k*lineBytes+halfLine), halves[k], halves[k])
	}
	addPairs := byPrecision(e, e.VHADDPD, e.VHADDPS)
	addPairs(halves[1], halves[0], halves[0])
	addPairs(halves[3], halves[2], halves[2])
	gathered := []reg.VecVirtual{halves[0], halves[2]}
	if e.size == 4 {
		addPairs(halves[2], halves[0], halves[0])
		gathered = gathered[:1]
	}
	for k, v := range gathered {
		upper := e.XMM()
		e.VEXTRACTF128(operand.U8(1), v, upper)
		e.vadd(v.AsX(), upper, upper)
		e.vmove(upper, totals.Offset(k*quarterLine))
	}
}

// times emits the twin of plainTimes.
func (e *emitter) times() string {
	name := e.begin("Times", "dst, x, y []T")
	dst, x, y := e.pointer("dst"), e.pointer("x"), e.pointer("y")
	e.repeat("run", e.length("x"), runBytes/e.size, func() {
		e.store(e.value(y, runBytes/e.width).mul(e.value(x, runBytes/e.width)).registers, dst)
		for _, p := range []operand.Mem{dst, x, y} {
			e.advance(p, runBytes)
		}
	})
	e.end()
	return name
}
