package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type instructionSet struct {
	name  string
	width int // bytes in a vector
}

// emitter writes routines for one instruction set and one precision.
type emitter struct {
	*build.Context
	instructionSet
	size      int                          // bytes in a number
	constants map[uint64]operand.Mem       // by bits, which tell 0 from −0
	held      map[operand.Mem]reg.Register // the constants that this routine keeps in registers

	// Operands are in Go's order, with the destination last. If either source of vmax or vmin is NaN,
	// the result is the first, so the data goes there and the limit second.
	vmove, vbroadcast, vadd, vsub, vmul, vdiv, vsqrt, vmax, vmin, vshift instruction
	vand, vandNot, vxor                                                  instruction // vandNot inverts its second operand
	vaccumulate                                                          instruction // (a, b, c): c += a·b
	vhorner                                                              instruction // (a, b, c): c = c·b + a
}

type instruction func(...operand.Op)

func newEmitter(c *build.Context, set instructionSet, size int) *emitter {
	e := &emitter{Context: c, instructionSet: set, size: size, constants: map[uint64]operand.Mem{}}
	pick := func(double, single instruction) instruction { return byPrecision(e, double, single) }
	e.vmove, e.vbroadcast = pick(c.VMOVUPD, c.VMOVUPS), pick(c.VBROADCASTSD, c.VBROADCASTSS)
	e.vadd, e.vsub = pick(c.VADDPD, c.VADDPS), pick(c.VSUBPD, c.VSUBPS)
	e.vmul, e.vdiv = pick(c.VMULPD, c.VMULPS), pick(c.VDIVPD, c.VDIVPS)
	e.vmax, e.vmin = pick(c.VMAXPD, c.VMAXPS), pick(c.VMINPD, c.VMINPS)
	e.vsqrt, e.vshift = pick(c.VSQRTPD, c.VSQRTPS), pick(c.VPSLLQ, c.VPSLLD)
	e.vaccumulate, e.vhorner = pick(c.VFMADD231PD, c.VFMADD231PS), pick(c.VFMADD213PD, c.VFMADD213PS)
	e.vand, e.vandNot, e.vxor = c.VPANDD, c.VPANDND, c.VPXORD
	if set.width == 32 {
		e.vand, e.vandNot, e.vxor = ternary(c.VPAND), ternary(c.VPANDN), ternary(c.VPXOR)
	}
	return e
}

func ternary(op func(a, b, c operand.Op)) instruction {
	return func(o ...operand.Op) { op(o[0], o[1], o[2]) }
}

func byPrecision[T any](e *emitter, double, single T) T {
	if e.size == 8 {
		return double
	}
	return single
}

func (e *emitter) float() string { return byPrecision(e, "float64", "float32") }

// begin opens a routine, in whose parameters T stands for the precision, and returns its full name.
func (e *emitter) begin(name, parameters string) string {
	name = fmt.Sprintf("%s%sF%d", e.name, name, 8*e.size)
	e.Function(name)
	e.held = map[operand.Mem]reg.Register{}
	e.Attributes(attr.NOSPLIT)
	e.SignatureExpr("func(" + strings.ReplaceAll(parameters, "T", e.float()) + ")")
	return name
}

func (e *emitter) end() {
	e.VZEROUPPER()
	e.RET()
}

func (e *emitter) vector() reg.Register {
	if e.width == 64 {
		return e.ZMM()
	}
	return e.YMM()
}

func (e *emitter) vectors(n int) []reg.Register {
	registers := make([]reg.Register, n)
	for i := range registers {
		registers[i] = e.vector()
	}
	return registers
}

func (e *emitter) integer(parameter string) reg.Register { return e.Load(e.Param(parameter), e.GP64()) }

func (e *emitter) length(slice string) reg.Register { return e.Load(e.Param(slice).Len(), e.GP64()) }

func (e *emitter) pointer(slice string) operand.Mem {
	return operand.Mem{Base: e.Load(e.Param(slice).Base(), e.GP64())}
}

// stride loads a count of numbers as a count of bytes.
func (e *emitter) stride(parameter string) reg.Register {
	r := e.integer(parameter)
	e.SHLQ(byPrecision[operand.U8](e, 3, 2), r)
	return r
}

func (e *emitter) copyOf(r reg.Register) reg.Register {
	c := e.GP64()
	e.MOVQ(r, c)
	return c
}

func (e *emitter) advance(p operand.Mem, bytes int) { e.ADDQ(operand.U32(bytes), p.Base) }

// spread returns a register with the number at an address in every lane.
func (e *emitter) spread(address operand.Mem) reg.Register {
	v := e.vector()
	e.vbroadcast(address, v)
	return v
}

func (e *emitter) address(parameter string) operand.Mem {
	basic, err := e.Param(parameter).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// constant returns the address of x, rounded to the precision.
func (e *emitter) constant(x float64) operand.Mem {
	key := math.Float64bits(x)
	if _, ok := e.constants[key]; !ok {
		bits := byPrecision[operand.Constant](e, operand.U64(math.Float64bits(x)), operand.U32(math.Float32bits(float32(x))))
		e.constants[key] = e.ConstData(fmt.Sprintf("f%d_%d", 8*e.size, len(e.constants)), bits)
	}
	return e.constants[key]
}

// holdConstants loads every constant that body uses, for the rest of the routine. It learns them from a rehearsal.
func (e *emitter) holdConstants(body func(*emitter)) {
	rehearsal := newEmitter(build.NewContext(), e.instructionSet, e.size)
	rehearsal.begin("Rehearsal", "")
	body(rehearsal)
	for _, bits := range slices.Sorted(maps.Keys(rehearsal.constants)) {
		address := e.constant(math.Float64frombits(bits))
		e.held[address] = e.spread(address)
	}
}

// repeat runs body count/step times, which may be none, and uses up count. The step must divide it.
func (e *emitter) repeat(label string, count reg.Register, step int, body func()) {
	e.TESTQ(count, count)
	e.JZ(operand.LabelRef(label + "_done"))
	e.Label(label)
	body()
	e.SUBQ(operand.U32(step), count)
	e.JG(operand.LabelRef(label))
	e.Label(label + "_done")
}
