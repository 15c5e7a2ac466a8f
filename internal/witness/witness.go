// Package witness describes, as plain data, how a built network computes its formula.
//
// A witness speaks of terms by number. With d inputs, terms 0 to d−1 are the inputs, terms d to 2d−1 are
// the inputs as the network receives them, and Terms[k] is term 2d+k. docs/proof.md gives the rules.
package witness

// Witness is what a builder hands the checker, which trusts none of it.
type Witness struct {
	Terms   []Term  `json:"terms"`
	Groups  []Group `json:"groups"`
	Steps   []Step  `json:"steps"`
	Outputs []Form  `json:"outputs"` // each output row, in the ports of the last hidden layer
}

// Form is Offset + Σ Weights[k]·Terms[k].
type Form struct {
	Terms   []int     `json:"t,omitempty"`
	Weights []float64 `json:"w,omitempty"`
	Offset  float64   `json:"c,omitempty"`
}

// Term is an operation of the formula language on earlier terms; a "sum" of them; a "wire", which a
// group defines; or a "curve", the function of its argument that one wire of a group computes.
type Term struct {
	Op      string    `json:"op"`
	Args    []int     `json:"args,omitempty"`
	Value   string    `json:"value,omitempty"` // a number or an exponent, as p/q, or an activation's name
	Weights []float64 `json:"w,omitempty"`
	Offset  float64   `json:"c,omitempty"`
	Group   int       `json:"group,omitempty"`
	Wire    int       `json:"wire,omitempty"`
}

// Group is a run of neurons of one layer that all read one value s: neuron k is σ(Slopes[k]·s + Biases[k]).
type Group struct {
	Layer  int       `json:"layer"`
	First  int       `json:"first"`
	Reads  Form      `json:"reads"` // s, in the ports of the layer before; each port is named by its wire
	Slopes []float64 `json:"slopes"`
	Biases []float64 `json:"biases"`
	Wires  []Wire    `json:"wires"`
}

// Wire is a value that a group computes: its port, Offset + Σ Weights[k]·(neuron k), plus Linear·s.
type Wire struct {
	Term    int       `json:"term"`
	Curve   int       `json:"curve,omitempty"` // the curve term that it follows; 0 for a carrier, which follows s itself
	Weights []float64 `json:"w"`
	Linear  float64   `json:"linear,omitempty"`
	Offset  float64   `json:"c,omitempty"`
}

// Kind says how a step is checked.
type Kind string

// The kinds of step. A checker rejects one that it does not know.
const (
	// Neurons matches Groups[Group] against the saved weights.
	Neurons Kind = "neurons"
	// Search bounds Term − Form by branch and bound over the terms Over, aiming at Lo and Hi.
	Search Kind = "search"
	// Algebra bounds Term − Form by expanding it as a polynomial in the terms Over.
	Algebra Kind = "algebra"
	// Identity shows that Term is Over[0], by a rule for atan2, pow or logarithms. For pow, Over[1] may be a floor put under the base.
	Identity Kind = "identity"
	// Product bounds Over[0]·Over[1] − Over[2]·Over[3] by the product rule.
	Product Kind = "product"
	// Range bounds Term by branch and bound over the terms Over, aiming at Lo and Hi.
	Range Kind = "range"
)

// Step is one inference.
type Step struct {
	Kind   Kind        `json:"kind"`
	Group  int         `json:"group,omitempty"`
	Term   int         `json:"term,omitempty"`
	Form   Form        `json:"form,omitzero"`
	Over   []int       `json:"over,omitempty"`
	Splits [][]int     `json:"splits,omitempty"` // for Algebra: exponentials, each followed by those that it is the product of
	Lo     float64     `json:"lo,omitempty"`
	Hi     float64     `json:"hi,omitempty"`
	Span   []float64   `json:"span,omitempty"`  // two ends that the range of Over[0] is widened to
	Cuts   []float64   `json:"cuts,omitempty"`  // where to cut that range first
	Grid   [][]float64 `json:"grid,omitempty"`  // the same for each further term of Over
	Cells  int         `json:"cells,omitempty"` // the work to spend
}
