package construct

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/network"
)

// row is weights followed by a bias.
type row = []float64

func (k *kit) sawtooth(order int) *network.Network {
	hat := k.chain(k.affine(row{2, 0}, row{2, -1}, row{2, -2}), k.rectifiers(3, 1), k.affine(row{1, -2, 1, 0}))
	return k.repeat(hat, order)
}

// foldedSquare is the saw-tooth square of |x|, in three neurons a layer.
// It keeps the tooth T and the partial sum H: T ← 2·relu(T) − 4·relu(T − ½), then H ← H − 4⁻ⁿ·T.
func (k *kit) foldedSquare(order int) *network.Network {
	steps := []*network.Network{k.exactAbs(), k.affine(row{1, 0}, row{1, 0})}
	for n := 1; n <= order; n++ {
		c := power2(-2 * n)
		steps = append(steps, k.affine(row{1, 0, 0}, row{1, 0, -0.5}, row{0, 1, 0}), k.rectifiers(3, 1),
			k.affine(row{2, -4, 0, 0}, row{-2 * c, 4 * c, 1, 0}))
	}
	return k.chain(append(steps, k.affine(row{0, 1, 0}))...)
}

func (k *kit) product() *network.Network {
	return k.chain(k.affine(row{0.5, 0.5, 0}, row{0.5, -0.5, 0}), k.parallel(k.square, k.square), k.affine(row{1, -1, 0}))
}

// tree multiplies so many values in pairs. An odd one out is carried, which costs less than a product with 1.
func (k *kit) tree(values int) *network.Network {
	levels, product := []*network.Network{}, k.product()
	for ; values > 1; values = (values + 1) / 2 {
		parts := slices.Repeat([]*network.Network{product}, values/2)
		if values%2 == 1 {
			parts = append(parts, k.beside(product))
		}
		levels = append(levels, k.parallel(parts...))
	}
	return k.chain(append(levels, k.affine(row{1, 0}))...)
}

func (k *kit) exactAbs() *network.Network {
	return k.chain(k.affine(row{1, 0}, row{-1, 0}), k.rectifiers(2, 1), k.affine(row{1, 1, 0}))
}

// abs is x·s, where s ← 1.5·s·(1 − s²/3) takes s from x towards its sign. Each step corrects the errors of those before.
func (k *kit) abs() *network.Network {
	if k.linear {
		return k.exactAbs()
	}
	step := k.chain(k.shared(k.carrier, k.square), k.affine(row{1, 0, 0}, row{0, -1.0 / 3, 1}), k.product(), k.affine(row{1.5, 0}))
	sign := k.repeat(step, k.order)
	return k.chain(k.shared(k.beside(sign), sign), k.product())
}

func (k *kit) relu() *network.Network {
	if k.linear {
		return k.rectifiers(1, 1)
	}
	abs := k.abs()
	return k.chain(k.shared(k.beside(abs), abs), k.affine(row{0.5, 0.5, 0}))
}

// sqrt starts from y = v = a, and keeps y² = a·v while it takes v to 1: with w = 1 − v/3, y ← 1.5·y·w and v ← 2.25·v·w².
// A v below 0 would run away, so a is (x+ζ)/(2+ζ) for a shift ζ well above the noise of a product.
func (k *kit) sqrt() *network.Network {
	shift := 10 * k.noise
	product := k.product()
	y, v, w := row{1, 0, 0}, row{0, 1, 0}, row{0, -1.0 / 3, 1}
	first := k.chain(k.affine(y, w, v, w), k.parallel(product, k.beside(product), k.square))
	second := k.chain(k.parallel(k.beside(product), product), k.affine(row{1.5, 0, 0}, row{0, 2.25, 0}))
	start := row{1 / (2 + shift), shift / (2 + shift)}
	return k.chain(k.affine(start, start), k.repeat(k.chain(first, second), k.order), k.affine(row{math.Sqrt(2 + shift), 0, 0}))
}
