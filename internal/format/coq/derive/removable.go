package derive

import (
	"math/big"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// This file writes the functions of formula/removable.go in the library's two: s·ln s, and the tails of its functions' series.

// With a deeper root than this, the halvings of a search run out before it has closed in on 0.
const deepestRoot = 5

// removable returns the node of f(t).
func (d *deriver) removable(f formula.Removable, t ID) (n ID) {
	if d.IsConstant(t) {
		fail("no certificate was found for a limit of a constant")
	}
	switch f := f.(type) {
	case *formula.PowerLog:
		n = d.powerLog(f, t)
	case *formula.Difference:
		n = d.dividedDifference(f, t)
	}
	if n != t && !d.IsConstant(n) {
		d.calls[n] = call{formula.Node{Op: formula.Limit, Removable: f}, []ID{t}}
	}
	return n
}

// powerLog writes |t|ᵖ·(log|t|)ᵐ as (m/p·s·ln s)ᵐ, where s is |t|^(p/m).
func (d *deriver) powerLog(f *formula.PowerLog, t ID) ID {
	if f.Power.Cmp(big.NewRat(1, deepestRoot)) < 0 {
		fail("no certificate was found for a logarithm times a power below 1/%d", deepestRoot)
	}
	logs := kernel.Whole(int64(f.Logs))
	exponent, signed := new(big.Rat).Quo(f.Power, logs), !(d.refresh(t).Lo >= 0)
	size := Factor{Node: t, Odd: !signed && kernel.Natural(t, exponent).Odd, Exponent: exponent}
	product := powerOf(d.TimesLnOf(d.Term(size.Polynomial())).Var().Scale(new(big.Rat).Inv(exponent)), f.Logs)
	if signed && kernel.Natural(t, f.Power).Odd {
		product = product.Times(Factor{Node: t, Odd: true, Exponent: kernel.Whole(0)}.Polynomial())
	}
	return d.Term(product)
}

func powerOf(p Polynomial, count int) Polynomial {
	product := kernel.One
	for range count {
		product = product.Times(p)
	}
	return product
}

// limitAt returns the removable function that a node stands for, and its argument.
func (d *deriver) limitAt(n ID) (f formula.Removable, t ID, isLimit bool) {
	c := d.calls[n]
	if c.of.Op != formula.Limit {
		return nil, 0, false
	}
	return c.of.Removable, c.args[0], true
}

// narrowLimit gives a removable function about the checker's range, in each cell of a partition if there is one. The library
// encloses a tail only in a search. Searches are dear, so one must gain much, and none is made in the branch of a proof.
func (d *deriver) narrowLimit(n ID, on *Partition) {
	const margin, leastGain, maxCells = 1e-6, 0.01, 500
	f, t, isLimit := d.limitAt(n)
	if !isLimit || len(d.margins) > len(d.claim.Domain) || !d.Range(t).IsFinite() {
		return
	}
	cells := []kernel.Ranges{d.Range}
	if on != nil {
		cells = nil
		for k := range len(on.Cuts) + 1 {
			cells = append(cells, d.Cell(on, k))
		}
	}
	aims, gains := make([]interval.Interval, len(cells)), false
	for k, ranges := range cells {
		if aims[k] = interval.Entire(); ranges == nil {
			continue
		}
		exact := f.Enclose(ranges(t))
		if !exact.IsFinite() || exact.IsZero() || d.aimedAt[n] == ranges(t) {
			continue
		}
		aims[k] = exact.Widen(margin * exact.Mag())
		if exact.Mig() > 0 {
			aims[k] = exact.Mul(interval.One.Widen(margin))
		}
		loses := aims[k].Mig() > 0 && ranges(n).Mig() < (1-leastGain)*aims[k].Mig()
		gains = gains || loses || !aims[k].Widen(leastGain*aims[k].Width()).Encloses(ranges(n))
	}
	if on == nil {
		d.aimedAt[n] = d.Range(t)
	}
	if gains {
		d.search(d.searchOf(n, []ID{t}, nil), on, aims, maxCells)
	}
}
