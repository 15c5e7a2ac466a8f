package sigma

// Corners returns a piecewise-linear activation exactly, as the points (x, y) that it joins from left to right.
// Its first and last pieces go on for ever. Any other activation gives nil.
func (f Func) Corners() (corners [][2]float64) {
	for _, p := range f.get().points {
		corners = append(corners, [2]float64{p.x, p.y})
	}
	return corners
}
