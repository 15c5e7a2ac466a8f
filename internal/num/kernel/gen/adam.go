package main

import "github.com/mmcloughlin/avo/operand"

// adam emits the twin of plainAdam, with the same operations in the same order.
func (e *emitter) adam() string {
	name := e.begin("Adam", "w, g, m, v, mask []T, gain1, gain2, shrink, rate, epsilon, limit, nudge T")
	w, g, m, v, mask := e.pointer("w"), e.pointer("g"), e.pointer("m"), e.pointer("v"), e.pointer("mask")
	const inFlight = 2
	e.repeat("run", e.length("w"), inFlight*e.width/e.size, func() {
		slope := e.value(g, inFlight)
		scalar := func(name string) value { return slope.uniform(e.address(name)) }
		slope = slope.add(scalar("nudge"))
		mean, square := e.value(m, inFlight), e.value(v, inFlight)
		mean = mean.add(slope.sub(mean).mul(scalar("gain1")))
		square = square.add(slope.mul(slope).sub(square).mul(scalar("gain2")))
		e.store(mean.registers, m)
		e.store(square.registers, v)
		change := mean.mul(scalar("rate")).div(square.sqrt().add(scalar("epsilon")))
		next, limit := e.value(w, inFlight).mul(scalar("shrink")).sub(change), scalar("limit")
		e.store(next.max(limit.neg()).min(limit).mul(e.value(mask, inFlight)).registers, w)
		for _, p := range []operand.Mem{w, g, m, v, mask} {
			e.advance(p, inFlight*e.width)
		}
	})
	e.end()
	return name
}
