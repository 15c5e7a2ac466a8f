package formula

import "fmt"

// The limits on a formula and its box. docs/limits.md states them.
const (
	MaxLength  = 1 << 20 // bytes
	MaxInputs  = 10_000
	MaxOutputs = 10_000

	maxPairs    = 1_000_000 // inputs × outputs, since a certificate has a point for each output
	maxNesting  = 1000      // brackets, signs and powers inside one another
	maxTerms    = 100_000   // distinct ones, inputs and numbers included
	maxDigits   = 1000
	maxExponent = 2000
	// maxExactDigits limits all numbers together, since arithmetic on short literals makes long fractions.
	maxExactDigits = 10_000_000
	// maxConditionNesting is lower than maxNesting, since each bracket of a condition is looked through before it is read.
	maxConditionNesting = 100
	maxComparisons      = 1000 // in the conditions of a domain
)

// excess says which limit the graph has passed, and how to mend that. Within them it returns "".
func (g *Graph) excess() (cause, mend string) {
	switch {
	case len(g.Nodes) > maxTerms:
		return fmt.Sprintf("by here there are more than %d distinct terms, which is the limit", maxTerms), "split the formula"
	case g.exactBits/10*3 > maxExactDigits: // ten bits are three digits
		return fmt.Sprintf("by here the exact numbers have more than %d digits in all, which is the limit", maxExactDigits),
			"work out the constants, and write them with fewer digits"
	}
	return "", ""
}
