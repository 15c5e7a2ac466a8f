package kernel

// plain is the twin of the vector sets. It has no curves: their twins are the activations' own scalar values.
var plain = instructionSet{
	name: "go", float64: plainRoutines[float64](), float32: plainRoutines[float32](), adam: plainAdam,
	addRows: plainAddRows,
}

// plainLanes sums are independent, and so overlap in the processor.
const plainLanes = 4

func plainRoutines[T Float]() routines[T] {
	panels := [panelVectors]panelFunc[T]{plainPanel[T], plainPanel[T], plainPanel[T]}
	return routines[T]{
		lanes: plainLanes, blockPanels: panels, rowPanels: panels, tallPanel: plainPanel[T],
		narrowSparse: plainSparse[T](1), wideSparse: plainSparse[T](tileVectors),
		dot: plainDot[T], axpy: plainAxpy[T], dots: plainDots[T], times: plainTimes[T],
	}
}

func plainPanel[T Float](c, a, b, bias []T, rows, cols, depth, cStride, aRow, aColumn, bStride int, floor T) {
	for i := range rows {
		for j := 0; j < cols; j += plainLanes {
			out := c[i*cStride+j:][:plainLanes]
			s0, s1, s2, s3 := out[0], out[1], out[2], out[3]
			if bias != nil {
				s0, s1, s2, s3 = bias[i], bias[i], bias[i], bias[i]
			}
			for k := range depth {
				w, x := a[i*aRow+k*aColumn], b[k*bStride+j:][:plainLanes]
				s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
			}
			out[0], out[1], out[2], out[3] = max(s0, floor), max(s1, floor), max(s2, floor), max(s3, floor)
		}
	}
}

func plainSparse[T Float](vectors int) sparseFunc[T] {
	points := vectors * plainLanes
	return func(dst, src, bias, weights []T, sources, shapes []uint32, floor T) {
		for ; len(shapes) > 0; shapes = shapes[2:] {
			rows, count := int(shapes[0]), int(shapes[1])
			for i, start := range bias[:rows] {
				for j := 0; j < points; j += plainLanes {
					s0, s1, s2, s3 := start, start, start, start
					for k, source := range sources[:count] {
						w, x := weights[k*rows+i], src[int(source)*points+j:][:plainLanes]
						s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
					}
					out := dst[i*points+j:][:plainLanes]
					out[0], out[1], out[2], out[3] = max(s0, floor), max(s1, floor), max(s2, floor), max(s3, floor)
				}
			}
			dst, bias, weights, sources = dst[rows*points:], bias[rows:], weights[rows*count:], sources[count:]
		}
	}
}

func plainDot[T Float](x, y []T) (sum T) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

func plainAxpy[T Float](a T, x, y []T) {
	for i := range x {
		y[i] += a * x[i]
	}
}

func plainTimes[T Float](dst, x, y []T) {
	for i := range x {
		dst[i] = x[i] * y[i]
	}
}
