package main

import (
	"regexp"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const rowQuantum = 16

var rowTermLayout = regexp.MustCompile(`struct\{.*\}`)

// addRows emits the twin of plainAddRows. avo cannot see the type RowTerm, so it is told the same layout.
func (e *emitter) addRows() string {
	name := e.begin("AddRows", "dst, src []T, terms []struct{to, from uint32; factor T}, width, dstStride, srcStride int")
	terms := e.pointer("terms")
	row := func(matrix operand.Mem, stride reg.Register, field int) operand.Mem {
		r := e.GP64()
		e.MOVL(terms.Offset(field), r.As32())
		e.IMULQ(stride, r)
		e.ADDQ(matrix.Base, r)
		return operand.Mem{Base: r}
	}
	dst, src, dstStride, srcStride := e.pointer("dst"), e.pointer("src"), e.stride("dstStride"), e.stride("srcStride")
	e.repeat("term", e.length("terms"), 1, func() {
		y, x, factor := row(dst, dstStride, 0), row(src, srcStride, 4), e.spread(terms.Offset(8))
		e.repeat("run", e.integer("width"), rowQuantum, func() {
			sums := e.vectors(rowQuantum * e.size / e.width)
			e.load(y, sums)
			for j, sum := range sums {
				e.vaccumulate(x.Offset(j*e.width), factor, sum)
			}
			e.store(sums, y)
			e.advance(x, rowQuantum*e.size)
			e.advance(y, rowQuantum*e.size)
		})
		e.advance(terms, 12)
	})
	e.end()
	return name
}
