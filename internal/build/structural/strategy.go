package structural

// strategy is one way to turn a formula into nodes.
type strategy struct {
	name       string
	rewritings []rewriting // tried on each term, in order
	logsOfSums bool        // a logarithm is split at positive sums too: log(a+b) = log a + softplus(log b − log a)
	stepwise   bool        // each operation is a block of its own, instead of being fused with its neighbours
	// worthTrying reports whether the strategy may repay its time. It is not asked while no strategy has given a draft.
	worthTrying func(standing) bool
}

// standing is what is known of a problem when a strategy is considered.
type standing struct {
	size    float64 // the cost of the best draft so far, in neurons
	blocks  int     // the functions and products of the fused plan
	coupled bool    // some term that is not linear depends on several inputs
	missed  bool    // an earlier candidate was not proved
}

// The sizes, in neurons, above which a strategy is tried. They are empirical: it seldom beats a smaller draft.
const (
	separateAbove, ridgesAbove, logarithmsAbove = 24, 4, 40
	stepwiseAbovePerBlock                       = 60
)

// fused rewrites nothing, and makes one block of all that is a function of one term. It is always tried, and first.
var fused = &strategy{name: "fused"}

// strategies are tried after fused, in this order. Of two that cost the same, the earlier wins.
var strategies = []*strategy{
	{
		name: "separated", rewritings: []rewriting{splitLogarithm, separate},
		worthTrying: func(s standing) bool { return s.coupled && (s.size > separateAbove || s.missed) },
	},
	{
		name: "ridges", rewritings: []rewriting{sumOfRidges},
		worthTrying: func(s standing) bool { return s.coupled && s.size > ridgesAbove },
	},
	{name: "logarithms", rewritings: []rewriting{splitLogarithm, throughLogarithm}, worthTrying: logarithmsMayPay},
	{
		name: "logarithms of sums", rewritings: []rewriting{splitLogarithm, throughLogarithm}, logsOfSums: true,
		worthTrying: logarithmsMayPay,
	},
	{
		name: "stepwise", stepwise: true,
		worthTrying: func(s standing) bool { return s.size > stepwiseAbovePerBlock*float64(max(s.blocks, 2)) },
	},
}

func logarithmsMayPay(s standing) bool { return s.coupled && s.size > logarithmsAbove }
