package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// value is a quantity in a curve's formula. It takes several registers, one for each of the vectors that are
// in flight together so that the processor need not wait on a long chain. Operations leave their operands whole.
type value struct {
	e         *emitter
	registers []reg.Register
}

// value loads some vectors from an address.
func (e *emitter) value(address operand.Mem, vectors int) value {
	x := value{e, e.vectors(vectors)}
	e.load(address, x.registers)
	return x
}

// uniform returns the value that has the number at an address in every lane. It takes one register.
func (x value) uniform(address operand.Mem) value {
	r, held := x.e.held[address]
	if !held {
		r = x.e.spread(address)
	}
	return value{x.e, slices.Repeat([]reg.Register{r}, len(x.registers))}
}

func (x value) number(c float64) value { return x.uniform(x.e.constant(c)) }

func (x value) parameter() value { return x.uniform(x.e.address("a")) }

// each returns a new value, whose register i is set by emit.
func (x value) each(emit func(i int, result reg.Register)) value {
	y := value{x.e, x.e.vectors(len(x.registers))}
	for i, r := range y.registers {
		emit(i, r)
	}
	return y
}

func (x value) binary(op instruction, y value) value {
	return x.each(func(i int, r reg.Register) { op(y.registers[i], x.registers[i], r) })
}

func (x value) add(y value) value { return x.binary(x.e.vadd, y) }
func (x value) sub(y value) value { return x.binary(x.e.vsub, y) }
func (x value) mul(y value) value { return x.binary(x.e.vmul, y) }
func (x value) div(y value) value { return x.binary(x.e.vdiv, y) }

// These four give NaN where x is NaN.
func (x value) max(y value) value       { return y.binary(x.e.vmax, x) }
func (x value) min(y value) value       { return y.binary(x.e.vmin, x) }
func (x value) atLeast(c float64) value { return x.max(x.number(c)) }
func (x value) atMost(c float64) value  { return x.min(x.number(c)) }

func (x value) within(c float64) value { return x.atLeast(-c).atMost(c) }
func (x value) plus(c float64) value   { return x.add(x.number(c)) }
func (x value) times(c float64) value  { return x.mul(x.number(c)) }
func (x value) neg() value             { return x.number(0).sub(x) }

func (x value) signBit() value          { return x.number(math.Copysign(0, -1)) }
func (x value) abs() value              { return x.signBit().binary(x.e.vandNot, x) }
func (x value) timesSign(y value) value { return x.binary(x.e.vxor, y.binary(x.e.vand, y.signBit())) }

func (x value) sqrt() value {
	return x.each(func(i int, r reg.Register) { x.e.vsqrt(x.registers[i], r) })
}

func (x value) shiftBits(n int) value {
	return x.each(func(i int, r reg.Register) { x.e.vshift(operand.U8(n), x.registers[i], r) })
}

// addProduct returns x + a·b, rounded once.
func (x value) addProduct(a, b value) value {
	return x.each(func(i int, r reg.Register) {
		x.e.vmove(x.registers[i], r)
		x.e.vaccumulate(a.registers[i], b.registers[i], r)
	})
}

// polynomial returns c[0] + c[1]·x + …, of degree 1 or more.
func (x value) polynomial(c ...float64) value {
	last := len(c) - 1
	var y value
	if c[last] == 1 {
		last--
		y = x.plus(c[last])
	} else {
		first := x.number(c[last])
		y = x.each(func(i int, r reg.Register) { x.e.vmove(first.registers[i], r) })
	}
	for k := last - 1; k >= 0; k-- {
		term := x.number(c[k])
		for i, r := range y.registers {
			x.e.vhorner(term.registers[i], x.registers[i], r)
		}
	}
	return y
}
