package direct_test

import (
	"math/big"
	"testing"

	"github.com/epsnet/epsnet/internal/build/formulate"
	"github.com/epsnet/epsnet/internal/check/direct"
	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/num/oracle"
)

func TestNoFalseProofOfCuts(t *testing.T) {
	var tally oracle.Tally
	oracle.Seeds(t, 12, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		asked := request{text: r.Formula(3, 2) + oracle.Pick(r, "*y", "*z+x"), box: r.Box(3), eps: 1}
		asked.where = oracle.Pick(r, nil, nil, []string{"x<=y+1"})
		s, _ := asked.spec(t)
		if domain.Check(t.Context(), s.Problem) != nil {
			return
		}
		cuts := formulate.Cuts(s.Problem)
		for range min(len(cuts), 3) {
			proposed := oracle.Pick(r, cuts...)
			proposed.Limit += oracle.Pick(r, 0, 0.1, 10)
			cut, err := direct.ProveCut(t.Context(), s.Problem, proposed)
			if err != nil {
				t.Fatal(err)
			}
			_, box := enclose.Box(s.Problem)
			for range 20 {
				if point := r.Point(box); inDomain(s.Problem, point) {
					values, err := oracle.Formula(s.Problem, point)
					if err != nil || leftSide(cut, values[0], point).Cmp(oracle.Number(cut.Limit)) < 0 {
						t.Fatalf("%v: the cut %v fails at %v (%v)", asked, cut, point, err)
					}
					tally.Add("points")
				}
			}
		}
	})
	if tally.Count("points") == 0 {
		t.Error("no cut was tested")
	}
}

func leftSide(cut mip.Cut, value *big.Float, point []float64) *big.Float {
	total := new(big.Float).Mul(value, oracle.Number(cut.Sign))
	for _, slope := range cut.Slopes {
		total.Add(total, new(big.Float).Mul(oracle.Number(slope.Weight), oracle.Number(point[slope.Column])))
	}
	return total
}

func TestTheCutsOfAProductAreMcCormicks(t *testing.T) {
	s, _ := request{text: "x*y", box: "x=1:2,y=3:5", eps: 1}.spec(t)
	limits := map[[3]float64]float64{{1, -3, -1}: -3, {1, -5, -2}: -10, {-1, 5, 1}: 5, {-1, 3, 2}: 6}
	for _, proposed := range formulate.Cuts(s.Problem) {
		cut, err := direct.ProveCut(t.Context(), s.Problem, proposed)
		key := [3]float64{cut.Sign, float64(float32(cut.Slopes[0].Weight)), float64(float32(cut.Slopes[1].Weight))}
		if want, known := limits[key]; err != nil || !known || cut.Limit > want+1e-9 || cut.Limit < want-0.01 {
			t.Errorf("got %v and %v", cut, err)
		}
		delete(limits, key)
	}
	if len(limits) > 0 {
		t.Errorf("the cuts %v are missing", limits)
	}
}
