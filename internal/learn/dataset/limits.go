package dataset

import (
	"fmt"
	"io"

	"github.com/epsnet/epsnet/internal/learn/table"
)

// The limits on a table that is held in memory. docs/limits.md states them.
const (
	maxCategories = 200
	maxSpellings  = 5 * maxCategories // of one column's categories
	maxInputs     = 2000
	maxRows       = 5_000_000
	maxText       = 64 << 20 // bytes, in the cells that might be categories
	maxCells      = 30_000_000
)

func checkSize(name string, rows, columns int) error {
	switch {
	case rows > maxRows:
		return fmt.Errorf("%s has more than %d rows, which is the limit: use a sample of them", name, maxRows)
	case rows*columns > maxCells:
		return fmt.Errorf("%s has more than %d cells, which is the limit: use a sample of its rows, or leave columns out with --ignore",
			name, maxCells)
	}
	return nil
}

// checkAhead skims a table that can be read twice, so that a huge one is refused before it fills the memory.
// It leaves every other fault to the second reading.
func checkAhead(src io.Reader, opts table.Options, columns func(*table.Reader) int) error {
	file, ok := src.(io.Seeker)
	if !ok {
		return nil
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil // it is a pipe
	}
	if r, err := table.NewReader(src, opts); err == nil {
		for rows, width := 1, columns(r); r.Next(); rows++ {
			if err := checkSize(opts.Name, rows, width); err != nil {
				return err
			}
		}
	}
	_, err = file.Seek(start, io.SeekStart)
	return err
}
