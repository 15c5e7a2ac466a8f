package statement

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// reserved are Coq's keywords, and the names that the module uses or that would mislead a reader if they meant something else.
var reserved = strings.Fields(`_ Axiom CoFixpoint Definition Fixpoint Hypothesis Parameter Prop SProp Set Theorem Type Variable as at by cofix
	else end exists exists2 fix for forall fun if in let match mod of return then using where with IF
	Abs Add And Atan Cbrt Cos Div Erf Exp Forall IfPositive Input Layer Ln Max Mul Neg Neuron Number Or Pi Pow Q R Rabs Sin Sub Weight WholePower
	claim condition defined domain holds layer list nat network output point term value`)

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// spelt returns a name in the characters that Coq takes.
func spelt(name string) string {
	name = strings.Trim(notInName.ReplaceAllString(name, "_"), "_")
	if name == "" || name[0] <= '9' {
		return "x" + name
	}
	return name
}

func (w *writer) isFree(name string) bool { return !w.taken[name] && !slices.Contains(reserved, name) }

// unused returns a Coq name that is like the given one, and new.
func (w *writer) unused(name string) string {
	name = spelt(name)
	unused := name
	for count := 1; !w.isFree(unused); count++ {
		unused = fmt.Sprint(name, "_", count)
	}
	w.taken[unused] = true
	return unused
}

// namesFor returns Coq names for the user's. Those that can stay as they are go first, so that none comes to mean another input or output.
func (w *writer) namesFor(given []string) []string {
	names := make([]string, len(given))
	for k, name := range given {
		if name == spelt(name) && w.isFree(name) {
			names[k] = w.unused(name)
		}
	}
	for k, name := range given {
		if names[k] == "" {
			names[k] = w.unused(name)
		}
	}
	return names
}

var commentMarks = strings.NewReplacer("(*", "( *", "*)", "* )", `"`, "'")

// InComment keeps a user's text from opening or closing a comment, or a string within one.
func InComment(text string) string {
	// A replacement can bring two characters together again, as in "(*)".
	return commentMarks.Replace(commentMarks.Replace(text))
}
