package taylor

import (
	"encoding/binary"
	"slices"
	"sync"
)

// MaxOrder is the highest degree of a model.
const MaxOrder = MaxTerms - 2

// Space lists the monomials in some variables up to a degree, lowest degree first: 1, ξ₀, ξ₁, …, ξ₀², ….
// It never changes once built.
type Space struct {
	variables, order int
	factors          [][]int    // each monomial's variables, in order, repeated by their powers
	start            []int      // start[k] is the first monomial of degree k; it has order+2 entries
	products         [][]int32  // products[i][j] is monomial i times monomial j, while that is in the space
	even             []bool     // every power in the monomial is even
	squares          []int      // each variable's square, if the order is 2 or more
	chains           [][][]int  // for each variable, the runs m, m·ξ, m·ξ², … for each m without it
	halves           [][2]int32 // two monomials whose product is this one, from degree 2 on
	multinomials     []float64  // each monomial's coefficient in a power of ξ₀ + ξ₁ + …
}

var spaces sync.Map // [2]int → *Space

// SpaceOf returns the space of the given variables and order, for 1 ≤ order ≤ MaxOrder.
func SpaceOf(variables, order int) *Space {
	key := [2]int{variables, order}
	s, ok := spaces.Load(key)
	if !ok {
		s, _ = spaces.LoadOrStore(key, newSpace(variables, order))
	}
	return s.(*Space)
}

func newSpace(variables, order int) *Space {
	s := &Space{variables: variables, order: order, factors: [][]int{nil}, start: []int{0, 1}}
	for degree := 1; degree <= order; degree++ {
		for _, lower := range s.factors[s.start[degree-1]:s.start[degree]] {
			first := 0
			if len(lower) > 0 {
				first = lower[len(lower)-1]
			}
			for v := first; v < variables; v++ {
				s.factors = append(s.factors, append(slices.Clone(lower), v))
			}
		}
		s.start = append(s.start, len(s.factors))
	}
	key := func(factors []int) string {
		var text []byte
		for _, v := range slices.Sorted(slices.Values(factors)) {
			text = binary.AppendUvarint(text, uint64(v))
		}
		return string(text)
	}
	index := map[string]int32{}
	for i, factors := range s.factors {
		index[key(factors)] = int32(i)
	}
	for _, factors := range s.factors {
		row := make([]int32, s.start[order-len(factors)+1])
		for j := range row {
			row[j] = index[key(slices.Concat(factors, s.factors[j]))]
		}
		even := len(factors)%2 == 0
		for k := 0; even && k < len(factors); k += 2 {
			even = factors[k] == factors[k+1]
		}
		s.products, s.even = append(s.products, row), append(s.even, even)
	}
	s.halves, s.multinomials = make([][2]int32, len(s.factors)), slices.Repeat([]float64{1}, len(s.factors))
	for i := 1 + variables; i < len(s.factors); i++ {
		factors := s.factors[i]
		last := len(factors) - 1
		rest, power := index[key(factors[:last])], len(factors)-slices.Index(factors, factors[last])
		s.halves[i] = [2]int32{rest, int32(1 + factors[last])}
		s.multinomials[i] = s.multinomials[rest] * float64(len(factors)) / float64(power) // a whole number, so exact
	}
	s.chains = make([][][]int, variables)
	for v := range variables {
		if order >= 2 {
			s.squares = append(s.squares, int(s.products[1+v][1+v]))
		}
		for i, factors := range s.factors[:s.start[order]] {
			if slices.Contains(factors, v) {
				continue
			}
			chain := []int{i}
			for last := i; last < s.start[order]; chain = append(chain, last) {
				last = int(s.products[1+v][last])
			}
			s.chains[v] = append(s.chains[v], chain)
		}
	}
	return s
}

// Size returns the number of monomials.
func (s *Space) Size() int { return len(s.factors) }

// Variables returns the number of variables. Coefficients 1 to that number are the slopes along them.
func (s *Space) Variables() int { return s.variables }
