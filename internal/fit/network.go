package fit

import (
	"cmp"
	"context"
	"fmt"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/optimize"
	"github.com/epsnet/epsnet/internal/proof"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Request asks for a dense network of one to three hidden layers.
type Request struct {
	Problem    *formula.Problem
	Eps        []float64 // one for each output; with none, the least error with Neurons neurons is sought
	Activation sigma.Func
	Precision  network.Precision
	Ideal      bool
	MaxDepth   int     // 0 means no limit
	MaxWeight  float64 // 0 means no limit
	Neurons    int     // the most hidden neurons; 0 means MaxNeurons
	Work       float64 // 0 means FullWork
	// Rival says that this search is only worth a try: it ends once it looks unlikely to succeed within Neurons and Work.
	Rival    bool
	ToBeat   float64 // for a rival without Eps, the error that is already known
	Seed     uint64
	Progress func(stage string) // may be nil
}

// The limits of Network. Its proofs are by branch and bound, whose cost is exponential in the inputs.
const (
	MaxInputs  = 6
	MaxOutputs = 16
	MaxNeurons = 400
)

// FullWork is the work of a whole search: some tens of seconds of one core.
const FullWork = 2.5e11

// Result is a network with the checker's report on it.
type Result struct {
	Network *network.Network
	Proof   proof.Result
}

// MissError reports that no network was proved to meet the request.
type MissError struct {
	Reason string
	// Nearest is the best network that was found, with its error bracketed. It may be nil.
	Nearest *Result
}

func (e *MissError) Error() string { return e.Reason }

// Network returns the smallest network that it can find and prove. If the context ends after one was proved, that is
// returned. The error is a *MissError, the context's, or the checker's complaint about the formula.
func Network(ctx context.Context, request Request) (*Result, error) {
	return compete(ctx, request, func(c *contest) {
		if len(c.Eps) == 0 {
			c.minimiseError()
		} else {
			c.minimiseSize()
		}
	})
}

// compete runs one kind of search, and returns what it proved.
func compete(ctx context.Context, request Request, search func(*contest)) (*Result, error) {
	if used := len(UsedInputs(request.Problem)); used > MaxInputs || used == 0 || len(request.Problem.Outputs) > MaxOutputs {
		return nil, &MissError{Reason: fmt.Sprintf("fitting takes 1 to %d varying inputs and up to %d outputs, not %d and %d",
			MaxInputs, MaxOutputs, used, len(request.Problem.Outputs))}
	}
	request.Neurons = min(cmp.Or(request.Neurons, MaxNeurons), MaxNeurons)
	request.MaxDepth = min(cmp.Or(request.MaxDepth, 3), 3)
	request.Work = cmp.Or(request.Work, FullWork)
	c := &contest{task: newTask(request, &optimize.Budget{Context: ctx, Limit: request.Work}), goal: 0.985}
	if !(c.spread < 1e100) {
		return nil, &MissError{Reason: "the formula's values are too large beside eps for a fit"}
	}
	search(c)
	switch {
	case c.proved != nil:
		return c.proved, nil
	case c.fault != nil:
		return nil, c.fault
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, c.miss()
}
