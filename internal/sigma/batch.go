package sigma

import (
	"strings"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// Apply replaces each z by σ(z), to within RunError.
func (f Func) Apply(z []float64) { NewBatch[float64](f).Apply(z) }

// Batch is an activation that is ready to run on many slices in one precision.
type Batch[T kernel.Float] struct {
	f         Func
	curve     kernel.Curve[T]
	parameter T
}

// NewBatch prepares f.
func NewBatch[T kernel.Float](f Func) Batch[T] {
	family, text, given := strings.Cut(f.String(), ":")
	b := Batch[T]{f: f, curve: kernel.FindCurve[T](family, f.String())}
	if given {
		if a, err := parseParameter(text); err == nil {
			b.parameter = T(a)
		}
	}
	return b
}

// Apply replaces each z by σ(z). It takes the vector path of the activation or of its family, if there is one.
func (b Batch[T]) Apply(z []T) {
	if b.f.IsIdentity() || b.curve.Apply(z, b.parameter) {
		return
	}
	for i := range z {
		z[i] = T(b.f.Value(float64(z[i])))
	}
}
