package table

import (
	"errors"
	"io"
)

// The limits on any table. docs/limits.md states them.
const (
	headBytes    = 256 << 10 // how much of a file is searched for its header and its decimal mark
	maxTitleRows = 100       // above the header
	maxColumns   = 20_000
	maxRowBytes  = 2 << 20
)

// rowLimiter ends a file at a row that is too long, since encoding/csv would gather all of it.
type rowLimiter struct {
	io.Reader
	rowStart, offset int64
	passed           bool
}

func (l *rowLimiter) Read(p []byte) (int, error) {
	room := l.rowStart + maxRowBytes - l.offset
	l.passed = room <= 0
	if l.passed {
		return 0, errors.New("the row is too long")
	}
	n, err := l.Reader.Read(p[:min(int64(len(p)), room)])
	l.offset += int64(n)
	return n, err
}
