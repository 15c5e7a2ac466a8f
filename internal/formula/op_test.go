package formula

import "testing"

func TestEveryRowHasWhatItNeeds(t *testing.T) {
	if len(ops) != int(Unknown)+1 {
		t.Fatal("Unknown must be the last operation")
	}
	for i, row := range ops {
		op := Op(i)
		need := func(has bool, what string) {
			if !has {
				t.Errorf("operation %d (%s) needs %s", i, row.name, what)
			}
		}
		named, _ := OpNamed(row.name)
		need(row.name != "" && named == op, "a name of its own")
		if row.arity == ownConstructor || op == Select {
			continue
		}
		need(row.arity >= 0 && row.arity <= 2, "at most two arguments")
		need(row.value != nil, "a value")
		need((row.function == nil) != (row.enclose == nil), "either a function or an enclosure")
		need(row.function == nil || row.arity == 1, "one argument for its function")
		need(row.arity == 0 || row.function != nil || row.signs != nil || row.model != nil && row.arity == 2, "a Taylor model")
		need(row.signs == nil || len(row.signs) == row.arity, "a sign for each argument")
		_, callable := functionNamed(row.name)
		need(callable || op < Pow, "an entry in functions")

		d := row.domain
		need(d.Rule != 0, "a domain")
		need(d.Rule == Everywhere || d.Cause != "" && d.Mend != "", "words for a violation of its domain")
		if d.Rule == Closed || d.Rule == Open || d.Rule == PowBase {
			need(d.Ends.Lo < d.Ends.Hi, "the ends of its domain")
		} else {
			need(d.Ends.IsZero(), "no ends, since its rule does not prove them")
		}
	}
}
