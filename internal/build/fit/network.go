package fit

import (
	"cmp"
	"context"
	"fmt"

	"github.com/epsnet/epsnet/internal/build/driver"
)

// Request asks for a dense network of one to three hidden layers.
type Request struct {
	// The embedded request is the driver's, with any tighter limit on neurons.
	driver.Request
	Work float64
	// Rival says that this search is only worth a try: it ends once it looks unlikely to succeed within Neurons and Work.
	Rival  bool
	ToBeat float64 // for a rival with no tolerance, the error that is already known

	driver *driver.Driver
}

// NewRequest returns the request for a whole search, whose candidates go to d.
func NewRequest(d *driver.Driver) Request {
	return Request{Request: d.Request, Work: FullWork, driver: d}
}

// The limits of Network. Its proofs are by branch and bound, whose cost is exponential in the inputs.
const (
	MaxInputs  = 6
	MaxOutputs = 16
	MaxNeurons = 400
	maxDepth   = 3
)

// FullWork is the work of a whole search: some tens of seconds of one core.
const FullWork = 2.5e11

// Network returns the smallest network that it can find and prove. If the context ends after one was proved, that is
// returned. The error is a *driver.Unmet, the context's, or the checker's complaint about the formula.
func Network(ctx context.Context, request Request) (*driver.Result, error) {
	if request.Spec.HasTolerance() {
		return runSearch(ctx, request, (*sizeSearch).minimiseSize)
	}
	return runSearch(ctx, request, (*sizeSearch).minimiseError)
}

func newSizeSearch(ctx context.Context, request Request) (*sizeSearch, error) {
	inputs, outputs := len(UsedInputs(request.Spec.Problem)), len(request.Spec.Problem.Outputs)
	if inputs == 0 || inputs > MaxInputs || outputs > MaxOutputs {
		return nil, &driver.Unmet{Reason: fmt.Sprintf("fitting takes 1 to %d varying inputs and up to %d outputs, not %d and %d",
			MaxInputs, MaxOutputs, inputs, outputs)}
	}
	request.Neurons = min(cmp.Or(request.Neurons, MaxNeurons), MaxNeurons)
	request.MaxDepth = min(cmp.Or(request.MaxDepth, maxDepth), maxDepth)
	t := newTask(ctx, request)
	s := &sizeSearch{task: t, goal: t.goalWithRoom()}
	if !(s.spread < huge) {
		return nil, &driver.Unmet{Reason: "the formula's values are too large beside eps for a fit"}
	}
	return s, nil
}

// runSearch runs one kind of search, and returns what it proved.
func runSearch(ctx context.Context, request Request, search func(*sizeSearch)) (*driver.Result, error) {
	s, err := newSizeSearch(ctx, request)
	if err != nil {
		return nil, err
	}
	search(s)
	switch {
	case s.proved != nil:
		return s.proved, nil
	case s.err != nil:
		return nil, s.err
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, s.unmet()
}
