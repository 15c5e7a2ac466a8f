package milp

import (
	"fmt"
	"regexp"
)

var (
	plainName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,63}$`)
	foreign   = regexp.MustCompile(`[^A-Za-z0-9_]+`)
	// reserved matches what some solver takes for a keyword, or for the start of a number.
	reserved = regexp.MustCompile(`(?i)^(inf|nan|e[0-9e]|(e|min|max|m(in|ax)imi[sz]e|m(in|ax)imum|st|subject|such|to|that|bounds?|free|` +
		`bin|binary|binaries|gen|generals?|int|integers?|semis?|sos[12]?|end|lazy|user|name|rows|columns|rhs|ranges|endata|` +
		`objsense|objname|marker|sets|[qc]section|qc?matrix|quadobj|indicators|gencons|pwl(obj|nam|con)|delayedrows|modelcuts|usercuts)$)`)
)

// variableNames keeps each name that every solver reads, and replaces the others. No two results are the same, and
// none has a dot.
func variableNames(names []string) []string {
	result, taken := make([]string, len(names)), map[string]bool{}
	for i, name := range names {
		if plainName.MatchString(name) && !reserved.MatchString(name) && !taken[name] {
			result[i], taken[name] = name, true
		}
	}
	for i, name := range names {
		if result[i] == "" {
			result[i] = fmt.Sprintf("v%d_%.40s", i+1, foreign.ReplaceAllString(name, "_"))
			for taken[result[i]] {
				result[i] += "_"
			}
			taken[result[i]] = true
		}
	}
	return result
}
