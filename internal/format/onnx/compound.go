package onnx

import (
	"fmt"
	"math"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/format/chain"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/sigma"
)

// The defaults of Selu from opset 6 on, which are float32 numbers as all attributes are.
const seluAlpha, seluGamma = 1.67326319217681884765625, 1.05070102214813232421875

// looseConstants covers constants that an operator's description gives exactly, and its defining graph in float32: a few roundings.
var looseConstants = model.Slack{Relative: 0x1p-21, Uncovered: true}

// applyCompound adds an activation that is made of those in epsnet's table.
func (op operation) applyCompound(c *chain.Chain) (err error) {
	activate := func(name string) {
		f, parseErr := activation.Parse(name)
		if parseErr != nil {
			err = fmt.Errorf("its parameter is not supported: %w", parseErr)
		}
		c.Activate(f)
	}
	hardSigmoid := func() {
		clip, _ := sigma.Clip(0, 1) // those ends are valid
		activate(clip.String())
	}
	switch op.kind {
	case "Elu": // with an alpha that no spelling has
		activate(fmt.Sprint("elu:", op.alpha))
	case "Selu": // γ·elu(z), with the elu of α
		activate(fmt.Sprint("elu:", op.float("alpha", seluAlpha)))
		c.Scale(chain.All(op.float("gamma", seluGamma)))
	case "Celu": // α·elu(z/α)
		alpha := op.float("alpha", 1)
		if !(alpha > 0) {
			return fmt.Errorf("its alpha is %v, and must be positive", alpha)
		}
		if alpha != 1 {
			c.Divide(chain.All(alpha))
			defer c.Scale(chain.All(alpha))
		}
		activate("elu")
	case "HardSigmoid": // α·z + β, clipped to [0, 1]
		c.Scale(chain.All(op.float("alpha", float64(float32(0.2)))))
		c.Shift(chain.All(op.float("beta", 0.5)))
		hardSigmoid()
	case "HardSwish": // z·(z/6 + ½, clipped to [0, 1])
		z := c.Current()
		c.Scale(chain.All(1.0 / 6))
		c.Shift(chain.All(0.5))
		c.Loosen(looseConstants)
		hardSigmoid()
		c.Multiply(z, c.Current())
	case "Mish": // z·tanh(softplus(z))
		z := c.Current()
		activate("softplus")
		activate("tanh")
		c.Multiply(z, c.Current())
	case tanhGeluKind: // z·(1 + tanh(√(2/π)·(z + 0.044715·z³)))/2
		const root = math.Sqrt2 / math.SqrtPi
		z := c.Current()
		c.Power(3)
		c.Sum([]chain.Values{z, c.Current()}, root, root*0.044715)
		c.Loosen(looseConstants)
		activate("tanh")
		c.Scale(chain.All(0.5))
		c.Shift(chain.All(0.5))
		c.Multiply(z, c.Current())
	default:
		return errNoNeuron
	}
	return err
}
