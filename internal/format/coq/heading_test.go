package coq

import (
	"regexp"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/format/coq/statement"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
)

func TestHeadingPromisesALimitOnlyWhereItFollows(t *testing.T) {
	const declined = ""
	for _, c := range []struct{ formula, box, where, want string }{
		{"sin(x)/x", "x=0:1", "x>=0", passesToLimit},
		{"x*log(x)+y", "x=0:1,y=0:1", "x+y<=1", passesToLimit},
		{"sin(x)/x", "x=0:1", "x<=0 or x>=0.5", silentAtLimit},
		{"x*log(x)+y", "x=0:1,y=pi:pi", "x<=0.2 or x>=0.5", silentAtLimit},
		{"x*log(x)+y", "x=0:1,y=0:1", "y<=0", silentAtLimit},
		{"sin(x)/x+sign(x)", "x=0:1", "x>=0", silentAtLimit},
		{"if(x>0,x*log(x),0)", "x=-1:1", "abs(x)>=0.5", silentAtLimit},
		{"sin(x)/x", "x=0:1", "x<=0", declined},
		{"x^x+y", "x=0:1,y=0:1", "x<=0", declined},
		{"sin(x-y)/(x-y)", "x=0:1,y=0:1", "x<=y<=x", declined},
	} {
		p, err := formula.Parse(c.formula, c.box, c.where)
		if err != nil {
			t.Fatal(err)
		}
		text, warnings, err := meaning(t.Context(), &statement.Claim{Problem: p, Outputs: []statement.Output{{WhereDefined: true}}})
		if (err != nil) != (c.want == declined) || !strings.HasSuffix(text, c.want) || (len(warnings) > 0) != (c.want == silentAtLimit) {
			t.Errorf("%s where %s: the heading is %q, with warnings %q and error %v", c.formula, c.where, text, warnings, err)
		}
	}
}

func TestHeadingOwnsToRoundedFactors(t *testing.T) {
	for relative, want := range map[float64]string{0: savedWeights, 1e-16: roundedWeights} {
		if got := whichWeights(&model.Model{Slack: []model.Slack{{Roundings: 1}, {Relative: relative}}}); got != want {
			t.Errorf("with a slack of %v, the heading says %q", relative, got)
		}
	}
}

func TestUsersTextStaysInTheComment(t *testing.T) {
	text := quotedProblem(&model.Model{Formula: "x # (*) *) (**) ((**)) \" \n*)", Box: "x=0:1 # (*)*)", Where: []string{"x>0 # \"*"}})
	if regexp.MustCompile(`\(\*|\*\)|"`).MatchString(text) {
		t.Errorf("this opens or closes a comment or a string: %s", text)
	}
}
