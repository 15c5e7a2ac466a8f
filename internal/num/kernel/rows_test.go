package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Small whole numbers make every sum exact, so that all sets must agree with the definition to the bit.
func TestAddRowsAndScale(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	small := func() float32 { return float32(random.IntN(5) - 2) }
	for set := range EachSet() {
		for _, width := range []int{0, 3, 16, 40, 48} {
			m := Matrix[float32]{Rows: 5, Cols: width, Stride: width + 2, Data: make([]float32, 5*(width+2))}
			for i := range m.Data {
				m.Data[i] = small()
			}
			want := slices.Clone(m.Data)
			var terms []RowTerm
			for range 10 {
				term := RowTerm{random.Uint32N(5), random.Uint32N(5), small()}
				terms = append(terms, term)
				for j := range width {
					want[int(term.To)*m.Stride+j] += term.Factor * want[int(term.From)*m.Stride+j]
				}
			}
			if AddRows(m, m, terms); !slices.Equal(m.Data, want) {
				t.Errorf("%s, width %d: AddRows gave %v, want %v", set, width, m.Data, want)
			}
			for j := range width {
				want[m.Stride+j] *= want[j]
			}
			if Scale(m.Row(0), m.Row(1)); !slices.Equal(m.Data, want) {
				t.Errorf("%s, width %d: Scale gave %v, want %v", set, width, m.Data, want)
			}
		}
	}
}
