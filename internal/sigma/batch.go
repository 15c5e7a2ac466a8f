package sigma

// Apply replaces each z by σ(z).
func (f Func) Apply(z []float64) {
	for i := range z {
		z[i] = f.Value(z[i])
	}
}

// Apply32 is Apply in float32.
func (f Func) Apply32(z []float32) {
	for i := range z {
		z[i] = float32(f.Value(float64(z[i])))
	}
}
