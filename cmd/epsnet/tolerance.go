package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/spf13/cobra"
)

// toleranceFlags holds the text of --eps and --rel.
type toleranceFlags struct{ eps, rel string }

func addTolerance(cmd *cobra.Command) *toleranceFlags {
	var f toleranceFlags
	cmd.Flags().StringVar(&f.eps, "eps", "", "the `tolerance`: one number, or one for each output; 1% means --rel 1%")
	cmd.Flags().StringVar(&f.rel, "rel", "", "allow a further error of this `share` of the formula's size, such as 0.01 or 1%")
	return &f
}

// parse returns no tolerance, one for all outputs, or one for each.
func (f *toleranceFlags) parse(cmd *cobra.Command) ([]spec.Tolerance, error) {
	split := func(flag, text string) []string {
		if !cmd.Flags().Changed(flag) {
			return nil
		}
		return strings.Split(strings.ReplaceAll(text, ";", ","), ",")
	}
	absolute, relative := split("eps", f.eps), split("rel", f.rel)
	if len(absolute) > 1 && len(relative) > 1 && len(absolute) != len(relative) {
		return nil, fmt.Errorf("--eps has %d values and --rel has %d; give each one value, or one for each output", len(absolute), len(relative))
	}
	var all []spec.Tolerance
	for o := range max(len(absolute), len(relative)) {
		entry := func(texts []string) string {
			if len(texts) == 0 {
				return "0"
			}
			return texts[o%len(texts)]
		}
		t, flag, err := parseTolerance(entry(absolute), entry(relative), len(absolute) > 0)
		if err != nil {
			return nil, fmt.Errorf("--%s %s: %w, with a point for decimals", flag, cmd.Flag(flag).Value, err)
		}
		all = append(all, t)
	}
	return all, nil
}

// parseTolerance reads one output's entries, of which either may be 0. With an error, it returns the flag that is at fault.
func parseTolerance(epsText, relText string, hasEps bool) (t spec.Tolerance, flag string, err error) {
	isZero := func(text string) bool {
		value, err := formula.ParseNumber(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), "%")))
		return err == nil && value.Sign() == 0
	}
	var eps, rel spec.Tolerance
	if !isZero(relText) || !hasEps {
		if rel, err = spec.ParseRelative(relText); err != nil {
			return t, "rel", err
		}
	}
	switch isPercentage := strings.Contains(epsText, "%"); {
	case isPercentage && rel.Given():
		err = errors.New("a percentage is a relative tolerance, and --rel gives another; keep one, or give --eps a plain number")
	case isPercentage:
		rel, err = spec.ParseRelative(epsText)
	case !isZero(epsText) || !rel.Given():
		eps, err = spec.ParseTolerance(epsText)
	}
	return eps.Plus(rel), "eps", err
}

// asWritten returns tolerances as the Go API takes them. Where one has more digits than a float, it is never made looser.
func asWritten(tolerances []spec.Tolerance) (eps, rel []float64) {
	written := func(t spec.Tolerance) float64 {
		switch {
		case !t.Given():
			return 0
		case t.MetBy(float64(toleranceOf(t.Float()))):
			return t.Float()
		}
		return t.Limit()
	}
	for _, t := range tolerances {
		absolute, relative := t.Parts()
		eps, rel = append(eps, written(absolute)), append(rel, written(relative))
	}
	return eps, rel
}

const rangeUsage = "the `ends` between which the output stays, also as it runs: 0:1, 0: or :1; one for all outputs, or one for each"
