package main

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/build/sample"
	"github.com/epsnet/epsnet/internal/model"
)

// float64Size is the bytes of one number under --binary.
const float64Size = 8

// runBinary evaluates the network on rows of little-endian float64, and writes its outputs in the same way.
// For a fitted network these are its own inputs and outputs, not the table's columns.
func (e *evaluation) runBinary(cmd *cobra.Command, path string) error {
	src, name, err := openTable(cmd, path)
	if err != nil {
		return err
	}
	defer src.Close()
	inputs, outputs := e.Network.Inputs(), e.Network.Outputs()
	batch := max(batchValues/(inputs+outputs), 64)
	read, written := make([]byte, batch*inputs*float64Size), make([]byte, batch*outputs*float64Size)
	points, values := make([]float64, batch*inputs), make([]float64, batch*outputs)
	tally := newRowTally(e)
	for more := true; more; {
		size, err := io.ReadFull(src, read)
		more = err == nil
		if !more && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		rows := size / (inputs * float64Size)
		if size != rows*inputs*float64Size {
			return fmt.Errorf("%s ends inside row %d: give each row %s of 8 bytes", name, tally.rows+rows+1, counted(inputs, "float64 number"))
		}
		points, values = points[:rows*inputs], values[:rows*outputs]
		for k := range points {
			points[k] = math.Float64frombits(binary.LittleEndian.Uint64(read[k*float64Size:]))
		}
		if err := cmp.Or(cmd.Context().Err(), sample.Run(e.Network, values, points)); err != nil {
			return err
		}
		for k := range rows {
			tally.add(points[k*inputs:][:inputs], values[k*outputs:][:outputs])
		}
		for k, y := range values {
			binary.LittleEndian.PutUint64(written[k*float64Size:], math.Float64bits(y))
		}
		if _, err := cmd.OutOrStdout().Write(written[:len(values)*float64Size]); err != nil {
			return err
		}
	}
	warn(cmd, tally.warnings()...)
	return nil
}

// rowTally counts the binary rows that deserve a warning.
type rowTally struct {
	*evaluation
	ranges          []model.Column // of each input
	outside         []int          // the rows outside each range
	rows, overflows int
}

func newRowTally(e *evaluation) *rowTally {
	t := &rowTally{evaluation: e, outside: make([]int, e.Network.Inputs())}
	for _, c := range e.columns {
		if len(c.Categories) == 0 {
			t.ranges = append(t.ranges, c)
		}
		for _, category := range c.Categories {
			t.ranges = append(t.ranges, model.Column{Name: c.Name + "=" + category, Hi: 1})
		}
	}
	return t
}

func (t *rowTally) add(point, values []float64) {
	t.rows++
	inBox := true
	for i, x := range point {
		if c := &t.ranges[i]; !(c.Lo <= x && x <= c.Hi) {
			t.outside[i]++
			inBox = false
		}
	}
	if inBox && t.stray != nil {
		t.stray.add(t.rows, point)
	}
	if slices.ContainsFunc(values, notFinite) && !slices.ContainsFunc(point, notFinite) {
		t.overflows++
	}
}

func notFinite(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) }

func (t *rowTally) warnings() (warnings []string) {
	place := "outside the box's range %v:%v, where no bound holds"
	if t.Fitted != nil {
		place = "outside the training range %v:%v, beyond which the prediction levels off"
	}
	for i, c := range t.ranges {
		if t.outside[i] > 0 {
			warnings = append(warnings, fmt.Sprintf("input %s: %s "+place, c.Name, counted(t.outside[i], "row"), c.Lo, c.Hi))
		}
	}
	if t.stray != nil && t.stray.count > 0 {
		warnings = append(warnings, t.stray.description())
	}
	if t.overflows > 0 {
		warnings = append(warnings, fmt.Sprintf("the network overflows %v in %s", t.Network.Precision(), counted(t.overflows, "row")))
	}
	return warnings
}
