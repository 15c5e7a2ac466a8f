// Package witness describes, as plain data, how a built network computes its formula.
package witness

// Witness is what a builder hands the checker. It round-trips through encoding/json.
type Witness struct{}
