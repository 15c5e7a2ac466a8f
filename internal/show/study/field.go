package study

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// field is a random function on the unit interval or square whose smoothness is α, up to a logarithm:
// Σ |k|^(−α−d/2)·cos(2πk·x + φₖ) with random phases, scaled to variance 1. It is interpolated on a fine grid.
type field struct {
	inputs, side int
	values       []float64
}

func newField(inputs int, alpha float64, random *rand.Rand) field {
	const pointsPerWave = 8 // of the highest frequency, so that interpolating loses little
	f := field{inputs: inputs, side: 1 << 14}
	rows, highestAcross := 1, 0
	if inputs == 2 {
		f.side = 512
		rows, highestAcross = f.side, f.side/pointsPerWave
	}
	highest := f.side / pointsPerWave
	grid := make([]complex128, rows*f.side)
	for i := -highestAcross; i <= highestAcross; i++ {
		for j := 0; j <= highest; j++ {
			if j > 0 || i > 0 { // k and −k are one wave
				size := math.Pow(math.Hypot(float64(i), float64(j)), -alpha-float64(inputs)/2)
				grid[(i+rows)%rows*f.side+j] = cmplx.Rect(size, 2*math.Pi*random.Float64())
			}
		}
	}
	fft, column := fourier.NewCmplxFFT(f.side), make([]complex128, rows)
	for j := 0; inputs == 2 && j <= highest; j++ {
		for i := range column {
			column[i] = grid[i*f.side+j]
		}
		for i, z := range fft.Sequence(column, column) {
			grid[i*f.side+j] = z
		}
	}
	for row := range slices.Chunk(grid, f.side) {
		for _, z := range fft.Sequence(row, row) {
			f.values = append(f.values, real(z))
		}
	}
	floats.Scale(1/stat.PopStdDev(f.values, nil), f.values)
	return f
}

func (f field) at(x []float64) float64 {
	along := func(row int) float64 {
		whole, share := math.Modf(x[0] * float64(f.side))
		values := f.values[row%f.side*f.side:]
		return (1-share)*values[int(whole)%f.side] + share*values[(int(whole)+1)%f.side]
	}
	if f.inputs == 1 {
		return along(0)
	}
	whole, share := math.Modf(x[1] * float64(f.side))
	return (1-share)*along(int(whole)) + share*along(int(whole)+1)
}

// draw returns n uniform points, and the field's value at each.
func (f field) draw(n int, random *rand.Rand) (x, values []float64) {
	x = make([]float64, n*f.inputs)
	for point := range slices.Chunk(x, f.inputs) {
		for j := range point {
			point[j] = random.Float64()
		}
		values = append(values, f.at(point))
	}
	return x, values
}
