package onnx

import (
	"errors"
	"math"

	"github.com/epsnet/epsnet/internal/format/chain"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/network"
)

var uncovered = model.Slack{Uncovered: true}

// layers turns the traced operations into a network. At each step one value, the current one, is all that the
// rest may read: anything else would be a skip connection.
func (t *tracer) layers(known *spellings) (*network.Network, []model.Slack, error) {
	c := chain.New(t.inputs, t.precision)
	operations := t.operations[:t.result.origin]
	if t.uncovered || optimiserChanges(operations) {
		c.LoosenNext(uncovered) // one such layer leaves the whole network without a run bound
	}
	for current := 0; current < len(operations); {
		op, used := operations[current], 1
		var err error
		if found, length := known.longest(operations, current); length > 0 {
			found.apply(c)
			used = length
		} else {
			err = op.apply(c, current)
		}
		if err = errors.Join(err, c.Err()); err != nil {
			return nil, nil, op.fault(err)
		}
		current += used
	}
	return c.Finish()
}

func (t *tensor) vector() chain.Vector {
	if t.shape.count() == 1 {
		return chain.All(t.at(0))
	}
	return t.at
}

// apply adds an operation on the current value and constants.
func (op operation) apply(c *chain.Chain, current int) error {
	var constants []chain.Vector
	for _, arg := range op.args {
		switch {
		case arg.isConstant():
			constants = append(constants, arg.vector())
		case arg.origin != current:
			return errors.New("it reads an earlier value, as a skip connection or an unknown activation does; " +
				"the network must be a plain chain")
		}
	}
	reversed := op.args[0].isConstant()
	switch kind := op.kind; {
	case len(constants) != len(op.args)-1, reversed && kind != "Add" && kind != "Sub" && kind != "Mul" && kind != "Min" && kind != "Max":
		return errors.New("it is neither an affine map nor part of a known activation")
	case kind == "Gemm":
		op.gemm(c)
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
	default:
		return errors.New("it is neither an affine map nor part of a known activation")
	}
	return nil
}

func negated(v chain.Vector) chain.Vector { return func(i int) float64 { return -v(i) } }

// gemm adds α·x·W + β·C. A runtime may apply α at any stage, where it could overflow unseen, so no run bound is given then.
func (op operation) gemm(c *chain.Chain) {
	alpha, beta := op.float("alpha", 1), op.float("beta", 1)
	times := func(factor, x float64) float64 {
		if factor == 1 {
			return x
		}
		return c.Rounded(factor*x, factor == 0 || x == 0)
	}
	w := op.args[1]
	rows := int(w.shape[1])
	c.Matrix(rows, func(i int) chain.Vector {
		return func(j int) float64 { return times(alpha, w.at(j*rows+i)) }
	})
	if len(op.args) == 3 {
		bias := op.args[2].vector()
		c.Shift(func(i int) float64 { return times(beta, bias(i)) })
	}
	if alpha != 1 || beta != 1 && len(op.args) == 3 {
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
