// Package construct builds the textbook networks: the saw-tooth, the square and what is made from them.
//
// They are the networks of the proofs, not the smallest ones, and no error is proved here except that of [OneNeuron].
// To prove a [Gadget]'s, put its three fields in an epsnet.Model and call epsnet.Verify. docs/theory.md gives the sources.
package construct

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/network"
)

// Gadget is a network with the formula that it stands for on a box.
type Gadget struct {
	Network *network.Network
	Formula string
	Box     string
}

// Options says what a gadget is made of. The zero value is ReLU in float64.
type Options struct {
	Activation activation.Activation
	Precision  network.Precision
}

// MaxOrder is the highest order, or depth, that a gadget may be given. The lowest is 1.
const MaxOrder = 100

// maxInputs is also the highest degree of a monomial.
const maxInputs = 64

// Sawtooth returns the hat function composed with itself order times, which has 2^order pieces on [0,1].
// With ReLU it has that many hidden layers, width 3 and 11·order − 3 non-zeros. The activation must be piecewise linear.
func Sawtooth(order int, o Options) (*Gadget, error) {
	k := newKit(order, o)
	if k.err == nil && !k.linear {
		return nil, fmt.Errorf("the saw-tooth needs a piecewise-linear activation, and %v is not one: use relu, leaky-relu or pwl",
			o.Activation)
	}
	var formula strings.Builder
	term := "x"
	for n := 1; n < min(order, MaxOrder); n++ {
		fmt.Fprintf(&formula, "t%d = 1-abs(2*%s-1); ", n, term)
		term = fmt.Sprint("t", n)
	}
	return k.gadget(k.sawtooth(k.order), formula.String()+"1-abs(2*"+term+"-1)", "x=0:1")
}

// Square returns x².
//
// With a piecewise-linear activation it is x − Σ 4⁻ⁿ·Tₙ(x) over the saw-teeth up to the order, side by side, and errs
// by exactly 4^(−order−1) on [0,1]. With any other it is a second difference of step 2^(−order), on [−1,1].
func Square(order int, o Options) (*Gadget, error) {
	k := newKit(order, o)
	if !k.linear {
		return k.gadget(k.square, "x^2", "x=-1:1")
	}
	teeth, weights := []*network.Network{k.reluIdentity(k.order)}, []float64{1}
	for n := 1; n <= k.order; n++ {
		teeth = append(teeth, k.chain(k.sawtooth(n), k.rectifiers(1, k.order-n)))
		weights = append(weights, -power2(-2*n))
	}
	return k.gadget(k.chain(k.shared(teeth...), k.rectifiers(len(teeth), 1), k.affine(append(weights, 0))), "x^2", "x=0:1")
}

// Product returns x·y on [−1,1]², as ((x+y)/2)² − ((x−y)/2)², with squares of the given order.
func Product(order int, o Options) (*Gadget, error) {
	k := newKit(order, o)
	return k.gadget(k.product(), "x*y", "x=-1:1,y=-1:1")
}

// Identity returns x on [−1,1] through so many hidden layers; see [network.Identity].
func Identity(depth int, o Options) (*Gadget, error) {
	k := newKit(depth, o)
	if k.err != nil {
		return nil, k.err
	}
	n, err := network.Identity(1, depth, k.target, 1, o.Precision)
	if err != nil {
		return nil, err
	}
	return &Gadget{n, "x", "x=-1:1"}, nil
}

// Monomial returns the product of the inputs, each to its power, on the unit cube. It is a tree of products of the given order.
// The inputs, and the sum of the powers, may each be at most 64.
func Monomial(powers []int, order int, o Options) (*Gadget, error) {
	names, box, err := unitCube(len(powers))
	if err != nil {
		return nil, err
	}
	var factors []row
	var terms []string
	for j, power := range powers {
		if power < 0 || power > maxInputs-len(factors) {
			return nil, fmt.Errorf("the powers are %v: none may be negative, and their sum may be at most %d", powers, maxInputs)
		}
		factors = append(factors, slices.Repeat([]row{unitRow(len(powers), j)}, power)...)
		terms = append(terms, fmt.Sprint(names[j], "^", power))
	}
	if len(factors) == 0 {
		factors = append(factors, unitRow(len(powers), len(powers)))
	}
	k := newKit(order, o)
	return k.gadget(k.chain(k.affine(factors...), k.tree(len(factors))), strings.Join(terms, "*"), box)
}

// Abs returns |x| on [−1,1]. With a piecewise-linear activation it is exact, whatever the order.
// With any other it takes order steps of the Newton–Schulz iteration, and errs by about 0.27·(2/3)^order.
func Abs(order int, o Options) (*Gadget, error) {
	k := newKit(order, o).finest()
	return k.gadget(k.abs(), "abs(x)", "x=-1:1")
}

// ReLU returns max(x, 0) on [−1,1]: exactly with a piecewise-linear activation, and otherwise as (x + Abs)/2.
func ReLU(order int, o Options) (*Gadget, error) {
	k := newKit(order, o).finest()
	return k.gadget(k.relu(), "max(x, 0)", "x=-1:1")
}

// Sqrt returns √x on [0,2], by order steps of a coupled Newton–Schulz iteration. Its error falls
// by about 2/3 a step, down to the square root of the error of one product.
func Sqrt(order int, o Options) (*Gadget, error) {
	k := newKit(order, o).finest()
	return k.gadget(k.sqrt(), "sqrt(x)", "x=0:2")
}

// LocalBasis returns Π max(0, 1 − |grid·xⱼ − node[j]|) on the unit cube. Over all nodes from 0 to grid, these sum to 1.
// The order is that of its products with a piecewise-linear activation, and otherwise that of its Abs and ReLU.
func LocalBasis(grid int, node []int, order int, o Options) (*Gadget, error) {
	names, box, err := unitCube(len(node))
	if err != nil {
		return nil, err
	}
	if grid < 1 || slices.Min(node) < 0 || slices.Max(node) > grid {
		return nil, fmt.Errorf("the node %v is not on a grid of %d cells: "+
			"the grid needs at least 1, and each coordinate runs from 0 to that number", node, grid)
	}
	k := newKit(order, o)
	m := float64(grid)
	if !k.linear {
		k.finest()
	}
	var hats []*network.Network
	var terms []string
	for j, i := range node {
		hats = append(hats, k.chain(k.affine(row{1, -float64(i) / m}), k.abs(), k.affine(row{-1, 1 / m}), k.relu(), k.affine(row{m, 0})))
		terms = append(terms, fmt.Sprintf("max(0, 1-abs(%d*%s-%d))", grid, names[j], i))
	}
	return k.gadget(k.chain(k.parallel(hats...), k.tree(len(node))), strings.Join(terms, "*"), box)
}

func unitCube(inputs int) (names []string, box string, err error) {
	if inputs < 1 || inputs > maxInputs {
		return nil, "", fmt.Errorf("the gadget would have %d inputs: give 1 to %d", inputs, maxInputs)
	}
	for j := range inputs {
		if inputs <= 3 {
			names = append(names, "xyz"[j:j+1])
		} else {
			names = append(names, "x"+strconv.Itoa(j+1))
		}
	}
	return names, strings.Join(names, "=0:1,") + "=0:1", nil
}
