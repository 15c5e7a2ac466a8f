package formulate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/num/interval"
)

const (
	// A term of more inputs has too many facets for a few to help.
	maxCutInputs = 6
	// Only so many outputs get cuts, and only in a formula of so many nodes. That keeps their proofs to about a second.
	maxCutOutputs, maxCutNodes = 4, 200
	// facetsPerSide is how many points of the box ask for the facet below them, and for that above.
	facetsPerSide = 12
	// hullSamples is about how many points of a lattice stand for the box.
	hullSamples = 2500
	// cutRoom is the share of an output's range by which a cut's proof may fall short of the samples.
	cutRoom = 1.0 / 1024
)

// Cuts proposes facets of the convex hull of each output's graph, as far as samples show it.
func Cuts(p *formula.Problem) []mip.Cut {
	if len(p.Outputs) > maxCutOutputs || len(p.Graph.Nodes) > maxCutNodes {
		return nil
	}
	_, box := enclose.Box(p)
	var cuts []mip.Cut
	for o, id := range p.Outputs {
		inputs := p.Graph.Inputs(id)
		isNarrow := func(input formula.ID) bool { return !(box[input].Lo < box[input].Hi) }
		if len(inputs) < 2 || len(inputs) > maxCutInputs || slices.ContainsFunc(inputs, isNarrow) {
			continue
		}
		if l := latticeOf(p.Graph.Evaluator([]formula.ID{id}, inputs), inputs, box); l.span.Lo < l.span.Hi {
			cuts = slices.Concat(cuts, l.cuts(o, 1), l.cuts(o, -1))
		}
	}
	return cuts
}

// lattice holds the finite values of a term at evenly spaced places of the unit cube, which stands for the box.
type lattice struct {
	inputs []formula.ID
	box    []interval.Interval
	places [][]float64
	values []float64
	span   interval.Interval
}

func latticeOf(term *formula.Evaluator, inputs []formula.ID, box []interval.Interval) lattice {
	l := lattice{inputs: inputs, box: box, span: interval.EmptyHull}
	perSide := int(math.Pow(hullSamples, 1/float64(len(inputs))))
	for number := range int(math.Pow(float64(perSide), float64(len(inputs)))) {
		var place, point []float64
		for _, input := range inputs {
			share := float64(number%perSide) / float64(perSide-1)
			place, point = append(place, share), append(point, box[input].Lo+float64(share*box[input].Width()))
			number /= perSide
		}
		if value := interval.Point(term.First(point...)); value.IsFinite() {
			l.places, l.values, l.span = append(l.places, place), append(l.values, value.Lo), l.span.Hull(value)
		}
	}
	return l
}

// cuts returns the distinct facets of the lower hull of sign·term that lie under some seeded points.
func (l lattice) cuts(output int, sign float64) []mip.Cut {
	const negligible = 1e-5 // as a share of the term's range
	alike := func(a, b float64) bool { return math.Abs(a-b) < cutRoom }
	heights := make([]float64, len(l.values))
	for j, value := range l.values {
		heights[j] = sign * (value - l.span.Lo) / l.span.Width()
	}
	var cuts []mip.Cut
	var seen [][]float64
	random := rand.New(rand.NewPCG(1, 1))
	for range facetsPerSide {
		point := make([]float64, len(l.inputs))
		for k := range point {
			point[k] = random.Float64()
		}
		base, rises, found := facetUnder(point, l.places, heights)
		if !found || slices.ContainsFunc(seen, func(other []float64) bool { return slices.EqualFunc(rises, other, alike) }) {
			continue
		}
		seen = append(seen, rises)
		cut := mip.Cut{Output: output, Sign: sign, Limit: float64(sign*l.span.Lo) + float64((base-cutRoom)*l.span.Width())}
		for k, input := range l.inputs {
			if math.Abs(rises[k]) > negligible {
				weight := -rises[k] * l.span.Width() / l.box[input].Width()
				cut.Slopes = append(cut.Slopes, mip.Term{Column: int(input), Weight: weight})
				cut.Limit += float64(weight * l.box[input].Lo)
			}
		}
		if len(cut.Slopes) > 0 { // the output's bounds say the rest
			cuts = append(cuts, cut)
		}
	}
	return cuts
}

// facetUnder returns the plane base + rises·u that is highest at a point of the unit cube, among those under some heights of size 1.
//
// That is the dual of finding the mean of the places that equals the point and has the least height, which the simplex method does.
// It starts from a large simplex around the cube, whose corners are 0 and n times each unit vector, and are too high to stay.
// A column holds a place's weights on the present simplex, and then how far its height is above that simplex's plane.
func facetUnder(point []float64, places [][]float64, heights []float64) (base float64, rises []float64, found bool) {
	const tooHigh, noise, maxPivots = 1e3, 1e-9, 200
	n := len(point)
	columnOf := func(place []float64, height float64) []float64 {
		column := make([]float64, n+2)
		column[n], column[n+1] = 1, height-tooHigh
		for k, u := range place {
			column[k] = u / float64(n)
			column[n] -= column[k]
		}
		return column
	}
	target, corners := columnOf(point, 0), make([][]float64, n+1)
	for k := range corners {
		corners[k] = make([]float64, n+2)
		corners[k][k] = 1
	}
	columns := slices.Clone(corners)
	for j, place := range places {
		columns = append(columns, columnOf(place, heights[j]))
	}
	all := append(slices.Clone(columns), target)
	for range maxPivots {
		lowest := slices.Clone(slices.MinFunc(columns, func(a, b []float64) int { return cmp.Compare(a[n+1], b[n+1]) }))
		if lowest[n+1] > -noise {
			for _, corner := range corners[:n] {
				rises = append(rises, (corners[n][n+1]-corner[n+1])/float64(n))
			}
			stays := func(corner []float64) bool { return !(corner[n+1] > noise) } // the point is outside the places' hull
			return tooHigh - corners[n][n+1], rises, !slices.ContainsFunc(corners, stays)
		}
		leaving := -1
		for k, weight := range lowest[:n+1] {
			if weight > noise && (leaving < 0 || target[k]/weight < target[leaving]/lowest[leaving]) {
				leaving = k
			}
		}
		if leaving < 0 {
			break
		}
		for _, column := range all {
			share := column[leaving] / lowest[leaving]
			for k, entry := range lowest {
				column[k] -= float64(share * entry)
			}
			column[leaving] = share
		}
	}
	return 0, nil, false
}
