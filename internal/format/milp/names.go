package milp

import (
	"fmt"
	"regexp"
	"strings"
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
// none has a dot. After the inputs, each starts with the prefix.
func variableNames(names []string, inputs int, prefix string) []string {
	result, taken := make([]string, len(names)), map[string]bool{}
	for i, name := range names {
		if plainName.MatchString(name) && !reserved.MatchString(name) && !taken[name] {
			result[i], taken[name] = name, true
		}
	}
	for i, name := range names {
		if result[i] == "" {
			result[i] = fmt.Sprintf("v%d_%.40s", i+1, foreign.ReplaceAllString(name, "_"))
			if i >= inputs {
				result[i] = prefix + result[i]
			}
			for taken[result[i]] {
				result[i] += "_"
			}
			taken[result[i]] = true
		}
	}
	return result
}

// usablePrefix is short enough for solvers to read the names that it starts. misread is what they take for the start of a number,
// or what becomes that before one of the program's own names, as in does before factor.p1.
var (
	usablePrefix = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9_]{0,31})?$`)
	misread      = regexp.MustCompile(`(?i)^(inf|nan|e[0-9e]|(e|in|na)$)`)
)

// CheckPrefix reports a prefix that would make names which solvers cannot read.
func CheckPrefix(prefix string) error {
	switch {
	case !usablePrefix.MatchString(prefix):
		return fmt.Errorf("solvers cannot read names that start with %.40q; "+
			"give ExportOptions.Prefix a letter and then up to 31 letters, digits or _, as in pump1_", prefix)
	case misread.MatchString(prefix):
		return fmt.Errorf("solvers may take a name that starts with %q for a number; give ExportOptions.Prefix another, as in t_%[1]s", prefix)
	}
	return nil
}

// names returns the variables' names for a model's inputs and outputs.
func (o Options) names(inputs, outputs []string) (ofInputs, ofOutputs []string) {
	names := append([]string{}, inputs...)
	for _, name := range outputs {
		names = append(names, o.Prefix+name)
	}
	names = variableNames(names, len(inputs), o.Prefix)
	return names[:len(inputs)], names[len(inputs):]
}

// applyPrefix puts the prefix before the program's own names, which are those with a dot.
func (p *Program) applyPrefix() {
	for i, v := range p.variables {
		if strings.Contains(v.name, ".") {
			p.variables[i].name = p.options.Prefix + v.name
		}
	}
	for i, r := range p.rows {
		p.rows[i].name = p.options.Prefix + r.name
	}
	for i, set := range p.sets {
		p.sets[i].name = p.options.Prefix + set.name
	}
}
