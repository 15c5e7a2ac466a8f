package spec

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Range is where an output must lie on the whole domain, in real arithmetic and as it runs. The zero value is no range.
// Its ends need not be floats, so it holds the floats that are surely within it, and those that are not surely outside.
type Range struct {
	text         string
	inner, outer interval.Interval
}

// ParseRanges reads ranges such as 0:1, with commas between them. An end that is left out is unbounded. Empty text gives none.
func ParseRanges(text string) (ranges []Range, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	for part := range strings.SplitSeq(strings.ReplaceAll(text, ";", ","), ",") {
		r, err := ParseRange(cmp.Or(part, " "))
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

// ParseRange reads one range. Empty text is none.
func ParseRange(text string) (r Range, err error) {
	if text == "" {
		return r, nil
	}
	if r, err = parseEnds(strings.TrimSpace(text)); err != nil {
		err = fmt.Errorf("the range %.60q %w; write it as 0:1, or as 0: or :1 to leave an end out, "+
			"with a point for decimals and a comma between outputs", text, err)
	}
	return r, err
}

func parseEnds(text string) (Range, error) {
	ends := strings.Split(text, ":")
	if len(ends) != 2 {
		return Range{}, fmt.Errorf("has %d colons", len(ends)-1)
	}
	lo, err := parseEnd(strings.TrimSpace(ends[0]), math.Inf(-1))
	if err != nil {
		return Range{}, err
	}
	hi, err := parseEnd(strings.TrimSpace(ends[1]), math.Inf(1))
	if err != nil {
		return Range{}, err
	}
	if !(lo.Hi < hi.Lo) {
		return Range{}, errors.New("has a lower end that is not below its upper end")
	}
	if math.IsInf(lo.Hi, -1) && math.IsInf(hi.Lo, 1) {
		return Range{}, nil
	}
	return Range{strings.Join(strings.Fields(text), " "), interval.Interval{Lo: lo.Hi, Hi: hi.Lo}, lo.Hull(hi)}, nil
}

// parseEnd encloses a constant. It returns the infinity for an end that is left out, or is written as that.
func parseEnd(text string, infinity float64) (interval.Interval, error) {
	spellings := []string{"", "inf", "+inf", "∞"}
	if infinity < 0 {
		spellings = []string{"", "-inf", "-∞"}
	}
	if slices.Contains(spellings, strings.ToLower(text)) {
		return interval.Interval{Lo: infinity, Hi: infinity}, nil
	}
	end, ok := formula.NewGraph(0).ParseConstant(text)
	if !ok {
		return end.Value, fmt.Errorf("has the end %.40q, which is not a finite number", text)
	}
	return end.Value, nil
}

// Given reports whether there is a range.
func (r Range) Given() bool { return r.text != "" }

// String returns the text that ParseRanges reads.
func (r Range) String() string { return r.text }

// Inner returns the values that are known to lie in the range. With no range, that is all reals.
func (r Range) Inner() interval.Interval {
	if !r.Given() {
		return interval.Entire()
	}
	return r.inner
}

// Excludes reports whether all of an enclosure lies outside the range.
func (r Range) Excludes(x interval.Interval) bool {
	return r.Given() && (x.Hi < r.outer.Lo || x.Lo > r.outer.Hi)
}
