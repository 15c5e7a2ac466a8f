// Package witness describes, as plain data, how a built network computes its formula.
//
// A witness speaks of terms by number. With d inputs, terms 0 to d−1 are the inputs, terms d to 2d−1 are
// the inputs as the network receives them, and Terms[k] is term 2d+k. docs/witness.md gives the saved form
// field by field.
package witness

// Witness is what a builder hands the checker, which trusts none of it.
type Witness struct {
	Terms   []Term  `json:"terms"`
	Groups  []Group `json:"groups"`
	Steps   []Step  `json:"steps"`
	Outputs []Form  `json:"outputs"` // each output row, in the ports of the last hidden layer

	Partitions []Partition `json:"partitions,omitempty"`
	// Comparisons is empty, or has one for each output.
	Comparisons []Comparison `json:"comparisons,omitempty"`
}

// Comparison has an output's error bounded on each cell of a partition, as a relative tolerance needs.
type Comparison struct {
	By int `json:"by"` // a place in Partitions
	// Excess says that the output is meant to be 1 + Excess times its formula, which keeps it to one side.
	Excess float64 `json:"excess,omitempty"`
}

// Partition cuts the values of a term into cells. A step that names it bounds an error on each cell apart.
type Partition struct {
	Term int       `json:"term"`
	Cuts []float64 `json:"cuts,omitempty"`
}

// MaxCuts is the most cuts of a Partition.
const MaxCuts = 4096

// Form is Offset + Σ Weights[k]·Terms[k].
type Form struct {
	Terms   []int     `json:"t,omitempty"`
	Weights []float64 `json:"w,omitempty"`
	Offset  float64   `json:"c,omitempty"`
}

// Term is an operation of the formula language on earlier terms; a "sum" of them; a "wire", which a
// group defines; a "ratio" of two terms, which a step bounds; or a "curve", the function of its argument that one wire of a group computes.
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

	Perspective *Perspective `json:"perspective,omitempty"`
}

// Perspective gives a group a second value w, which scales its biases: neuron k is σ(Break + Slopes[k]·s + Biases[k]·w).
// Each wire's Offset is then a multiple of w, and no part of its port. The wire follows Scale times its curve at Ratio.
type Perspective struct {
	Reads Form    `json:"reads"` // w, as the group's own Reads gives s
	Scale int     `json:"scale"` // the term that w is meant to be
	Ratio int     `json:"ratio"` // the term that s/w is meant to be
	Break float64 `json:"break,omitempty"`
}

// Wire is a value that a group computes: its port, Offset + Σ Weights[k]·(neuron k), plus Linear·s.
type Wire struct {
	Term    int       `json:"term"`
	Curve   int       `json:"curve,omitempty"` // the curve term that it follows; 0 for a carrier, which follows s itself
	Weights []float64 `json:"w"`
	Linear  float64   `json:"linear,omitempty"`
	Offset  float64   `json:"c,omitempty"`
}

// Kind names a kind of step. Each has its type in step.go.
type Kind string

// The kinds of step.
const (
	Neurons     Kind = "neurons"
	Search      Kind = "search"
	Algebra     Kind = "algebra"
	Identity    Kind = "identity"
	Cases       Kind = "cases"
	Product     Kind = "product"
	Range       Kind = "range"
	Ratio       Kind = "ratio"
	Homogeneous Kind = "homogeneous"
)

// Step is an inference as it is saved: one record for all kinds. The checker reads it through Typed.
//
// A Witness keeps these records, so that a file is written back as it was read. That includes a step that is malformed
// or of a later version, and a field that its kind does not use, as the Form that builders write for an Identity.
type Step struct {
	Kind   Kind        `json:"kind"`
	Group  int         `json:"group,omitempty"`
	Term   int         `json:"term,omitempty"`
	Form   Form        `json:"form,omitzero"`
	Over   []int       `json:"over,omitempty"`
	Splits [][]int     `json:"splits,omitempty"`
	Lo     float64     `json:"lo,omitempty"`
	Hi     float64     `json:"hi,omitempty"`
	Span   []float64   `json:"span,omitempty"`
	Cuts   []float64   `json:"cuts,omitempty"`
	Grid   [][]float64 `json:"grid,omitempty"`
	Cells  int         `json:"cells,omitempty"`
	By     []int       `json:"by,omitempty"`   // places in Partitions
	Room   []float64   `json:"room,omitempty"` // for each cell of a search's partition, the factor on its aim
}
