package kernel

import "unsafe"

// Dot returns Σ x[i]·y[i]. y must be at least as long as x.
func Dot[T Float](x, y []T) T {
	n := wholeRuns(x, y)
	return activeRoutines[T]().dot(x[:n], y[:n]) + plainDot(x[n:], y[n:])
}

// Axpy adds a·x to y, which must be at least as long.
func Axpy[T Float](a T, x, y []T) {
	n := wholeRuns(x, y)
	activeRoutines[T]().axpy(a, x[:n], y[:n])
	plainAxpy(a, x[n:], y[n:])
}

// Times sets dst[i] = x[i]·y[i]. dst and y must be at least as long as x, and dst may be either of the others.
func Times[T Float](dst, x, y []T) {
	n := min(wholeRuns(x, y), wholeRuns(x, dst))
	activeRoutines[T]().times(dst[:n], x[:n], y[:n])
	plainTimes(dst[n:], x[n:], y[n:])
}

func wholeRuns[T Float](x, y []T) int {
	if len(y) < len(x) {
		panic("kernel: the second vector is too short")
	}
	return len(x) - len(x)%(runBytes/sizeOf[T]())
}

// Gather sets row[j] to src[j·stride], for a positive stride.
func Gather[T Float](row, src []T, stride int) {
	if len(row) == 0 || stride == 1 {
		copy(row, src[:len(row)])
		return
	}
	// One check serves for all: a check for each number would double the time.
	if stride < 1 || len(src) == 0 || len(row)-1 > (len(src)-1)/stride {
		panic("kernel: the source is too short")
	}
	base, step := unsafe.Pointer(&src[0]), stride*sizeOf[T]()
	for j := 0; j+4 <= len(row); j += 4 {
		from := unsafe.Add(base, j*step)
		to := (*[4]T)(unsafe.Add(unsafe.Pointer(&row[0]), j*sizeOf[T]()))
		to[0], to[1] = *(*T)(from), *(*T)(unsafe.Add(from, step))
		to[2], to[3] = *(*T)(unsafe.Add(from, 2*step)), *(*T)(unsafe.Add(from, 3*step))
	}
	for j := len(row) - len(row)%4; j < len(row); j++ {
		row[j] = src[j*stride]
	}
}
