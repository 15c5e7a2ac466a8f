package circuit

import "github.com/epsnet/epsnet/internal/interval"

type gadgetKey struct{}
type gadget struct{}

func (p *Parts) smoothCarrier(interval.Interval) Stage          { return Stage{} }
func (p *Parts) smoothSquare(interval.Interval, float64) *Block { return nil }
