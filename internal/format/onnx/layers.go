package onnx

import (
	"errors"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/format/chain"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/network"
)

var uncovered = model.Slack{Uncovered: true}

// layers turns the traced operations into a network, whose outputs are those of the graph's output tensors, one after another.
func (t *tracer) layers(known *spellings) (*network.Network, []model.Slack, error) {
	matches := known.matches(t.operations)
	readers := t.countReaders(matches)
	for k, op := range t.operations {
		if _, matched := matches[k+1]; readers[k+1] > 0 && !matched && op.multiplies() {
			t.precision = network.Float64 // a difference of squares would lose too many of float32's digits
		}
	}
	c := chain.New(t.inputs, t.precision)
	values := make([]chain.Values, len(readers))
	values[0] = c.Current()
	for k, op := range t.operations {
		if readers[k+1] == 0 {
			continue
		}
		var err error
		if found, matched := matches[k+1]; matched {
			c.Resume(values[found.argument])
			found.apply(c)
		} else {
			err = op.apply(c, values)
			t.loosenHalf(c, op)
		}
		if err = errors.Join(err, c.Err()); err != nil {
			return nil, nil, op.fault(err)
		}
		if values[k+1] = c.Once(); readers[k+1] > 1 {
			values[k+1] = c.Current()
		}
	}
	if err := t.joinOutputs(c, values); err != nil {
		return nil, nil, err
	}
	n, slack, err := c.Finish()
	if err == nil && (t.uncovered || optimiserChanges(t.operations)) {
		slack = append(slack, make([]model.Slack, n.Size().Depth+1-len(slack))...)
		slack[0].Uncovered = true // one such layer leaves the whole network without a run bound
	}
	return n, slack, err
}

// countReaders counts the uses of each value, by its origin. The steps inside an activation have none, unless something else reads them.
func (t *tracer) countReaders(matches map[int]match) []int {
	readers := make([]int, 1+len(t.operations))
	for _, y := range t.outputs {
		readers[y.origin]++
	}
	for k, op := range slices.Backward(t.operations) {
		if readers[k+1] == 0 {
			continue
		}
		if found, matched := matches[k+1]; matched {
			readers[found.argument]++
			continue
		}
		for _, arg := range op.args {
			if arg.varies() {
				readers[arg.origin]++
			}
		}
	}
	return readers
}

func (t *tracer) joinOutputs(c *chain.Chain, values []chain.Values) error {
	var entries [][2]int // an origin and a place
	for _, y := range t.outputs {
		for place := range values[y.origin].Len() {
			entries = append(entries, [2]int{y.origin, place})
		}
		if err := (model.Extent{Outputs: len(entries)}).Check(); err != nil {
			return err
		}
	}
	if c.Resume(values[t.outputs[0].origin]); len(t.outputs) > 1 {
		c.Gather(len(entries), func(i int) (chain.Values, int) { return values[entries[i][0]], entries[i][1] })
	}
	return nil
}

func (t *tensor) vector() chain.Vector {
	if t.shape.count() == 1 {
		return chain.All(t.at(0))
	}
	return t.at
}

var errNoNeuron = errors.New("it is neither an affine map nor part of a known activation")

// multiplies reports whether an operation needs a product of two different values.
func (op operation) multiplies() bool {
	return op.kind == "HardSwish" || op.kind == "Mish" || op.kind == tanhGeluKind ||
		op.kind == "Mul" && op.args[0].varies() && op.args[1].varies() && op.args[0].origin != op.args[1].origin
}

// apply adds an operation's neurons. values has the earlier results, by their origin.
func (op operation) apply(c *chain.Chain, values []chain.Values) error {
	var constants []chain.Vector
	var operands []chain.Values
	for _, arg := range op.args {
		switch {
		case arg.fixed:
			return errors.New("it reads a number that the graph works out from constants; export the network with constant folding")
		case arg.varies():
			operands = append(operands, values[arg.origin])
		case op.kind == moveKind:
			c.Constants(int(arg.shape.count()), arg.at)
			operands = append(operands, c.Current())
		case op.kind == "Sum":
			c.Constants(op.width, arg.vector())
			operands = append(operands, c.Current())
		default:
			constants = append(constants, arg.vector())
		}
	}
	c.Resume(operands[0])
	switch {
	case op.kind == moveKind:
		c.Gather(op.width, func(i int) (chain.Values, int) {
			k, j := op.from(i)
			return operands[k], j
		})
	case op.kind == "Sum":
		c.Sum(operands, slices.Repeat([]float64{1}, len(operands))...)
	case len(operands) == 1:
		return op.applyToOne(c, constants)
	case len(op.args) == 2:
		return op.applyToTwo(c, operands[0], operands[1])
	default:
		return errNoNeuron
	}
	return nil
}

