package claim

import (
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/model"
)

func TestAConditionIsARowOnlyIfFloatsHoldItsNumbers(t *testing.T) {
	for where, end := range map[string]float64{ // of the row x ≤ end, or 0 for no row
		"x<=0.1": 0.1, "pi*x<=sqrt(2)": math.Sqrt2 / math.Pi, "x+cos(pi/2)*y<=2": 2, "1e-200*x<=3e-200": 3,
		"1e-400*x<=5e-401": 0, "1e400*x<=5e399": 0, "exp(-800)*x<=exp(-799)": 0, "x<=exp(40+1e-17)-exp(40)": 0,
	} {
		rows, complete, err := Inequalities(&model.Model{Box: "x=0:4,y=0:1", Where: []string{where}})
		if err != nil || complete != (end != 0) || complete != (len(rows) == 1) {
			t.Errorf("%s: %v, complete %v, %v", where, rows, complete, err)
		} else if complete && !(math.Abs(rows[0].Offset/rows[0].Weights[0]+end) < 1e-14) {
			t.Errorf("%s: %v, want x ≤ %v", where, rows, end)
		}
	}
}
