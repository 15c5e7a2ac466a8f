package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These equal the constants of the same names in package kernel, whose types state what each routine does.
const (
	blockRows    = 4
	tallRows     = 2 * blockRows
	panelVectors = 3 // 4×3 sums, 3 vectors of b and one entry of a fill AVX2's 16 registers
	bundleRows   = 3
	tileVectors  = 12
	runBytes     = 128
)

// panel emits a panelFunc that keeps a block of rows × vectors sums in registers.
func (e *emitter) panel(rows, vectors int) string {
	name := e.begin(fmt.Sprintf("Panel%dx%d", rows, vectors),
		"c, a, b, bias []T, rows, cols, depth, cStride, aRow, aColumn, bStride int, floor T")
	cStride, aRow, aColumn, bStride := e.stride("cStride"), e.stride("aRow"), e.stride("aColumn"), e.stride("bStride")
	thirdRow := e.GP64()
	e.LEAQ(operand.Mem{Base: aRow, Index: aRow, Scale: 2}, thirdRow)

	// The panels are taken from the right, so that the bytes left to do also say where the next one ends.
	left := e.stride("cols")
	inPanel := func(slice string) operand.Mem {
		p := e.pointer(slice)
		e.LEAQ(p.Idx(left, 1).Offset(-vectors*e.width), p.Base)
		return p
	}
	block := func(c, a, bias operand.Mem) {
		sums := make([][]reg.Register, rows)
		e.TESTQ(bias.Base, bias.Base)
		e.JZ(operand.LabelRef("resume"))
		for i := range sums {
			sums[i] = e.vectors(vectors)
			e.fill(bias.Offset(i*e.size), sums[i])
		}
		e.advance(bias, rows*e.size)
		e.JMP(operand.LabelRef("started"))
		e.Label("resume")
		row := operand.Mem{Base: e.copyOf(c.Base)}
		for i := range sums {
			e.load(row, sums[i])
			e.ADDQ(cStride, row.Base)
		}
		e.Label("started")

		var entries []operand.Mem // of a, with one base for every blockRows of them
		for i := 0; i < rows; i += blockRows {
			column := operand.Mem{Base: e.copyOf(a.Base)}
			entries = append(entries, column, column.Idx(aRow, 1), column.Idx(aRow, 2), column.Idx(thirdRow, 1))
			e.LEAQ(a.Idx(aRow, uint8(min(rows, blockRows))), a.Base)
		}
		b := inPanel("b")
		e.repeat("term", e.integer("depth"), 1, func() {
			values := e.vectors(vectors)
			e.load(b, values)
			for i := range sums {
				weight := e.spread(entries[i])
				for j, sum := range sums[i] {
					e.vaccumulate(values[j], weight, sum)
				}
			}
			for i := 0; i < rows; i += blockRows {
				e.ADDQ(aColumn, entries[i].Base)
			}
			e.ADDQ(bStride, b.Base)
		})

		floor := e.spread(e.address("floor"))
		for i := range sums {
			e.storeAbove(floor, sums[i], c)
			e.ADDQ(cStride, c.Base)
		}
	}
	e.repeat("panel", left, vectors*e.width, func() {
		c, a, bias := inPanel("c"), e.pointer("a"), e.pointer("bias")
		e.repeat("block", e.integer("rows"), rows, func() { block(c, a, bias) })
	})
	e.end()
	return name
}

// dot emits the routine that sums products in runBytes of lanes, whatever the width, so that all sets agree.
func (e *emitter) dot() string {
	name := e.begin("Dot", "x, y []T) (sum T")
	x, y, sums := e.pointer("x"), e.pointer("y"), e.vectors(runBytes/e.width)
	e.fill(e.constant(0), sums)
	e.repeat("run", e.length("x"), runBytes/e.size, func() {
		values := e.vectors(len(sums))
		e.load(x, values)
		for j, sum := range sums {
			e.vaccumulate(y.Offset(j*e.width), values[j], sum)
		}
		e.advance(x, runBytes)
		e.advance(y, runBytes)
	})
	lanes := e.AllocLocal(runBytes)
	e.store(sums, lanes)
	e.VZEROUPPER()
	move, add := byPrecision(e, e.MOVSD, e.MOVSS), byPrecision(e, e.ADDSD, e.ADDSS)
	totals := []reg.Register{e.XMM(), e.XMM(), e.XMM(), e.XMM()}
	for i := range runBytes / e.size {
		if i < len(totals) {
			move(lanes.Offset(i*e.size), totals[i])
		} else {
			add(lanes.Offset(i*e.size), totals[i%len(totals)])
		}
	}
	for _, total := range totals[1:] {
		add(total, totals[0])
	}
	e.Store(totals[0], e.Return("sum"))
	e.RET()
	return name
}

func (e *emitter) axpy() string {
	name := e.begin("Axpy", "a T, x, y []T")
	a, x, y := e.spread(e.address("a")), e.pointer("x"), e.pointer("y")
	e.repeat("run", e.length("x"), runBytes/e.size, func() {
		sums := e.vectors(runBytes / e.width)
		e.load(y, sums)
		for j, sum := range sums {
			e.vaccumulate(x.Offset(j*e.width), a, sum)
			e.vmove(sum, y.Offset(j*e.width))
		}
		e.advance(x, runBytes)
		e.advance(y, runBytes)
	})
	e.end()
	return name
}

// spin emits a loop of independent multiply-adds that touch no memory.
func (e *emitter) spin() string {
	name := e.begin("Spin", "rounds int")
	sums, zero := e.vectors(tileVectors), e.spread(e.constant(0))
	e.fill(e.constant(0), sums)
	e.repeat("round", e.integer("rounds"), 1, func() {
		for _, sum := range sums {
			e.vaccumulate(zero, zero, sum)
		}
	})
	e.end()
	return name
}

// fill sets every lane of the registers to the number at an address.
func (e *emitter) fill(address operand.Mem, registers []reg.Register) {
	e.vbroadcast(address, registers[0])
	for _, r := range registers[1:] {
		e.vmove(registers[0], r)
	}
}

func (e *emitter) load(address operand.Mem, registers []reg.Register) {
	for j, r := range registers {
		e.vmove(address.Offset(j*e.width), r)
	}
}

func (e *emitter) store(registers []reg.Register, address operand.Mem) {
	for j, r := range registers {
		e.vmove(r, address.Offset(j*e.width))
	}
}

func (e *emitter) storeAbove(floor reg.Register, registers []reg.Register, address operand.Mem) {
	for j, r := range registers {
		e.vmax(r, floor, r)
		e.vmove(r, address.Offset(j*e.width))
	}
}