func (op operation) applyToTwo(c *chain.Chain, a, b chain.Values) error {
	switch kind := op.kind; {
	case kind == "Add":
		c.Sum([]chain.Values{a, b}, 1, 1)
	case kind == "Sub":
		c.Sum([]chain.Values{a, b}, 1, -1)
	case kind == "Max":
		c.Extreme(a, b, 1)
	case kind == "Min":
		c.Extreme(a, b, -1)
	case op.multiplies():
		c.Multiply(a, b)
	case kind == "Mul":
		c.Power(2)
	default:
		return errNoNeuron
	}
	return nil
}

// applyToOne adds an operation on the current values and constants.
func (op operation) applyToOne(c *chain.Chain, constants []chain.Vector) error {
	reversed := op.args[0].isConstant()
	switch kind := op.kind; {
	case reversed && kind != "Add" && kind != "Sub" && kind != "Mul" && kind != "Min" && kind != "Max":
		return errNoNeuron
	case kind == linearKind:
		op.applyLinear(c, constants)
	case kind == "BatchNormalization":
		op.normalize(c, constants[0], constants[1], constants[2], constants[3])
	case kind == "Add":
		c.Shift(constants[0])
	case kind == "Sub" && reversed:
		c.Scale(chain.All(-1))
		c.Shift(constants[0])
	case kind == "Sub":
		c.Shift(negated(constants[0]))
	case kind == "Neg":
		c.Scale(chain.All(-1))
	case kind == "Mul":
		c.Scale(constants[0])
	case kind == "Div":
		c.Divide(constants[0])
	case kind == "Clip":
		c.Clip(constants[0], constants[1])
	case kind == "Max":
		c.Clip(constants[0], chain.All(math.Inf(1)))
	case kind == "Min":
		c.Clip(chain.All(math.Inf(-1)), constants[0])
	case kind == "PRelu":
		c.Leak(constants[0])
	case kind == "LeakyRelu":
		c.Leak(chain.All(op.alpha))
	case kind == "Abs":
		c.Leak(chain.All(-1))
	case kind == "Pow":
		c.Power(int(constants[0](0)))
		c.Loosen(uncovered)
	default:
		return op.applyCompound(c)
	}
	return nil
}

func negated(v chain.Vector) chain.Vector { return func(i int) float64 { return -v(i) } }

// applyLinear adds a linear map, which for Gemm is α·x·W + β·C. A runtime may apply α at any stage, where it could overflow unseen, so no run bound is given then.
func (op operation) applyLinear(c *chain.Chain, bias []chain.Vector) {
	alpha, beta := op.float("alpha", 1), op.float("beta", 1)
	times := func(factor, x float64) float64 {
		if factor == 1 {
			return x
		}
		return c.Rounded(factor*x, factor == 0 || x == 0)
	}
	c.Product(op.width, op.linear.terms, func(i int) chain.Row {
		term := op.linear.row(i)
		return func(k int) (int, float64) {
			from, weight := term(k)
			return from, times(alpha, weight)
		}
	})
	if len(bias) > 0 {
		c.Shift(func(i int) float64 { return times(beta, bias[0](i)) })
	}
	switch op.op {
	case "Conv":
		c.Loosen(model.Slack{Roundings: 1}) // its sum may take in a skip connection as well as its bias
	case "ReduceMean":
		c.Divide(chain.All(float64(op.linear.terms)))
	}
	if alpha != 1 || beta != 1 && len(bias) > 0 {
		c.Loosen(model.Slack{Relative: c.Inexactness(), Uncovered: true})
	}
}

// normalize adds (x − mean)·scale/√(variance + ε) + bias. Runtimes rearrange that, and merge it into
// the layer before, so no run bound is given.
func (op operation) normalize(c *chain.Chain, scale, bias, mean, variance chain.Vector) {
	epsilon := op.float("epsilon", float64(float32(1e-5)))
	c.Shift(negated(mean))
	c.Scale(func(i int) float64 { return c.Rounded(scale(i)/math.Sqrt(variance(i)+epsilon), scale(i) == 0) })
	c.Shift(bias)
	c.Loosen(model.Slack{Relative: c.Inexactness(), Uncovered: true})
}
