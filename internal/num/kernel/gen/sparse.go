package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sparseCursor points at the next bundle's part of each operand of a sparseFunc.
type sparseCursor struct{ dst, src, bias, weights, sources, shapes operand.Mem }

// sparse emits a sparseFunc for rows of the given number of vectors.
func (e *emitter) sparse(vectors int) string {
	name := e.begin(fmt.Sprintf("Sparse%d", vectors), "dst, src, bias, weights []T, sources, shapes []uint32, floor T")
	c := sparseCursor{e.pointer("dst"), e.pointer("src"), e.pointer("bias"),
		e.pointer("weights"), e.pointer("sources"), e.pointer("shapes")}
	e.repeat("bundle", e.length("shapes"), 2, func() {
		for rows := 1; rows < bundleRows; rows++ {
			taller := fmt.Sprint("over", rows)
			e.CMPL(c.shapes, operand.U8(rows))
			e.JNE(operand.LabelRef(taller))
			e.bundle(c, rows, vectors)
			e.JMP(operand.LabelRef("next"))
			e.Label(taller)
		}
		e.bundle(c, bundleRows, vectors)
		e.Label("next")
		e.advance(c.shapes, 8)
	})
	e.end()
	return name
}

// bundle emits the sums of rows that read the same sources. It takes the tile in as few parts as the registers allow.
func (e *emitter) bundle(c sparseCursor, rows, vectors int) {
	part, rowBytes := min(vectors, tileVectors/rows), vectors*e.width
	weights, sources := operand.Mem{Base: e.GP64()}, operand.Mem{Base: e.GP64()}
	for first := 0; first < vectors; first += part {
		sums, count := make([][]reg.Register, rows), e.GP64()
		for i := range sums {
			sums[i] = e.vectors(part)
			e.fill(c.bias.Offset(i*e.size), sums[i])
		}
		e.MOVQ(c.weights.Base, weights.Base)
		e.MOVQ(c.sources.Base, sources.Base)
		e.MOVL(c.shapes.Offset(4), count.As32())
		e.repeat(fmt.Sprintf("term%d_%d", rows, first), count, 1, func() {
			source := e.GP64()
			e.MOVL(sources, source.As32())
			e.IMUL3Q(operand.U32(rowBytes), source, source)
			e.ADDQ(c.src.Base, source)
			e.addTerm(sums, weights, operand.Mem{Base: source, Disp: first * e.width})
			e.advance(sources, 4)
			e.advance(weights, rows*e.size)
		})
		floor := e.spread(e.address("floor"))
		for i := range sums {
			e.storeAbove(floor, sums[i], c.dst.Offset(i*rowBytes+first*e.width))
		}
	}
	e.MOVQ(weights.Base, c.weights.Base)
	e.MOVQ(sources.Base, c.sources.Base)
	e.advance(c.dst, rows*rowBytes)
	e.advance(c.bias, rows*e.size)
}

// addTerm adds weights[i] times vector j of values to sums[i][j], and loads each of them once.
func (e *emitter) addTerm(sums [][]reg.Register, weights, values operand.Mem) {
	var factors []reg.Register
	for i := range sums {
		factors = append(factors, e.spread(weights.Offset(i*e.size)))
	}
	for j := range sums[0] {
		var value operand.Op = values.Offset(j * e.width)
		if len(sums) > 1 {
			r := e.vector()
			e.vmove(value, r)
			value = r
		}
		for i, factor := range factors {
			e.vaccumulate(value, factor, sums[i][j])
		}
	}
}
