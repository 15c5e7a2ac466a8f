// Package compile picks among the builders and has the checker prove what they build.
package compile

import (
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/proof"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Options says what to build.
type Options struct {
	Eps        []float64  // one tolerance, or one for each output; may be empty if Neurons is set
	Activation sigma.Func // the zero value means ReLU
	Precision  network.Precision
	Ideal      bool   // meet eps with the bound in real arithmetic
	Method     string // "" or "auto", "structural", "fit", "holder"
	MaxDepth   int    // 0 means no limit
	MaxWeight  float64
	Neurons    int // the most hidden neurons; without Eps, the least error at that size is sought
	Alpha      float64
	Side       proof.Side
	Seed       uint64
	Progress   func(stage string) // may be nil
}

// Result is a proved model.
type Result struct {
	Model *model.Model
	Proof proof.Result
	// CutShort is set if the context's deadline ended the search, so that a smaller network may exist.
	CutShort bool
	// Notes are sentences for the user, such as a lower bound on the size.
	Notes []string

	lastResort bool // the structural builder met the request only under a tighter limit on depth
}

// UnmetError reports that no network was found that meets the request. Its exit status is 1.
type UnmetError struct {
	Reason string
	// Best is the nearest proved miss, or nil.
	Best *Result
}

func (e *UnmetError) Error() string { return e.Reason }
