package claim

import (
	"errors"
	"fmt"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// ErrNoBox reports a model that does not say where its inputs lie.
var ErrNoBox = errors.New("the network has no box, and a solver needs a range for each input; give one with Model.Box")

// Box returns the bounds that a solver should put on the inputs: the outermost floats of the model's box, or the
// floats around a side that holds none. A network fitted to columns of numbers has their training ranges.
func Box(m *model.Model) ([]interval.Interval, error) {
	if m.Box == "" {
		return trainingRanges(m.Fitted)
	}
	problem, err := formula.ParseBox(m.Box)
	if err != nil {
		return nil, err
	}
	if len(problem.Box) != m.Network.Inputs() {
		return nil, fmt.Errorf("the box has %d ranges and the network has %d inputs; give one for each, in the network's order",
			len(problem.Box), m.Network.Inputs())
	}
	outer, box := enclose.Box(problem)
	for i, side := range box {
		if !(side.Lo <= side.Hi) {
			box[i] = outer[i]
		}
		if !(box[i].Lo <= box[i].Hi) || !box[i].IsFinite() {
			return nil, fmt.Errorf("range %d of the box is empty or not finite; give it as low:high", i+1)
		}
	}
	return box, nil
}

func trainingRanges(f *model.Fitted) ([]interval.Interval, error) {
	if f == nil {
		return nil, ErrNoBox
	}
	var box []interval.Interval
	for _, column := range f.Columns {
		if len(column.Categories) > 0 || !(column.Lo <= column.Hi) {
			return nil, ErrNoBox
		}
		box = append(box, interval.Interval{Lo: column.Lo, Hi: column.Hi})
	}
	return box, nil
}
