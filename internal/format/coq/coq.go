// Package coq writes a model's claim as a theorem, with a proof that Coq checks.
//
// The file has three parts. The statement says what is claimed (package statement). The library is a checker of certificates, written and
// proved in Coq; it is the same in every file. The certificate comes from the model's witness (package derive).
package coq

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/format/coq/derive"
	"github.com/epsnet/epsnet/internal/format/coq/statement"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/network"
)

//go:embed library/*.v
var library embed.FS

// libraryOrder lists the library's files after the statement's, each after those that it needs.
var libraryOrder = []string{
	"Enclosure", "Elementary", "Power", "Polynomial", "Curve", "Series", "Limit", "Graph", "Model", "Logistic", "Search", "Angle",
	"Equation", "Slope", "Inference", "Step", "Certificate",
}

// ownImport is a line that is needed only when the files are compiled apart.
var ownImport = regexp.MustCompile(`(?m)^From Epsnet Require .*\n`)

func libraryText(names ...string) (text string) {
	for _, name := range names {
		source, _ := library.ReadFile("library/" + name + ".v") // it is embedded
		text += ownImport.ReplaceAllString(string(source), "") + "\n"
	}
	return text
}

// Encode returns the file of a model that has been proved for a problem: its formula, with any limits taken.
func Encode(ctx context.Context, m *model.Model, checked *formula.Problem) (file []byte, warnings []string, err error) {
	if m.Certificate == nil || checked == nil {
		return nil, nil, errors.New("the network has no proved claim to state; compile it from a formula")
	}
	if slices.ContainsFunc(m.Network.Layers(), func(l network.Layer) bool { return l.Skips > 0 }) {
		return nil, nil, errors.New("the Coq statement has no skip connections")
	}
	c, err := statement.Of(m)
	if err != nil {
		return nil, nil, err
	}
	for o := range c.Outputs {
		rewritten := len(checked.Limits) > 0 && checked.Outputs[o] != c.Problem.Outputs[o]
		c.Outputs[o].WhereDefined = rewritten && !derive.IsDefined(ctx, c, o)
	}
	says, warnings, err := meaning(ctx, c)
	if err != nil {
		return nil, nil, cmp.Or(ctx.Err(), err)
	}
	problem, err := c.Text()
	if err != nil {
		return nil, nil, err
	}
	certificate, err := certify(ctx, c, m, checked)
	if err != nil {
		return nil, nil, err
	}
	var goals []string
	for o, output := range c.Outputs {
		extent := "Everywhere"
		if output.WhereDefined {
			extent = "WhereDefined"
		}
		goals = append(goals, fmt.Sprintf("(%s, Problem.%s, %s)", extent, c.FormulaName(o), tolerance(output)))
	}
	return fmt.Appendf(nil, frame, quotedProblem(m), says, whichWeights(m), libraryText("Statement"), problem,
		libraryText(libraryOrder...), certificate, strings.Join(goals, "; ")), warnings, nil
}

// NameWarnings says if coqc will refuse a file for its name, which becomes that of a module.
func NameWarnings(stem string) []string {
	name := regexp.MustCompile(`[^\pL0-9_]`).ReplaceAllString(stem, "_")
	if name == "" || name[0] <= '9' {
		name = "net" + name
	}
	if name == stem {
		return nil
	}
	return []string{fmt.Sprintf("coqc needs a file name of letters, digits and _ that starts with a letter; rename it, as to %s.v", name)}
}

// certify follows the witness. A network of one input can do without.
func certify(ctx context.Context, c *statement.Claim, m *model.Model, checked *formula.Problem) (text string, err error) {
	err = errors.New("in more than one input, only a network with a witness has a proof in Coq; compile it with Options.Method structural")
	if precision := m.Network.Precision(); arith.Of(precision).Short() {
		err = fmt.Errorf("this %v network has no witness, which Coq needs in more than one input; use Options.Precision float32", precision)
	}
	if m.Witness != nil && !derive.IsQuickerWhole(c, m.Witness) {
		text, err = derive.Certificate(ctx, c, checked, m.Witness)
	}
	if err != nil && ctx.Err() == nil && len(c.Inputs) == 1 {
		return derive.Certificate(ctx, c, checked, nil)
	}
	return text, err
}

func tolerance(o statement.Output) string {
	switch {
	case o.Rel == "":
		return "Absolute " + statement.Decimal(o.Eps)
	case o.Eps == "":
		return "Relative " + statement.Decimal(o.Rel)
	}
	return "Both " + statement.Decimal(o.Eps) + " " + statement.Decimal(o.Rel)
}

const frame = `(* A theorem about a neural network, written by epsnet. Check it with coqc; it needs the library Interval.

     %s

   %s
   %s
   It is taken in real arithmetic. Nothing is claimed of a run in floats, or of a side or a range.

   You need to read Part 1 and the last lines of the file. Coq checks the rest. *)

(** * Part 1. The statement *)

%s
%s
(** * Part 2. A checker of certificates, and the proof that it is sound *)

%s
(** * Part 3. The certificate for this network *)

Local Open Scope Q_scope.
%s

Theorem error_bound : Problem.claim Problem.network.
Proof. refine (check_sound Problem.domain Problem.network [%s] found _). vm_cast_no_check (eq_refl true). Qed.

(* To list the axioms that it rests on, all of them Coq's own, add the line: Print Assumptions error_bound. *)
`
