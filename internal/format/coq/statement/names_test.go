package statement

import (
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/network"
)

func TestANameNeverMeansAnother(t *testing.T) {
	n, err := network.New(6, network.Float64, []network.Layer{{Neurons: []network.Neuron{{}}}})
	if err != nil {
		t.Fatal(err)
	}
	c, err := Of(&model.Model{
		Network: n, Certificate: &model.Certificate{Outputs: []model.Claim{{Bound: 1}}},
		Formula: "t = sin(α + x + x[1] + x_1 + R + R_1 + 0.123456789); shared = t + cos(t)", Box: "α=0:1,x=0:1,x[1]=0:1,x_1=0:1,R=0:1,R_1=0:1",
	})
	if err != nil {
		t.Fatal(err)
	}
	text, err := c.Text()
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`x_2 : term := Input 0. (* stands for '\u03b1' *)`,
		`x : term := Input 1.`,
		`x_1_1 : term := Input 2. (* stands for 'x[1]' *)`,
		`x_1 : term := Input 3.`,
		`R_2 : term := Input 4. (* stands for 'R' *)`,
		`R_1 : term := Input 5.`,
		`shared : term := shared_1 + Cos shared_1.`,
	} {
		if !strings.Contains(text, "Definition "+want+"\n") {
			t.Errorf("the statement lacks %s:\n%s", want, text)
		}
	}
}
